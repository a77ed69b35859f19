#include "harness/check.h"
#include "runs/sizes.h"

#include <stdio.h>
#include <string.h>

enum { LAUNCH_SPANS = WARPS * PASSES };

static void expect_finished(uint64_t launches) {
    EXPECT_COUNT(launches * LAUNCH_SPANS, "work<finished>", "pass");
    EXPECT_EQ(0, totals().dropped + totals().set_aside);
}

static void expect_warning(const char *code, const char *words) {
    const char *message = warning(code);
    if (!message || !strstr(message, words))
        FAIL("expected a warning '%s' with '%s', got: %s", code, words, message ? message : "none");
}

#define CHECK_COMPLETE(name, launch_count)                                                                             \
    CHECK(name) {                                                                                                      \
        expect_finished(launch_count);                                                                                 \
        EXPECT_EQ(launch_count, totals().launches);                                                                    \
        EXPECT_STR(NULL, warning("missing_launches"));                                                                 \
    }

CHECK_COMPLETE(an_immediate_exit_keeps_every_launch, LAUNCHES)
CHECK_COMPLETE(an_abort_keeps_every_launch, LAUNCHES)
CHECK_COMPLETE(a_segfault_keeps_every_launch, LAUNCHES)
CHECK_COMPLETE(a_program_does_not_outlive_a_fatal_signal, LAUNCHES)
CHECK_COMPLETE(launches_in_an_exit_handler_are_kept, 2UL * LAUNCHES)
CHECK_COMPLETE(launches_in_handlers_older_than_the_context_are_kept, 3UL * LAUNCHES)
CHECK_COMPLETE(a_broken_pipe_keeps_every_launch, LAUNCHES)
CHECK_COMPLETE(a_kill_keeps_what_ended_100_ms_before, LAUNCHES)
CHECK_COMPLETE(the_first_half_can_be_read, LAUNCHES)
CHECK_COMPLETE(a_program_goes_on_after_it_was_looked_at, 2UL * LAUNCHES)

CHECK(a_signal_amid_launches_ends_the_recording_whole) {
    expect_finished(LAUNCHES);
    EXPECT_COUNT((totals().launches - LAUNCHES) * WARPS, "work<interrupted>", "pass");
    EXPECT_STR(NULL, warning("cut_short"));
    EXPECT_STR(NULL, warning("stale_snapshot"));
}

CHECK(a_fault_keeps_what_ended_100_ms_before) {
    expect_finished(LAUNCHES);
    expect_warning("fault", "illegal");
    expect_warning("missing_launches", "7");
}

static void expect_all_but_one(void) {
    printf("     %d of %d launches are kept\n", (int)totals().launches, LAUNCHES);
    EXPECT_IN(LAUNCHES - 1, LAUNCHES, totals().launches);
    EXPECT_IN((LAUNCHES - 1) * LAUNCH_SPANS, LAUNCHES * LAUNCH_SPANS, totals().spans);
    EXPECT_EQ_MSG(totals().launches < LAUNCHES, warning("missing_launches") != NULL, "warnings of missing launches");
}

CHECK(a_fault_keeps_all_awaited_launches_but_one) {
    expect_all_but_one();
    expect_warning("fault", "illegal");
}

CHECK(a_kill_keeps_all_awaited_launches_but_one) {
    expect_all_but_one();
    expect_warning("unfinished", "killed");
}

/* A second for the kernel, and the rest for CUDA's end and `record`'s. The kernel would run for 8 s. */
CHECK(an_exit_does_not_wait_for_a_service_kernel) {
    const double seconds = noted("record ended") - noted("exit began");
    printf("     the exit took %.2f s\n", seconds);
    EXPECT_IN(0, 2.5, seconds);
    expect_finished(LAUNCHES);
    EXPECT_COUNT(SERVICE_SPANS, "service", "request");
    EXPECT_STR(NULL, warning("unfinished"));
}

CHECK(forked_workers_keep_every_span) {
    EXPECT_COUNT((uint64_t)WORKERS * WORKER_LAUNCHES * WORKER_WARPS, "in_worker", "task");
    EXPECT_EQ((uint64_t)WORKERS * WORKER_LAUNCHES, totals().launches);
}
