#include "device/sequence.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WARPS = MILLION, SM_SLOTS = 64, MOST_SLOTS = 256 * SM_SLOTS };

static uint32_t *new_table(size_t count) {
    uint32_t *table = calloc(count, sizeof *table);
    if (!table)
        die("out of memory");
    return table;
}

static bool is_within(const wclk_span_info *span, uint32_t blocks) {
    return EXPECT_IN(0, blocks - 1, span->block) && EXPECT_IN(0, WARPS_PER_BLOCK - 1, span->warp) &&
           EXPECT_EQ(1, span->has_value);
}

void expect_sequences(const char *kernel, const char *name, uint32_t warps, uint32_t passes) {
    found_section of = section(kernel, name);
    EXPECT_EQ_MSG((uint64_t)warps * passes, of.info.count, "spans of '%s' in %s", name, kernel);
    uint32_t *next = new_table(MOST_WARPS);
    uint64_t walked = 0;
    uint32_t finished = 0;
    for (walk w = walk_spans(of); walk_next(&w); walked++) {
        if (!is_within(&w.span, MOST_WARPS / WARPS_PER_BLOCK))
            continue;
        uint32_t *expected = &next[w.span.block * WARPS_PER_BLOCK + w.span.warp];
        EXPECT_EQ_MSG(*expected, w.span.value, "next value of '%s' in %s, block %u, warp %u", name, kernel,
                      w.span.block, w.span.warp);
        *expected = w.span.value + 1;
        finished += *expected == passes;
    }
    EXPECT_EQ_MSG(of.info.count, walked, "spans of '%s' in %s that a walk finds", name, kernel);
    EXPECT_EQ_MSG(warps, finished, "warps that reached the last '%s' in %s", name, kernel);
    free(next);
}

/* A slot's warps share one ring. */
static struct newest {
    uint64_t start_cycles; /* 0 if the ring kept nothing */
    uint32_t pass;
} newest[MOST_SLOTS];

static void expect_rings_end_with(uint32_t last_pass) {
    uint32_t rings = 0;
    uint32_t whole = 0;
    for (size_t i = 0; i < MOST_SLOTS; i++) {
        rings += newest[i].start_cycles != 0;
        whole += newest[i].start_cycles != 0 && newest[i].pass == last_pass;
    }
    EXPECT_EQ_MSG(rings, whole, "rings whose newest kept span is a warp's last");
}

uint64_t expect_newest_kept(found_section of, uint32_t launches, uint32_t blocks, uint32_t passes) {
    uint32_t warps = blocks * WARPS_PER_BLOCK;
    uint32_t *next = new_table((size_t)launches * warps);
    memset(newest, 0, sizeof newest);
    uint64_t walked = 0;
    for (walk w = walk_spans(of); walk_next(&w); walked++) {
        uint32_t launch = w.span.value / passes;
        uint32_t pass = w.span.value % passes;
        if (!is_within(&w.span, blocks) || !EXPECT_IN(0, launches - 1, launch))
            continue;
        uint32_t *expected = &next[launch * warps + w.span.block * WARPS_PER_BLOCK + w.span.warp];
        EXPECT_IN_MSG(*expected, passes - 1, pass, "next pass of launch %u, block %u, warp %u", launch, w.span.block,
                      w.span.warp);
        *expected = pass + 1;
        struct newest *ring = &newest[(w.span.sm * SM_SLOTS + w.span.slot) % MOST_SLOTS];
        if (w.span.start_cycles > ring->start_cycles)
            *ring = (struct newest){w.span.start_cycles, pass};
    }
    expect_rings_end_with(passes - 1);
    free(next);
    return walked;
}
