/* What the host API has to do itself where no agent is at work: keep a file, and find the modules. */
#ifndef WCLK_CAPTURE_STANDALONE_H
#define WCLK_CAPTURE_STANDALONE_H

#include "capture/context.h"

typedef struct wclk_standalone wclk_standalone;

/* What its owner does itself. */
typedef struct wclk_standalone_owner {
    bool sees_launches;
    bool starts_markers; /* by wclk_context_start_markers, once it has attached its own modules */
} wclk_standalone_owner;

/* These need the context to have been entered. The first opens its recorder, and attaches every file that has markers,
 * now and when it is loaded. */
wclk_status wclk_standalone_open(wclk_standalone **own, wclk_context **context, const char *path,
                                 const wclk_settings *settings, wclk_standalone_owner owner);

/* Attaches the libraries that could not be when they were loaded. Unless it `may_wait`, none of their kernels may be
 * running. */
wclk_status wclk_standalone_attach_late(wclk_standalone *own, bool may_wait);

/* Gives the file its name at once, for a program that may never get to close it. It needs no context. */
wclk_status wclk_standalone_show(wclk_standalone *own);

/* If the context has been destroyed, what was drained before is kept. */
wclk_status wclk_standalone_close(wclk_standalone *own, bool has_context);

#endif
