add_executable(make_explained make_explained.c)
target_link_libraries(make_explained PRIVATE wclk_views)

wclk_python_test(explain test_explain MAKE_EXPLAINED=$<TARGET_FILE:make_explained> NVCC=${CMAKE_CUDA_COMPILER}
                 INCLUDE=${PROJECT_SOURCE_DIR}/include)
