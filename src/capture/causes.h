/* Why a run recorded nothing. Each call sets this thread's message, with the remedy, and returns WCLK_ERR_EMPTY. */
#ifndef WCLK_CAPTURE_CAUSES_H
#define WCLK_CAPTURE_CAUSES_H

#include "core/catalog.h"

#include <stdint.h>

/* `compute_capability` is 90 for sm_90. */
wclk_status wclk_blame_missing_code(uint32_t compute_capability);

wclk_status wclk_blame_failed_launch(const char *error);

/* In place of WCLK_ERR_EMPTY, where all that is known is that no marked kernel ran. It is no public status. */
#define WCLK_NONE_RAN ((wclk_status)0x10000)

/* For when nothing else is known: looks at what the user chose, and whether any part of this process was built with
 * WCLK_DISABLE. Gives WCLK_NONE_RAN if neither explains it. `launches` were seen and passed over. */
wclk_status wclk_blame_emptiness(const wclk_capture_filter *choice, uint64_t launches, bool was_paused);

#endif
