/* A catalog, and all that a decoder has given out. It aborts if that breaks a rule of core/span.h or core/summary.h. */
#ifndef WCLK_TESTS_RING_DECODED_H
#define WCLK_TESTS_RING_DECODED_H

#include "core/catalog.h"
#include "core/summary.h"
#include "gpu.h"

#include <pthread.h>

typedef struct decoded_span {
    wclk_track track;
    wclk_timed_span span;
} decoded_span;

typedef struct decoded_bins {
    uint32_t section;
    wclk_section_summary summary;
} decoded_bins;

typedef struct decoded {
    wclk_catalog catalog;
    uint32_t device;
    pthread_mutex_t lock;
    WCLK_ARRAY(wclk_launch) launches;
    WCLK_ARRAY(decoded_span) spans; /* a warp's are in the order in which they came */
    WCLK_ARRAY(decoded_bins) bins;
    wclk_kernel_summary binned_kernels; /* all together */
} decoded;

void decoded_init(decoded *all);
void decoded_free(decoded *all);

/* For sinks whose context is a `decoded`. Threads may share one. */
wclk_status decoded_take_launch(void *context, const wclk_launch *launch);
wclk_status decoded_take_batch(void *context, const wclk_batch *batch);
wclk_status decoded_take_section(void *context, uint32_t device, uint32_t section, const wclk_section_summary *summary);
wclk_status decoded_take_kernel(void *context, uint32_t device, uint32_t kernel, const wclk_kernel_summary *summary);

static inline const wclk_device *decoded_device(const decoded *all) {
    return all->catalog.devices.items;
}

static inline const wclk_section *decoded_section(const decoded *all, const decoded_span *one) {
    return &all->catalog.sections.items[one->span.section];
}

/* "" if it has none. */
static inline const char *decoded_role(const decoded *all, const decoded_span *one) {
    return one->track.role == WCLK_UNKNOWN_32 ? "" : all->catalog.roles.items[one->track.role];
}

uint64_t decoded_count(const decoded *all, const char *section);

/* These give NULL if there is none. */
const decoded_span *decoded_last(const decoded *all, const char *section);
const wclk_section_summary *decoded_bins_of(const decoded *all, const char *section);

#define FOR_EACH_SPAN(one, all)                                                                                        \
    for (const decoded_span *(one) = (all)->spans.items; (one) < (all)->spans.items + (all)->spans.count; (one)++)

#endif
