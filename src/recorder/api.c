/* The recorder of <warpclock/warpclock.h>: it finds the caller's context, and works either alone or through the agent.
 */
#include "core/rank.h"
#include "recorder/causes.h"
#include "recorder/handle.h"
#include "recorder/snapshot.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wclk_recorder *open_recorders;
static _Atomic pid_t live_process;

/* A caller built against an older header has a shorter struct, and the rest is 0. */
static wclk_status read_options(const wclk_recorder_options *given, wclk_recorder_options *options) {
    static const char default_path[] = "warpclock.wclk";
    *options = (wclk_recorder_options){.path = default_path};
    if (given && given->size < sizeof given->size)
        return wclk_fail(WCLK_ERR_ARGUMENT, "set the options' `size` to sizeof(wclk_recorder_options)");
    for (size_t i = sizeof *options; given && i < given->size; i++)
        if (((const char *)given)[i] != 0)
            return wclk_fail(WCLK_ERR_VERSION, "an option is set that warpclock " WCLK_VERSION " does not have");
    if (given)
        memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
    if (options->flags & ~(uint64_t)(WCLK_RECORD_HISTOGRAMS_ONLY | WCLK_RECORD_LIVE))
        return wclk_fail(WCLK_ERR_VERSION, "a flag is set that warpclock " WCLK_VERSION " does not have");
    options->path = options->path ? options->path : default_path;
    return WCLK_OK;
}

/* cudaSetDevice makes a context current. Before any such call the runtime's device is 0, whose primary context is then
 * retained for good, as the runtime would. */
static wclk_status find_context(wclk_recorder *rec) {
    WCLK_TRY(wclk_driver_open());
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &rec->context));
    if (rec->context && wclk_cu.cuCtxGetId(rec->context, &rec->context_id) == CUDA_SUCCESS)
        return WCLK_OK;
    CUdevice device = 0;
    if (!rec->context || wclk_cu.cuCtxGetDevice(&device) != CUDA_SUCCESS)
        WCLK_TRY(WCLK_CU(cuDeviceGet, &device, 0));
    WCLK_TRY(WCLK_CU(cuDevicePrimaryCtxRetain, &rec->context, device));
    return WCLK_CU(cuCtxGetId, rec->context, &rec->context_id);
}

static wclk_status enter(const wclk_recorder *rec, wclk_driver_guard *guard) {
    if (!wclk_recorder_has_context(rec))
        return wclk_fail(WCLK_ERR_CUDA, "the device was reset, and the arena with it. Close the recorder first");
    WCLK_TRY(wclk_driver_enter(rec->context, guard));
    /* The legacy stream would wait for every blocking stream, so it knows of their captures. */
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (wclk_cu.cuStreamIsCapturing(CU_STREAM_LEGACY, &capture) != CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return WCLK_OK;
    wclk_driver_leave(guard);
    return wclk_fail(WCLK_ERR_CAPTURING,
                     "a stream is being captured into a graph. Call this after cudaStreamEndCapture");
}

static wclk_status find_agent(const wclk_agent_link **agent) {
    const char *path = getenv(WCLK_INJECTION_VARIABLE);
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_NOLOAD) : NULL;
    const wclk_agent_link *link = library ? dlsym(library, WCLK_AGENT_LINK_SYMBOL) : NULL;
    if (link && strcmp(link->version, WCLK_VERSION) != 0)
        return wclk_fail(WCLK_ERR_VERSION,
                         "libwarpclock " WCLK_VERSION " cannot share the arena of `warpclock record` %s",
                         link->version);
    *agent = link && link->is_recording() ? link : NULL;
    return WCLK_OK;
}

/* The agent has its own copy of this library's code, and so its own message. */
static wclk_status from_agent(const wclk_recorder *rec, wclk_status status) {
    return status == WCLK_OK ? status : wclk_fail(status, "%s", rec->agent->message());
}

static wclk_status join_agent(wclk_recorder *rec) {
    WCLK_TRY(from_agent(rec, rec->agent->share_context(&rec->recorded, rec->is_live)));
    return from_agent(rec, rec->agent->drain(&rec->kept_before, &rec->from));
}

