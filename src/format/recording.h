/* Reads one or several files as one recording, with one catalog.
 *
 * Equal kernels, sections and roles of different files become one. Sources and devices never do, so a launch is still
 * its device and its number. Opening a finished file reads its catalog and its summary, whatever its size; any other
 * file is scanned once. No file stays open between calls to a recording. */
#ifndef WCLK_FORMAT_RECORDING_H
#define WCLK_FORMAT_RECORDING_H

#include "core/catalog.h"
#include "core/coverage.h"
#include "core/summary.h"

/* Called about once a block. */
typedef struct wclk_progress {
    void *context;
    void (*update)(void *context, uint64_t done_bytes, uint64_t total_bytes);
} wclk_progress;

/* Callers read it and leave it as it is. Several threads may scan one at once. */
typedef struct wclk_recording {
    wclk_catalog catalog;
    WCLK_ARRAY(wclk_section_summary) sections; /* one for each of the catalog's sections; some may be empty */
    WCLK_ARRAY(wclk_overlap) overlaps;         /* likewise; a GPU's bins and 0.1.0's summaries have no checked spans */
    WCLK_ARRAY(wclk_kernel_summary) kernels;   /* one for each of the catalog's kernels */
    /* All that a user of the numbers should be told, the catalog's diagnostics included. Codes: "cut", "unfinished",
     * "damaged", "dropped", "unbinned", "set_aside", "broken_promise", "sampled", "clock_moved", "repeated",
     * "ambiguous_calls", and those of the diagnostics. */
    WCLK_ARRAY(wclk_diagnostic) warnings;
    wclk_losses losses; /* of all devices: the sum of each count, and the largest needed_arena_bytes */
    uint64_t launches;
    uint64_t spans; /* these three as in wclk_recording_info */
    uint64_t dropped;
    uint64_t set_aside;
    uint64_t binned;                  /* those of `spans` that are only in histograms */
    const char *capture_filter_text;  /* in words, the warps that were to be recorded; "" if all */
    const char *ambiguous_calls_text; /* that warning's message, of all kernels; "" if there is none */
    uint64_t file_bytes;
    bool has_spans;       /* every span and launch that the summaries count is stored; else see their `binned` counts */
    bool has_only_counts; /* of the histograms in `sections` */
    WCLK_ARRAY(struct wclk_input *) inputs; /* private */
} wclk_recording;

/* Whether a file that starts with these bytes is meant as a recording, whole or not. Give it the first
 * WCLK_MAGIC_BYTES, or all of a shorter file. */
enum { WCLK_MAGIC_BYTES = 8 };
bool wclk_is_recording(const void *start, size_t bytes);

/* Every failure's message names the file and the cause. `progress` may be NULL. On failure *recording is NULL. */
wclk_status wclk_recording_open(wclk_recording **recording, const char *const *paths, size_t path_count,
                                const wclk_progress *progress);

/* The same in less memory, for a reader that scans: of each section's histograms it keeps only `count`. */
wclk_status wclk_recording_open_counts(wclk_recording **recording, const char *const *paths, size_t path_count,
                                       const wclk_progress *progress);

/* As wclk_recording_open, for files that may well be still growing or never closed: that alone draws no warning. */
wclk_status wclk_recording_open_unfinished(wclk_recording **recording, const char *const *paths, size_t path_count);

/* Sends every launch and batch to `sink`, file by file, with the merged catalog's ids and in flat memory. It gives just
 * the spans that the summaries count and that are not binned, also of a file that has grown since. If a finished file
 * turns out to be damaged it fails with WCLK_ERR_FORMAT. In a file that was cut short, a warp's `last` batch may never
 * come. `progress` may be NULL. */
wclk_status wclk_recording_scan(const wclk_recording *recording, const wclk_sink *sink, const wclk_progress *progress);

/* The message of its first warning with this code, or NULL. */
const char *wclk_recording_warning(const wclk_recording *recording, const char *code);

/* Fails with WCLK_ERR_ARGUMENT, and says that this section's single spans are not stored. `remedy` starts a sentence.
 */
wclk_status wclk_recording_refuse_binned(const wclk_recording *recording, uint32_t section, const char *remedy);

/* Takes a part of what one device did in one section or kernel. A part is binned wholly or not at all. The device may
 * be WCLK_UNKNOWN_32. `kernel` may be NULL. */
typedef struct wclk_summary_sink {
    void *context;
    wclk_status (*section)(void *context, uint32_t device, uint32_t section, const wclk_section_summary *part,
                           const wclk_overlap *overlap);
    wclk_status (*kernel)(void *context, uint32_t device, uint32_t kernel, const wclk_kernel_summary *part);
} wclk_summary_sink;

/* Sends the parts that the recording's summaries are the sums of, file by file and in flat memory. It reads what
 * opening read. `progress` may be NULL. */
wclk_status wclk_recording_scan_summaries(const wclk_recording *recording, const wclk_summary_sink *sink,
                                          const wclk_progress *progress);

/* Accepts NULL. */
void wclk_recording_close(wclk_recording *recording);

#endif
