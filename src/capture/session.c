#include "capture/session.h"

#include "capture/agent_link.h"
#include "capture/host_clock.h"
#include "core/rank.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The arguments, with a space between each two. */
static void read_command(char *command, size_t room) {
    FILE *file = fopen("/proc/self/cmdline", "re");
    size_t bytes = file ? fread(command, 1, room - 1, file) : 0;
    for (size_t i = 0; i + 1 < bytes; i++)
        if (command[i] == '\0')
            command[i] = ' ';
    command[bytes] = '\0';
    if (file)
        (void)fclose(file);
}

static wclk_status describe_process(wclk_catalog *catalog, const wclk_capture_filter *choice) {
    char command[4096];
    char host[HOST_NAME_MAX + 1] = "";
    read_command(command, sizeof command);
    (void)gethostname(host, sizeof host - 1);
    uint32_t id = 0;
    const wclk_source source = {.command = command,
                                .host = host,
                                .pid = (uint32_t)getpid(),
                                .rank = wclk_read_rank().rank,
                                .started_unix_ns = wclk_unix_ns(),
                                .capture_filter = *choice,
                                .is_in_process = !getenv(WCLK_PARTS_VARIABLE)};
    return wclk_catalog_add_source(catalog, &source, &id);
}

typedef struct sink_state {
    wclk_session *session;
    wclk_encoder *encoder;
} sink_state;

static wclk_status write_launch(void *context, const wclk_launch *launch) {
    wclk_session *session = ((sink_state *)context)->session;
    WCLK_TRY(wclk_writer_launch(session->writer, launch));
    while (session->calls_of_kernel.count <= launch->kernel)
        WCLK_TRY(WCLK_PUSH(session->calls_of_kernel, 0));
    session->calls_of_kernel.items[launch->kernel] += launch->stage != WCLK_LAUNCH_ENDED;
    return WCLK_OK;
}

static wclk_status write_batch(void *context, const wclk_batch *batch) {
    return wclk_encoder_add(((sink_state *)context)->encoder, batch);
}

static wclk_status pack_batches(void *context) {
    return wclk_encoder_pack(((sink_state *)context)->encoder);
}

static wclk_status sync_catalog(void *session) {
    return wclk_writer_sync(((wclk_session *)session)->writer);
}

static wclk_status flush(void *session) {
    return wclk_session_flush(session);
}

static size_t usable_threads(void) {
    cpu_set_t cpus;
    int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : WCLK_MOST_THREADS;
    return count < WCLK_MOST_THREADS ? (size_t)count : WCLK_MOST_THREADS;
}

static wclk_status start_file(wclk_session *session, const char *path) {
    if (!(session->path = strdup(path)))
        return wclk_out_of_memory();
    WCLK_TRY(describe_process(&session->catalog, &session->settings.choice));
    session->settings.choice = session->catalog.sources.items->capture_filter;
    WCLK_TRY(wclk_writer_open(&session->writer, path, &session->catalog));
    if (session->settings.histograms_only)
        wclk_writer_keep_histograms_only(session->writer);
    WCLK_TRY(wclk_writer_keep_warps_by_sm(session->writer));
    session->encoder_count = usable_threads();
    for (size_t i = 0; i < session->encoder_count; i++)
        WCLK_TRY(wclk_writer_new_encoder(session->writer, &session->encoders[i]));
    return wclk_writer_sync(session->writer);
}

wclk_status wclk_session_open(wclk_session *session, const char *path, const wclk_settings *settings) {
    *session = (wclk_session){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .launches = {.first_wanted = settings->choice.skipped_launches, .most_wanted = settings->choice.most_launches},
        .settings = *settings};
    if (settings->started_host_ns == 0)
        session->settings.started_host_ns = wclk_host_ns();
    wclk_status status = start_file(session, path);
    if (status != WCLK_OK)
        wclk_session_free(session);
    return status;
}

wclk_status wclk_session_put(wclk_session *session, const wclk_batch *batch) {
    if (!session->writer)
        return WCLK_OK;
    if (!wclk_writer_knows_all_ids(session->writer))
        WCLK_TRY(wclk_writer_sync(session->writer));
    session->other_batches++;
    return wclk_encoder_add(session->encoders[0], batch);
}

wclk_status wclk_session_flush(wclk_session *session) {
    if (!session->writer)
        return WCLK_OK;
    /* The losses go first: spans without them would look complete. */
    WCLK_TRY(wclk_writer_sync(session->writer));
    for (size_t i = 0; i < session->encoder_count; i++)
        WCLK_TRY(wclk_encoder_flush(session->encoders[i]));
    return WCLK_OK;
}

