#include "device/sequence.h"

#include <string.h>

CHECK(blocks_and_warps_are_numbered_in_three_dimensions) {
    enum { GRID_WARPS = 3 * 4 * 5 * 4 };
    expect_sequences("three_dimensions", "once", GRID_WARPS, 1);
    for (walk w = walk_spans(section("three_dimensions", "block")); walk_next(&w);)
        EXPECT_EQ(w.span.value, w.span.block);
    for (walk w = walk_spans(section("three_dimensions", "warp")); walk_next(&w);)
        EXPECT_EQ(w.span.value, w.span.warp);
    EXPECT_EQ(3UL * GRID_WARPS, span_count("three_dimensions", NULL));
}

CHECK(a_span_knows_its_sm_and_slot) {
    EXPECT_EQ(2UL * WAVES_WARPS, span_count("tells_its_place", NULL));
    for (walk w = walk_spans(section("tells_its_place", "sm")); walk_next(&w);)
        EXPECT_EQ(w.span.value, w.span.sm);
    for (walk w = walk_spans(section("tells_its_place", "slot")); walk_next(&w);)
        EXPECT_EQ(w.span.value, w.span.slot);
}

CHECK(a_span_knows_its_warps_role) {
    const char *roles[WARPS_PER_BLOCK] = {"producer", "consumer", "consumer", NULL};
    EXPECT_COUNT(WAVES_WARPS, "takes_roles", "work");
    for (walk w = walk_spans(section("takes_roles", "work")); walk_next(&w);)
        EXPECT_STR(roles[w.span.value % WARPS_PER_BLOCK], w.span.role);
}

CHECK(template_instances_and_launches_are_told_apart) {
    const char *kernels[] = {"ns::scan<float, 4>", "ns::scan<float, 8>", "ns::scan<int, 4>"};
    const uint64_t spans[] = {10UL * WARPS * 4, 10UL * WARPS * 8, 10UL * 4};
    uint64_t first_launch = WCLK_UNKNOWN_64;
    for (size_t k = 0; k < 3; k++) {
        EXPECT_COUNT(spans[k], kernels[k], "step");
        for (walk w = walk_spans(section(kernels[k], "step")); walk_next(&w);) {
            if (first_launch == WCLK_UNKNOWN_64)
                first_launch = w.span.launch - w.span.value;
            EXPECT_EQ(k, w.span.value % 3);
            EXPECT_EQ(first_launch + w.span.value, w.span.launch);
        }
    }
}

CHECK(a_section_is_a_name_a_file_and_a_line) {
    uint32_t sections = 0;
    found_section each = {.info.size = sizeof each.info};
    for (; wclk_reader_section(recording(), each.index, &each.info) == WCLK_OK; each.index++) {
        if (strcmp(each.info.kernel, "tells_its_lines") != 0 || !is_users_section(&each.info))
            continue;
        sections++;
        EXPECT_STR("identity.cu", basename(each.info.file));
        EXPECT_EQ_MSG(strcmp(each.info.name, "unrolled") == 0 ? 4 : 1, each.info.count, "spans of %s", each.info.name);
        for (walk w = walk_spans(each); walk_next(&w);)
            EXPECT_EQ_MSG(w.span.value, each.info.line, "line of '%s'", each.info.name);
    }
    EXPECT_EQ(4, sections);
}

static void expect_value(const char *name, uint32_t has_value, uint32_t value) {
    EXPECT_COUNT(1, "has_extreme_values", name);
    for (walk w = walk_spans(section("has_extreme_values", name)); walk_next(&w);) {
        if (EXPECT_EQ_MSG(has_value, w.span.has_value, "whether '%s' has a value", name) && has_value)
            EXPECT_EQ_MSG(value, w.span.value, "value of '%s'", name);
    }
}

CHECK(a_value_keeps_all_32_bits) {
    expect_value("zero", 1, 0);
    expect_value("all ones", 1, UINT32_MAX);
    expect_value("no value", 0, 0);
    expect_value("mixed", 0, 100);
}
