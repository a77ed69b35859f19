#include "capture/timers/stream.h"

#include "capture/timers/nvtx.h"

#include <math.h>
#include <string.h>

/* A pair of calls adds two events and may read this many, so a backlog shrinks and no call takes long. */
enum { READS_A_CALL = 8, WAKE_SPANS = 8192 };

/* A timer's begin or its end. */
typedef struct wclk_stamp {
    CUevent event;
    struct wclk_stamp *next;  /* in its stream's queue, or among the spare ones */
    struct wclk_stamp *begin; /* NULL in a begin, which has the rest */
    struct wclk_stamp *outer;
    wclk_timer_name *name;
    uint64_t range;
    uint64_t ns;
} wclk_stamp;

typedef struct wclk_stream {
    wclk_stamp *open;
    wclk_stamp *first_unread;
    wclk_stamp *last_unread;
    uint64_t latest_end_ns;
    uint32_t depth;
} wclk_stream;

typedef struct wclk_stream_span {
    uint64_t start_ns;
    uint64_t ns;
    wclk_timer_name *name;
    uint32_t stream;
} wclk_stream_span;

static void give_back(wclk_stream_timers *timers, wclk_stamp *stamp) {
    *stamp = (wclk_stamp){.event = stamp->event, .next = timers->spare};
    timers->spare = stamp;
}

static wclk_status add_stamp(wclk_stream_timers *timers, wclk_stamp **added) {
    wclk_stamp *stamp = calloc(1, sizeof *stamp);
    if (!stamp || WCLK_RESERVE(timers->stamps, timers->stamps.count + 1) != WCLK_OK) {
        free(stamp);
        return wclk_out_of_memory();
    }
    wclk_status status = WCLK_CU(cuEventCreate, &stamp->event, CU_EVENT_DEFAULT);
    if (status == WCLK_OK)
        *added = timers->stamps.items[timers->stamps.count++] = stamp;
    else
        free(stamp);
    return status;
}

/* The duration comes straight from the two events. Their places are rounded, which must not reorder the ends. */
static bool finish(wclk_stream_timers *timers, uint32_t number, wclk_stamp *end) {
    wclk_stream *stream = &timers->streams.items[number];
    float ms = 0;
    if (wclk_cu.cuEventElapsedTime(&ms, end->begin->event, end->event) != CUDA_SUCCESS)
        return false;
    wclk_stream_span span = {end->begin->ns, (uint64_t)llround(fmax(ms * 1e6, 0)), end->begin->name, number};
    if (span.start_ns != WCLK_UNKNOWN_64) {
        if (span.start_ns + span.ns < stream->latest_end_ns)
            span.start_ns = stream->latest_end_ns - span.ns;
        stream->latest_end_ns = span.start_ns + span.ns;
    }
    if (WCLK_PUSH(timers->finished, span) != WCLK_OK)
        return false;
    give_back(timers, end->begin);
    give_back(timers, end);
    if (timers->finished.count % WAKE_SPANS == 0)
        wclk_flush_thread_wake(timers->flusher);
    return true;
}

/* A begin is placed as soon as it is seen, while a clock sync is still near. An event that cannot be read stays queued.
 */
static bool read_first(wclk_stream_timers *timers, uint32_t number) {
    wclk_stream *stream = &timers->streams.items[number];
    wclk_stamp *stamp = stream->first_unread;
    wclk_stamp *next = stamp->next;
    if (wclk_cu.cuEventQuery(stamp->event) != CUDA_SUCCESS)
        return false;
    if (!stamp->begin)
        stamp->ns = wclk_clock_syncer_place(timers->syncer, stamp->event);
    else if (!finish(timers, number, stamp))
        return false;
    stream->first_unread = next;
    return true;
}

/* Reads an event of the busy stream whose turn it is. The turn passes once it has none that has completed. */
static bool read_in_turn(wclk_stream_timers *timers) {
    timers->turn %= timers->busy.count;
    const uint32_t number = timers->busy.items[timers->turn];
    const bool has_read = read_first(timers, number);
    if (!timers->streams.items[number].first_unread)
        timers->busy.items[timers->turn] = timers->busy.items[--timers->busy.count];
    else if (!has_read)
        timers->turn++;
    return has_read;
}