wclk_status wclk_session_decode(wclk_session *session, wclk_decoder *decoder, const wclk_pass *pass) {
    sink_state states[WCLK_MOST_THREADS];
    wclk_sink sinks[WCLK_MOST_THREADS];
    if (!session->writer)
        return wclk_fail(WCLK_ERR_IO, "the recording has been closed");
    for (size_t i = 0; i < session->encoder_count; i++) {
        states[i] = (sink_state){session, session->encoders[i]};
        sinks[i] = (wclk_sink){&states[i], write_launch, write_batch};
    }
    WCLK_TRY(wclk_decoder_decode(decoder, pass,
                                 &(wclk_decoder_output){sync_catalog, session, sinks, session->encoder_count,
                                                        &session->launches, flush, pack_batches}));
    WCLK_TRY(wclk_functions_match(&session->functions, &decoder->sites, decoder->device));
    return wclk_session_flush(session);
}

static wclk_status write_section(void *writer, uint32_t device, uint32_t section, const wclk_section_summary *summary) {
    return wclk_writer_section_bins(writer, device, section, summary);
}

static wclk_status write_kernel(void *writer, uint32_t device, uint32_t kernel, const wclk_kernel_summary *summary) {
    return wclk_writer_kernel_bins(writer, device, kernel, summary);
}

static wclk_status add_bins_locked(wclk_session *session, wclk_decoder *decoder, const wclk_bins_image *image) {
    WCLK_TRY(wclk_decode_bins(decoder, image,
                              &(wclk_bins_output){session->writer, write_section, write_kernel, &session->launches}));
    WCLK_TRY(wclk_functions_match(&session->functions, &decoder->sites, decoder->device));
    return wclk_writer_sync(session->writer);
}

wclk_status wclk_session_add_bins(wclk_session *session, wclk_decoder *decoder, const wclk_bins_image *image) {
    (void)pthread_mutex_lock(&session->lock);
    wclk_status status = session->writer ? add_bins_locked(session, decoder, image) : WCLK_OK;
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}

uint64_t wclk_session_launches_to_edge(const wclk_session *session) {
    const wclk_launch_count count = session->launches;
    if (count.seen < count.first_wanted)
        return count.first_wanted - count.seen;
    if (count.most_wanted == 0)
        return UINT64_MAX;
    return wclk_launch_is_wanted(&count, count.seen) ? count.most_wanted - (count.seen - count.first_wanted) : 0;
}

void wclk_session_note_failure(wclk_session *session, const char *code, const char *preface) {
    (void)pthread_mutex_lock(&session->lock);
    (void)wclk_catalog_add_diagnostic(&session->catalog, code, "%s: %s.", preface, wclk_error_message());
    (void)pthread_mutex_unlock(&session->lock);
}

void wclk_session_note_loss(wclk_session *session, wclk_status cause, const char *preface) {
    if (cause != WCLK_ERR_FAULT) {
        wclk_session_note_failure(session, "drain_failed", preface);
        return;
    }
    char run[32] = "The run";
    (void)pthread_mutex_lock(&session->lock);
    if (session->catalog.sources.items->rank != WCLK_UNKNOWN_32)
        (void)snprintf(run, sizeof run, "Rank %u", session->catalog.sources.items->rank);
    (void)wclk_catalog_add_diagnostic(&session->catalog, "fault",
                                      "%s ended in a fault, and the spans that were still on the GPU are missing: %s.",
                                      run, wclk_error_message());
    (void)pthread_mutex_unlock(&session->lock);
}

wclk_status wclk_session_copy(wclk_session *session, const wclk_stream_position *from, const char *path) {
    (void)pthread_mutex_lock(&session->lock);
    wclk_status status = wclk_session_flush(session);
    if (status == WCLK_OK)
        status = wclk_merge_files((const char *[]){session->path}, 1, from, true, path);
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}

wclk_status wclk_session_close(wclk_session *session) {
    (void)pthread_mutex_lock(&session->lock);
    session->catalog.sources.items->wall_ns = wclk_host_ns() - session->settings.started_host_ns;
    wclk_status status = wclk_writer_close(session->writer);
    session->writer = NULL;
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}

void wclk_session_free(wclk_session *session) {
    wclk_writer_abandon(session->writer);
    session->writer = NULL;
    wclk_catalog_free(&session->catalog);
    wclk_functions_free(&session->functions);
    free(session->calls_of_kernel.items);
    session->calls_of_kernel.items = NULL;
    free(session->path);
    session->path = NULL;
}
