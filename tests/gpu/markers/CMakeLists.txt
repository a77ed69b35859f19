# A test for each case, since each starts several Pythons and they can run side by side.
foreach(case Triton.test_every_marker_and_every_kind_of_loop Triton.test_repeated_launches_turn_lean_and_then_neighbours_abut
             Triton.test_a_with_block Proton TorchCompile.test_a_kernel_keeps_its_markers_and_inductors_cache_keeps_it_apart
             TorchCompile.test_a_with_block Numba.test_every_marker_and_every_way_out Numba.test_a_with_block Cute)
    string(TOLOWER markers.${case} name)
    string(REPLACE .test_ . name ${name})
    wclk_gpu_command_test(${name} SLOW TIMEOUT 240 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
        COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${WARPCLOCK_BIN_DIR}/warpclock
                $<TARGET_FILE:gpu_is_usable> ${case})
endforeach()
