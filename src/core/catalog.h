/* The tables that a stream's ids index, and what is known of a run besides its spans.
 * A zeroed catalog is empty. It copies every string. Ids are dense and never change; pointers into the tables last
 * until the next addition. Not for several threads while it changes. */
#ifndef WCLK_CORE_CATALOG_H
#define WCLK_CORE_CATALOG_H

#include "core/array.h"
#include "core/build.h"
#include "core/span.h"

/* Which warps were to be recorded. A zeroed one chooses all. */
typedef struct wclk_capture_filter {
    const char *kernels; /* globs, one a line; "" for all */
    uint64_t skipped_launches;
    uint64_t most_launches; /* 0 for all */
    uint32_t one_in;        /* one block in this many, or in release 0.1.0 one warp; 0 or 1 for all */
    uint32_t warps;         /* a bit for each warp of a block; 0 for all */
} wclk_capture_filter;

/* One process's part of a recording. */
typedef struct wclk_source {
    const char *command;
    const char *host;
    uint32_t pid;
    uint32_t rank;
    uint64_t started_unix_ns;
    wclk_capture_filter capture_filter;
    uint64_t wall_ns;   /* from the start of `record`'s command, or the recorder's opening, to its end; 0 if unknown */
    bool is_in_process; /* it recorded itself, without `record`; false if unknown */
} wclk_source;

/* Spans and marks that were emitted and are not in the stream, by cause. */
typedef struct wclk_losses {
    uint64_t overwritten;        /* dropped: their ring wrapped */
    uint64_t ringless;           /* dropped: their warp found the arena full */
    uint64_t ringless_warps;     /* warps, not spans */
    uint64_t moved;              /* set aside: their warp changed SM */
    uint64_t moved_warps;        /* warps, not spans */
    uint64_t backwards;          /* set aside: they ended before they began, or began before their warp */
    uint64_t broken_promises;    /* warps built with -DWCLK_LEAN that could not keep all their spans */
    uint64_t lean_missed;        /* dropped: those spans. A recording of release 0.1.0 does not count them */
    uint64_t unbinned;           /* dropped: -DWCLK_HISTOGRAM met more sections than its tables hold */
    uint64_t needed_arena_bytes; /* an arena that would have dropped nothing; 0 if nothing was dropped */
    uint64_t unclosed;           /* dropped: their warp's exit never came, and nothing else says whose they are */
    uint64_t short_launches;     /* launches, not spans: a full arena took some of their warps, so they have no end */
} wclk_losses;

/* Sums the counts, and keeps the larger arena. */
void wclk_losses_add(wclk_losses *into, const wclk_losses *from);

static inline uint64_t wclk_losses_dropped(const wclk_losses *losses) {
    return losses->overwritten + losses->ringless + losses->unbinned + losses->lean_missed + losses->unclosed;
}

/* One context's GPU in one source. A figure that was not measured is 0. */
typedef struct wclk_device {
    uint32_t source;
    uint32_t ordinal; /* as its process numbered it */
    const char *name;
    const char *uuid;
    uint32_t compute_capability; /* 90 for sm_90 */
    uint32_t driver_version;     /* 13000 for CUDA 13.0 */
    uint32_t sm_count;
    uint32_t warps_per_sm;
    uint64_t arena_bytes;
    uint32_t tick_ns;          /* globaltimer's step */
    uint32_t floor_cycles;     /* what an empty section reads */
    uint32_t span_cost_cycles; /* what a nested span's two markers add to its parent, beyond what it reads itself */
    uint32_t mark_cost_cycles; /* what a mark adds to the span around it */
    uint32_t lean_span_cost_cycles; /* the same two in a kernel built with -DWCLK_LEAN */
    uint32_t lean_mark_cost_cycles;
    /* The rest grows as the run goes on. */
    uint64_t clock_min_hz;
    uint64_t clock_mean_hz; /* while recorded warps ran */
    uint64_t clock_max_hz;
    uint64_t timeline_error_ns; /* how far a span's end may lie from its place on the timeline */
    uint64_t typical_error_ns;  /* how far it lies on average; 0 if unknown */
    wclk_losses losses;
} wclk_device;

/* A kernel's unmarked build, from `record --baseline`, or a twin's original. What was not measured is 0: a twin has
 * its original's resources from the start, and times only after a trial. */
typedef struct wclk_baseline {
    uint64_t ns;        /* its median call, as CUPTI times it */
    uint64_t marked_ns; /* the same of the marked build */
    uint64_t calls;     /* of each, that these are the medians of */
    uint32_t registers; /* these three as in wclk_kernel */
    uint32_t local_bytes;
    uint32_t blocks_per_sm;
} wclk_baseline;

static inline bool wclk_baseline_is_known(const wclk_baseline *baseline) {
    return baseline->ns != 0 || baseline->registers != 0;
}

/* Marked time over unmarked time, or NaN. */
static inline double wclk_slowdown(const wclk_baseline *baseline) {
    return baseline->ns ? (double)baseline->marked_ns / (double)baseline->ns : NAN;
}

/* What was assumed in counting calls: of warps that entered a WCLK_KERNEL again after a pause, but for the last. Files
 * hold these bits. */
typedef enum wclk_assumption {
    WCLK_ASSUMED_LOOP = 1,
    WCLK_ASSUMED_REPLAY = 2,
    WCLK_ASSUMED_LATE_REPLAY = 4,   /* their launch had been closed */
    WCLK_ASSUMED_NO_OTHER_CALLS = 8 /* than histogram tables show, though block 0 missed some launches */
} wclk_assumption;

