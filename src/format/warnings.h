/* What a user of a recording's numbers should be told. */
#ifndef WCLK_FORMAT_WARNINGS_H
#define WCLK_FORMAT_WARNINGS_H

#include "format/recording.h"

/* Fills the recording's warnings from its catalog and its totals. */
wclk_status wclk_derive_warnings(wclk_recording *recording);

/* Zeroed, it passes all. */
typedef struct wclk_kernel_choice {
    bool (*passes)(const void *context, const wclk_kernel *kernel);
    const void *context;
} wclk_kernel_choice;

/* Adds them to the diagnostics of `to`, each message after `prefix`. "ambiguous_calls" covers only the kernels chosen.
 */
wclk_status wclk_copy_warnings(wclk_catalog *to, const wclk_recording *recording, wclk_kernel_choice among,
                               const char *prefix);

#endif
