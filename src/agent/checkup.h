/* The measurements behind `warpclock doctor`. */
#ifndef WCLK_AGENT_CHECKUP_H
#define WCLK_AGENT_CHECKUP_H

#include "capture/agent_link.h"

wclk_status agent_count_gpus(int *count);

/* The device's strings are in `checkup` itself. */
wclk_status agent_check_gpu(int ordinal, wclk_checkup *checkup);

#endif
