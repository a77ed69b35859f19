#include "views/sched/refusal.h"

#include <stdarg.h>
#include <stdio.h>

wclk_status wclk_refuse(wclk_refusal *refusal, wclk_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(refusal->text, sizeof refusal->text, format, arguments);
    va_end(arguments);
    return wclk_fail(status, "%s", refusal->text);
}
