/* Checks for kernels whose warps number their spans from 0, in the value. */
#ifndef GPU_DEVICE_SEQUENCE_H
#define GPU_DEVICE_SEQUENCE_H

#include "device/shapes.h"
#include "harness/check.h"

/* Exactly `warps` warps each gave the values 0 to passes - 1, in order. Blocks have at most WARPS_PER_BLOCK warps. */
void expect_sequences(const char *kernel, const char *name, uint32_t warps, uint32_t passes);

/* For a run that may have dropped spans, whose launch k gave the values from k * passes on. Those that each warp kept
 * rise, and the last that each ring kept is a warp's last. Returns how many spans there were. */
uint64_t expect_newest_kept(found_section of, uint32_t launches, uint32_t blocks, uint32_t passes);

#endif
