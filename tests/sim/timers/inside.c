/* Scenes that reach into a recorder, for what the simulated driver alone cannot show. */
#include "capture/handle.h"

#include <string.h>

#define EXPECT(condition) expect((condition), #condition, __LINE__)

static wclk_recorder *rec;

static void expect(bool holds, const char *text, int line) {
    if (holds)
        return;
    (void)fprintf(stderr, "inside.c:%d: %s (last message: %s)\n", line, text, wclk_error_message());
    _Exit(1);
}

static void time_both(int pairs) {
    for (int i = 0; i < pairs; i++) {
        EXPECT(wclk_host_begin(rec, "host") == WCLK_OK);
        EXPECT(wclk_stream_begin(rec, NULL, "stream") == WCLK_OK);
        EXPECT(wclk_stream_end(rec, NULL, "stream") == WCLK_OK);
        EXPECT(wclk_host_end(rec, "host") == WCLK_OK);
    }
}

static void *time_and_sync(void *unused) {
    for (int i = 0; i < 20; i++) {
        rec->recorded->drain.passes.syncer.due_host_ns = 0;
        time_both(1000);
    }
    return unused;
}

/* As a long drain does. A call that waited for the session would never return. */
static void session_held(void) {
    pthread_t thread;
    (void)pthread_mutex_lock(&rec->recorded->session->lock);
    EXPECT(pthread_create(&thread, NULL, time_and_sync, NULL) == 0 && pthread_join(thread, NULL) == 0);
    (void)pthread_mutex_unlock(&rec->recorded->session->lock);
}

static void events_reused(void) {
    time_both(20000);
    printf("%zu\n", rec->timers.stream.stamps.count);
}

static CUresult give_stranger(CUcontext *context) {
    *context = (CUcontext)&rec;
    return CUDA_SUCCESS;
}

static CUresult give_streams_stranger(CUstream stream, CUcontext *context) {
    (void)stream;
    return give_stranger(context);
}

static void other_context(void) {
    const wclk_driver real = wclk_cu;
    wclk_cu.cuStreamGetCtx = give_streams_stranger;
    EXPECT(wclk_stream_begin(rec, rec->recorded->drain.passes.syncer.stream, "theirs") == WCLK_ERR_ARGUMENT);
    puts(wclk_error_message());
    wclk_cu = real;
    wclk_cu.cuCtxGetCurrent = give_stranger;
    EXPECT(wclk_stream_begin(rec, NULL, "theirs") == WCLK_ERR_ARGUMENT);
    puts(wclk_error_message());
    wclk_cu = real;
    time_both(1);
}

/* The simulator has one device, so the second recorder has only timers, which share the first one's session. */
static void two_recorders(void) {
    static wclk_recorder second;
    wclk_timer_set_open(&second.timers, rec->recorded, false);
    EXPECT(wclk_host_begin(rec, "first") == WCLK_OK);
    EXPECT(wclk_host_begin(&second, "second") == WCLK_OK);
    EXPECT(wclk_host_end(rec, "first") == WCLK_OK);
    EXPECT(wclk_host_end(&second, "second") == WCLK_OK);
    wclk_timer_set_close(&second.timers, false);
    time_both(1);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"session_held", session_held},
                  {"events_reused", events_reused},
                  {"other_context", other_context},
                  {"two_recorders", two_recorders}};
    const wclk_recorder_options options = {.size = sizeof options, .path = "api.wclk"};
    EXPECT(argc == 2 && wclk_recorder_open(&rec, &options) == WCLK_OK);
    for (size_t i = 0; i < WCLK_COUNT(scenes); i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    EXPECT(wclk_recorder_close(rec) == WCLK_OK);
    return 0;
}
