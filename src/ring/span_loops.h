/* Short cuts for the loops that nearly every record passes through. */
#ifndef WCLK_RING_SPAN_LOOPS_H
#define WCLK_RING_SPAN_LOOPS_H

#include "core/order.h"
#include "ring/record.h"

enum { WCLK_PREFETCH_RECORDS = 64, WCLK_VALUED_SPAN = WCLK_KIND_SPAN + WCLK_KIND_VALUED };

static inline void record_prefetch_beyond(const wclk_record *record) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the copy, where a pointer may not point */
    __builtin_prefetch((const void *)((uintptr_t)record + WCLK_PREFETCH_RECORDS * sizeof *record));
}

/* Whether several spans, or pairs with theirs, seem to follow. A loop that took fewer would not repay its start. */
static inline bool record_begins_spans(const wclk_record *record, const wclk_record *end) {
    enum { FEWEST = 3 };
    if (end - record < FEWEST)
        return false;
    const uint32_t kinds = 1U << record_kind(record) | 1U << record_kind(record + 1) | 1U << record_kind(record + 2);
    return (kinds & ~(1U << WCLK_KIND_SPAN | 1U << WCLK_VALUED_SPAN | 1U << WCLK_KIND_PAIR)) == 0;
}

/* The records that have one tag, and whose times share one high half of the clock. Those are `base_cycles` and a low
 * half, which is all that the loops compare. */
typedef struct wclk_high_half {
    uint64_t base_cycles;
    uint32_t word_1;        /* without the bits above the tag, which change within a chunk */
    uint32_t word_3;        /* a SPAN's with no value, without the site */
    uint32_t valued_word_1; /* nor those of the end */
    uint32_t sm_cycles;     /* which their markers have added to their ends */
} wclk_high_half;

static inline wclk_high_half high_half_of(uint64_t cycles, uint32_t tag, uint32_t sm) {
    const uint32_t high = (uint32_t)((cycles & WCLK_CYCLES_MASK) >> 32);
    return (wclk_high_half){(uint64_t)high << 32, tag << 24 | high, high << 16 | WCLK_KIND_SPAN,
                            tag << 24 | (high & 0xffff), sm << WCLK_EPOCH_SHIFT};
}

static inline bool high_half_has_word_1(const wclk_high_half *high, const wclk_record *record) {
    return (record->word[1] & (WCLK_TAG_MASK << 24 | 0xffffff)) == high->word_1;
}

/* Whether the record is a span of this kind that starts in the high half. Then its start is word 0 above the base, and
 * its end *end. A constant kind lets the compiler leave out the other. */
static inline bool high_half_has_span(const wclk_high_half *high, const wclk_record *record, uint32_t kind,
                                      uint64_t *end) {
    if (kind == WCLK_KIND_SPAN) {
        *end = record->word[2] - high->sm_cycles;
        return (record->word[3] & (0xffff0000 | WCLK_KIND_MASK)) == high->word_3 && high_half_has_word_1(high, record);
    }
    *end = time_from(record->word[0], valued_b(record) - high->sm_cycles, 24);
    return record_kind(record) == WCLK_VALUED_SPAN &&
           (record->word[1] & (WCLK_TAG_MASK << 24 | 0xffff)) == high->valued_word_1;
}

/* The low half of a time, or of the nearest one that has this high half. */
static inline uint32_t low_half_within(const wclk_high_half *high, uint64_t cycles) {
    return (uint32_t)wclk_min(wclk_max(cycles, high->base_cycles) - high->base_cycles, UINT32_MAX);
}

#endif
