/* A GPU on one thread: plain memory, clocks that a test sets, and warps of 32 lanes that run the markers' own text. It
 * logs the truth of every span and lifetime. */
#ifndef WCLK_TESTS_RING_GPU_H
#define WCLK_TESTS_RING_GPU_H

#include "core/array.h"
#include "ptx/blocks.h"

#include <warpclock/detail/ring.h>

/* Unlike Check's macros, it also works in a fuzzer. */
#define REQUIRE(condition) ((condition) ? (void)0 : gpu_fail(__FILE__, __LINE__, #condition))
_Noreturn void gpu_fail(const char *file, int line, const char *condition);

enum { GPU_SMS = 3, GPU_SLOTS = 6 };

#define GPU_ALL_LANES UINT32_MAX

/* The WCLK_KERNELs of the one module. An inner one is in a function that the others call. */
typedef enum gpu_kernel {
    GPU_PLAIN,
    GPU_INNER,
    GPU_LEAN,
    GPU_LEAN_INNER,
    GPU_BINNED,
    GPU_FLIGHT,
    GPU_KERNELS
} gpu_kernel;

typedef enum gpu_site {
    GPU_NO_SITE,
    GPU_SPAN,
    GPU_OTHER_SPAN,
    GPU_MARK,
    GPU_PRODUCER,
    GPU_CONSUMER,
    GPU_SITES
} gpu_site;

extern const char *const gpu_kernel_names[GPU_KERNELS];
extern const char *const gpu_site_names[GPU_SITES];

/* Sites lie on both sides of the control symbol. */
typedef struct gpu_bank {
    wclk_kernel_site kernels[GPU_KERNELS];
    wclk_module_control control;
    const void *sites[GPU_SITES];
} gpu_bank;

uint32_t gpu_kernel_offset(gpu_kernel kernel);
uint32_t gpu_site_offset(gpu_site site);

__extension__ typedef unsigned __int128 gpu_fs;

/* Since the GPU began. No two readings of a clock have the same. */
typedef struct gpu_instant {
    uint64_t cycles;
    gpu_fs fs;
} gpu_instant;

/* Who a warp is, and where it starts. */
typedef struct gpu_identity {
    gpu_kernel kernel;
    uint32_t launch;
    uint32_t grid_id;
    uint32_t block, warp;
    uint32_t sm, slot;
} gpu_identity;

/* One warp's pass through a WCLK_KERNEL's block. */
typedef struct gpu_life {
    gpu_identity who;
    gpu_site role;
    gpu_instant entry, exit; /* where its entry began, and the latest of its exits */
    gpu_instant entered;     /* where that entry ended */
    uint64_t left_cycles;    /* and that exit */
    uint32_t lanes;          /* that have not run an exit */
    bool has_moved;
    uint64_t spans;
} gpu_life;

/* A span or a mark. */
typedef struct gpu_span {
    size_t life;
    gpu_site site;
    gpu_instant start, end;
    uint32_t value;
    bool has_value;
    bool is_moved; /* it ended on another SM than its warp began on */
} gpu_span;

typedef struct gpu {
    /* A test may set these before it begins. */
    ptx_architecture architecture;
    ptx_dim3 grid_size, block_size;
    uint64_t tick_ns;
    uint64_t first_ns;
    uint64_t first_cycles[GPU_SMS];
    uint32_t late_one_in; /* of the reads of globaltimer; 0 for none */
    uint32_t most_late_cycles;
    uint64_t cycle_fs; /* and this at any time */

    uint64_t random;
    gpu_instant now;
    gpu_bank bank;
    uint32_t hold;
    uint64_t loads;   /* that markers have made from global memory */
    uint64_t address; /* of `memory` */
    char *memory;
    size_t memory_bytes;
    WCLK_ARRAY(gpu_life) lives;
    WCLK_ARRAY(gpu_span) spans; /* in the order of their ends */
} gpu;

/* With the timers of an H100, counters that are far apart, and no memory. */
gpu *gpu_new(uint64_t seed);
void gpu_free(gpu *device);

/* Gives it this much memory, which lies across a 4 GiB line. It is full of noise, or of what was there before. */
uint64_t gpu_allocate(gpu *device, size_t bytes);

/* NULL unless all of it is the GPU's. */
void *gpu_locate(gpu *device, uint64_t address, size_t bytes);

uint64_t gpu_below(gpu *device, uint64_t limit);
bool gpu_happens(gpu *device, uint32_t one_in); /* 0 is never */
void gpu_wait(gpu *device, uint64_t cycles);
uint64_t gpu_ns(const gpu *device);

/* Zeroed at first. Each function below runs one block of markers.h, or with `pauses` only starts it. */
typedef struct gpu_warp {
    bool pauses;
    uint32_t bystanders; /* lanes that come to each end too, with an empty span */
    bool is_in_block;
    ptx_block block;
    gpu *device;
    size_t life;
    ptx_warp lanes;
} gpu_warp;

/* Gives whether the block has ended. */
bool gpu_continue(gpu_warp *warp, size_t instructions);

static inline gpu_life *gpu_life_of(const gpu_warp *warp) {
    return &warp->device->lives.items[warp->life];
}

/* A reading of the warp's clock. */
typedef struct gpu_start {
    gpu_instant instant;
    uint64_t counter;
} gpu_start;

void gpu_enter(gpu_warp *warp, gpu *device, gpu_identity who, uint32_t lanes);
void gpu_enter_in_turn(gpu_warp *warp, uint32_t lanes); /* after its other lanes have left, as part of their life */
gpu_start gpu_begin(gpu_warp *warp);
void gpu_end(gpu_warp *warp, uint32_t lanes, gpu_site site, gpu_start start, bool has_value);
void gpu_mark(gpu_warp *warp, uint32_t lanes, bool has_value);
void gpu_name_role(gpu_warp *warp, uint32_t lanes, gpu_site role);

/* Lanes that leave by a PTX exit do not call this. */
void gpu_leave(gpu_warp *warp, uint32_t lanes);

/* As after pre-emption. */
void gpu_move(gpu_warp *warp, uint32_t sm, uint32_t slot);

#endif