/* The driver is about to shut down under them. A forked child has no such threads. */
static void stop_live_drains(void) {
    if (getpid() != live_process)
        return;
    (void)pthread_mutex_lock(&lock);
    for (const wclk_recorder *rec = open_recorders; rec; rec = rec->next)
        if (rec->own && rec->is_live)
            wclk_live_cut_short(rec->recorded->live);
    (void)pthread_mutex_unlock(&lock);
}

static wclk_status stand_alone(wclk_recorder *rec, const wclk_settings *settings) {
    WCLK_TRY(wclk_own_recorder_open(&rec->own, rec->context, rec->path, settings));
    rec->recorded = wclk_own_recorder_context(rec->own);
    if (rec->is_live && atomic_exchange(&live_process, getpid()) == 0)
        (void)atexit(stop_live_drains);
    return WCLK_OK;
}

static wclk_status start(wclk_recorder *rec, const wclk_recorder_options *options) {
    WCLK_TRY(find_context(rec));
    WCLK_TRY(wclk_rank_path(options->path, &rec->path));
    for (const wclk_recorder *other = open_recorders; other; other = other->next) {
        if (other->context_id == rec->context_id)
            return wclk_fail(WCLK_ERR_BUSY, "this device has a recorder already. Close it first");
        if (strcmp(other->path, rec->path) == 0)
            return wclk_fail(WCLK_ERR_BUSY, "another device's recorder writes %s. Give each a path of its own",
                             rec->path);
    }
    WCLK_TRY(find_agent(&rec->agent));
    wclk_driver_guard guard;
    WCLK_TRY(enter(rec, &guard));
    const wclk_settings settings = {.arena_bytes = options->arena_bytes,
                                    .choice = {.one_in = options->sample_one_in, .warps = options->warp_mask},
                                    .histograms_only = options->flags & WCLK_RECORD_HISTOGRAMS_ONLY,
                                    .is_live = options->flags & WCLK_RECORD_LIVE};
    rec->is_live = settings.is_live;
    wclk_status status = rec->agent ? join_agent(rec) : stand_alone(rec, &settings);
    if (status == WCLK_OK)
        wclk_timer_set_open(&rec->timers, rec->recorded, settings.is_live);
    wclk_driver_leave(&guard);
    return status;
}

wclk_status wclk_recorder_open(wclk_recorder **rec, const wclk_recorder_options *given) {
    if (!rec)
        return wclk_fail(WCLK_ERR_ARGUMENT, "wclk_recorder_open needs a place for the recorder");
    *rec = NULL;
    wclk_recorder_options options;
    WCLK_TRY(read_options(given, &options));
    wclk_recorder *made = calloc(1, sizeof *made);
    if (!made)
        return wclk_out_of_memory();
    (void)pthread_mutex_lock(&lock);
    wclk_status status = start(made, &options);
    if (status == WCLK_OK) {
        made->next = open_recorders;
        *rec = open_recorders = made;
    } else {
        free(made->path);
        free(made);
    }
    (void)pthread_mutex_unlock(&lock);
    return status;
}

wclk_status wclk_recorder_attach_module(wclk_recorder *rec, struct CUmod_st *module) {
    if (!rec || !module)
        return wclk_fail(WCLK_ERR_ARGUMENT, "wclk_recorder_attach_module needs a recorder and a module");
    if (rec->agent)
        return WCLK_OK; /* it attaches each module at its first launch */
    wclk_driver_guard guard;
    WCLK_TRY(wclk_driver_enter(rec->context, &guard));
    wclk_status status = wclk_own_recorder_attach(rec->own, module);
    wclk_driver_leave(&guard);
    return status;
}

static wclk_status drain_shared(const wclk_recorder *rec) {
    uint64_t kept = 0;
    wclk_stream_position reached;
    return rec->is_live ? wclk_live_catch_up(rec->recorded->live) : from_agent(rec, rec->agent->drain(&kept, &reached));
}

