/* What a pair of host timer calls costs its caller, beside two bare clock reads. It needs no GPU: the timers write to a
 * session that has no device. The library's exported calls add a test of their arguments.
 *
 *     bench_timers RECORDING */
#include "capture/timers/timers.h"
#include "capture/host_clock.h"

#include <string.h>

/* A burst fits a thread's queue. A flood does not, so its caller is held to the pace of the writing. */
enum { ROUNDS = 101, BURST_PAIRS = 20000, FLOOD_PAIRS = 200000 };

static wclk_timer_set timers;
static bool has_failed;

static void read_two_clocks(int i) {
    (void)i;
    has_failed |= wclk_host_ns() == 0;
    has_failed |= wclk_host_ns() == 0;
}

static void time_pair(const char *name) {
    has_failed |= wclk_host_timers_begin(&timers.host, name) != WCLK_OK;
    has_failed |= wclk_host_timers_end(&timers.host, name) != WCLK_OK;
}

static const char names[4][16] = {"assemble matrix", "solve", "exchange halos", "write output"};

static void time_literal(int i) {
    time_pair(names[i % 4]);
}

static void time_buffer(int i) {
    static char buffer[sizeof *names];
    time_pair(memcpy(buffer, names[i % 4], sizeof buffer));
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *label, void (*pair)(int), int pairs) {
    static const clockid_t clocks[] = {CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID, CLOCK_PROCESS_CPUTIME_ID};
    double ns[WCLK_COUNT(clocks)][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start_ns[WCLK_COUNT(clocks)];
        for (size_t c = 0; c < WCLK_COUNT(clocks); c++)
            start_ns[c] = wclk_clock_ns(clocks[c]);
        for (int i = 0; i < pairs; i++)
            pair(i);
        for (size_t c = 0; c < WCLK_COUNT(clocks); c++)
            ns[c][round] = (double)(wclk_clock_ns(clocks[c]) - start_ns[c]) / pairs;
        has_failed |= wclk_host_timers_write(&timers.host) != WCLK_OK;
    }
    printf("%-28s", label);
    for (size_t c = 0; c < WCLK_COUNT(clocks); c++) {
        qsort(ns[c], ROUNDS, sizeof **ns, compare);
        printf(" %12.1f", ns[c][ROUNDS / 2]);
    }
    putchar('\n');
}

static wclk_status run(const char *path) {
    static wclk_session session;
    static wclk_context context = {.session = &session};
    WCLK_TRY(wclk_session_open(&session, path, &(wclk_settings){0}));
    WCLK_TRY(wclk_catalog_add_device(&session.catalog, &(wclk_device){0}, &context.device));
    wclk_timer_set_open(&timers, &context, false);
    printf("ns a pair, median of %d rounds\n%-28s %12s %12s %12s\n", ROUNDS, "", "elapsed", "caller's CPU", "all CPU");
    measure("two clock reads", read_two_clocks, BURST_PAIRS);
    measure("burst, constant names", time_literal, BURST_PAIRS);
    measure("burst, names in one buffer", time_buffer, BURST_PAIRS);
    measure("flood, constant names", time_literal, FLOOD_PAIRS);
    wclk_timer_set_close(&timers, false);
    wclk_status status = wclk_session_close(&session);
    wclk_session_free(&session);
    return has_failed ? WCLK_ERR_ARGUMENT : status;
}

int main(int argc, char **argv) {
    if (argc == 2 && run(argv[1]) == WCLK_OK)
        return 0;
    (void)fprintf(stderr, "%s\n", argc == 2 ? wclk_error_message() : "usage: bench_timers RECORDING");
    return 2;
}
