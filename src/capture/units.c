#include "capture/units.h"

#include "core/array.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static WCLK_ARRAY(wclk_unit) units;
static wclk_unit_watcher *watchers;

void wclk_unit_loaded(wclk_locator locate, const char *file) {
    const wclk_unit unit = {locate, file};
    (void)pthread_mutex_lock(&lock);
    (void)WCLK_PUSH(units, unit);
    for (wclk_unit_watcher *watcher = watchers; watcher; watcher = watcher->next)
        watcher->loaded(watcher->context, &unit);
    (void)pthread_mutex_unlock(&lock);
}

void wclk_unit_unloading(wclk_locator locate) {
    (void)pthread_mutex_lock(&lock);
    for (size_t i = units.count; i-- > 0;) {
        if (units.items[i].locate == locate) {
            units.items[i] = units.items[--units.count];
            break;
        }
    }
    (void)pthread_mutex_unlock(&lock);
}

void wclk_units_visit(void (*visit)(void *context, const wclk_unit *unit), void *context) {
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < units.count; i++)
        visit(context, &units.items[i]);
    (void)pthread_mutex_unlock(&lock);
}

void wclk_units_watch(wclk_unit_watcher *watcher) {
    (void)pthread_mutex_lock(&lock);
    watcher->next = watchers;
    watchers = watcher;
    (void)pthread_mutex_unlock(&lock);
    wclk_units_visit(watcher->loaded, watcher->context);
}

void wclk_units_unwatch(wclk_unit_watcher *watcher) {
    (void)pthread_mutex_lock(&lock);
    wclk_unit_watcher **link = &watchers;
    while (*link && *link != watcher)
        link = &(*link)->next;
    if (*link)
        *link = watcher->next;
    (void)pthread_mutex_unlock(&lock);
}
