# Whether two modules hold the same kernel, on cubins that nvcc makes. No GPU is needed.
file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/warpclock/*)
set(architectures 75 90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 120)
endif()
set(cubins "")
foreach(sm ${architectures})
    foreach(variant plain longer shifted)
        string(TOUPPER ${variant} switch)
        add_custom_command(OUTPUT ${variant}.${sm}.cubin DEPENDS kernels.cu ${device_headers}
            COMMAND ${CMAKE_CUDA_COMPILER} -cubin -arch=sm_${sm} -D${switch} -I${PROJECT_SOURCE_DIR}/include
                    ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${variant}.${sm}.cubin)
        list(APPEND cubins ${variant}.${sm}.cubin)
    endforeach()
endforeach()
set(separately ${CMAKE_CUDA_COMPILER} -cubin -rdc=true -arch=sm_90 -I${PROJECT_SOURCE_DIR}/include
               ${CMAKE_CURRENT_SOURCE_DIR}/statics.cu)
add_custom_command(OUTPUT linked.90.cubin DEPENDS statics.cu ${device_headers}
    COMMAND ${separately} -o first.cubin
    COMMAND ${separately} -DLONGER -o second.cubin
    COMMAND ${CUDAToolkit_BIN_DIR}/nvlink -arch sm_90 first.cubin second.cubin -o linked.90.cubin)
add_custom_target(identity_cubins DEPENDS ${cubins} linked.90.cubin)

wclk_unit_test(kernel_code kernel_code.c)
list(JOIN architectures , listed)
target_compile_definitions(test_kernel_code PRIVATE CUBINS="${CMAKE_CURRENT_BINARY_DIR}" ARCHITECTURES=${listed})
add_dependencies(test_kernel_code identity_cubins)
