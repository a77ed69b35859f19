# Each sample checks its own result, so each is a test too. tests/gpu/truth checks what they record.
function(warpclock_sample name)
    add_executable(sample_${name} ${ARGN})
    set_target_properties(sample_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                    ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(sample_${name} PRIVATE warpclock::device)
    wclk_gpu_command_test(sample.${name} SERIAL COMMAND sample_${name})
endfunction()

warpclock_sample(first first.cu)
warpclock_sample(gemm gemm.cu)
warpclock_sample(cub_scan cub_scan.cu)

warpclock_sample(host_api host_api/main.c host_api/sum.cu)
target_link_libraries(sample_host_api PRIVATE warpclock)

warpclock_sample(pointer_chase pointer_chase.cu)
target_link_libraries(sample_pointer_chase PRIVATE warpclock)

if(WARPCLOCK_HAVE_FORTRAN)
    warpclock_sample(fortran fortran/main.f90 fortran/saxpy.cu)
    target_link_libraries(sample_fortran PRIVATE warpclock::fortran)
endif()

# A toolkit can be installed without cuBLAS.
if(TARGET CUDA::cublas)
    warpclock_sample(hopper_gemm hopper_gemm/main.cu)
    target_link_libraries(sample_hopper_gemm PRIVATE CUDA::cublas)
    # wgmma and setmaxnreg exist in sm_90a alone, which older CMakes cannot name.
    set_target_properties(sample_hopper_gemm PROPERTIES CUDA_ARCHITECTURES OFF)
    target_compile_options(sample_hopper_gemm PRIVATE -gencode=arch=compute_90a,code=sm_90a)
endif()

add_subdirectory(experiments)
