#include "import/observer.h"

#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 4096 };

void wclk_observer_log(const wclk_observer *observer, wclk_log_level level, const char *format, ...) {
    if (!observer->log)
        return;
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    observer->log(observer->context, level, message);
}

void wclk_observer_progress(const wclk_observer *observer, const char *name, double done, double total) {
    if (observer->progress)
        observer->progress(observer->context, name, done < total ? done / total : 1);
}
