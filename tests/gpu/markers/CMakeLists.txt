foreach(language Triton Proton Numba Cute)
    string(TOLOWER markers.${language} name)
    wclk_gpu_command_test(${name} TIMEOUT 180 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
        COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${WARPCLOCK_BIN_DIR}/warpclock
                $<TARGET_FILE:gpu_is_usable> ${language})
endforeach()
