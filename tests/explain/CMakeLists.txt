add_executable(make_explained make_explained.c)
target_link_libraries(make_explained PRIVATE wclk_views)

foreach(class Sm90 Sm80 Sm120 Lean NoLines Page)
    string(TOLOWER explain_${class} name)
    wclk_python_test(${name} test_explain.${class} MAKE_EXPLAINED=$<TARGET_FILE:make_explained>
                     NVCC=${CMAKE_CUDA_COMPILER} INCLUDE=${PROJECT_SOURCE_DIR}/include
                     PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/html)
    if(NOT class STREQUAL Sm90)
        set_tests_properties(${name} PROPERTIES LABELS compile)
    endif()
endforeach()

add_executable(show_gaps show_gaps.c)
target_link_libraries(show_gaps PRIVATE wclk_views)

wclk_python_test(gaps test_gaps MAKE_EXPLAINED=$<TARGET_FILE:make_explained> SHOW_GAPS=$<TARGET_FILE:show_gaps>
                 NVCC=${CMAKE_CUDA_COMPILER} INCLUDE=${PROJECT_SOURCE_DIR}/include)

add_executable(listing_seeds listing_seeds.c)
target_compile_definitions(listing_seeds PRIVATE RECORDING="${CMAKE_CURRENT_SOURCE_DIR}/kernels.wclk")
target_link_libraries(listing_seeds PRIVATE wclk_format)
# With sources of its own, so that the other views run without coverage counters.
file(GLOB analysis CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/views/explain/*.c)
wclk_fuzz_test(listing listing_seeds fuzz_listing.c ${analysis} RUNS 500 LIBRARIES wclk_core)
target_link_libraries(fuzz_listing PRIVATE wclk_table)