/* Stops after `most` tries, or a round in which nothing had completed. Gives whether there may be more to read. */
static bool collect_some(wclk_stream_timers *timers, size_t most, size_t *misses) {
    (void)pthread_mutex_lock(&timers->lock);
    for (; most > 0 && *misses < timers->busy.count; most--)
        *misses = read_in_turn(timers) ? 0 : *misses + 1;
    const bool has_more = *misses < timers->busy.count;
    (void)pthread_mutex_unlock(&timers->lock);
    return has_more;
}

/* In steps, so that other threads' timers get the lock between them. */
bool wclk_stream_timers_collect(wclk_stream_timers *timers) {
    size_t misses = 0;
    while (collect_some(timers, READS_A_CALL, &misses))
        continue;
    return misses > 0;
}

/* Outside the lock, since the driver makes a caller wait when its stream's queue is full. */
static wclk_status record_stamp(wclk_stream_timers *timers, CUstream stream, wclk_stamp **stamp) {
    (void)pthread_mutex_lock(&timers->lock);
    *stamp = timers->spare;
    wclk_status status = *stamp ? WCLK_OK : add_stamp(timers, stamp);
    if (*stamp)
        timers->spare = (*stamp)->next;
    (void)pthread_mutex_unlock(&timers->lock);
    return *stamp ? WCLK_CU(cuEventRecord, (*stamp)->event, stream) : status;
}

static wclk_status find_stream(wclk_stream_timers *timers, unsigned long long id, uint32_t *number) {
    if (wclk_map_get(&timers->numbers, &id, sizeof id, number))
        return WCLK_OK;
    *number = (uint32_t)timers->streams.count;
    WCLK_TRY(WCLK_RESERVE(timers->streams, timers->streams.count + 1));
    WCLK_TRY(WCLK_RESERVE(timers->busy, timers->streams.count + 1));
    WCLK_TRY(wclk_map_put(&timers->numbers, &id, sizeof id, *number));
    wclk_flush_thread_wake(timers->flusher);
    return WCLK_PUSH(timers->streams, (wclk_stream){0});
}

static void enqueue(wclk_stream_timers *timers, uint32_t number, wclk_stamp *stamp) {
    wclk_stream *stream = &timers->streams.items[number];
    stamp->next = NULL;
    if (stream->first_unread) {
        stream->last_unread->next = stamp;
    } else {
        stream->first_unread = stamp;
        timers->busy.items[timers->busy.count++] = number;
    }
    stream->last_unread = stamp;
}

static wclk_status push_timer(wclk_stream_timers *timers, unsigned long long id, const char *name, wclk_stamp *begin) {
    uint32_t name_number = 0;
    uint32_t number = 0;
    WCLK_TRY(wclk_timer_names_add(&timers->names, name, &name_number));
    WCLK_TRY(find_stream(timers, id, &number));
    wclk_stream *stream = &timers->streams.items[number];
    if (stream->depth == WCLK_TIMER_DEPTH)
        return wclk_timer_too_deep("stream", name, stream->open->name->text);
    begin->name = &timers->names.entries[name_number];
    begin->range = wclk_nvtx_start(begin->name->text);
    begin->outer = stream->open;
    stream->open = begin;
    stream->depth++;
    enqueue(timers, number, begin);
    return WCLK_OK;
}

static wclk_status pop_timer(wclk_stream_timers *timers, unsigned long long id, const char *name, wclk_stamp *end) {
    uint32_t number = 0;
    if (!wclk_map_get(&timers->numbers, &id, sizeof id, &number) || !timers->streams.items[number].open)
        return wclk_timer_mismatch("stream", name, NULL);
    wclk_stream *stream = &timers->streams.items[number];
    if (strcmp(stream->open->name->text, name) != 0)
        return wclk_timer_mismatch("stream", name, stream->open->name->text);
    wclk_nvtx_end(stream->open->range);
    end->begin = stream->open;
    stream->open = stream->open->outer;
    stream->depth--;
    enqueue(timers, number, end);
    return WCLK_OK;
}

typedef wclk_status nesting_step(wclk_stream_timers *timers, unsigned long long id, const char *name,
                                 wclk_stamp *stamp);

