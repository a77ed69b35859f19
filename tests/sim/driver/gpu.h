/* What the files of the simulated driver share. Each GPU has one context, and all have one lock. */
#ifndef WCLK_TESTS_SIM_GPU_H
#define WCLK_TESTS_SIM_GPU_H

#include "driver/observer.h"

#include <pthread.h>
#include <stdbool.h>

#define SIM_TRY(call)                                                                                                  \
    do {                                                                                                               \
        const CUresult failure_ = (call);                                                                              \
        if (failure_ != CUDA_SUCCESS)                                                                                  \
            return failure_;                                                                                           \
    } while (0)

/* threads.c. Unless it says otherwise, every function in this header needs the lock. */

/* Holds the lock to the end of the block. */
#define SIM_LOCK() const bool locked_ __attribute__((cleanup(sim_unlock_at_end), unused)) = sim_lock()
bool sim_lock(void);
void sim_unlock(void);
void sim_unlock_at_end(const bool *locked);
void sim_wait_on(pthread_cond_t *condition);

/* One condition stands for every change but a new warp. */
void sim_wait(void);
void sim_notify(void);

/* These three abort if they fail, and need no lock. */
void sim_keep_signals_prompt(void);
void sim_start_thread(void *(*run)(void *), void *argument);
void *sim_allocate(size_t bytes);

/* settings.c, with no lock. sim.h lists them. */
typedef struct sim_setup {
    int gpus;
    size_t memory_bytes;
    bool cannot_pin;
    int driver_version;
    int major;
    uint64_t tick_ns;
    uint64_t origin_ns; /* 0 for the program's start */
    int64_t offset_ns;
    double drift;
    unsigned free_us;
} sim_setup;
const sim_setup *sim_settings(void);

/* clock.c, with no lock. */
uint64_t sim_unix_ns(void);
uint64_t sim_device_ns(CUdevice device);
uint64_t sim_cycles_of(CUdevice device, unsigned sm);

/* identity.c, with no lock. */
CUresult sim_check_device(CUdevice device);

/* context.c */
struct CUctx_st {
    CUdevice device;
    uint32_t id; /* a reset keeps the handle and changes this */
    int holders;
    CUresult sticky_error;
    size_t used_bytes;
    uint64_t latest_grid_id;
    uint32_t legacy_id, after_all_id; /* of the streams that are made on first use */
};

/* These two need no lock. The first gives this thread's, or NULL. */
CUcontext sim_context(void);
CUcontext sim_context_of(CUdevice device);

/* Fails after a fault, or if the thread has no context. */
CUresult sim_check_context(void);

/* hooks.c, with no lock. */
typedef struct sim_call {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
    uint64_t correlation_data;
} sim_call;
void sim_call_enter(sim_call *call, CUpti_CallbackId id, const void *parameters);
CUresult sim_call_exit(sim_call *call, CUresult result);
void sim_tell_of_resource(CUpti_CallbackId id, CUcontext context, CUpti_ModuleResourceData *module);
void sim_tell_of_kernel(const sim_kernel_run *run);

