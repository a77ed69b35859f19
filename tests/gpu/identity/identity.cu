#include "harness/workload.h"

#define OWN_CYCLES SHORT_CYCLES
#include "twice.cuh"

WORKLOAD(the_same_code_in_two_files_is_one_kernel) {
    for (int i = 0; i < LAUNCHES; i++) {
        alike<<<1, 32>>>();
        launch_second_files_alike();
    }
}

WORKLOAD(two_files_builds_are_two_kernels) {
    for (int i = 0; i < LAUNCHES; i++) {
        unlike<<<1, 32>>>();
        launch_second_files_unlike();
    }
}

/* Both are loaded before either runs, and the first to run was loaded last. */
WORKLOAD(two_modules_builds_are_two_kernels) {
    CUmodule modules[2];
    CUDA_OK(cudaFree(nullptr));
    DRIVER_OK(cuModuleLoad, &modules[1], beside_program("SHORT_CYCLES.ptx"));
    DRIVER_OK(cuModuleLoad, &modules[0], beside_program("LONG_CYCLES.ptx"));
    for (CUmodule module : modules) {
        CUfunction function = nullptr;
        api_attach_module(module);
        DRIVER_OK(cuModuleGetFunction, &function, module, "tuned");
        for (int i = 0; i < LAUNCHES; i++)
            DRIVER_OK(cuLaunchKernel, function, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr);
    }
}

WORKLOAD(a_build_that_is_loaded_again_is_the_same_kernel) {
    CUDA_OK(cudaFree(nullptr));
    for (int i = 0; i < 2 * LAUNCHES; i++) {
        CUlibrary library = nullptr;
        CUkernel kernel = nullptr;
        DRIVER_OK(cuLibraryLoadFromFile, &library, beside_program(i % 2 ? "SHORT_CYCLES.ptx" : "LONG_CYCLES.ptx"),
                  nullptr, nullptr, 0, nullptr, nullptr, 0);
        DRIVER_OK(cuLibraryGetKernel, &kernel, library, "tuned");
        DRIVER_OK(cuLaunchKernel, (CUfunction)kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr);
        CUDA_OK(cudaDeviceSynchronize());
        DRIVER_OK(cuLibraryUnload, library);
    }
}

template <class Body>
__global__ void each(Body body) {
    WCLK_KERNEL();
    WCLK_SCOPE("wait");
    body();
}

void launch_long() {
    each<<<1, 32>>>([] __device__() { wait_for<LONG_CYCLES>(); });
}

void launch_short() {
    each<<<1, 32>>>([] __device__() { wait_for<SHORT_CYCLES>(); });
}

WORKLOAD(lambdas_are_named_after_their_functions) {
    for (int i = 0; i < LAUNCHES; i++) {
        launch_short();
        launch_long();
    }
}

/* In the last pass each half of the warp comes to the mark alone. */
__global__ void splits_once(int halves) {
    WCLK_KERNEL();
    for (int pass = 0; pass < WHOLE_PASSES + halves; pass++) {
        if (pass < WHOLE_PASSES || pass - WHOLE_PASSES == (int)threadIdx.x / 16)
            WCLK_MARK("passed", pass);
        __syncwarp();
    }
}

WORKLOAD(only_the_spans_of_a_split_warp_are_flagged) {
    splits_once<<<1, 32>>>(2);
}
