#include "capture/standalone.h"

#include "capture/causes.h"
#include "capture/device.h"
#include "capture/early_units.h"
#include "capture/units.h"
#include "core/file.h"

#include <driver_types.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct wclk_standalone {
    pthread_mutex_t path_lock;
    pthread_mutex_t lock; /* for the refusal, since a library may be loaded on another thread */
    CUcontext cuda;
    wclk_session session;
    wclk_context *context;
    wclk_unit_watcher watcher;
    atomic_bool has_early_unit; /* one announced itself before its runtime knew of its symbol */
    wclk_status refusal;        /* why a unit could not be attached */
    char refusal_message[1024];
    wclk_staged_file file;
};

/* NULL if its compiler gave it no anchor. */
static CUmodule module_of(const wclk_unit *unit) {
    void *anchor = &anchor;
    CUmodule module = NULL;
    if (unit->locate(&anchor) != cudaSuccess || !anchor || wclk_cu.cuFuncGetModule(&module, anchor) != CUDA_SUCCESS)
        return NULL;
    return module;
}

static wclk_status attach_located(wclk_standalone *own, const wclk_unit *unit, uint32_t *module) {
    void *control = NULL;
    int error = unit->locate(&control);
    if (error == cudaErrorNoKernelImageForDevice)
        return wclk_blame_missing_code(own->session.catalog.devices.items[0].compute_capability);
    /* Under -rdc a library's module is registered with its last file. That one, or the next drain, attaches it. */
    if (error == cudaErrorInvalidSymbol) {
        own->has_early_unit = true;
        return WCLK_OK;
    }
    WCLK_TRY(wclk_driver_check((CUresult)error, "loading its kernels"));
    WCLK_TRY(wclk_context_attach(own->context, (CUdeviceptr)control, &(wclk_module_origin){0}, module));
    CUmodule handle = *module != 0 ? module_of(unit) : NULL;
    if (handle)
        wclk_context_place_kernels(own->context, *module, handle);
    return WCLK_OK;
}

static void attach_unit(void *context, const wclk_unit *unit) {
    wclk_standalone *own = context;
    wclk_driver_guard guard;
    uint32_t module = 0;
    if (wclk_driver_enter(own->cuda, &guard) != WCLK_OK)
        return;
    (void)pthread_mutex_lock(&own->lock);
    wclk_status status = attach_located(own, unit, &module);
    if (status != WCLK_OK) {
        own->refusal = wclk_fail(status, "%s: %s", unit->file, wclk_error_message());
        (void)snprintf(own->refusal_message, sizeof own->refusal_message, "%s", wclk_error_message());
        wclk_session_note_failure(&own->session, "not_attached", "Some kernels were not recorded");
    }
    (void)pthread_mutex_unlock(&own->lock);
    wclk_driver_leave(&guard);
}

static size_t count_modules(wclk_context *context) {
    (void)pthread_mutex_lock(&context->lock);
    const size_t count = context->modules.read.count;
    (void)pthread_mutex_unlock(&context->lock);
    return count;
}

static void note_late_attachment(wclk_standalone *own) {
    (void)wclk_fail(WCLK_ERR_CUDA, "a library built with -rdc was loaded after the recorder opened, and its last file "
                                   "does not include <warpclock/device.cuh>. Include it there, or drain after loading");
    wclk_session_note_failure(&own->session, "attached_late", "Launches before a drain may be missing");
}

wclk_status wclk_standalone_attach_late(wclk_standalone *own, bool may_wait) {
    if (!atomic_exchange(&own->has_early_unit, false))
        return WCLK_OK;
    const size_t attached = count_modules(own->context);
    if (may_wait)
        wclk_context_defer_markers(own->context);
    wclk_units_visit(attach_unit, own);
    if (count_modules(own->context) != attached)
        note_late_attachment(own);
    return wclk_context_start_markers(own->context);
}

static wclk_status cannot_write(const char *path) {
    return wclk_fail(WCLK_ERR_IO, "%s: cannot write the recording: %s", path, strerror(errno));
}

static void discard(wclk_standalone *own) {
    wclk_staged_file_discard(&own->file);
    wclk_session_free(&own->session);
    free(own);
}

static wclk_status attach_units(wclk_standalone *own, wclk_standalone_owner owner) {
    wclk_context_defer_markers(own->context);
    wclk_announce_early_units();
    wclk_units_watch(&own->watcher);
    if (own->refusal == WCLK_ERR_VERSION || own->refusal == WCLK_ERR_MEMORY)
        return wclk_fail(own->refusal, "%s", own->refusal_message);
    return owner.starts_markers ? WCLK_OK : wclk_context_start_markers(own->context);
}

