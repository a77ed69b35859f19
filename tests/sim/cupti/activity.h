#ifndef WCLK_TESTS_SIM_ACTIVITY_H
#define WCLK_TESTS_SIM_ACTIVITY_H

#include "driver/observer.h"

/* The second keeps a record of a kernel if those are enabled, or were at the first, in its launch call. */
void sim_note_call(uint32_t correlation_id);
void sim_note_kernel(const sim_kernel_run *run);

#endif
