add_executable(nvrtc_compile nvrtc_compile.c)
target_compile_definitions(nvrtc_compile PRIVATE _GNU_SOURCE)
target_link_libraries(nvrtc_compile PRIVATE CUDA::nvrtc)

set(environment NVCC=${CMAKE_CUDA_COMPILER} NVRTC=$<TARGET_FILE:nvrtc_compile> CC=${CMAKE_C_COMPILER}
                CXX=${CMAKE_CXX_COMPILER} INCLUDE=${PROJECT_SOURCE_DIR}/include
                HAVE_CUBLAS=$<TARGET_NAME_IF_EXISTS:CUDA::cublas>)
foreach(check
        disabling_gives_the_unmarked_machine_code every_architecture_compiles_both_ways
        every_standard_compiles_both_ways debug_builds_compile_both_ways half_types_compile_both_ways
        two_files_link_with_rdc nvrtc_compiles_both_ways plain_cxx_evaluates_nothing off_h_works_when_vendored_alone
        every_switch_compiles host_compiler_takes_every_standard clang_takes_every_standard
        each_public_header_compiles_alone lean_ignores_its_number samples_compile_both_ways
        a_kernel_keeps_its_short_name ewp_keeps_the_controls_name clang_compiles_for_the_gpu
        a_scope_counts_alike_for_the_host_and_the_gpu)
    add_test(NAME compile.${check} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/compile.sh ${check})
    set_tests_properties(compile.${check} PROPERTIES LABELS compile SKIP_RETURN_CODE 77 TIMEOUT 300
                                                     ENVIRONMENT "${environment}")
endforeach()

# The sample includes cuBLAS, which a toolkit may lack.
if(TARGET CUDA::cublas)
    add_test(NAME compile.markers_add_no_spill_to_hopper_gemm
             COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/hopper_build.sh ${CMAKE_CUDA_COMPILER} ${PROJECT_SOURCE_DIR})
    set_tests_properties(compile.markers_add_no_spill_to_hopper_gemm PROPERTIES LABELS compile TIMEOUT 300)
endif()
