#include "capture/timers/host.h"

#include "capture/host_clock.h"
#include "capture/timers/nvtx.h"
#include "capture/timers/quick_clock.h"

#include <string.h>
#include <unistd.h>

enum { QUEUE_SPANS = 1 << 15, WAKE_SPANS = QUEUE_SPANS / 4, GUESS_BITS = 10 };

typedef struct host_span {
    uint64_t start_ns;
    uint64_t end_ns;
    wclk_timer_name *name;
} host_span;

/* One thread's timers of one recorder. The thread may exit before the recorder closes, or after, so both own it. */
typedef struct wclk_thread {
    uint64_t serial;
    struct wclk_thread *next_of_thread;
    host_span *queue;
    _Atomic uint64_t added; /* free-running, as `taken` is */
    wclk_quick_clock clock;
    uint32_t depth;
    host_span open[WCLK_TIMER_DEPTH];
    wclk_timer_name *last_begun;
    wclk_map numbers; /* of its names, so that each takes the shared lock only once */
    wclk_timer_name *guesses[1 << GUESS_BITS];

    /* What other threads write, far from what each call does. */
    _Atomic uint64_t taken;
    atomic_int owners;
    uint32_t id;
    struct wclk_thread *next_of_recorder;
} wclk_thread;

static _Thread_local wclk_thread *own_threads;
static pthread_key_t exit_key;
static bool has_exit_key;

static void let_go(wclk_thread *thread) {
    if (atomic_fetch_sub(&thread->owners, 1) == 1)
        free(thread);
}

static bool is_abandoned(const wclk_thread *thread) {
    return atomic_load(&thread->owners) == 1;
}

static void on_thread_exit(void *unused) {
    (void)unused;
    while (own_threads) {
        wclk_thread *thread = own_threads;
        own_threads = thread->next_of_thread;
        let_go(thread);
    }
}

static void create_exit_key(void) {
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

static void forget_closed_recorders(void) {
    for (wclk_thread **link = &own_threads; *link;) {
        wclk_thread *thread = *link;
        if (is_abandoned(thread)) {
            *link = thread->next_of_thread;
            let_go(thread);
        } else {
            link = &thread->next_of_thread;
        }
    }
}

static __attribute__((noinline)) wclk_thread *join(wclk_host_timers *timers) {
    forget_closed_recorders();
    wclk_nvtx_open();
    wclk_thread *thread = malloc(sizeof *thread);
    host_span *queue = malloc(QUEUE_SPANS * sizeof *queue);
    if (!thread || !queue || (has_exit_key && pthread_setspecific(exit_key, thread) != 0)) {
        free(thread);
        free(queue);
        return NULL;
    }
    *thread = (wclk_thread){
        .serial = timers->serial, .next_of_thread = own_threads, .queue = queue, .owners = 2, .id = (uint32_t)gettid()};
    wclk_quick_clock_open(&thread->clock);
    own_threads = thread;
    while (!atomic_compare_exchange_weak(&timers->joining, &thread->next_of_recorder, thread))
        continue;
    wclk_flush_thread_wake(timers->flusher);
    return thread;
}

static wclk_thread *find_thread(const wclk_host_timers *timers) {
    wclk_thread *thread = own_threads;
    while (thread && thread->serial != timers->serial)
        thread = thread->next_of_thread;
    return thread;
}

static __attribute__((noinline)) wclk_status look_up(wclk_host_timers *timers, wclk_thread *thread, const char *text,
                                                     wclk_timer_name **name) {
    const size_t bytes = strlen(text);
    uint32_t number = 0;
    if (!wclk_map_get(&thread->numbers, text, bytes, &number)) {
        if (wclk_flush_thread_is_in_child(timers->flusher))
            return wclk_fail(WCLK_ERR_ARGUMENT, "a forked child cannot record into its parent's recorder");
        WCLK_TRY(wclk_timer_names_add(&timers->names, text, &number));
        WCLK_TRY(wclk_map_put(&thread->numbers, text, bytes, number));
    }
    *name = &timers->names.entries[number];
    return WCLK_OK;
}

/* Which name this is likely to be, without reading it. An address tells constant names apart; the first letter and the
 * name before it tell apart those that a loop passes through one buffer. */
static wclk_timer_name **guess(wclk_thread *thread, const char *text) {
    const uint64_t key = (uintptr_t)text ^ (uintptr_t)thread->last_begun << 20 ^ (uint64_t)(unsigned char)*text << 48;
    return &thread->guesses[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - GUESS_BITS)];
}

static const char *latest_name(const wclk_thread *thread) {
    return thread->open[thread->depth - 1].name->text;
}

wclk_status wclk_host_timers_begin(wclk_host_timers *timers, const char *name) {
    wclk_thread *thread = find_thread(timers);
    if (!thread && !(thread = join(timers)))
        return wclk_out_of_memory();
    if (thread->depth == WCLK_TIMER_DEPTH)
        return wclk_timer_too_deep("thread", name, latest_name(thread));
    wclk_timer_name **known = guess(thread, name);
    if (!*known || strcmp((*known)->text, name) != 0)
        WCLK_TRY(look_up(timers, thread, name, known));
    host_span *span = &thread->open[thread->depth++];
    span->name = thread->last_begun = *known;
    wclk_nvtx_push(span->name->text);
    span->start_ns = wclk_quick_clock_ns(&thread->clock);
    return WCLK_OK;
}

