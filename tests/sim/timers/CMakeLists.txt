wclk_sim_test(host_timers host.cpp SCRIPT test_host.py)
wclk_sim_test(stream_timers stream.cpp SCRIPT test_stream.py)
wclk_sim_test(all_kernels kernels.cpp records.c SCRIPT test_kernels.py
    DEFINITIONS $<$<OR:$<BOOL:${WARPCLOCK_SANITIZE}>,$<BOOL:${WARPCLOCK_SANITIZE_THREADS}>>:SANITIZED>)

wclk_sim_test(list_timers list.c LIBRARIES wclk_format)
foreach(test host_timers stream_timers all_kernels)
    add_dependencies(sim_${test} sim_list_timers)
endforeach()

# It has the library's objects in itself, to reach what they hide.
wclk_sim_test(timers_inside inside.c $<TARGET_OBJECTS:warpclock> SCRIPT test_inside.py
    LIBRARIES wclk_capture wclk_reader_api)
add_dependencies(sim_timers_inside sim_list_timers)

find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(NVTX_INCLUDE_DIR)
    add_library(sim_nvtx_tool MODULE nvtx_tool.c)
    target_link_libraries(sim_nvtx_tool PRIVATE sim_headers)
    set_target_properties(sim_nvtx_tool PROPERTIES OUTPUT_NAME nvtx_tool LIBRARY_OUTPUT_DIRECTORY ${sim_program_dir})
    add_dependencies(sim_host_timers sim_nvtx_tool)
    add_dependencies(sim_stream_timers sim_nvtx_tool)
endif()
