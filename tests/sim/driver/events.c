/* Events, stamped by globaltimer. */
#include "driver/gpu.h"

#include <sched.h>
#include <stdlib.h>

struct CUevent_st {
    uint64_t awaited; /* the number of the work that will stamp it; 0 once it is done */
    uint64_t ns;      /* 0 until it is first stamped */
    CUcontext context;
    uint32_t context_id;
    int holders; /* its creator, and each record that is queued */
    bool is_timed;
    CUgraph capture; /* in which it was last recorded */
};

static void let_go(CUevent event) {
    if (--event->holders == 0)
        free(event);
}

static void stamp(CUevent event) {
    event->ns = sim_device_ns(event->context->device);
    event->awaited = 0;
}

static void run_record(sim_work *work) {
    if (work->event->awaited == work->number)
        stamp(work->event);
    let_go(work->event);
}

static CUresult check_event(CUevent event) {
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    return event->context_id == event->context->id ? event->context->sticky_error : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static CUresult query(CUevent event) {
    SIM_TRY(check_event(event));
    return event->capture ? CUDA_ERROR_CAPTURED_EVENT : event->awaited ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

/* An idle stream stamps at once. On a busy machine its thread would take milliseconds, where a GPU takes microseconds.
 */
static void record(CUevent event, CUstream stream) {
    event->capture = stream->capture;
    if (event->capture || sim_is_idle(stream)) {
        stamp(event);
    } else {
        event->holders++;
        event->awaited = sim_enqueue(stream, &(sim_work){.run = run_record, .event = event});
    }
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    *phEvent = sim_allocate(sizeof **phEvent);
    **phEvent = (struct CUevent_st){.context = sim_context(),
                                    .context_id = sim_context()->id,
                                    .holders = 1,
                                    .is_timed = !(Flags & CU_EVENT_DISABLE_TIMING)};
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
    SIM_LOCK();
    SIM_TRY(check_event(hEvent));
    let_go(hEvent);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    SIM_LOCK();
    SIM_TRY(check_event(hEvent));
    SIM_TRY(sim_find_stream(&hStream));
    SIM_TRY(hStream->context == hEvent->context ? sim_refuse_implicit_capture(hStream) : CUDA_ERROR_INVALID_HANDLE);
    record(hEvent, hStream);
    return CUDA_SUCCESS;
}

#if CUDA_VERSION < 12050
CUresult cuCtxRecordEvent(CUcontext hCtx, CUevent hEvent);
#endif

CUresult cuCtxRecordEvent(CUcontext hCtx, CUevent hEvent) {
    SIM_LOCK();
    SIM_TRY(check_event(hEvent));
    SIM_TRY(hCtx == hEvent->context ? sim_refuse_any_capture(hCtx) : CUDA_ERROR_INVALID_HANDLE);
    record(hEvent, sim_stream_after_all(hCtx));
    return CUDA_SUCCESS;
}

/* A caller that polls must leave the CPU to the threads that play the GPU. */
CUresult cuEventQuery(CUevent hEvent) {
    (void)sim_lock();
    const CUresult result = query(hEvent);
    sim_unlock();
    if (result == CUDA_ERROR_NOT_READY)
        (void)sched_yield();
    return result;
}

static CUresult synchronize(CUevent event) {
    SIM_LOCK();
    while (query(event) == CUDA_ERROR_NOT_READY)
        sim_wait();
    return query(event);
}

CUresult cuEventSynchronize(CUevent hEvent) {
    SIM_RETURN_HOOKED(cuEventSynchronize, synchronize(hEvent), hEvent);
}

static void run_wait(sim_work *work) {
    while (!sim_is_done(work->awaited_number))
        sim_wait();
}

static bool is_being_captured(CUgraph graph) {
    for (CUstream stream = sim_streams; stream; stream = stream->next)
        if (stream->capture == graph)
            return true;
    return false;
}

/* A stream that waits for a captured event joins its capture, on any GPU. */
CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned int Flags) {
    SIM_LOCK();
    SIM_TRY(Flags == 0 ? check_event(hEvent) : CUDA_ERROR_INVALID_VALUE);
    SIM_TRY(sim_find_stream(&hStream));
    if (hEvent->capture && hEvent->capture == hStream->capture)
        return CUDA_SUCCESS;
    SIM_TRY(sim_refuse_capture(hStream));
    if (hEvent->capture && !is_being_captured(hEvent->capture))
        return CUDA_ERROR_CAPTURED_EVENT;
    hStream->capture = hEvent->capture;
    if (hEvent->awaited)
        (void)sim_enqueue(hStream, &(sim_work){.run = run_wait, .awaited_number = hEvent->awaited});
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
    SIM_LOCK();
    SIM_TRY(query(hStart));
    SIM_TRY(query(hEnd));
    if (hStart->context != hEnd->context || !hStart->is_timed || !hEnd->is_timed || hStart->ns == 0 || hEnd->ns == 0)
        return CUDA_ERROR_INVALID_HANDLE;
    *pMilliseconds = (float)((double)(int64_t)(hEnd->ns - hStart->ns) / 1e6);
    return CUDA_SUCCESS;
}
