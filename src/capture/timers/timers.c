#include "capture/timers/timers.h"

static wclk_status put_finished(wclk_timer_set *timers) {
    /* Each has to run whatever the other gives, or its spans would pile up. */
    const wclk_status host = wclk_host_timers_write(&timers->host);
    const wclk_status stream = wclk_stream_timers_write(&timers->stream);
    return host != WCLK_OK ? host : stream;
}

static wclk_status write_finished(wclk_timer_set *timers) {
    wclk_session *session = timers->context->session;
    WCLK_TRY(put_finished(timers));
    (void)pthread_mutex_lock(&session->lock);
    wclk_status status = session->other_batches == timers->flushed_batches ? WCLK_OK : wclk_session_flush(session);
    timers->flushed_batches = session->other_batches;
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}

/* Only a live recording is read before the next drain. */
static void flush_job(void *context) {
    wclk_timer_set *timers = context;
    (void)(timers->is_live ? write_finished(timers) : put_finished(timers));
}

void wclk_timer_set_open(wclk_timer_set *timers, wclk_context *context, bool is_live) {
    timers->is_live = is_live || context->session->settings.is_live;
    timers->context = context;
    wclk_flush_thread_open(&timers->flusher, flush_job, timers);
    wclk_host_timers_open(&timers->host, context->session, context->device, &timers->flusher);
    wclk_stream_timers_open(&timers->stream, context->session, context->device, &context->drain.passes.syncer,
                            &timers->flusher);
}

wclk_status wclk_timer_set_flush(wclk_timer_set *timers) {
    (void)wclk_stream_timers_collect(&timers->stream);
    return write_finished(timers);
}

void wclk_timer_set_close(wclk_timer_set *timers, bool has_context) {
    if (has_context && wclk_stream_timers_collect(&timers->stream) && wclk_context_wait(timers->context) == WCLK_OK)
        (void)wclk_stream_timers_collect(&timers->stream);
    wclk_flush_thread_close(&timers->flusher);
    (void)put_finished(timers);
    wclk_host_timers_close(&timers->host);
    wclk_stream_timers_close(&timers->stream, has_context);
}
