/* The names of one recorder's timers of one kind. Any thread may call these. */
#ifndef WCLK_CAPTURE_TIMERS_NAMES_H
#define WCLK_CAPTURE_TIMERS_NAMES_H

#include "capture/timers/timer_batcher.h"
#include "core/map.h"

/* docs/timers.md states these. */
enum { WCLK_TIMER_DEPTH = 64, WCLK_TIMER_NAMES = 4096, WCLK_TIMER_NAME_BYTES = 1024 };

/* An entry never moves and its text never changes, so whoever has been given its number reads it without the lock. */
typedef struct wclk_timer_names {
    pthread_mutex_t lock;
    wclk_map numbers;
    wclk_timer_name entries[WCLK_TIMER_NAMES];
} wclk_timer_names;

/* Copies a text that is new. */
wclk_status wclk_timer_names_add(wclk_timer_names *names, const char *text, uint32_t *number);

void wclk_timer_names_free(wclk_timer_names *names);

/* The failures of nesting. `place` is "thread" or "stream"; `latest` is NULL if no timer is open there. */
wclk_status wclk_timer_too_deep(const char *place, const char *name, const char *latest);
wclk_status wclk_timer_mismatch(const char *place, const char *name, const char *latest);

/* Notes in the recording that a timer was never ended. The caller holds the session's lock. */
void wclk_timer_note_open(wclk_session *session, const char *kind, const char *name);

#endif
