#include "capture/timers/names.h"

#include <string.h>

static wclk_status add_new(wclk_timer_names *names, const char *text, size_t bytes, uint32_t *number) {
    if (names->numbers.count == WCLK_TIMER_NAMES)
        return wclk_fail(WCLK_ERR_LIMIT,
                         "timer \"%s\" would be one more than the %d names that are the limit. Keep counters such as "
                         "a step's number out of names",
                         text, WCLK_TIMER_NAMES);
    *number = (uint32_t)names->numbers.count;
    char *copy = strdup(text);
    if (!copy || wclk_map_put(&names->numbers, text, bytes, *number) != WCLK_OK) {
        free(copy);
        return wclk_out_of_memory();
    }
    names->entries[*number] = (wclk_timer_name){.text = copy, .section = WCLK_UNKNOWN_32};
    return WCLK_OK;
}

wclk_status wclk_timer_names_add(wclk_timer_names *names, const char *text, uint32_t *number) {
    size_t bytes = strlen(text);
    if (bytes == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "a timer's name is empty");
    if (bytes > WCLK_TIMER_NAME_BYTES)
        return wclk_fail(WCLK_ERR_LIMIT, "the name of timer \"%.40s...\" is longer than %d bytes, which is the limit",
                         text, WCLK_TIMER_NAME_BYTES);
    (void)pthread_mutex_lock(&names->lock);
    wclk_status status =
        wclk_map_get(&names->numbers, text, bytes, number) ? WCLK_OK : add_new(names, text, bytes, number);
    (void)pthread_mutex_unlock(&names->lock);
    return status;
}

void wclk_timer_names_free(wclk_timer_names *names) {
    for (size_t i = 0; i < names->numbers.count; i++)
        free(names->entries[i].text);
    wclk_map_free(&names->numbers);
}

wclk_status wclk_timer_too_deep(const char *place, const char *name, const char *latest) {
    return wclk_fail(WCLK_ERR_LIMIT,
                     "timer \"%.200s\" cannot begin inside \"%.200s\": %d timers are open on this %s, which is the "
                     "limit. Look for a begin without an end",
                     name, latest, WCLK_TIMER_DEPTH, place);
}

wclk_status wclk_timer_mismatch(const char *place, const char *name, const char *latest) {
    if (!latest)
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "timer \"%.200s\" cannot end: no timer is open on this %s. End it on the %s where it began",
                         name, place, place);
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "timer \"%.200s\" cannot end: the latest open timer of this %s is \"%.200s\". End that one first",
                     name, place, latest);
}

void wclk_timer_note_open(wclk_session *session, const char *kind, const char *name) {
    (void)wclk_catalog_add_diagnostic(
        &session->catalog, "timer_left_open",
        "The %s timer \"%s\" was begun and never ended, so that pass is not counted. End it "
        "before the recorder closes.",
        kind, name);
}
