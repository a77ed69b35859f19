/* Reads recordings. Needs no GPU and no CUDA library.
 *
 * The caller owns every wclk_*_info struct and sets its `size` to sizeof it; a later library fills only that much,
 * and an earlier one leaves the fields that it does not know as they were.
 * Strings belong to the reader and last until it is closed. One thread at a time may use a reader. */
#ifndef WARPCLOCK_READER_H
#define WARPCLOCK_READER_H

#include <stddef.h>
#include <stdint.h>
#include <warpclock/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A field that the recording does not know holds one of these, by its type. An unknown double is NaN. */
#define WCLK_UNKNOWN_32 UINT32_MAX
#define WCLK_UNKNOWN_64 UINT64_MAX

typedef struct wclk_reader wclk_reader;

typedef enum wclk_section_kind {
    WCLK_SECTION_SPAN = 0,     /* WCLK_BEGIN or WCLK_SCOPE */
    WCLK_SECTION_MARK = 1,     /* WCLK_MARK: its spans last 0 cycles */
    WCLK_SECTION_LIFETIME = 2, /* one a kernel: from WCLK_KERNEL to the warp's exit */
    WCLK_SECTION_OVERHEAD = 3, /* one a kernel: a marker paused the warp to extend its ring or to read the time */
    /* Timers. Their spans have a time and no cycles, launch or warp. */
    WCLK_SECTION_STREAM = 4, /* wclk_stream_begin */
    WCLK_SECTION_HOST = 5,   /* wclk_host_begin; start_ns is Unix time */
    WCLK_SECTION_KERNEL = 6, /* a whole kernel, from `record --all-kernels`; start_ns is Unix time */
    /* What a snapshot of -DWCLK_FLIGHT saw. These belong in no statistics. */
    WCLK_SECTION_SNAPSHOT = 7, /* its instant, named for its cause */
    WCLK_SECTION_OPEN = 8,     /* a span or a lifetime that had not ended; its value has a bit for each lane in it */
    WCLK_SECTION_RECENT = 9    /* one of the warp's last spans and marks */
} wclk_section_kind;

typedef struct wclk_recording_info {
    size_t size;
    uint32_t sections;
    uint32_t warnings;
    uint64_t launches;
    uint64_t spans;           /* spans and marks that were kept; lifetimes and overhead are not among them */
    uint64_t dropped;         /* spans and marks that were counted but not kept */
    uint64_t set_aside;       /* spans whose time cannot be trusted. spans + dropped + set_aside were emitted. */
    uint64_t binned;          /* those of `spans` that are only in histograms, and cannot be walked */
    uint64_t broken_promises; /* -DWCLK_LEAN warps that could not keep all their spans. `dropped` has those. */
    const char *choice;       /* in words, the part of the run that every figure covers; NULL if it is the whole */
    uint64_t wall_ns;         /* of the longest process: under `record` its run, else from open to close */
} wclk_recording_info;

typedef struct wclk_section_info {
    size_t size;
    const char *kernel;
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t kind; /* a wclk_section_kind; skip kinds that you do not know */
    uint64_t count;
    uint64_t min_cycles;
    uint64_t max_cycles;
    double mean_cycles;
    double min_ns;
    double max_ns;
    double mean_ns;
    double floor_cycles;      /* what an empty section reads on the GPU that ran it */
    uint32_t buckets;         /* histogram buckets that are not empty */
    uint64_t binned;          /* those of `count` that are only in the histogram */
    const char *kernel_label; /* from WCLK_KERNEL("label"); "" if none */
} wclk_section_info;

typedef struct wclk_span_info {
    size_t size;
    uint32_t section; /* an index for wclk_reader_section */
    uint32_t device;
    uint64_t launch; /* counts instrumented launches from 0, by start time; each replay of a graph's kernel is one */
    uint32_t block;  /* x + gridDim.x * (y + gridDim.y * z) */
    uint32_t warp;   /* within the block */
    uint32_t sm;
    uint32_t slot;    /* the hardware's warp slot within the SM */
    const char *role; /* NULL if the warp named none */
    uint32_t has_value;
    uint32_t value;
    uint64_t start_cycles; /* on this SM's counter: never compare it across SMs */
    uint64_t cycles;
    uint64_t start_ns; /* on the device's timeline, which all its SMs share */
    double ns;
    uint64_t start_unix_ns; /* on its host's real-time clock */
    uint64_t unix_error_ns; /* how far a GPU's span or stream timer may be from there */
    uint32_t is_mixed;      /* its lanes held different values, so it has none */
    uint32_t is_split;      /* its warp reached the marker in several groups of lanes, and this is one of them */
} wclk_span_info;

/* A file that was cut short opens with its whole blocks and a warning. On failure *reader is NULL. */
WCLK_API wclk_status wclk_reader_open(wclk_reader **reader, const char *path);

/* Accepts NULL. */
WCLK_API void wclk_reader_close(wclk_reader *reader);

WCLK_API wclk_status wclk_reader_info(wclk_reader *reader, wclk_recording_info *info);

/* Returns WCLK_DONE once `index` is past the last section. */
WCLK_API wclk_status wclk_reader_section(wclk_reader *reader, uint32_t index, wclk_section_info *info);

/* The nearest-rank percentile, 0 to 100, of a section's cycles: exact below 256 and within 0.5% above. */
WCLK_API wclk_status wclk_reader_percentile(wclk_reader *reader, uint32_t section, double percent, uint64_t *cycles);

/* The same of its durations, within 0.5%. Timers have only these. */
WCLK_API wclk_status wclk_reader_percentile_ns(wclk_reader *reader, uint32_t section, double percent, double *ns);

/* A section's buckets that are not empty, in rising order; both bounds are inside the bucket. Returns WCLK_DONE once
 * `index` is past the last. */
WCLK_API wclk_status wclk_reader_bucket(wclk_reader *reader, uint32_t section, uint32_t index, uint64_t *low_cycles,
                                        uint64_t *high_cycles, uint64_t *count);

/* What a user of these numbers should be told. `code` is stable; `message` is for people. Returns WCLK_DONE once
 * `index` is past the last. */
WCLK_API wclk_status wclk_reader_warning(wclk_reader *reader, uint32_t index, const char **code, const char **message);

/* The next span of any kind, or WCLK_DONE. One warp's spans come in the order in which they ended,
 * except in a snapshot, and for a diverged warp whose rings have wrapped under a live drain.
 * Fails with WCLK_ERR_ARGUMENT, and gives no span at all, if any section has binned spans. */
WCLK_API wclk_status wclk_reader_next(wclk_reader *reader, wclk_span_info *span);

#ifdef __cplusplus
}
#endif
#endif
