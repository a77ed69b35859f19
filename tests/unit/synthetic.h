/* Made-up recordings with every shape of span that the format holds, and a digest to compare streams by. */
#ifndef WCLK_TESTS_SYNTHETIC_H
#define WCLK_TESTS_SYNTHETIC_H

#include "format/recording.h"

typedef struct synthetic_plan {
    uint64_t seed; /* also shuffles the catalog's ids */
    uint32_t launches;
    uint32_t warps;      /* a launch */
    uint32_t most_spans; /* a warp */
    bool flush_each_launch;
    bool unfinished;
    wclk_device device;
    bool histograms_only;
    wclk_capture_filter capture_filter;
    uint32_t lost_spans; /* of one kernel; 0 for WCLK_LOST_SOMEHOW */
} synthetic_plan;

/* Of every field of every launch and span, with names in place of ids. Digests of streams add up. */
typedef struct digest {
    uint64_t hash;
    uint64_t spans;
    uint64_t launches;
    wclk_sum cycles;
    wclk_sum ps;
} digest;

/* Adds to prefixes[n] the digest of the first n launches, for n up to and with plan->launches. */
wclk_status synthetic_write(const char *path, const synthetic_plan *plan, digest *prefixes);

wclk_status digest_scan(const wclk_recording *recording, digest *of_stream);

/* Whether the recording's summaries have the digest's counts and sums. */
bool digest_matches_summaries(const wclk_recording *recording, const digest *of_stream);
bool digest_equal(const digest *left, const digest *right);

#endif