/* Leaves room for WAKE_SPANS more. A thread that outruns the flusher does the flusher's work, so that nothing is lost.
 * A failure to write stays with the session, which tells it at the next drain. */
static __attribute__((noinline)) void make_room(wclk_host_timers *timers, wclk_thread *thread, uint64_t added) {
    if (wclk_flush_thread_is_in_child(timers->flusher))
        return;
    if (added - atomic_load_explicit(&thread->taken, memory_order_acquire) > QUEUE_SPANS - WAKE_SPANS)
        (void)wclk_host_timers_write(timers);
    else
        wclk_flush_thread_wake(timers->flusher);
}

wclk_status wclk_host_timers_end(wclk_host_timers *timers, const char *name) {
    wclk_thread *thread = find_thread(timers);
    if (!thread || thread->depth == 0)
        return wclk_timer_mismatch("thread", name, NULL);
    const uint64_t end_ns = wclk_quick_clock_ns(&thread->clock);
    if (strcmp(latest_name(thread), name) != 0)
        return wclk_timer_mismatch("thread", name, latest_name(thread));
    wclk_nvtx_pop();
    const host_span *span = &thread->open[--thread->depth];
    uint64_t added = atomic_load_explicit(&thread->added, memory_order_relaxed);
    thread->queue[added++ % QUEUE_SPANS] = (host_span){span->start_ns, end_ns, span->name};
    atomic_store_explicit(&thread->added, added, memory_order_release); /* the span is whole before it is counted */
    if (added % WAKE_SPANS == 0)
        make_room(timers, thread, added);
    return WCLK_OK;
}

static void take_spans(const wclk_host_timers *timers, wclk_thread *thread, wclk_timer_batcher *batcher) {
    const uint64_t added = atomic_load_explicit(&thread->added, memory_order_acquire);
    for (uint64_t at = atomic_load_explicit(&thread->taken, memory_order_relaxed); at != added; at++) {
        const host_span *span = &thread->queue[at % QUEUE_SPANS];
        wclk_timer_batcher_add(batcher, timers->device, thread->id, span->name, span->start_ns + timers->unix_ahead_ns,
                               span->end_ns - span->start_ns);
    }
    atomic_store_explicit(&thread->taken, added, memory_order_release); /* they are read before they are overwritten */
}

static void dismiss(const wclk_host_timers *timers, wclk_thread **link) {
    wclk_thread *thread = *link;
    *link = thread->next_of_recorder;
    for (uint32_t i = 0; i < thread->depth; i++)
        wclk_timer_note_open(timers->session, "host", thread->open[i].name->text);
    free(thread->queue);
    wclk_map_free(&thread->numbers);
    let_go(thread);
}

/* Oldest first, since a thread's id may pass to a later thread. */
static void admit_joining(wclk_host_timers *timers) {
    wclk_thread **end = &timers->threads;
    while (*end)
        end = &(*end)->next_of_recorder;
    for (wclk_thread *thread = atomic_exchange(&timers->joining, NULL); thread;) {
        wclk_thread *older = thread->next_of_recorder;
        thread->next_of_recorder = *end;
        *end = thread;
        thread = older;
    }
}

wclk_status wclk_host_timers_write(wclk_host_timers *timers) {
    wclk_timer_batcher *batcher = &timers->batcher;
    (void)pthread_mutex_lock(&timers->session->lock);
    wclk_timer_batcher_open(batcher, timers->session, WCLK_TRACK_HOST);
    admit_joining(timers);
    for (wclk_thread **link = &timers->threads; *link;) {
        const bool has_exited = is_abandoned(*link); /* read first, or its last spans could be missed */
        take_spans(timers, *link, batcher);
        if (has_exited)
            dismiss(timers, link);
        else
            link = &(*link)->next_of_recorder;
    }
    wclk_status status = wclk_timer_batcher_put(batcher);
    (void)pthread_mutex_unlock(&timers->session->lock);
    return status;
}

/* One offset for the whole run, so that setting the clock cannot reorder spans. The narrowest of a few readings. */
static uint64_t measure_unix_ahead_ns(void) {
    uint64_t ahead_ns = 0;
    uint64_t narrowest_ns = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        const uint64_t before_ns = wclk_host_ns();
        const uint64_t unix_ns = wclk_unix_ns();
        const uint64_t width_ns = wclk_host_ns() - before_ns;
        if (width_ns < narrowest_ns) {
            narrowest_ns = width_ns;
            ahead_ns = unix_ns - before_ns - width_ns / 2;
        }
    }
    return ahead_ns;
}

void wclk_host_timers_open(wclk_host_timers *timers, wclk_session *session, uint32_t device,
                           wclk_flush_thread *flusher) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic uint64_t serials;
    (void)pthread_once(&once, create_exit_key);
    timers->serial = ++serials;
    timers->session = session;
    timers->device = device;
    timers->flusher = flusher;
    timers->unix_ahead_ns = measure_unix_ahead_ns();
    (void)pthread_mutex_init(&timers->names.lock, NULL);
}

void wclk_host_timers_close(wclk_host_timers *timers) {
    const wclk_thread *own = find_thread(timers);
    for (uint32_t i = 0; own && i < own->depth; i++)
        wclk_nvtx_pop(); /* NVTX gives no way to end another thread's */
    (void)pthread_mutex_lock(&timers->session->lock);
    admit_joining(timers);
    while (timers->threads)
        dismiss(timers, &timers->threads);
    (void)pthread_mutex_unlock(&timers->session->lock);
    forget_closed_recorders();
    wclk_timer_names_free(&timers->names);
}
