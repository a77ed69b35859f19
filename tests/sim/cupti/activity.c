/* CUPTI's records of kernels. They are handed over at a flush, and by a thread of its own once many wait. */
#include "cupti/activity.h"

#include "driver/gpu.h"

#include <stdlib.h>
#include <string.h>

enum { MANY = 256, REMEMBERED_CALLS = 4096 };

/* Later versions of the record only add to its end. */
typedef union padded {
    CUpti_ActivityKernel9 kernel;
    char room[256];
} padded;

typedef struct batch {
    padded *records;
    size_t count;
} batch;

static pthread_mutex_t delivery = PTHREAD_MUTEX_INITIALIZER; /* held over callbacks, and taken first */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_many = PTHREAD_COND_INITIALIZER;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool is_enabled;
static uint32_t timed_calls[REMEMBERED_CALLS];
static batch waiting;
static size_t dropped_records;

static padded record_of(const sim_kernel_run *run) {
    padded made = {.room = {0}};
    made.kernel = (CUpti_ActivityKernel9){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                          .name = run->name,
                                          .start = run->start_unix_ns,
                                          .end = run->end_unix_ns,
                                          .completed = run->end_unix_ns,
                                          .deviceId = run->device,
                                          .contextId = run->context_id,
                                          .streamId = run->stream_id,
                                          .correlationId = run->correlation_id,
                                          .gridId = (int64_t)run->grid_id,
                                          .gridX = (int32_t)run->grid_size.x,
                                          .gridY = (int32_t)run->grid_size.y,
                                          .gridZ = (int32_t)run->grid_size.z,
                                          .blockX = (int32_t)run->block_size.x,
                                          .blockY = (int32_t)run->block_size.y,
                                          .blockZ = (int32_t)run->block_size.z};
    return made;
}

void sim_note_call(uint32_t correlation_id) {
    (void)pthread_mutex_lock(&lock);
    timed_calls[correlation_id % REMEMBERED_CALLS] = is_enabled ? correlation_id : 0;
    (void)pthread_mutex_unlock(&lock);
}

void sim_note_kernel(const sim_kernel_run *run) {
    (void)pthread_mutex_lock(&lock);
    const uint32_t id = run->correlation_id;
    const bool is_timed = is_enabled || (id != 0 && timed_calls[id % REMEMBERED_CALLS] == id);
    padded *grown = is_timed ? realloc(waiting.records, (waiting.count + 1) * sizeof *grown) : NULL;
    if (grown) {
        grown[waiting.count] = record_of(run);
        waiting = (batch){grown, waiting.count + 1};
    }
    if (waiting.count >= MANY)
        (void)pthread_cond_signal(&has_many);
    (void)pthread_mutex_unlock(&lock);
}

/* Gives how many it has dealt with. Without a buffer, all are dropped. */
static size_t fill_buffer(const padded *records, size_t count) {
    uint8_t *buffer = NULL;
    size_t bytes = 0;
    size_t most = 0;
    request(&buffer, &bytes, &most);
    size_t fitting = buffer ? bytes / sizeof *records : 0;
    fitting = most > 0 && most < fitting ? most : fitting;
    fitting = count < fitting ? count : fitting;
    if (fitting == 0) {
        (void)pthread_mutex_lock(&lock);
        dropped_records += count;
        (void)pthread_mutex_unlock(&lock);
        return count;
    }
    complete(NULL, 0, memcpy(buffer, records, fitting * sizeof *records), bytes, fitting * sizeof *records);
    return fitting;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
    (void)flag;
    if (!request)
        return CUPTI_ERROR_INVALID_OPERATION;
    (void)pthread_mutex_lock(&delivery);
    (void)pthread_mutex_lock(&lock);
    const batch taken = waiting;
    waiting = (batch){0};
    (void)pthread_mutex_unlock(&lock);
    for (size_t done = 0; done < taken.count;)
        done += fill_buffer(taken.records + done, taken.count - done);
    (void)pthread_mutex_unlock(&delivery);
    free(taken.records);
    return CUPTI_SUCCESS;
}

static void *deliver(void *unused) {
    for (;;) {
        (void)pthread_mutex_lock(&lock);
        while (waiting.count < MANY)
            (void)pthread_cond_wait(&has_many, &lock);
        (void)pthread_mutex_unlock(&lock);
        (void)cuptiActivityFlushAll(0);
    }
    return unused;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    if (!funcBufferRequested || !funcBufferCompleted || request)
        return CUPTI_ERROR_INVALID_PARAMETER;
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    sim_start_thread(deliver, NULL);
    return CUPTI_SUCCESS;
}

static CUptiResult set_enabled(CUpti_ActivityKind kind, bool enabled) {
    if (kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        return CUPTI_ERROR_NOT_COMPATIBLE;
    (void)pthread_mutex_lock(&lock);
    is_enabled = enabled;
    (void)pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    return set_enabled(kind, true);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    return set_enabled(kind, false);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes, CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(padded) : buffer;
    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped) {
    (void)context;
    (void)streamId;
    (void)pthread_mutex_lock(&lock);
    *dropped = dropped_records;
    dropped_records = 0;
    (void)pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp) {
    *timestamp = sim_unix_ns();
    return CUPTI_SUCCESS;
}
