add_executable(gpu_explain launch.cu)
target_link_libraries(gpu_explain PRIVATE warpclock_device)
target_compile_options(gpu_explain PRIVATE -lineinfo)

wclk_gpu_command_test(explain SERIAL COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/check.py
    ${WARPCLOCK_BIN_DIR}/warpclock $<TARGET_FILE:gpu_explain>)
