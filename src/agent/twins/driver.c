#include "agent/twins/driver.h"

#include "agent/kernel_log.h"
#include "ring/kernel_name.h"

#include <dlfcn.h>
#include <stdlib.h>

agent_twin_driver agent_cu;

wclk_status agent_twin_driver_load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
#define FIND(name) (*(void **)&agent_cu.name = dlsym(library, #name))
    if (!library || !FIND(cuModuleLoadDataEx) || !FIND(cuFuncSetAttribute) || !FIND(cuLibraryGetKernel) ||
        !FIND(cuKernelGetLibrary) || !wclk_cu.cuFuncGetName || !wclk_cu.cuCtxRecordEvent)
        return wclk_fail(WCLK_ERR_NO_GPU, "--auto and --lines need a driver for CUDA 12.5 or later");
#undef FIND
    return WCLK_OK;
}

CUfunction agent_function_of(CUfunction handle) {
    CUmodule module = NULL;
    CUfunction function = handle;
    return wclk_cu.cuFuncGetModule(&module, handle) == CUDA_SUCCESS ||
                   wclk_cu.cuKernelGetFunction(&function, (CUkernel)handle) == CUDA_SUCCESS
               ? function
               : NULL;
}

const char *agent_symbol_of(CUfunction function) {
    const char *symbol = NULL;
    return function && wclk_cu.cuFuncGetName(&symbol, function) == CUDA_SUCCESS && symbol ? symbol : "";
}

char *agent_name_of(CUfunction function) {
    char *signature = agent_readable_name(agent_symbol_of(function));
    char *name = signature ? wclk_kernel_name(signature, 0) : NULL;
    free(signature);
    return name;
}
