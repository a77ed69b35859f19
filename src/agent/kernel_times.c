#include "agent/kernel_times.h"

#include "agent/baseline.h"
#include "agent/diagnostics.h"
#include "agent/hooks.h"
#include "agent/kernel_log.h"
#include "agent/process.h"
#include "capture/device.h"
#include "capture/host_clock.h"

#include <cupti.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 20, SAME_CLOCK_NS = 1000000000 };

/* CUDA 12.0's record. Later ones add fields at its end. */
typedef CUpti_ActivityKernel9 kernel_record;

#define ACTIVITY_CALLS(X)                                                                                              \
    X(cuptiActivityRegisterCallbacks)                                                                                  \
    X(cuptiActivityDisable)                                                                                            \
    X(cuptiActivityEnable)                                                                                             \
    X(cuptiActivityGetNextRecord) X(cuptiActivityGetNumDroppedRecords) X(cuptiActivityFlushAll) X(cuptiGetTimestamp)

static struct { ACTIVITY_CALLS(WCLK_CUPTI_FIELD) } cupti;

static atomic_bool is_on;
static bool logs_kernels; /* these two are set before it is on */
static bool has_baseline;
static _Atomic(wclk_session *) session; /* from the first launch */
static _Atomic uint64_t unix_ahead_ns;  /* of CUPTI's clock */
static _Atomic uint64_t dropped;
static _Atomic uint64_t untimed;
static _Atomic int64_t unreported; /* launches outside graphs that CUPTI has given no record of */

static atomic_bool has_buffers;
static pthread_mutex_t switching = PTHREAD_MUTEX_INITIALIZER; /* guards the next */
static uint32_t open_samples;
static pthread_mutex_t samples_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these two; never held across a CUPTI call */
static wclk_map sample_of_correlation;
static WCLK_ARRAY(uint64_t) samples_ns;

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

/* Those of calibration.cu. The shape spares most of a program's own kernels with these names. */
static bool is_calibration(const kernel_record *kernel, const char *symbol) {
    return kernel->gridX == 1 && kernel->gridY == 1 && kernel->gridZ == 1 && kernel->blockX == 32 &&
           (strcmp(symbol, "read_timers") == 0 || strcmp(symbol, "time_markers") == 0);
}

static void take_sample(const kernel_record *kernel) {
    uint32_t index = 0;
    (void)pthread_mutex_lock(&samples_lock);
    if (kernel->start != 0 && kernel->end > kernel->start &&
        wclk_map_get(&sample_of_correlation, &kernel->correlationId, sizeof kernel->correlationId, &index))
        samples_ns.items[index] = kernel->end - kernel->start;
    (void)pthread_mutex_unlock(&samples_lock);
}

static void take_kernel(const kernel_record *kernel) {
    const char *symbol = kernel->name && *kernel->name ? kernel->name : "(unnamed)";
    const agent_kernel_run run = {kernel->start + unix_ahead_ns, kernel->end + unix_ahead_ns, kernel->deviceId,
                                  kernel->streamId};
    if (is_calibration(kernel, symbol))
        return;
    take_sample(kernel);
    unreported -= kernel->graphId == 0;
    if (kernel->start == 0 || kernel->end < kernel->start)
        untimed++;
    else if ((logs_kernels && !agent_kernel_log_add(symbol, &run)) ||
             (has_baseline && !agent_baseline_add(symbol, kernel->start, kernel->end - kernel->start)))
        dropped++;
}

static void count_dropped(void) {
    size_t count = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(NULL, 0, &count) == CUPTI_SUCCESS)
        dropped += count;
}

/* CUPTI may hold a lock here that a CUDA call needs, and the session's holder may be in one. So nothing here waits for
 * the session. */
static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t used_bytes) {
    (void)context, (void)stream, (void)bytes;
    CUpti_Activity *record = NULL;
    while (used_bytes > 0 && cupti.cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS)
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            take_kernel((const kernel_record *)record);
    free(buffer);
    count_dropped();
    if (session)
        agent_kernel_log_trim(session);
}

/* A buffer for each thread would deliver one stream's kernels in any order. */
static void share_buffers(void) {
#if CUDA_VERSION >= 12040
    __typeof__(cuptiActivitySetAttribute) *set = NULL;
    if ((*(void **)&set = agent_hooks_find("cuptiActivitySetAttribute")))
        (void)set(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &(size_t){1}, &(uint8_t){0});
#endif
}

static wclk_status check(CUptiResult result) {
    return result == CUPTI_SUCCESS
               ? WCLK_OK
               : wclk_fail(WCLK_ERR_CUDA, "CUPTI refused to time kernels, with error %d. Markers are still recorded",
                           (int)result);
}

static wclk_status give_cupti_buffers(void) {
    bool is_whole = true;
#define FIND(name) is_whole = is_whole && (*(void **)&cupti.name = agent_hooks_find(#name));
    ACTIVITY_CALLS(FIND)
#undef FIND
    if (!is_whole)
        return wclk_fail(WCLK_ERR_CUDA,
                         "--all-kernels and --baseline need CUPTI's activity API, which this CUPTI lacks");
    share_buffers();
    WCLK_TRY(check(cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer)));
    has_buffers = true;
    return WCLK_OK;
}

