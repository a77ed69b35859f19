/* What the Python package calls to have the agent serve a recorder of libwarpclock, for a while, in a process that
 * `record` did not start. It serves one at a time. A failure is told by wclk_agent_message. */
#ifndef WCLK_AGENT_IN_PROCESS_H
#define WCLK_AGENT_IN_PROCESS_H

#include "agent/launches.h"
#include "capture/handle.h"

/* For the rest of the agent, before it swaps a kernel on this stream. Always true under `record`. */
bool agent_in_process_allows_twin(agent_stream stream);

WCLK_API const char *wclk_agent_message(void);

/* `list` is as for --auto, or NULL, and `ranges` as for --lines, up to a NULL. With
 * `hooks_launches` it takes CUPTI, and fails with WCLK_ERR_BUSY if another profiler has it. After a success
 * wclk_agent_stop follows. */
WCLK_API wclk_status wclk_agent_prepare(const char *list, const char *const *ranges, bool hooks_launches);

/* If launches are hooked, the recorder was opened with WCLK_RECORD_HOOKED. */
WCLK_API wclk_status wclk_agent_serve(wclk_recorder *rec);

/* Gives the image of what was loaded unhooked: a library, or else a module, or else the module of a function. */
WCLK_API void wclk_agent_add_image(CUlibrary library, CUmodule module, CUfunction function, const void *image);

/* Where launches are not hooked: what to launch in the place of `function`. */
WCLK_API CUfunction wclk_agent_stand_in(CUfunction function, CUstream stream, uint32_t threads, uint32_t shared_bytes);

/* While this is set, the calling thread's launches get no twin. It gives what was set before. */
WCLK_API bool wclk_agent_spare_thread(bool is_spared);

/* Waits for the device, turns the markers off and lets go of CUPTI. Close the recorder next. Fails, and changes
 * nothing, only with WCLK_ERR_CAPTURING. */
WCLK_API wclk_status wclk_agent_stop(void);

/* Whether a graph may hold a twin, which only a recorder that is served can record. */
WCLK_API bool wclk_agent_has_kept_twins(void);

/* Why it may have recorded nothing, a line for each cause. It lasts until the next wclk_agent_prepare. */
WCLK_API const char *wclk_agent_causes(void);

#endif
