# For tests/python/test_record.py.
add_library(sim_extension MODULE extension.cpp)
target_link_libraries(sim_extension PRIVATE sim_kernels)
add_dependencies(sim_extension sim_calibration sim_lean_calibration warpclock)