wclk_status agent_kernel_times_start(void) {
    logs_kernels = wclk_settings_import().all_kernels;
    has_baseline = agent_baseline_is_on();
    WCLK_TRY(give_cupti_buffers());
    /* The plain kernel kind would run them one at a time. */
    WCLK_TRY(check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)));
    is_on = true;
    return WCLK_OK;
}

static void prepare_samples(void) {
    if (!has_buffers)
        (void)give_cupti_buffers();
}

bool agent_kernel_times_can_sample(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, prepare_samples);
    return has_buffers;
}

/* Timing makes every launch slower, so it is on for no longer than it must be. */
void agent_kernel_times_begin_sample(uint32_t correlation) {
    (void)pthread_mutex_lock(&samples_lock);
    if (WCLK_PUSH(samples_ns, 0) == WCLK_OK)
        (void)wclk_map_put(&sample_of_correlation, &correlation, sizeof correlation, (uint32_t)samples_ns.count - 1);
    (void)pthread_mutex_unlock(&samples_lock);
    (void)pthread_mutex_lock(&switching);
    if (open_samples++ == 0 && !is_on)
        (void)cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    (void)pthread_mutex_unlock(&switching);
}

void agent_kernel_times_end_sample(void) {
    (void)pthread_mutex_lock(&switching);
    if (--open_samples == 0 && !is_on)
        (void)cupti.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    (void)pthread_mutex_unlock(&switching);
}

uint64_t agent_kernel_times_sampled_ns(uint32_t correlation) {
    uint32_t index = 0;
    (void)pthread_mutex_lock(&samples_lock);
    const uint64_t ns =
        wclk_map_get(&sample_of_correlation, &correlation, sizeof correlation, &index) ? samples_ns.items[index] : 0;
    (void)pthread_mutex_unlock(&samples_lock);
    return ns;
}

/* CUPTI's clock is the real-time one, except under WSL. */
static void compare_clocks(void) {
    uint64_t cupti_ns = 0;
    if (cupti.cuptiGetTimestamp(&cupti_ns) != CUPTI_SUCCESS)
        return;
    const int64_t ahead_ns = (int64_t)(wclk_unix_ns() - cupti_ns);
    if (llabs(ahead_ns) > SAME_CLOCK_NS)
        unix_ahead_ns = (uint64_t)ahead_ns;
}

static void open_session(void) {
    wclk_session *opened = NULL;
    compare_clocks();
    const wclk_status status = agent_process_session(&opened);
    if (status == WCLK_OK)
        session = opened;
    else
        agent_process_fail(status, "Whole kernels were not timed");
}

bool agent_kernel_times_are_on(void) {
    return is_on;
}

void agent_kernel_times_launching(agent_context *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    wclk_driver_guard guard;
    if (!is_on || context->is_described || wclk_driver_enter(context->cuda, &guard) != WCLK_OK)
        return;
    (void)pthread_once(&once, open_session);
    wclk_device device = {0};
    wclk_device_text text;
    (void)wclk_describe_current_device(&device, &text); /* it also describes a GPU that is too old for markers */
    if (device.name)
        agent_kernel_log_describe(&device);
    context->is_described = true;
    wclk_driver_leave(&guard);
}

void agent_kernel_times_launched(void) {
    if (is_on)
        unreported++;
}

static void write_times(uint32_t flush_flag) {
    if (session || (has_buffers && !is_on))
        (void)cupti.cuptiActivityFlushAll(flush_flag);
    const wclk_status status = session ? agent_kernel_log_write(session) : WCLK_OK;
    if (status != WCLK_OK)
        agent_process_fail(status, "The times of some whole kernels are missing");
}

/* Not forced, which would give up on the kernels that are still running elsewhere. */
void agent_kernel_times_flush(void) {
    write_times(0);
}

static void note_missing(uint64_t count, const char *cause) {
    if (count == 0)
        return;
    (void)wclk_fail(WCLK_ERR_CUDA, "%" PRIu64 " %s", count, cause);
    wclk_session_note_failure(session, "kernel_times_lost", "Some whole kernels are missing");
}

void agent_kernel_times_settle(void) {
    write_times(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    if (session)
        count_dropped();
}

void agent_kernel_times_finish(void) {
    if (!session)
        return;
    if (agent_baseline_finish(session) != WCLK_OK)
        agent_report(WCLK_DIAGNOSTIC_FAILURE);
    note_missing(dropped, "dropped for want of host memory");
    note_missing(untimed, "without a time from CUPTI, which gives none if a kernel fails, has not ended, or device "
                          "memory is short");
    note_missing(unreported > (int64_t)dropped ? (uint64_t)unreported - dropped : 0,
                 "launched and never reported by CUPTI, whose records another user of it, such as torch.profiler, may "
                 "have taken. Kernels in graphs are not counted");
}
