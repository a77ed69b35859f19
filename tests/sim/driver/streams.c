/* Streams: each is a queue with a thread that works it off. */
#include "driver/gpu.h"

#include <sched.h>
#include <stdlib.h>

CUstream sim_streams;

static uint64_t latest_number;
static uint32_t latest_id;

static _Thread_local uint32_t per_thread_ids[SIM_MOST_GPUS];

static bool waits_for(CUstream stream, CUstream other) {
    return stream->context == other->context &&
           (stream->order == SIM_AFTER_ALL || (stream->order == SIM_LEGACY && other->order == SIM_BLOCKING) ||
            (stream->order == SIM_BLOCKING && other->order == SIM_LEGACY));
}

/* Whether work up to this number is left in the stream, or in one that it waits for. */
static bool has_work(CUstream stream, uint64_t number) {
    for (CUstream other = sim_streams; other; other = other->next)
        if (other->first && other->first->number <= number && (other->id == stream->id || waits_for(stream, other)))
            return true;
    return false;
}

static void *serve(void *argument) {
    CUstream stream = argument;
    SIM_LOCK();
    while (stream->first || !stream->is_destroyed) {
        sim_work *work = stream->first;
        if (!work || has_work(stream, work->number - 1)) {
            sim_wait();
            continue;
        }
        work->run(work);
        stream->first = work->next;
        free(work);
        sim_notify();
    }
    CUstream *link = &sim_streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    free(stream);
    return NULL;
}

static CUstream create(CUcontext context, sim_order order) {
    CUstream stream = sim_allocate(sizeof *stream);
    *stream = (struct CUstream_st){.context = context, .order = order, .id = ++latest_id, .next = sim_streams};
    sim_streams = stream;
    sim_start_thread(serve, stream);
    return stream;
}

static CUstream implicit_stream(CUcontext context, uint32_t *id, sim_order order) {
    for (CUstream stream = sim_streams; stream; stream = stream->next)
        if (stream->id == *id && !stream->is_destroyed)
            return stream;
    CUstream made = create(context, order);
    *id = made->id;
    return made;
}

CUstream sim_stream_after_all(CUcontext context) {
    return implicit_stream(context, &context->after_all_id, SIM_AFTER_ALL);
}

CUresult sim_find_stream(CUstream *stream) {
    if (!*stream || *stream == CU_STREAM_LEGACY || *stream == CU_STREAM_PER_THREAD) {
        SIM_TRY(sim_check_context());
        CUcontext context = sim_context();
        *stream = *stream == CU_STREAM_PER_THREAD
                      ? implicit_stream(context, &per_thread_ids[context->device], SIM_BLOCKING)
                      : implicit_stream(context, &context->legacy_id, SIM_LEGACY);
    }
    for (CUstream known = sim_streams; known; known = known->next)
        if (known == *stream && !known->is_destroyed)
            return known->context->sticky_error;
    return CUDA_ERROR_INVALID_HANDLE;
}

uint64_t sim_enqueue(CUstream stream, const sim_work *work) {
    sim_work *queued = sim_allocate(sizeof *queued);
    *queued = *work;
    queued->number = ++latest_number;
    queued->stream = stream;
    queued->next = NULL;
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    sim_notify();
    return queued->number;
}

bool sim_is_idle(CUstream stream) {
    return !has_work(stream, latest_number);
}

bool sim_is_done(uint64_t number) {
    for (CUstream stream = sim_streams; stream; stream = stream->next)
        for (const sim_work *work = stream->first; work && work->number <= number; work = work->next)
            if (work->number == number)
                return false;
    return true;
}

/* It takes a copy, since the stream may be destroyed meanwhile. */
static CUresult finish(struct CUstream_st stream) {
    for (const uint64_t number = latest_number; has_work(&stream, number);)
        sim_wait();
    return stream.context->sticky_error;
}

CUresult sim_finish_stream(CUstream stream) {
    return finish(*stream);
}

CUresult sim_finish_all(CUcontext context) {
    return finish((struct CUstream_st){.context = context, .order = SIM_AFTER_ALL});
}

void sim_destroy_streams(CUcontext context) {
    for (CUstream stream = sim_streams; stream; stream = stream->next)
        stream->is_destroyed |= stream->context == context;
    sim_notify();
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    *phStream = create(sim_context(), Flags & CU_STREAM_NON_BLOCKING ? SIM_NON_BLOCKING : SIM_BLOCKING);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *phStream, unsigned int flags, int priority) {
    (void)priority;
    return cuStreamCreate(phStream, flags);
}

CUresult cuStreamDestroy(CUstream hStream) {
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&hStream));
    hStream->is_destroyed = true;
    sim_notify();
    return CUDA_SUCCESS;
}

static CUresult synchronize(CUstream stream) {
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&stream));
    SIM_TRY(sim_refuse_capture(stream));
    return sim_finish_stream(stream);
}

CUresult cuStreamSynchronize(CUstream hStream) {
    SIM_RETURN_HOOKED(cuStreamSynchronize, synchronize(hStream), hStream);
}

/* A caller that polls must leave the CPU to the threads that play the GPU. */
CUresult cuStreamQuery(CUstream hStream) {
    (void)sched_yield();
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&hStream));
    SIM_TRY(sim_refuse_capture(hStream));
    return sim_is_idle(hStream) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx) {
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&hStream));
    *pctx = hStream->context;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetId(CUstream hStream, unsigned long long *streamId) {
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&hStream));
    *streamId = hStream->id;
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12040
/* There are no green contexts. */
CUresult cuStreamGetGreenCtx(CUstream hStream, CUgreenCtx *phCtx) {
    SIM_LOCK();
    *phCtx = NULL;
    return sim_find_stream(&hStream);
}
#endif
