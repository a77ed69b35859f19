#include "harness/check.h"

#include <stdio.h>

static double reading(const char *side, uint32_t round) {
    char key[32];
    (void)snprintf(key, sizeof key, "%s %u", side, round);
    return noted(key);
}

CHECK(a_mark_lies_between_the_hosts_readings_around_it) {
    const uint64_t origin_ns = (uint64_t)noted("origin s") * 1000000000;
    EXPECT_COUNT(noted("rounds"), "answers", "answer");
    for (walk w = walk_spans(section("answers", "answer")); walk_next(&w);) {
        const double before_ns = reading("before", w.span.value);
        const double after_ns = reading("after", w.span.value);
        const double mark_ns = (double)(int64_t)(w.span.start_unix_ns - origin_ns);
        const double error_ns = (double)w.span.unix_error_ns;
        printf("the mark is %.0f ± %.0f ns into a handshake of %.0f\n", mark_ns - before_ns, error_ns,
               after_ns - before_ns);
        EXPECT_IN(before_ns - error_ns, after_ns + error_ns, mark_ns);
        EXPECT_IN(0, 200000, error_ns);
    }
}
