#include "harness/check.h"
#include "identity/sizes.h"

#include <stdio.h>
#include <string.h>

static void expect_calls(const char *kernel, const char *mark, uint64_t marks_a_call) {
    uint64_t marks[4 * LAUNCHES] = {0};
    uint64_t calls = 0;
    for (walk w = walk_spans(section(kernel, mark)); walk_next(&w);)
        if (EXPECT_IN(0, 4 * LAUNCHES - 1, w.span.launch))
            marks[w.span.launch]++;
    for (int i = 0; i < 4 * LAUNCHES; i++)
        calls += marks[i] == marks_a_call;
    EXPECT_EQ_MSG(LAUNCHES, calls, "whole calls of %s", kernel);
    EXPECT_COUNT(marks_a_call * LAUNCHES, kernel, mark);
}

/* `record` sees the launches, and the host API does not. */
static void expect_only_api_to_assume(const char *words) {
    const char *message = warning("ambiguous_calls");
    if (noted("is under record") != 0)
        EXPECT_STR(NULL, message);
    else if (!message || !strstr(message, words))
        FAIL("expected a warning with '%s', got: %s", words, message ? message : "none");
}

CHECK(calls_are_launches) {
    expect_calls("replayed<0>", "ran", 2);
    expect_calls("entered_often", "entered", UINT64_C(2) * ENTRIES);
    expect_only_api_to_assume("counted as one call");
}

CHECK(a_loop_in_a_graph_is_one_call_a_replay) {
    expect_calls("entered_often", "entered", UINT64_C(2) * ENTRIES);
    expect_only_api_to_assume("counted as one call");
}

CHECK(a_graph_may_change_streams) {
    expect_calls("entered_often", "entered", UINT64_C(2) * ENTRIES);
    expect_only_api_to_assume("counted as one call");
}

CHECK(the_end_of_a_graph_does_not_part_a_loop_in_another_stream) {
    expect_calls("entered_often", "entered", UINT64_C(2) * ENTRIES);
    EXPECT_STR(NULL, warning("ambiguous_calls"));
}

CHECK(a_long_pause_does_not_end_a_call) {
    expect_calls("entered_often", "entered", UINT64_C(2) * 2);
    EXPECT_STR(NULL, warning("ambiguous_calls"));
}

/* Whether the host API has to assume depends on which SMs the GPU picks. */
CHECK(replays_in_the_same_slots_are_calls) {
    for (int i = 0; i < 4; i++) {
        char kernel[32];
        snprintf(kernel, sizeof kernel, "replayed<%d>", i);
        expect_calls(kernel, "ran", 1);
    }
    if (warning("ambiguous_calls"))
        expect_only_api_to_assume("counted as replays");
}

CHECK(a_plain_graph_draws_no_warning) {
    expect_calls("replayed<0>", "ran", UINT64_C(4) * 8);
    EXPECT_STR(NULL, warning("ambiguous_calls"));
}