static wclk_status start(wclk_standalone *own, const char *path, const wclk_settings *settings,
                         wclk_standalone_owner owner) {
    /* A live recording has its name at once, on an inode of its own: another process may still write to the old one. */
    if (!wclk_staged_file_create(&own->file, path) || (settings->is_live && !wclk_staged_file_commit(&own->file)))
        return cannot_write(path);
    wclk_calibration calibration;
    WCLK_TRY(WCLK_CU(cuCtxGetCurrent, &own->cuda));
    WCLK_TRY(wclk_wait_for_device());
    WCLK_TRY(wclk_session_open(&own->session, own->file.path, settings));
    WCLK_TRY(wclk_calibrate(&calibration));
    wclk_status status = wclk_context_open(&own->context, &own->session, &calibration, owner.sees_launches);
    wclk_calibration_free(&calibration);
    WCLK_TRY(status);
    status = attach_units(own, owner);
    if (status == WCLK_OK)
        return WCLK_OK;
    wclk_units_unwatch(&own->watcher);
    if (wclk_context_close(own->context, true))
        free(own->context);
    return status;
}

wclk_status wclk_standalone_open(wclk_standalone **own, wclk_context **context, const char *path,
                                 const wclk_settings *settings, wclk_standalone_owner owner) {
    wclk_standalone *made = malloc(sizeof *made);
    if (!made)
        return wclk_out_of_memory();
    *made = (wclk_standalone){.path_lock = PTHREAD_MUTEX_INITIALIZER,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .watcher = {attach_unit, made, NULL}};
    const wclk_status status = start(made, path, settings, owner);
    if (status != WCLK_OK) {
        discard(made);
        return status;
    }
    *own = made;
    *context = made->context;
    return WCLK_OK;
}

wclk_status wclk_standalone_show(wclk_standalone *own) {
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&own->path_lock);
    if (!wclk_staged_file_commit(&own->file))
        status = cannot_write(own->file.final_path);
    (void)pthread_mutex_unlock(&own->path_lock);
    return status;
}

static void find_last_error(void *error, const wclk_unit *unit) {
    if (*(int *)error == cudaSuccess)
        *(int *)error = unit->locate(NULL);
}

static wclk_status explain_emptiness(const wclk_standalone *own) {
    if (own->refusal != WCLK_OK)
        return wclk_fail(own->refusal, "%s", own->refusal_message);
    int error = cudaSuccess;
    wclk_units_visit(find_last_error, &error);
    if (error == cudaSuccess)
        return wclk_blame_emptiness(&own->session.settings.choice, own->session.launches.seen,
                                    own->context->was_paused);
    char text[64];
    (void)snprintf(text, sizeof text, "the last CUDA error is %d", error);
    return wclk_blame_failed_launch(text);
}

/* What was drained is worth keeping whatever came after, and `status` stays the call's result. */
static wclk_status put_in_place(wclk_standalone *own, wclk_status status) {
    struct stat about;
    if (wclk_session_is_empty(&own->session) && own->session.settings.is_live && stat(own->file.path, &about) == 0 &&
        S_ISREG(about.st_mode))
        (void)unlink(own->file.path);
    if (wclk_session_is_empty(&own->session))
        return status == WCLK_OK ? explain_emptiness(own) : status;
    WCLK_TRY(wclk_session_close(&own->session));
    WCLK_TRY(wclk_standalone_show(own));
    return status;
}

/* Only now, since CUDA loads a function at its first launch. */
static void describe_unit(void *context, const wclk_unit *unit) {
    const wclk_standalone *own = context;
    CUmodule module = own->refusal == WCLK_OK ? module_of(unit) : NULL;
    if (module)
        (void)wclk_context_describe_module(own->context, module, true);
}

/* What is queued is still recorded. What other threads launch from then on is not, and so cannot disturb the drain. */
static wclk_status drain_for_good(wclk_standalone *own) {
    WCLK_TRY(wclk_standalone_attach_late(own, true));
    WCLK_TRY(wclk_context_wait(own->context));
    WCLK_TRY(wclk_context_end_markers(own->context));
    wclk_units_visit(describe_unit, own);
    return wclk_context_wait_and_drain(own->context);
}

wclk_status wclk_standalone_close(wclk_standalone *own, bool has_context) {
    wclk_status status = has_context ? drain_for_good(own) : WCLK_OK;
    const wclk_status finished = wclk_context_finish(own->context);
    status = finished != WCLK_OK ? finished : status;
    wclk_units_unwatch(&own->watcher);
    status = put_in_place(own, status);
    /* After a kernel's fault the context can do nothing more, not even free. */
    if (!wclk_context_close(own->context, has_context && own->context->drain.passes.fault == CUDA_SUCCESS))
        return status; /* the drain's thread may still use it all */
    free(own->context);
    discard(own);
    return status;
}
