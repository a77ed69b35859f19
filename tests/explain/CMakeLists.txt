add_executable(make_explained make_explained.c)
target_link_libraries(make_explained PRIVATE wclk_views)

wclk_python_test(explain test_explain MAKE_EXPLAINED=$<TARGET_FILE:make_explained> NVCC=${CMAKE_CUDA_COMPILER}
                 INCLUDE=${PROJECT_SOURCE_DIR}/include)

add_executable(show_gaps show_gaps.c)
target_link_libraries(show_gaps PRIVATE wclk_views)

wclk_python_test(gaps test_gaps MAKE_EXPLAINED=$<TARGET_FILE:make_explained> SHOW_GAPS=$<TARGET_FILE:show_gaps>
                 NVCC=${CMAKE_CUDA_COMPILER} INCLUDE=${PROJECT_SOURCE_DIR}/include)
