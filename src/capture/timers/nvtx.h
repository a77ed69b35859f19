/* Shows timers in Nsight, as NVTX ranges. With no tool attached each call tests one pointer. */
#ifndef WCLK_CAPTURE_TIMERS_NVTX_H
#define WCLK_CAPTURE_TIMERS_NVTX_H

#include <stdint.h>

/* Loads the tool, if there is one. Call it before the others. */
void wclk_nvtx_open(void);

/* For ranges that nest on a thread. */
void wclk_nvtx_push(const char *name);
void wclk_nvtx_pop(void);

/* For ranges that may overlap, or end on another thread. */
uint64_t wclk_nvtx_start(const char *name);
void wclk_nvtx_end(uint64_t range);

#endif