/* Timers go first too: the drain makes a new tie, far from events that are already old, and it may fail. */
static wclk_status drain_entered(wclk_recorder *rec) {
    WCLK_TRY(wclk_timer_set_flush(&rec->timers));
    WCLK_TRY(rec->agent ? drain_shared(rec) : wclk_own_recorder_drain(rec->own));
    return wclk_timer_set_flush(&rec->timers);
}

wclk_status wclk_recorder_drain(wclk_recorder *rec) {
    if (!rec)
        return wclk_fail(WCLK_ERR_ARGUMENT, "wclk_recorder_drain needs a recorder");
    wclk_driver_guard guard;
    WCLK_TRY(enter(rec, &guard));
    wclk_status status = drain_entered(rec);
    wclk_driver_leave(&guard);
    return status;
}

static wclk_status set_paused(wclk_recorder *rec, bool is_paused) {
    if (!rec)
        return wclk_fail(WCLK_ERR_ARGUMENT, "pausing and resuming need a recorder");
    wclk_driver_guard guard;
    WCLK_TRY(enter(rec, &guard));
    wclk_status status = rec->agent ? from_agent(rec, rec->agent->set_paused(is_paused))
                                    : wclk_own_recorder_set_paused(rec->own, is_paused);
    wclk_driver_leave(&guard);
    if (status == WCLK_OK)
        rec->is_paused = is_paused;
    return status;
}

wclk_status wclk_recorder_pause(wclk_recorder *rec) {
    return set_paused(rec, true);
}

wclk_status wclk_recorder_resume(wclk_recorder *rec) {
    return set_paused(rec, false);
}

wclk_status wclk_recorder_snapshot(wclk_recorder *rec) {
    if (!rec)
        return wclk_fail(WCLK_ERR_ARGUMENT, "wclk_recorder_snapshot needs a recorder");
    wclk_status status = rec->recorded->session ? wclk_snapshot(rec->recorded, "request") : WCLK_DONE;
    if (status == WCLK_DONE)
        return wclk_fail(WCLK_ERR_ARGUMENT, "no kernel says where its warps stand. Build it with -DWCLK_FLIGHT");
    return status == WCLK_OK && rec->own ? wclk_own_recorder_show(rec->own) : status;
}

/* The agent records on after the recorder has closed. What was drained is kept whatever came after. */
static wclk_status copy_from_agent(const wclk_recorder *rec) {
    uint64_t kept = 0;
    wclk_stream_position reached;
    wclk_status status = from_agent(rec, rec->agent->drain(&kept, &reached));
    if (status == WCLK_OK && rec->is_paused)
        status = from_agent(rec, rec->agent->set_paused(false));
    if (kept <= rec->kept_before)
        return status == WCLK_OK ? wclk_blame_emptiness(&(wclk_capture_filter){0}, 0, rec->is_paused) : status;
    WCLK_TRY(from_agent(rec, rec->agent->copy(&rec->from, rec->path)));
    return status;
}

wclk_status wclk_recorder_close(wclk_recorder *rec) {
    if (!rec)
        return WCLK_OK;
    wclk_driver_guard guard;
    wclk_status entered = enter(rec, &guard);
    if (entered == WCLK_ERR_CAPTURING)
        return entered;
    (void)pthread_mutex_lock(&lock);
    rec->is_live = false; /* an exit on another thread is to leave it alone */
    (void)pthread_mutex_unlock(&lock);
    wclk_timer_set_close(&rec->timers, entered == WCLK_OK);
    wclk_status status = rec->agent ? copy_from_agent(rec) : wclk_own_recorder_close(rec->own, entered == WCLK_OK);
    if (entered == WCLK_OK)
        wclk_driver_leave(&guard);
    (void)pthread_mutex_lock(&lock);
    wclk_recorder **link = &open_recorders;
    while (*link != rec)
        link = &(*link)->next;
    *link = rec->next;
    (void)pthread_mutex_unlock(&lock);
    free(rec->path);
    free(rec);
    return status;
}
