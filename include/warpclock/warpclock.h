/* Records from inside a program, for those that want control or that run under another profiler.
 *
 * No call here exits, prints, or changes the caller's current device or last CUDA error. */
#ifndef WARPCLOCK_WARPCLOCK_H
#define WARPCLOCK_WARPCLOCK_H

#include <warpclock/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wclk_recorder wclk_recorder;
struct CUmod_st;
struct CUstream_st;

/* Flags. */
enum {
    WCLK_RECORD_HISTOGRAMS_ONLY = 1, /* the recording keeps no single spans, and stays small */
    WCLK_RECORD_LIVE = 2             /* the file can be read as it grows, and a drain waits for no kernel */
};

/* Set `size` to sizeof the struct. Zero means the default in every other field. */
typedef struct wclk_recorder_options {
    size_t size;
    const char *path;       /* the recording, with %r, %h, %p and %% as in `record -o`; "warpclock.wclk" */
    uint64_t arena_bytes;   /* the smaller of 1 GiB and an eighth of the device's free memory */
    uint32_t sample_one_in; /* records one block, or cluster, in this many, chosen by a hash */
    uint32_t warp_mask;     /* records only the warps of each block whose bits are set */
    uint64_t flags;
} wclk_recorder_options;

/* Starts recording the calling thread's current device, and waits for the work that is already on it. Kernels of every
 * file that includes <warpclock/device.cuh> are recorded, also those of libraries loaded later. A device has one
 * recorder at a time. `options` may be NULL. On failure *rec is NULL.
 *
 * Under `warpclock record` the recorder shares the agent's arena and settings, and its spans reach both recordings. */
WCLK_API wclk_status wclk_recorder_open(wclk_recorder **rec, const wclk_recorder_options *options);

/* Records the kernels of a CUmodule too, such as one that NVRTC made. Call it before their first launch.
 * Fails with WCLK_ERR_ARGUMENT if the module has no markers. */
WCLK_API wclk_status wclk_recorder_attach_module(wclk_recorder *rec, struct CUmod_st *module);

/* Spans leave the device all the time. This waits for it, and returns once the file has them all. Other threads may
 * launch meanwhile, but for kernels built with -DWCLK_HISTOGRAM.
 *
 * With WCLK_RECORD_LIVE it waits for no kernel: it returns once the file has the spans that
 * had ended before the call.
 *
 * Fails with WCLK_ERR_CAPTURING, and changes nothing, while a stream is being captured. CUDA gives no way to see the
 * capture of a non-blocking stream; there the drain goes ahead, and the capture stays valid. */
WCLK_API wclk_status wclk_recorder_drain(wclk_recorder *rec);

/* Kernels launched between the two are not recorded, and graphs replayed there neither. Each waits for the device, so
 * that no launch is recorded in part, and treats a capture as a drain does. */
WCLK_API wclk_status wclk_recorder_pause(wclk_recorder *rec);
WCLK_API wclk_status wclk_recorder_resume(wclk_recorder *rec);

/* Notes where each running warp stands, for `warpclock where`. It works while a kernel hangs and, for kernels built
 * with -DWCLK_FLIGHT, after one has failed. */
WCLK_API wclk_status wclk_recorder_snapshot(wclk_recorder *rec);

/* Time all the work that is put on a cudaStream_t between the two. Neither waits. Timers nest on each stream, and an
 * end that does not name the stream's latest open timer fails with WCLK_ERR_ARGUMENT and changes nothing. Both fail
 * with WCLK_ERR_CAPTURING while the stream is being captured. Any thread may call them. The name is copied. */
WCLK_API wclk_status wclk_stream_begin(wclk_recorder *rec, struct CUstream_st *stream, const char *name);
WCLK_API wclk_status wclk_stream_end(wclk_recorder *rec, struct CUstream_st *stream, const char *name);

/* The same for the calling thread's own time. Timers nest on each thread. */
WCLK_API wclk_status wclk_host_begin(wclk_recorder *rec, const char *name);
WCLK_API wclk_status wclk_host_end(wclk_recorder *rec, const char *name);

/* Drains, completes the recording and frees the recorder. Kernels launched afterwards run unrecorded. If nothing was
 * recorded it returns WCLK_ERR_EMPTY, with the likely cause as its message, and an older file at the path stays,
 * unless the recorder was live. Only after WCLK_ERR_CAPTURING is the recorder still open. Accepts NULL. */
WCLK_API wclk_status wclk_recorder_close(wclk_recorder *rec);

#ifdef __cplusplus
}
#endif
#endif
