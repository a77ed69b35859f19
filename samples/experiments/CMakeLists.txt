# An experiment fails only if its own controls do. A result that disagrees with its paper is a result.
function(warpclock_experiment name)
    add_executable(experiment_${name} ${name}.cu)
    set_target_properties(experiment_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                        ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(experiment_${name} PRIVATE warpclock)
    wclk_gpu_command_test(experiment.${name} SERIAL COMMAND experiment_${name} ${ARGN})
endfunction()

warpclock_experiment(scheduler_map)
warpclock_experiment(issue_policy)
warpclock_experiment(block_placement)
warpclock_experiment(latency_hiding)

# These two fill every warp slot.
foreach(name block_placement latency_hiding)
    target_compile_options(experiment_${name} PRIVATE --maxrregcount=32)
endforeach()

warpclock_experiment(wave_tail $<TARGET_FILE:warpclock_cli>)
add_dependencies(experiment_wave_tail warpclock_cli)
