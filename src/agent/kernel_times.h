/* `record --all-kernels` and `--baseline`: the duration of every kernel, from CUPTI's activity records. Until it has
 * been started, the other calls do nothing. Any thread may call them, with wclk_is_working set. */
#ifndef WCLK_AGENT_KERNEL_TIMES_H
#define WCLK_AGENT_KERNEL_TIMES_H

#include "agent/context_state.h"

wclk_status agent_kernel_times_start(void);

bool agent_kernel_times_are_on(void);

/* A kernel or a graph is about to be launched in this context; and a kernel has been, outside any graph. */
void agent_kernel_times_launching(agent_context *context);
void agent_kernel_times_launched(void);

/* Single launches can be timed without a start. A sample is begun and ended around the launch call that has this
 * correlation id. Its time is 0 until a flush has brought it. */
bool agent_kernel_times_can_sample(void);
void agent_kernel_times_begin_sample(uint32_t correlation);
void agent_kernel_times_end_sample(void);
uint64_t agent_kernel_times_sampled_ns(uint32_t correlation);

/* Writes the times that CUPTI has ready, and waits for no kernel. */
void agent_kernel_times_flush(void);

/* Writes all times, and gives up on the kernels that are still running. */
void agent_kernel_times_settle(void);

/* After that, before the session closes: notes how many kernels have none. It calls nothing of CUDA's. */
void agent_kernel_times_finish(void);

#endif
