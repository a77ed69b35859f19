wclk_sim_test(drain drain.cpp SCRIPT test_drain.py)