/* How a kernel may have lost spans. Files hold these bits. */
typedef enum wclk_loss_cause {
    WCLK_LOST_SOMEHOW = 1, /* release 0.1.0 does not say */
    WCLK_LOST_TO_FULL_ARENA = 2,
    WCLK_LOST_UNCLOSED = 4,
    WCLK_LOST_TO_BROKEN_PROMISE = 8,
    WCLK_LOST_UNBINNED = 16,
    WCLK_LOST_SET_ASIDE = 32
} wclk_loss_cause;

typedef struct wclk_kernel {
    const char *name; /* with its template arguments; "" if unknown */
    const char *file;
    uint32_t line;
    const char *label; /* from WCLK_KERNEL("label"), to be shown in place of the name; "" if none */
    uint64_t build;    /* as core/build.h has it. Where that gives its code, the file and line do not tell it apart */
    /* The rest is not part of its identity, and may be learned later. */
    uint32_t registers;
    uint32_t local_bytes; /* a thread's local memory: spills and stack */
    uint32_t lost_spans;  /* each wclk_loss_cause that struck while it ran, so its statistics may be skewed */
    bool is_lean;
    const char *alias; /* a reader's other name for it, short or whole; `name` until one is set. No file holds it. */
    uint32_t blocks_per_sm; /* that fit, at its first launch's block size; 0 if unknown */
    bool is_debug;          /* built with -G, so that neither its device's floor nor its costs hold */
    bool has_slow_markers;  /* built with -DWCLK_HISTOGRAM or -DWCLK_FLIGHT, whose costs are not measured */
    wclk_baseline baseline;
    bool is_rewritten;         /* `record` gave it its markers */
    uint64_t unrecorded_calls; /* in which its original ran, to be timed */
    uint32_t ambiguous_calls;  /* each wclk_assumption that its count of calls rests on */
    bool exceeds_lean;         /* it had a span of a kind that -DWCLK_LEAN does not keep */
    bool leaves_apart;         /* a warp's lanes reached its end in several groups */
} wclk_kernel;

typedef struct wclk_section {
    uint32_t kernel;
    uint32_t kind; /* a wclk_section_kind */
    const char *name;
    const char *file; /* "" if unknown */
    uint32_t line;
} wclk_section;

/* A warning about the numbers. Its code is published, and its message is for people. */
typedef struct wclk_diagnostic {
    const char *code;
    const char *message;
} wclk_diagnostic;

/* One instant on a device's timeline and on its host's real-time clock. A device's clock syncs come in order, and lines
 * join them. */
typedef struct wclk_clock_sync {
    uint64_t device_ns;
    uint64_t unix_ns;
    uint64_t error_ns;
    uint32_t device;
} wclk_clock_sync;

/* A listing is one function's machine code as text, in pieces that each fit a string. Its pieces follow each other. */
typedef struct wclk_listing_piece {
    uint32_t kernel;
    uint32_t number; /* from 0 */
    uint64_t hash;   /* of the whole listing */
    const char *text;
} wclk_listing_piece;

typedef struct wclk_catalog {
    WCLK_ARRAY(wclk_source) sources;
    WCLK_ARRAY(wclk_device) devices;
    WCLK_ARRAY(wclk_kernel) kernels;
    WCLK_ARRAY(wclk_section) sections;
    WCLK_ARRAY(const char *) roles;
    WCLK_ARRAY(wclk_diagnostic) diagnostics;
    WCLK_ARRAY(wclk_clock_sync) clock_syncs;
    WCLK_ARRAY(wclk_listing_piece) listings;
    WCLK_ARRAY(const char *) section_aliases; /* as a kernel's alias; empty until they are set */
    struct wclk_catalog_index *index;
} wclk_catalog;

/* Every addition fails with WCLK_ERR_LIMIT past core/limits.h, except that a long command is clipped. A NULL string is
 * taken as "". */

/* Replaces *text with the catalog's own copy; equal strings share one. */
wclk_status wclk_catalog_intern(wclk_catalog *catalog, const char **text);

/* These always append. */
wclk_status wclk_catalog_add_clock_sync(wclk_catalog *catalog, const wclk_clock_sync *clock_sync);
wclk_status wclk_catalog_add_source(wclk_catalog *catalog, const wclk_source *source, uint32_t *id);
wclk_status wclk_catalog_add_device(wclk_catalog *catalog, const wclk_device *device, uint32_t *id);

/* These give the id of an equal entry if there is one, in constant time. */
wclk_status wclk_catalog_add_kernel(wclk_catalog *catalog, const wclk_kernel *kernel, uint32_t *id);
wclk_status wclk_catalog_add_section(wclk_catalog *catalog, const wclk_section *section, uint32_t *id);
wclk_status wclk_catalog_add_listing_piece(wclk_catalog *catalog, const wclk_listing_piece *piece, uint32_t *id);
wclk_status wclk_catalog_add_role(wclk_catalog *catalog, const char *name, uint32_t *id);
wclk_status wclk_catalog_add_diagnostic(wclk_catalog *catalog, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* What an empty section of this kernel reads on this device; 0 if that is not known. Either id may be unknown. */
static inline uint32_t wclk_floor_cycles(const wclk_catalog *catalog, uint32_t device, uint32_t kernel) {
    const bool is_debug = kernel < catalog->kernels.count && catalog->kernels.items[kernel].is_debug;
    return device < catalog->devices.count && !is_debug ? catalog->devices.items[device].floor_cycles : 0;
}

/* That of the longest process, or 0 if none is known. */
uint64_t wclk_wall_ns(const wclk_catalog *catalog);

void wclk_catalog_free(wclk_catalog *catalog);

#endif
