# Does diff's gate tell a slowdown from a GPU's own noise?
warpclock_gpu_suite(compare WORKLOADS gate.cu tail.cu CHECKS gate_check.c tail_check.c)

warpclock_gpu_test(compare compare.gate MODES record SERIAL SLOW TIMEOUT 300 SCRIPT gate.sh)
warpclock_gpu_test(compare compare.tail MODES record SERIAL SCRIPT tail.sh)
