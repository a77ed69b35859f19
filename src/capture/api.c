/* The recorder of <warpclock/warpclock.h>: it finds the caller's context, and works either alone or through the agent.
 */
#include "capture/agent_link.h"
#include "capture/causes.h"
#include "capture/handle.h"
#include "core/rank.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wclk_recorder *open_recorders;
static _Atomic pid_t recording_process;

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
    if (options->flags & ~(uint64_t)(WCLK_RECORD_HISTOGRAMS_ONLY | WCLK_RECORD_LIVE | WCLK_RECORD_HOOKED |
                                     WCLK_RECORD_TELL_NONE_RAN | WCLK_RECORD_DEFERRED))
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
    const wclk_status status = wclk_driver_refuse_capture();
    if (status != WCLK_OK)
        wclk_driver_leave(guard);
    return status;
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

static uint64_t read_position(wclk_session *session, wclk_stream_position *position) {
    (void)pthread_mutex_lock(&session->lock);
    *position = (wclk_stream_position){session->launches.seen, session->other_batches};
    const uint64_t kept = session->launches.kept + session->other_batches;
    (void)pthread_mutex_unlock(&session->lock);
    return kept;
}

/* The agent has its own copy of this library's code, and so its own message. */
static wclk_status join_agent(wclk_recorder *rec, const wclk_agent_link *agent) {
    const wclk_status status = agent->share_context(&rec->recorded);
    if (status != WCLK_OK)
        return wclk_fail(status, "%s", agent->message());
    WCLK_TRY(wclk_context_wait_and_drain(rec->recorded));
    rec->kept_before = read_position(rec->recorded->session, &rec->from);
    return WCLK_OK;
}

/* The driver is about to shut down under them, but a later handler may yet close them.
 * A forked child has no such threads. */
static void rest_drains(void) {
    if (getpid() != recording_process)
        return;
    (void)pthread_mutex_lock(&lock);
    for (const wclk_recorder *rec = open_recorders; rec; rec = rec->next)
        if (rec->own && !rec->is_closing)
            wclk_drain_rest(&rec->recorded->drain);
    (void)pthread_mutex_unlock(&lock);
}

static wclk_status stand_alone(wclk_recorder *rec, const wclk_settings *settings, uint64_t flags) {
    const wclk_standalone_owner owner = {.sees_launches = flags & WCLK_RECORD_HOOKED,
                                         .starts_markers = flags & WCLK_RECORD_DEFERRED};
    WCLK_TRY(wclk_standalone_open(&rec->own, &rec->recorded, rec->path, settings, owner));
    rec->is_at_work = wclk_driver_is_entered;
    if (atomic_exchange(&recording_process, getpid()) == 0)
        (void)atexit(rest_drains);
    return WCLK_OK;
}

