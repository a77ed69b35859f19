/* Kernels that NVRTC compiled, loaded through the driver. */
#include "harness/workload.h"
#include "launch/shapes.h"

static void launch(CUfunction function) {
    void *tickets = device_zeros(sizeof(unsigned));
    void *arguments[] = {(void *)&tickets};
    for (int i = 0; i < LAUNCHES; i++)
        DRIVER_OK(cuLaunchKernel, function, BLOCKS, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL);
}

static CUmodule run_module(const char *path, const char *kernel) {
    CUmodule module = NULL;
    CUfunction function = NULL;
    DRIVER_OK(cuModuleLoad, &module, path);
    api_attach_module(module);
    DRIVER_OK(cuModuleGetFunction, &function, module, kernel);
    launch(function);
    return module;
}

static void unload(CUmodule module) {
    CUDA_OK(cudaDeviceSynchronize());
    api_drain();
    DRIVER_OK(cuModuleUnload, module);
}

WORKLOAD(an_nvrtc_module_is_recorded) {
    run_module(beside_program("jitted_one.ptx"), "jitted_one");
}

/* The second module is likely to get the first one's handle and addresses, and must not get its names. */
WORKLOAD(unloaded_modules_keep_their_own_names) {
    unload(run_module(beside_program("jitted_one.ptx"), "jitted_one"));
    unload(run_module(beside_program("jitted_two.ptx"), "jitted_two"));
}

/* A launch may name a CUkernel, which belongs to no context, in place of a CUfunction. */
WORKLOAD(an_unloaded_culibrary_keeps_its_spans) {
    CUlibrary library = NULL;
    CUkernel kernel = NULL;
    DRIVER_OK(cuLibraryLoadFromFile, &library, beside_program("jitted_one.ptx"), NULL, NULL, 0, NULL, NULL, 0);
    DRIVER_OK(cuLibraryGetKernel, &kernel, library, "jitted_one");
    launch((CUfunction)kernel);
    CUDA_OK(cudaDeviceSynchronize());
    DRIVER_OK(cuLibraryUnload, library);
}
