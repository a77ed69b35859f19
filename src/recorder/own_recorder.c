#include "recorder/own_recorder.h"

#include "core/file.h"
#include "recorder/causes.h"
#include "recorder/units.h"

#include <driver_types.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct wclk_own_recorder {
    pthread_mutex_t path_lock;
    pthread_mutex_t lock; /* a library may be loaded on another thread; taken after the units' lock */
    CUcontext cuda;
    wclk_session session;
    wclk_context context;
    wclk_unit_watcher watcher;
    bool was_paused;
    bool has_early_unit; /* one announced itself before its runtime knew of its symbol */
    wclk_status refusal; /* why a unit could not be attached */
    char refusal_message[1024];
    wclk_staged_file file;
};

static wclk_status attach_located(wclk_own_recorder *rec, const wclk_unit *unit, uint32_t *module) {
    void *control = NULL;
    int error = unit->locate(&control);
    if (error == cudaErrorNoKernelImageForDevice)
        return wclk_blame_missing_code(rec->session.catalog.devices.items[0].compute_capability);
    /* Under -rdc a library's module is registered with its last file. That one, or the next drain, attaches it. */
    rec->has_early_unit |= error == cudaErrorInvalidSymbol;
    if (error == cudaErrorInvalidSymbol)
        return WCLK_OK;
    WCLK_TRY(wclk_driver_check((CUresult)error, "loading its kernels"));
    return wclk_context_attach(&rec->context, (CUdeviceptr)control, NULL, module);
}

static void attach_unit(void *context, const wclk_unit *unit) {
    wclk_own_recorder *rec = context;
    wclk_driver_guard guard;
    uint32_t module = 0;
    if (wclk_driver_enter(rec->cuda, &guard) != WCLK_OK)
        return;
    (void)pthread_mutex_lock(&rec->lock);
    wclk_status status = attach_located(rec, unit, &module);
    if (status != WCLK_OK) {
        rec->refusal = wclk_fail(status, "%s: %s", unit->file, wclk_error_message());
        (void)snprintf(rec->refusal_message, sizeof rec->refusal_message, "%s", wclk_error_message());
        wclk_session_note_failure(&rec->session, "not_attached", "Some kernels were not recorded");
    }
    (void)pthread_mutex_unlock(&rec->lock);
    wclk_driver_leave(&guard);
}

static void attach_early_units(wclk_own_recorder *rec) {
    (void)pthread_mutex_lock(&rec->lock);
    bool has_early_unit = rec->has_early_unit;
    size_t attached = rec->context.modules.controls.count;
    rec->has_early_unit = false;
    (void)pthread_mutex_unlock(&rec->lock);
    if (!has_early_unit)
        return;
    wclk_units_visit(attach_unit, rec);
    if (rec->context.modules.controls.count == attached)
        return;
    (void)wclk_fail(WCLK_ERR_CUDA, "a library built with -rdc was loaded after the recorder opened, and its last file "
                                   "does not include <warpclock/device.cuh>. Include it there, or drain after loading");
    wclk_session_note_failure(&rec->session, "attached_late", "Launches before a drain may be missing");
}

static wclk_status cannot_write(const char *path) {
    return wclk_fail(WCLK_ERR_IO, "%s: cannot write the recording: %s", path, strerror(errno));
}

static void discard(wclk_own_recorder *rec) {
    wclk_staged_file_discard(&rec->file);
    wclk_session_free(&rec->session);
    free(rec);
}

static wclk_status start(wclk_own_recorder *rec, const char *path, const wclk_settings *settings) {
    /* A live recording has its name at once, on an inode of its own: another process may still write to the old one. */
    if (!wclk_staged_file_create(&rec->file, path) || (settings->is_live && !wclk_staged_file_commit(&rec->file)))
        return cannot_write(path);
    WCLK_TRY(wclk_wait_for_device());
    WCLK_TRY(wclk_session_open(&rec->session, rec->file.path, settings));
    WCLK_TRY(wclk_context_open(&rec->context, &rec->session));
    wclk_status status =
        settings->is_live ? wclk_context_stand_by(&rec->context, true) : wclk_context_calibrate(&rec->context);
    if (status == WCLK_OK)
        wclk_units_watch(&rec->watcher);
    if (rec->refusal == WCLK_ERR_VERSION)
        status = wclk_fail(rec->refusal, "%s", rec->refusal_message);
    if (status != WCLK_OK) {
        wclk_units_unwatch(&rec->watcher);
        wclk_context_close(&rec->context);
    }
    return status;
}

wclk_status wclk_own_recorder_open(wclk_own_recorder **rec, CUcontext context, const char *path,
                                   const wclk_settings *settings) {
    wclk_own_recorder *made = malloc(sizeof *made);
    if (!made)
        return wclk_out_of_memory();
    *made = (wclk_own_recorder){.path_lock = PTHREAD_MUTEX_INITIALIZER,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .cuda = context,
                                .watcher = {attach_unit, made, NULL}};
    wclk_status status = start(made, path, settings);
    if (status == WCLK_OK)
        *rec = made;
    else
        discard(made);
    return status;
}

