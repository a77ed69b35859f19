#include "message.h"

#include "table/escape.h"

#include <stdarg.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

enum { LINE_BYTES = 4096, PROGRESS_PERIOD_MS = 400 };

static bool progress_is_shown;

static void erase_progress(void) {
    if (progress_is_shown)
        (void)fputs("\r\033[K", stderr);
    progress_is_shown = false;
}

__attribute__((format(printf, 2, 0))) static void say(const char *prefix, const char *format, va_list arguments) {
    char line[LINE_BYTES];
    (void)vsnprintf(line, sizeof line, format, arguments);
    erase_progress();
    (void)fputs(prefix, stderr);
    (void)wclk_write_escaped(stderr, line, WCLK_ESCAPE_CONTROLS);
    (void)fputc('\n', stderr);
}

void cli_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("warpclock: ", format, arguments);
    va_end(arguments);
}

void cli_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("warpclock: warning: ", format, arguments);
    va_end(arguments);
}

int cli_exit_status(wclk_status status) {
    if (status == WCLK_OK)
        return CLI_EXIT_DONE;
    cli_say("%s", wclk_error_message());
    return CLI_EXIT_UNUSABLE;
}

void cli_progress(const char *name, double done) {
    static long long due_ms;
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    if (done >= 1) {
        erase_progress();
    } else if (now_ms >= due_ms) {
        if (due_ms != 0 && isatty(STDERR_FILENO)) {
            (void)fprintf(stderr, "\r\033[Kwarpclock: %2.0f%% of ", done * 100);
            (void)wclk_write_escaped(stderr, name, WCLK_ESCAPE_CONTROLS);
            progress_is_shown = true;
        }
        due_ms = now_ms + PROGRESS_PERIOD_MS;
        (void)fflush(stderr);
    }
}