/* Runs `body` between the two callbacks of the call `name`, and returns its result. The rest are its parameters. */
#define SIM_RETURN_HOOKED(name, body, ...)                                                                             \
    const name##_params parameters = {__VA_ARGS__};                                                                    \
    sim_call call;                                                                                                     \
    sim_call_enter(&call, CUPTI_DRIVER_TRACE_CBID_##name, &parameters);                                                \
    return sim_call_exit(&call, body)

/* modules.c. Modules and functions are never freed, so a stale handle is an error and not a crash. */
struct CUmod_st {
    sim_image image;
    CUcontext context;
    char *bank; /* this context's copy; NULL once it is unloaded */
    size_t bank_bytes;
    CUmodule next;
    CUpti_ModuleResourceData code; /* its cubin is NULL unless the program has set one */
    bool is_announced;
    bool lists_functions;
    bool is_twin; /* its PTX had WCLK_TWIN_SYMBOL */
};

enum { SIM_REGISTERS = 1 << 16 }; /* of an SM */

struct CUfunc_st {
    sim_kernel kernel;
    const char *name;
    CUmodule module;
    CUfunction next;
    int registers; /* 0 until a program sets them */
    int local_bytes;
};
void sim_unload_modules(CUcontext context);

/* memory.c */
void sim_add_device_range(CUcontext context, void *start, const void *end);
void sim_remove_device_range(CUcontext context, const void *start);
void sim_free_all_memory(CUcontext context);

typedef enum sim_place { SIM_PAGEABLE, SIM_PINNED, SIM_DEVICE } sim_place;
sim_place sim_place_of(const void *start, size_t bytes);

/* streams.c */
typedef struct sim_grid {
    CUfunction function;
    sim_arguments arguments;
    sim_dim3 grid_size, block_size;
    uint64_t id;
    uint32_t correlation_id;
} sim_grid;

typedef struct sim_copy {
    char *to;
    const char *from; /* NULL to fill */
    char *staging;    /* freed afterwards */
    size_t bytes;     /* of a row */
    size_t rows, to_pitch, from_pitch;
    uint32_t fill;
    bool is_to_host;
} sim_copy;

typedef struct sim_value_wait {
    const uint32_t *word;
    uint32_t value;
    unsigned comparison;
} sim_value_wait;

typedef struct sim_work {
    void (*run)(struct sim_work *work); /* with the lock, which it may drop; after a fault too, to clean up */
    union {
        sim_grid grid;
        sim_copy copy;
        CUevent event;
        sim_value_wait wait;
        uint64_t awaited_number;
    };
    uint64_t number; /* its place among all the driver's work */
    CUstream stream;
    struct sim_work *next;
} sim_work;

typedef enum sim_order {
    SIM_NON_BLOCKING,
    SIM_BLOCKING, /* waits for the legacy stream */
    SIM_LEGACY,   /* waits for the blocking streams */
    SIM_AFTER_ALL /* for an event of the whole context */
} sim_order;

struct CUstream_st {
    CUcontext context;
    sim_order order;
    uint32_t id;
    sim_work *first, *last; /* work stays here while it runs */
    CUgraph capture;        /* which it began, or has joined */
    bool is_destroyed;
    CUstream next;
};

extern CUstream sim_streams;

/* Replaces a special handle with its stream. Fails after a fault, or for one that is not a live stream. */
CUresult sim_find_stream(CUstream *stream);
CUstream sim_stream_after_all(CUcontext context);

/* Copies the work, and gives its number. */
uint64_t sim_enqueue(CUstream stream, const sim_work *work);
bool sim_is_idle(CUstream stream);
bool sim_is_done(uint64_t number);

/* Each waits for the work that is there now, and gives the sticky error. */
CUresult sim_finish_stream(CUstream stream);
CUresult sim_finish_all(CUcontext context);
void sim_destroy_streams(CUcontext context);

/* graphs.c */
struct CUgraphNode_st {
    CUgraph child; /* or else it is a kernel */
    sim_work launch;
    void *arguments[SIM_PARAMETERS];
    CUgraphNode next;
};

struct CUgraph_st {
    CUgraphNode first, last;
    CUstream origin; /* of its capture */
    bool is_ruined;
    uint64_t last_work; /* of an executable's launches */
};

void sim_add_launch(CUgraph graph, const sim_work *launch);

/* capture.c */

/* These fail, and ruin the capture, if the call cannot be made during one. */
CUresult sim_refuse_capture(CUstream stream);
CUresult sim_refuse_any_capture(CUcontext context);
CUresult sim_refuse_implicit_capture(CUstream stream);

/* warps.c. Returns once all its warps have ended. */
void sim_run_grid(const sim_grid *grid);

/* markers.c, on a warp's thread and with no lock. Call it once sim_warp is set. */
void sim_start_markers(void);

#endif
