/* The machine code of the modules that have markers. Any thread may call these. */
#ifndef WCLK_AGENT_CODE_H
#define WCLK_AGENT_CODE_H

#include "capture/context.h"
#include "core/cubin.h"

/* From CUPTI's resource callbacks, which give a module's number and not its handle. They call no CUDA function. */
void agent_code_loaded(CUcontext context, uint32_t module_id, wclk_cubin_bytes file);
void agent_code_unloading(uint32_t module_id);
void agent_code_forget(CUcontext context);

/* Around a driver call that gives a module's handle: what this thread loads in between is that module. */
void agent_code_await_load(void);
bool agent_code_was_loaded(void);
void agent_code_name_load(CUmodule module);

/* A module's cubin, which lasts as long as the process, or NULL if it cannot be told. wclk_cubin_text gives a kernel's
 * code. The recorder's context must be current, and its lock free. */
const wclk_cubin *agent_code_of(wclk_context *recorder, CUmodule module);

#endif
