# One source, built four ways.
foreach(build marked unmarked debug api)
    add_executable(gpu_disturbance_${build} kernels.cu)
    target_link_libraries(gpu_disturbance_${build} PRIVATE warpclock_device)
endforeach()
target_compile_definitions(gpu_disturbance_unmarked PRIVATE WCLK_DISABLE)
target_compile_options(gpu_disturbance_debug PRIVATE -G)
target_compile_definitions(gpu_disturbance_api PRIVATE WITH_API)
target_link_libraries(gpu_disturbance_api PRIVATE warpclock)

wclk_gpu_command_test(disturbance SERIAL COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check.py
    ${WARPCLOCK_BIN_DIR}/warpclock $<TARGET_FILE_DIR:gpu_disturbance_marked>/gpu_disturbance_)
