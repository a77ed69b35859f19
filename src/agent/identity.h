/* Tells kernels apart by their machine code, and lambdas by the function that holds them. */
#ifndef WCLK_AGENT_IDENTITY_H
#define WCLK_AGENT_IDENTITY_H

#include "capture/modules.h"
#include "core/cubin.h"

/* What the recorder is to ask of a module's WCLK_KERNELs. `cubin` may be NULL, and lasts as long as the process. */
wclk_module_origin agent_origin_of(CUmodule module, const wclk_cubin *cubin);

#endif
