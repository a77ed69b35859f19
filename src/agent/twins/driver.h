/* The driver calls that only twins need. Any thread may use them. */
#ifndef WCLK_AGENT_TWINS_DRIVER_H
#define WCLK_AGENT_TWINS_DRIVER_H

#include "capture/driver.h"

typedef struct agent_twin_driver {
    __typeof__(cuModuleLoadDataEx) *cuModuleLoadDataEx;
    __typeof__(cuFuncSetAttribute) *cuFuncSetAttribute;
    __typeof__(cuLibraryGetKernel) *cuLibraryGetKernel;
    CUresult (*cuKernelGetLibrary)(CUlibrary *library, CUkernel kernel);
} agent_twin_driver;

extern agent_twin_driver agent_cu;

/* After wclk_driver_load. */
wclk_status agent_twin_driver_load(void);

/* What a launch's handle, which may be a CUkernel, stands for in the current context; or NULL. */
CUfunction agent_function_of(CUfunction handle);

/* "" if the driver gives none. */
const char *agent_symbol_of(CUfunction function);

/* As the recorder names it, from the signature that agent_readable_name gives. The caller frees it. May be NULL. */
char *agent_name_of(CUfunction function);

#endif
