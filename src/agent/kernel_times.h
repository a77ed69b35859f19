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

/* Single launches can be timed without a start, while sampling is set. One is named by its call's correlation id, and
 * its time is 0 until a flush or the finish has brought it. */
bool agent_kernel_times_can_sample(void);
void agent_kernel_times_set_sampling(bool is_sampling);
void agent_kernel_times_sample(uint32_t correlation);
uint64_t agent_kernel_times_sampled_ns(uint32_t correlation);

/* Writes the times that CUPTI has ready, and waits for no kernel. */
void agent_kernel_times_flush(void);

/* Before the session closes: writes all times, and notes how many kernels have none. */
void agent_kernel_times_finish(void);

#endif
