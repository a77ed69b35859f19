wclk_sim_test(machines machines.cpp SCRIPT test_machines.py)
