#include "agent/kernel_log.h"

#include "agent/demangle.h"
#include "capture/timers/timer_batcher.h"
#include "core/limits.h"
#include "core/map.h"
#include "core/order.h"

#include <string.h>

/* CUPTI promises no order, so the newest runs are held back for those that it delivers late. */
enum { HELD_RUNS = 1 << 16 };

typedef struct named_run {
    agent_kernel_run run;
    uint32_t name;
} named_run;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest; taken after the session's */
static wclk_catalog descriptions;
static wclk_map name_of_symbol;
static WCLK_ARRAY(wclk_timer_name) names;
static WCLK_ARRAY(named_run) runs;
static wclk_timer_batcher batcher;

/* The last device of this ordinal, since a reset gives a GPU another. */
static bool find_device(const wclk_catalog *catalog, uint32_t ordinal, uint32_t *device) {
    for (*device = (uint32_t)catalog->devices.count; (*device)-- > 0;)
        if (catalog->devices.items[*device].ordinal == ordinal)
            return true;
    return false;
}

void agent_kernel_log_describe(const wclk_device *device) {
    uint32_t id = 0;
    agent_demangler_load();
    (void)pthread_mutex_lock(&lock);
    if (!find_device(&descriptions, device->ordinal, &id))
        (void)wclk_catalog_add_device(&descriptions, device, &id);
    (void)pthread_mutex_unlock(&lock);
}

static char *readable(const char *symbol) {
    char *text = agent_demangle(symbol);
    text = text ? text : strdup(symbol);
    if (text && strlen(text) > WCLK_MAX_STRING_BYTES)
        text[WCLK_MAX_STRING_BYTES] = '\0';
    return text;
}

char *agent_readable_name(const char *symbol) {
    agent_demangler_load();
    return readable(symbol);
}

static wclk_status add_locked(const char *symbol, const agent_kernel_run *run) {
    uint32_t name = (uint32_t)names.count;
    if (!wclk_map_get(&name_of_symbol, symbol, strlen(symbol), &name)) {
        char *text = readable(symbol);
        if (!text || WCLK_PUSH(names, (wclk_timer_name){.text = text, .section = WCLK_UNKNOWN_32}) != WCLK_OK) {
            free(text);
            return wclk_out_of_memory();
        }
        WCLK_TRY(wclk_map_put(&name_of_symbol, symbol, strlen(symbol), name));
    }
    return WCLK_PUSH(runs, (named_run){*run, name});
}

bool agent_kernel_log_add(const char *symbol, const agent_kernel_run *run) {
    (void)pthread_mutex_lock(&lock);
    wclk_status status = add_locked(symbol, run);
    (void)pthread_mutex_unlock(&lock);
    return status == WCLK_OK;
}

static int by_end(const void *a, const void *b) {
    WCLK_ORDER_BY(((const named_run *)a)->run.end_unix_ns, ((const named_run *)b)->run.end_unix_ns);
    return 0;
}

static uint64_t track_of(const named_run *named) {
    return (uint64_t)named->run.ordinal << 32 | named->run.stream;
}

static int by_track_and_end(const void *a, const void *b) {
    WCLK_ORDER_BY(track_of(a), track_of(b));
    return by_end(a, b);
}

/* Where markers have opened a device, whole kernels share it. */
static wclk_status choose_device(wclk_catalog *catalog, uint32_t ordinal, uint32_t *device) {
    if (find_device(catalog, ordinal, device))
        return WCLK_OK;
    const wclk_device unknown = {.ordinal = ordinal};
    const bool is_known = find_device(&descriptions, ordinal, device);
    return wclk_catalog_add_device(catalog, is_known ? &descriptions.devices.items[*device] : &unknown, device);
}

static wclk_status put_oldest(wclk_session *session, size_t count) {
    if (count == 0)
        return WCLK_OK;
    qsort(runs.items, runs.count, sizeof *runs.items, by_end);
    qsort(runs.items, count, sizeof *runs.items, by_track_and_end);
    wclk_timer_batcher_open(&batcher, session, WCLK_TRACK_KERNEL);
    for (size_t i = 0; i < count && batcher.failure == WCLK_OK; i++) {
        const agent_kernel_run *run = &runs.items[i].run;
        uint32_t device = 0;
        batcher.failure = choose_device(&session->catalog, run->ordinal, &device);
        wclk_timer_batcher_add(&batcher, device, run->stream, &names.items[runs.items[i].name], run->start_unix_ns,
                               run->end_unix_ns - run->start_unix_ns);
    }
    runs.count -= count;
    memmove(runs.items, runs.items + count, runs.count * sizeof *runs.items);
    return wclk_timer_batcher_put(&batcher);
}

/* A failure to write stays with the session, which tells it when it closes. */
void agent_kernel_log_trim(wclk_session *session) {
    if (pthread_mutex_trylock(&session->lock) != 0)
        return;
    (void)pthread_mutex_lock(&lock);
    if (runs.count / 2 >= HELD_RUNS)
        (void)put_oldest(session, runs.count - HELD_RUNS);
    (void)pthread_mutex_unlock(&lock);
    (void)pthread_mutex_unlock(&session->lock);
}

wclk_status agent_kernel_log_write(wclk_session *session) {
    (void)pthread_mutex_lock(&session->lock);
    (void)pthread_mutex_lock(&lock);
    wclk_status status = put_oldest(session, runs.count);
    (void)pthread_mutex_unlock(&lock);
    if (status == WCLK_OK)
        status = wclk_session_flush(session);
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}
