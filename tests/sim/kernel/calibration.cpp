// The recorder's own calibration kernels, as a library that the simulated driver loads in place of their fatbin.
#include "kernel/dialect.h"

#define __CUDACC_RTC__ // a module that the driver loads has no host code to announce it
#include "kernel/module.h"

#include "capture/calibration.cu" // NOLINT(bugprone-suspicious-include)

extern "C" __global__ CUmodule sim_load_kernels() {
    (void)sim::function_of(read_timers);
    (void)sim::function_of(time_markers);
    return sim::this_module();
}
