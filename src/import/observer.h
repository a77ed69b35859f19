/* What reading files tells its caller on the way. Neither bears on the numbers: those warnings are the recording's. */
#ifndef WCLK_IMPORT_OBSERVER_H
#define WCLK_IMPORT_OBSERVER_H

typedef enum wclk_log_level { WCLK_LOG_INFO, WCLK_LOG_WARNING } wclk_log_level;

/* Either function may be NULL. */
typedef struct wclk_observer {
    void *context;
    void (*log)(void *context, wclk_log_level level, const char *message);
    void (*progress)(void *context, const char *name, double done); /* from 0 to 1 */
} wclk_observer;

void wclk_observer_log(const wclk_observer *observer, wclk_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void wclk_observer_progress(const wclk_observer *observer, const char *name, double done, double total);

#endif
