wclk_sim_test(twins twins.cpp SCRIPT test_twins.py LIBRARIES ${CMAKE_DL_LIBS}
    DEFINITIONS PTXAS="${CUDAToolkit_BIN_DIR}/ptxas" BUILDS="${CMAKE_CURRENT_BINARY_DIR}/libsim_twins_")
foreach(build ORIGINAL DEFAULT LEAN)
    add_library(sim_twins_${build} MODULE kernel.cpp)
    target_compile_definitions(sim_twins_${build} PRIVATE ${build})
    target_link_libraries(sim_twins_${build} PRIVATE sim_kernels)
    add_dependencies(sim_twins sim_twins_${build})
endforeach()
