/* The timers of <warpclock/warpclock.h>: what each call checks before it is let through. */
#include "capture/handle.h"

static wclk_status lacks_argument(const char *call) {
    return wclk_fail(WCLK_ERR_ARGUMENT, "%s needs a recorder and a name", call);
}

wclk_status wclk_host_begin(wclk_recorder *rec, const char *name) {
    return rec && name ? wclk_host_timers_begin(&rec->timers.host, name) : lacks_argument(__func__);
}

wclk_status wclk_host_end(wclk_recorder *rec, const char *name) {
    return rec && name ? wclk_host_timers_end(&rec->timers.host, name) : lacks_argument(__func__);
}

/* An event that is recorded into a capture cannot be read, and most other questions would ruin the capture. */
static wclk_status refuse_capture(CUstream stream, const char *name) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    CUresult result = wclk_cu.cuStreamIsCapturing(stream, &capture);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return wclk_fail(WCLK_ERR_CAPTURING,
                         "timer \"%.200s\" cannot use the default stream while a blocking stream is being captured "
                         "into a graph. Call this after cudaStreamEndCapture",
                         name);
    if (result == CUDA_SUCCESS && capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return wclk_fail(WCLK_ERR_CAPTURING,
                         "timer \"%.200s\" cannot use a stream that is being captured into a graph. Put it around "
                         "the graph's launch",
                         name);
    return wclk_driver_check(result, "asking for the stream's state");
}

/* A default stream is that of the caller's context, or the recorder's if the thread has none yet. */
static wclk_status refuse_stranger(const wclk_recorder *rec, CUcontext callers, CUstream stream, const char *name) {
    CUcontext context = callers ? callers : rec->context;
    if (stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD)
        WCLK_TRY(WCLK_CU(cuStreamGetCtx, stream, &context));
    if (context == rec->context)
        return WCLK_OK;
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "the stream of timer \"%.200s\" belongs to another device or context than the recorder. Open a "
                     "recorder there, and pass that one",
                     name);
}

typedef wclk_status stream_call(wclk_stream_timers *timers, CUstream stream, unsigned long long id, const char *name);

/* The id tells apart the threads' own streams, which share a handle, and streams that get a destroyed one's handle. */
static wclk_status call_entered(wclk_recorder *rec, CUcontext callers, CUstream stream, const char *name,
                                stream_call *call) {
    unsigned long long id = 0;
    WCLK_TRY(refuse_capture(stream, name));
    WCLK_TRY(refuse_stranger(rec, callers, stream, name));
    WCLK_TRY(WCLK_CU(cuStreamGetId, stream, &id));
    return call(&rec->timers.stream, stream, id, name);
}

static wclk_status call_on_stream(wclk_recorder *rec, CUstream stream, const char *name, stream_call *call) {
    CUcontext callers = NULL;
    wclk_driver_guard guard;
    if (!wclk_recorder_has_context(rec))
        return wclk_fail(WCLK_ERR_CUDA, "the device was reset, and its streams with it. Close the recorder first");
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &callers));
    WCLK_TRY(wclk_driver_enter(rec->context, &guard));
    wclk_status status = call_entered(rec, callers, stream, name, call);
    wclk_driver_leave(&guard);
    return status;
}

wclk_status wclk_stream_begin(wclk_recorder *rec, struct CUstream_st *stream, const char *name) {
    return rec && name ? call_on_stream(rec, stream, name, wclk_stream_timers_begin) : lacks_argument(__func__);
}

wclk_status wclk_stream_end(wclk_recorder *rec, struct CUstream_st *stream, const char *name) {
    return rec && name ? call_on_stream(rec, stream, name, wclk_stream_timers_end) : lacks_argument(__func__);
}
