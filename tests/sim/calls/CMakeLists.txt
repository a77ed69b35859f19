wclk_sim_test(calls calls.cpp SCRIPT test_calls.py)
