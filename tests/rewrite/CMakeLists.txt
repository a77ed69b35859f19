add_executable(rewrite_image rewrite_image.c)
target_link_libraries(rewrite_image PRIVATE wclk_rewrite)

set(rewriter REWRITE_IMAGE=$<TARGET_FILE:rewrite_image>)
foreach(suite flow fusing sections images placeholders records steering versions)
    wclk_python_test(rewrite.${suite} test_${suite} ${rewriter})
endforeach()

if(WARPCLOCK_HAVE_CUDA)
    foreach(source Samples Triton)
        string(TOLOWER compile.twins_of_${source}_assemble name)
        wclk_python_test(${name} test_assembly.${source} ${rewriter} NVCC=${CUDAToolkit_NVCC_EXECUTABLE}
                         HAVE_CUBLAS=$<TARGET_NAME_IF_EXISTS:CUDA::cublas>)
        set_tests_properties(${name} PROPERTIES LABELS compile)
    endforeach()
endif()

add_executable(image_seeds IMPORTED)
set_target_properties(image_seeds PROPERTIES IMPORTED_LOCATION ${CMAKE_CURRENT_SOURCE_DIR}/fuzz_seeds.sh)
wclk_fuzz_test(image image_seeds fuzz_image.c RUNS 10000 LIBRARIES wclk_rewrite wclk_core)
