#include "sizes.h"
#include "timed.h"

#include <math.h>
#include <stdio.h>

/* The anchor of the ties is known to some microseconds. */
enum { PLACE_ERROR_NS = 20000 };

static found_section stream_timer(const char *name) {
    return timer(WCLK_SECTION_STREAM, name);
}

static void expect_agreement(const char *name) {
    const double pair_ns = noted(name);
    const double slack_ns = fmax(1000, pair_ns / 100);
    const double timer_ns = median_ns(stream_timer(name));
    printf("%s: %.0f ns by a timer, %.0f by events\n", name, timer_ns, pair_ns);
    EXPECT_IN_MSG(pair_ns - slack_ns, pair_ns + slack_ns, timer_ns, "median ns of '%s'", name);
}

static void expect_inside(wclk_span_info inner, wclk_span_info outer, double slack_ns) {
    EXPECT_IN(-slack_ns, outer.ns - inner.ns + slack_ns, (int64_t)(inner.start_ns - outer.start_ns));
}

CHECK(timers_agree_with_event_pairs) {
    expect_agreement("short");
    expect_agreement("long");
}

CHECK(copies_are_timed) {
    expect_agreement("copy");
}

CHECK(cublas_calls_are_timed) {
    expect_agreement("sgemm");
}

CHECK(timers_enclose_their_kernels_spans) {
    const wclk_span_info inner = only_span(stream_timer("inner"));
    expect_inside(only_span(section("marked_spin", "spin")), inner, PLACE_ERROR_NS);
    expect_inside(inner, only_span(stream_timer("outer")), 1000);
    EXPECT_IN(2 * LONG_NS, INFINITY, only_span(timer(WCLK_SECTION_HOST, "job")).ns);
}

CHECK(no_call_waits_for_the_stream) {
    EXPECT_EQ(REPEATS, stream_timer("queued").info.count);
}

CHECK(capture_is_refused_and_stays_valid) {
    EXPECT_EQ(1, stream_timer("before").info.count);
    EXPECT_EQ(0, stream_timer("refused").info.count);
    EXPECT_EQ(REPEATS, stream_timer("beside").info.count);
    EXPECT_IN(LONG_NS, INFINITY, only_span(stream_timer("replay")).ns);
}

CHECK(default_streams_are_told_apart) {
    EXPECT_EQ(0, only_span(stream_timer("legacy")).block);
    EXPECT_EQ(1, only_span(stream_timer("main's")).block);
    EXPECT_EQ(2, only_span(stream_timer("other's")).block);
}

CHECK(stream_of_another_context_is_refused) {
    EXPECT_EQ(0, stream_timer("theirs").info.count);
    EXPECT_EQ(1, stream_timer("ours").info.count);
}