static wclk_status start(wclk_recorder *rec, const wclk_recorder_options *options) {
    rec->version = WCLK_VERSION;
    WCLK_TRY(find_context(rec));
    WCLK_TRY(wclk_rank_path(options->path, &rec->path));
    for (const wclk_recorder *other = open_recorders; other; other = other->next) {
        if (other->context_id == rec->context_id)
            return wclk_fail(WCLK_ERR_BUSY, "this device has a recorder already. Close it first");
        if (strcmp(other->path, rec->path) == 0)
            return wclk_fail(WCLK_ERR_BUSY, "another device's recorder writes %s. Give each a path of its own",
                             rec->path);
    }
    const wclk_agent_link *agent = NULL;
    WCLK_TRY(find_agent(&agent));
    wclk_driver_guard guard;
    WCLK_TRY(enter(rec, &guard));
    const wclk_settings settings = {.arena_bytes = options->arena_bytes,
                                    .choice = {.one_in = options->sample_one_in, .warps = options->warp_mask},
                                    .histograms_only = options->flags & WCLK_RECORD_HISTOGRAMS_ONLY,
                                    .is_live = options->flags & WCLK_RECORD_LIVE};
    rec->is_live = settings.is_live;
    rec->tells_none_ran = options->flags & WCLK_RECORD_TELL_NONE_RAN;
    wclk_status status = agent ? join_agent(rec, agent) : stand_alone(rec, &settings, options->flags);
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

const char *wclk_recorder_path(const wclk_recorder *rec) {
    return rec->path;
}

wclk_status wclk_recorder_start(wclk_recorder *rec) {
    wclk_driver_guard guard;
    WCLK_TRY(enter(rec, &guard));
    const wclk_status status = wclk_context_start_markers(rec->recorded);
    wclk_driver_leave(&guard);
    return status;
}

wclk_status wclk_recorder_attach_module(wclk_recorder *rec, struct CUmod_st *module) {
    if (!rec || !module)
        return wclk_fail(WCLK_ERR_ARGUMENT, "wclk_recorder_attach_module needs a recorder and a module");
    if (!rec->own)
        return WCLK_OK; /* the agent attaches each module at its first launch */
    wclk_driver_guard guard;
    uint32_t number = 0;
    WCLK_TRY(wclk_driver_enter(rec->context, &guard));
    CUdeviceptr control = wclk_module_control_of(module);
    control = control && wclk_driver_is_on_other_device(control) ? 0 : control;
    const wclk_status status =
        control ? wclk_context_attach(rec->recorded, control, &(wclk_module_origin){.may_be_rebuilt = true}, &number)
                : WCLK_OK;
    if (number != 0)
        (void)wclk_context_describe_module(rec->recorded, module, false);
    wclk_driver_leave(&guard);
    if (status == WCLK_OK && number == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "the module has no markers, or belongs to another context");
    return status;
}

/* Timers go first too: the drain makes a new clock sync, far from events that are already old, and it may fail. A live
 * recorder's kernels may never end. */
static wclk_status drain_entered(wclk_recorder *rec) {
    wclk_context *context = rec->recorded;
    const bool may_wait = !rec->is_live || context->is_paused;
    WCLK_TRY(wclk_timer_set_flush(&rec->timers));
    if (rec->own)
        WCLK_TRY(wclk_standalone_attach_late(rec->own, may_wait));
    WCLK_TRY(may_wait ? wclk_context_wait_and_drain(context) : wclk_drain_catch_up(&context->drain, WCLK_FOREVER));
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
    wclk_status status = wclk_context_wait(rec->recorded);
    if (status == WCLK_OK)
        status = wclk_context_set_paused(rec->recorded, is_paused);
    wclk_driver_leave(&guard);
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
    WCLK_TRY(wclk_context_snapshot(rec->recorded, "request", true));
    return rec->own ? wclk_standalone_show(rec->own) : WCLK_OK;
}

/* The agent records on after the recorder has closed. What was drained is kept whatever came after. */
static wclk_status copy_from_agent(const wclk_recorder *rec, bool has_context) {
    wclk_context *context = rec->recorded;
    const bool is_paused = context->is_paused;
    wclk_stream_position reached;
    wclk_status status = has_context ? wclk_context_wait_and_drain(context) : WCLK_OK;
    if (status == WCLK_OK && has_context && is_paused)
        status = wclk_context_set_paused(context, false);
    if (read_position(context->session, &reached) <= rec->kept_before)
        return status == WCLK_OK ? wclk_blame_emptiness(&(wclk_capture_filter){0}, 0, is_paused) : status;
    WCLK_TRY(wclk_session_copy(context->session, &rec->from, rec->path));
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
    rec->is_closing = true; /* an exit on another thread is to leave it alone */
    (void)pthread_mutex_unlock(&lock);
    wclk_timer_set_close(&rec->timers, entered == WCLK_OK);
    wclk_status status =
        rec->own ? wclk_standalone_close(rec->own, entered == WCLK_OK) : copy_from_agent(rec, entered == WCLK_OK);
    if (status == WCLK_NONE_RAN && !rec->tells_none_ran)
        status = WCLK_ERR_EMPTY;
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