wclk_context *wclk_own_recorder_context(wclk_own_recorder *rec) {
    return &rec->context;
}

wclk_status wclk_own_recorder_attach(wclk_own_recorder *rec, CUmodule module) {
    CUdeviceptr control = wclk_module_control_of(module);
    uint32_t number = 0;
    (void)pthread_mutex_lock(&rec->lock);
    wclk_status status = control ? wclk_context_attach(&rec->context, control, NULL, &number) : WCLK_OK;
    (void)pthread_mutex_unlock(&rec->lock);
    if (status == WCLK_OK && number == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "the module has no markers, or belongs to another context");
    return status;
}

wclk_status wclk_own_recorder_set_paused(wclk_own_recorder *rec, bool is_paused) {
    WCLK_TRY(wclk_wait_for_device());
    (void)pthread_mutex_lock(&rec->lock);
    rec->was_paused |= is_paused;
    wclk_status status = wclk_context_set_paused(&rec->context, is_paused);
    (void)pthread_mutex_unlock(&rec->lock);
    return status;
}

/* Other threads may be launching, so a live arena is emptied only during a pause. */
static wclk_status drain_locked(wclk_own_recorder *rec) {
    if (rec->context.live && !rec->context.is_paused)
        return wclk_live_catch_up(rec->context.live);
    WCLK_TRY(wclk_wait_for_device());
    return wclk_context_drain(&rec->context);
}

/* What is queued is still recorded. What other threads launch from then on is not, and so cannot disturb the drain. */
static wclk_status drain_for_good(wclk_own_recorder *rec) {
    WCLK_TRY(wclk_wait_for_device());
    WCLK_TRY(wclk_context_set_paused(&rec->context, true));
    WCLK_TRY(drain_locked(rec));
    wclk_ties_settle(&rec->context.ties);
    return WCLK_OK;
}

static wclk_status drain_with(wclk_own_recorder *rec, wclk_status (*drain)(wclk_own_recorder *rec)) {
    attach_early_units(rec);
    (void)pthread_mutex_lock(&rec->lock);
    wclk_status status = drain(rec);
    if (status != WCLK_OK) {
        wclk_session_note_loss(&rec->session, status, "The spans of one drain are missing");
        wclk_context_give_up(&rec->context);
    }
    (void)pthread_mutex_unlock(&rec->lock);
    return status;
}

wclk_status wclk_own_recorder_drain(wclk_own_recorder *rec) {
    return drain_with(rec, drain_locked);
}

wclk_status wclk_own_recorder_show(wclk_own_recorder *rec) {
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&rec->path_lock);
    if (!wclk_staged_file_commit(&rec->file))
        status = cannot_write(rec->file.final_path);
    (void)pthread_mutex_unlock(&rec->path_lock);
    return status;
}

static void find_last_error(void *error, const wclk_unit *unit) {
    if (*(int *)error == cudaSuccess)
        *(int *)error = unit->locate(NULL);
}

static wclk_status explain_emptiness(const wclk_own_recorder *rec) {
    if (rec->refusal != WCLK_OK)
        return wclk_fail(rec->refusal, "%s", rec->refusal_message);
    int error = cudaSuccess;
    wclk_units_visit(find_last_error, &error);
    if (error == cudaSuccess)
        return wclk_blame_emptiness(&rec->session.settings.choice, rec->session.launches.seen, rec->was_paused);
    char text[64];
    (void)snprintf(text, sizeof text, "the last CUDA error is %d", error);
    return wclk_blame_failed_launch(text);
}

/* What was drained is worth keeping whatever came after, and `status` stays the call's result. */
static wclk_status put_in_place(wclk_own_recorder *rec, wclk_status status) {
    struct stat about;
    if (wclk_session_is_empty(&rec->session) && rec->session.settings.is_live && stat(rec->file.path, &about) == 0 &&
        S_ISREG(about.st_mode))
        (void)unlink(rec->file.path);
    if (wclk_session_is_empty(&rec->session))
        return status == WCLK_OK ? explain_emptiness(rec) : status;
    WCLK_TRY(wclk_session_close(&rec->session));
    WCLK_TRY(wclk_own_recorder_show(rec));
    return status;
}

wclk_status wclk_own_recorder_close(wclk_own_recorder *rec, bool has_context) {
    wclk_status status = has_context ? drain_with(rec, drain_for_good) : WCLK_ERR_CUDA;
    wclk_units_unwatch(&rec->watcher);
    if (has_context && status != WCLK_ERR_CUDA && status != WCLK_ERR_FAULT) {
        wclk_context_close(&rec->context);
    } else {
        /* After a kernel's fault the context can do nothing more, not even free. */
        wclk_context_forget(&rec->context);
    }
    if (!has_context)
        wclk_session_note_loss(&rec->session, status, "The spans since the last drain are missing");
    status = put_in_place(rec, status);
    discard(rec);
    return status;
}
