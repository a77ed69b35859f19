/* One process's recording in the making, which the recorders of all its contexts write to. */
#ifndef WCLK_CAPTURE_SESSION_H
#define WCLK_CAPTURE_SESSION_H

#include "capture/functions.h"
#include "capture/settings.h"
#include "format/merge.h"
#include "format/writer.h"
#include "ring/bins.h"

#include <pthread.h>

typedef struct wclk_session {
    pthread_mutex_t lock; /* held to touch anything below, and a decoder's sites */
    wclk_catalog catalog;
    wclk_writer *writer; /* NULL once closed */
    wclk_encoder *encoders[WCLK_MOST_THREADS];
    size_t encoder_count;
    wclk_launch_count launches;
    wclk_functions functions;
    WCLK_ARRAY(uint64_t) calls_of_kernel; /* those that were stored one by one */
    uint64_t other_batches;               /* as in wclk_stream_position */
    wclk_settings settings;               /* these do not change, and need no lock */
    char *path;
} wclk_session;

/* Creates or truncates `path`. On failure nothing is left to free. */
wclk_status wclk_session_open(wclk_session *session, const char *path, const wclk_settings *settings);

/* Decodes what has been copied, and hands all of it to the operating system. The caller holds the lock. */
wclk_status wclk_session_decode(wclk_session *session, wclk_decoder *decoder, const wclk_pass *pass);

wclk_status wclk_session_add_bins(wclk_session *session, wclk_decoder *decoder, const wclk_bins_image *image);

/* Adds a batch that is no warp's, after what the catalog has gained. The caller holds the lock. */
wclk_status wclk_session_put(wclk_session *session, const wclk_batch *batch);

/* Hands the operating system all that was put, and the catalog as it is now. The caller holds the lock. */
wclk_status wclk_session_flush(wclk_session *session);

static inline bool wclk_session_is_empty(const wclk_session *session) {
    return session->launches.kept + session->other_batches == 0;
}

/* How many more launches there are before the recording begins or ends: UINT64_MAX if it never ends, 0 once it has.
 * The caller holds the lock. */
uint64_t wclk_session_launches_to_edge(const wclk_session *session);

/* Keeps this thread's error message in the recording, as a warning that begins with `preface`. */
void wclk_session_note_failure(wclk_session *session, const char *code, const char *preface);

/* The same for a failure that has cost spans. A kernel's fault is told in words of its own. */
void wclk_session_note_loss(wclk_session *session, wclk_status cause, const char *preface);

/* Writes to `path` a recording of all that came after `from`. */
wclk_status wclk_session_copy(wclk_session *session, const wclk_stream_position *from, const char *path);

/* Completes the file. */
wclk_status wclk_session_close(wclk_session *session);

void wclk_session_free(wclk_session *session);

#endif
