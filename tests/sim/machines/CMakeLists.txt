wclk_sim_test(machines machines.cpp SCRIPT test_machines.py DEFINITIONS CUBINS="${PROJECT_BINARY_DIR}/tests/identity")
add_dependencies(sim_machines identity_cubins)
