/* The recorder of one CUDA context: its modules, its buffers and its drain. Both the host API and the agent use it. Any
 * thread may call these, between wclk_driver_enter and wclk_driver_leave unless it is said otherwise. */
#ifndef WCLK_CAPTURE_CONTEXT_H
#define WCLK_CAPTURE_CONTEXT_H

#include "capture/buffers.h"
#include "capture/modules.h"

typedef struct wclk_context {
    wclk_session *session;
    uint32_t device; /* in the catalog */
    wclk_drain drain;
    _Atomic uint64_t waited_ns; /* for which the program's own waits were drawn out, to let a pass end */

    pthread_mutex_t lock; /* guards the rest; never held while waiting for a kernel */
    wclk_copier copier;
    wclk_buffers buffers;
    wclk_modules modules;
    atomic_bool is_deferring; /* the markers of new modules */
    atomic_bool is_paused;
    atomic_bool was_paused;
    atomic_bool is_ended;               /* its markers stay off */
    _Atomic uint64_t finished_launches; /* those that had begun at the last finish */
} wclk_context;

/* Starts to record the current context. With `sees_launches`, its owner keeps the drain's launch tracker up to date. */
wclk_status wclk_context_open(wclk_context **context, wclk_session *session, const wclk_calibration *calibration,
                              bool sees_launches);

/* A warp reads its kernel's switch and the arena's address apart, through a cache that nothing keeps coherent. So a
 * kernel that is running when its module is attached could find the switch on, and write to a stale address. Modules
 * that are attached between these two stay off until the second has waited for the device. Alone, it does nothing. */
void wclk_context_defer_markers(wclk_context *context);
wclk_status wclk_context_start_markers(wclk_context *context);

/* *number is the module's, or 0 if it has no markers. Attaching it again changes nothing. Unless markers are deferred,
 * none of its kernels may be running. */
wclk_status wclk_context_attach(wclk_context *context, CUdeviceptr control, const wclk_module_origin *origin,
                                uint32_t *number);

/* What a launch of a function writes. */
typedef enum wclk_marking {
    WCLK_UNMARKED,     /* nothing: its module has no markers */
    WCLK_BESIDE_MARKS, /* nothing itself, though it may launch a kernel that does */
    WCLK_MAYBE_MARKED, /* it may call a function that has markers */
    WCLK_MARKED
} wclk_marking;

typedef WCLK_ARRAY(uint32_t) wclk_kernel_numbers;

/* Attaches the function's module, and notes its registers. Adds to `binned`, which the caller frees, each kernel built
 * with WCLK_HISTOGRAM that it is known to hold. */
wclk_status wclk_context_attach_function(wclk_context *context, CUmodule module, const wclk_module_origin *origin,
                                         CUfunction function, wclk_block_size block, wclk_marking *marking,
                                         wclk_kernel_numbers *binned);

/* Of an attached function. Only its kernels can be replayed: a warp of another that comes again has entered again. */
void wclk_context_note_in_graph(wclk_context *context, CUfunction function);

/* The one kernel of an attached module, which this puts into the catalog; or NULL. It lasts as long as the recorder. */
wclk_kernel_sites *wclk_context_only_kernel(wclk_context *context, CUmodule module);

/* Between a twin's attachment and its first launch. Its kernel gets this baseline once it has been seen to run. */
void wclk_context_set_original(wclk_context *context, CUmodule twin, const wclk_baseline *original);

/* For an owner that sees no launches: notes the registers of the module's functions. `has_run` leaves out those that
 * CUDA has not loaded. */
wclk_status wclk_context_describe_module(wclk_context *context, CUmodule module, bool has_run);

/* For such an owner, before the kernels of an attached module run: see wclk_modules_place_kernels. */
void wclk_context_place_kernels(wclk_context *context, uint32_t number, CUmodule module);

/* Warps that start from now on are not recorded, or are again. The second is for good. */
wclk_status wclk_context_set_paused(wclk_context *context, bool is_paused);
wclk_status wclk_context_end_markers(wclk_context *context);

/* Waits for all the context's work, however long it takes. */
wclk_status wclk_context_wait(wclk_context *context);

/* Moves all spans that have ended to the recording, and the histogram tables. The second waits first. */
wclk_status wclk_context_drain(wclk_context *context);
wclk_status wclk_context_wait_and_drain(wclk_context *context);

/* These need no context. The first is as wclk_pass_snapshot, after a pass if the driver allows one. The second drains
 * all there is and waits for no kernel. If none was running, it may be called again after more launches. */
wclk_status wclk_context_snapshot(wclk_context *context, const char *cause, bool is_wanted_anyway);
wclk_status wclk_context_finish(wclk_context *context);
bool wclk_context_is_finished(const wclk_context *context);

/* The first frees the device's memory. The caller knows the device to be idle, and lets nothing be launched before the
 * second, which allocates as much of it again as can be spared. */
wclk_status wclk_context_release_memory(wclk_context *context);
wclk_status wclk_context_regain_memory(wclk_context *context);

/* Stops the drain and frees all but the struct, whose calls then fail. With `has_context` it detaches the modules and
 * waits for their kernels, and without it calls no CUDA function. Gives whether the struct may be freed. */
bool wclk_context_close(wclk_context *context, bool has_context);

#endif