/* A step that fails leaves an event on the stream that nobody reads, and nothing else. */
static wclk_status take_step(wclk_stream_timers *timers, CUstream stream, unsigned long long id, const char *name,
                             nesting_step *step) {
    wclk_stamp *stamp = NULL;
    wclk_status status = record_stamp(timers, stream, &stamp);
    if (!stamp)
        return status;
    (void)pthread_mutex_lock(&timers->lock);
    if (status == WCLK_OK)
        status = step(timers, id, name, stamp);
    if (status != WCLK_OK)
        give_back(timers, stamp);
    (void)pthread_mutex_unlock(&timers->lock);
    return status;
}

/* The chores come before the event, so that they are no part of the time. Older events are read before a new sync,
 * since the old one is nearer to them. */
wclk_status wclk_stream_timers_begin(wclk_stream_timers *timers, CUstream stream, unsigned long long id,
                                     const char *name) {
    wclk_nvtx_open();
    (void)collect_some(timers, READS_A_CALL, &(size_t){0});
    wclk_clock_syncer_refresh(timers->syncer);
    return take_step(timers, stream, id, name, push_timer);
}

wclk_status wclk_stream_timers_end(wclk_stream_timers *timers, CUstream stream, unsigned long long id,
                                   const char *name) {
    return take_step(timers, stream, id, name, pop_timer);
}

wclk_status wclk_stream_timers_write(wclk_stream_timers *timers) {
    (void)pthread_mutex_lock(&timers->writing);
    (void)pthread_mutex_lock(&timers->lock);
    const wclk_stream_spans spans = timers->finished;
    timers->finished = (wclk_stream_spans){0};
    (void)pthread_mutex_unlock(&timers->lock);

    (void)pthread_mutex_lock(&timers->session->lock);
    wclk_timer_batcher_open(&timers->batcher, timers->session, WCLK_TRACK_STREAM);
    for (size_t i = 0; i < spans.count; i++) {
        const wclk_stream_span *span = &spans.items[i];
        wclk_timer_batcher_add(&timers->batcher, timers->device, span->stream, span->name, span->start_ns, span->ns);
    }
    wclk_status status = wclk_timer_batcher_put(&timers->batcher);
    (void)pthread_mutex_unlock(&timers->session->lock);
    (void)pthread_mutex_unlock(&timers->writing);
    free(spans.items);
    return status;
}

void wclk_stream_timers_open(wclk_stream_timers *timers, wclk_session *session, uint32_t device,
                             wclk_clock_syncer *syncer, wclk_flush_thread *flusher) {
    timers->session = session;
    timers->device = device;
    timers->syncer = syncer;
    timers->flusher = flusher;
    (void)pthread_mutex_init(&timers->names.lock, NULL);
    (void)pthread_mutex_init(&timers->lock, NULL);
    (void)pthread_mutex_init(&timers->writing, NULL);
}

static void note_unfinished(const wclk_stream_timers *timers) {
    uint64_t unread = 0;
    (void)pthread_mutex_lock(&timers->session->lock);
    for (size_t i = 0; i < timers->streams.count; i++) {
        const wclk_stream *stream = &timers->streams.items[i];
        for (const wclk_stamp *begin = stream->open; begin; begin = begin->outer) {
            wclk_nvtx_end(begin->range);
            wclk_timer_note_open(timers->session, "stream", begin->name->text);
        }
        for (const wclk_stamp *stamp = stream->first_unread; stamp; stamp = stamp->next)
            unread += stamp->begin != NULL;
    }
    if (unread > 0)
        (void)wclk_catalog_add_diagnostic(
            &timers->session->catalog, "timers_lost",
            "A kernel failed or the device was reset before the last stream timers were read, "
            "so %" PRIu64 " of them %s missing.",
            unread, unread == 1 ? "is" : "are");
    (void)pthread_mutex_unlock(&timers->session->lock);
}

void wclk_stream_timers_close(wclk_stream_timers *timers, bool has_context) {
    note_unfinished(timers);
    for (size_t i = 0; i < timers->stamps.count; i++) {
        if (has_context)
            (void)wclk_cu.cuEventDestroy(timers->stamps.items[i]->event);
        free(timers->stamps.items[i]);
    }
    free(timers->stamps.items);
    free(timers->streams.items);
    free(timers->busy.items);
    free(timers->finished.items);
    wclk_map_free(&timers->numbers);
    wclk_timer_names_free(&timers->names);
}
