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

/* A copy of a record of that kind. A constant lets the compiler leave out what the other kinds need. */
static inline wclk_record record_as(const wclk_record *record, uint32_t kind) {
    return (wclk_record){
        {record->word[0], record->word[1], record->word[2], (record->word[3] & ~(uint32_t)WCLK_KIND_MASK) | kind}};
}

/* The SPAN records with no value that have one tag, and whose start and end share one high half of the clock. Their
 * times are words 0 and 2 above `base_cycles`. */
typedef struct wclk_high_half {
    uint64_t base_cycles;
    uint32_t word_1; /* without the bits above the tag, which change within a chunk */
    uint32_t word_3; /* without the site */
} wclk_high_half;

static inline wclk_high_half high_half_of(uint64_t cycles, uint32_t tag) {
    const uint32_t high = (uint32_t)((cycles & WCLK_CYCLES_MASK) >> 32);
    return (wclk_high_half){(uint64_t)high << 32, tag << 24 | high, high << 16 | WCLK_KIND_SPAN};
}

static inline bool high_half_fits(const wclk_high_half *high, const wclk_record *record) {
    return (record->word[1] & (WCLK_TAG_MASK << 24 | 0xffffff)) == high->word_1 &&
           (record->word[3] & (0xffff0000 | WCLK_KIND_MASK)) == high->word_3;
}

/* The low half of a time, or of the nearest one that has this high half. */
static inline uint32_t low_half_within(const wclk_high_half *high, uint64_t cycles) {
    return (uint32_t)wclk_min(wclk_max(cycles, high->base_cycles) - high->base_cycles, UINT32_MAX);
}

#endif
