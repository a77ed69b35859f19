/* The fields of a ring's records, as the table in <warpclock/detail/ring.h> lays them out. */
#ifndef WCLK_RING_RECORD_H
#define WCLK_RING_RECORD_H

#include "core/span.h"

#include <warpclock/detail/ring.h>

/* Cycles are counted modulo this, which takes over a year. */
#define WCLK_CYCLES_MASK ((UINT64_C(1) << 56) - 1)
#define WCLK_LONGEST_SPAN_CYCLES (UINT64_C(1) << 47)

enum {
    WCLK_TAG_MASK = (1 << WCLK_TAG_BITS) - 1,
    WCLK_EPOCH_CYCLES = 1 << WCLK_EPOCH_SHIFT,
    WCLK_MOST_CYCLES_A_NS = 4,
    WCLK_MOST_SMS = 256, /* a holder's cursor and a valued record have 8 bits for one */
    WCLK_CLAIM_BLOCK_BITS = 31 - WCLK_CLAIM_BITS,
    WCLK_SITES = 8192 /* a site is kept over 8, so that it indexes a table */
};

/* The times that end in the low `bits` of `low`: the nearest to `reference`, the last not after it, and the first not
 * before it. */
static inline uint64_t time_near(uint64_t reference, uint64_t low, int bits) {
    return reference + (uint64_t)((int64_t)((low - reference) << (64 - bits)) >> (64 - bits));
}

static inline uint64_t time_until(uint64_t reference, uint64_t low, int bits) {
    return reference - ((reference - low) & ((UINT64_C(1) << bits) - 1));
}

static inline uint64_t time_from(uint64_t reference, uint64_t low, int bits) {
    return reference + ((low - reference) & ((UINT64_C(1) << bits) - 1));
}

static inline uint32_t record_kind(const wclk_record *r) {
    return r->word[3] & WCLK_KIND_MASK;
}

static inline uint32_t record_tag(const wclk_record *r) {
    return r->word[1] >> 24 & WCLK_TAG_MASK;
}

static inline bool record_is_marker(const wclk_record *r) {
    return record_kind(r) >= WCLK_KIND_SPAN && record_kind(r) <= WCLK_KIND_MARK + WCLK_KIND_VALUED;
}

static inline bool record_is_span(const wclk_record *r) {
    return (record_kind(r) & ~(uint32_t)WCLK_KIND_VALUED) == WCLK_KIND_SPAN;
}

/* For a marker. */
static inline bool record_is_valued(const wclk_record *r) {
    return r->word[3] & WCLK_KIND_VALUED;
}

/* A marker's WCLK_SPAN_ flags. */
static inline uint32_t record_value_flags(const wclk_record *r) {
    return !record_is_valued(r) ? 0 : r->word[1] & WCLK_VALUE_MIXED ? WCLK_SPAN_MIXED : WCLK_SPAN_HAS_VALUE;
}

/* `which` is a WCLK_PAIR_ constant. */
static inline bool record_is_pair(const wclk_record *r, uint32_t which) {
    return (r->word[3] & (WCLK_PAIR_MASK | WCLK_KIND_MASK)) == which + WCLK_KIND_PAIR;
}

static inline uint32_t site_in(uint32_t head) {
    return (head & 0xffff) / 8;
}

static inline uint64_t record_a(const wclk_record *r) {
    return (uint64_t)(r->word[1] & 0xffffff) << 32 | r->word[0];
}

static inline uint64_t record_b(const wclk_record *r) {
    return (uint64_t)(r->word[3] >> 16) << 32 | r->word[2];
}

static inline uint32_t valued_b(const wclk_record *r) {
    return (r->word[1] & 0xff0000) | r->word[3] >> 16;
}

/* The most by which globaltimer was read after the clock, from the low bits of that reading. */
static inline uint64_t lag_cycles_in(uint64_t ns) {
    return UINT64_C(2) << (ns & WCLK_LAG_MASK);
}

static inline uint32_t pair_sm(const wclk_record *r) {
    return (r->word[3] & 0xffff) >> WCLK_PAIR_SM_SHIFT;
}

/* For an entry pair. */
static inline int pair_lane_balance(const wclk_record *r) {
    return (int16_t)r->word[3] >> WCLK_PAIR_SM_SHIFT;
}

/* A marker's or a role's record, less the SM that it should have been written on. A lean one's counts as 0. */
static inline wclk_record record_less_sm(const wclk_record *r, uint32_t sm) {
    wclk_record plain = *r;
    if (record_kind(r) == WCLK_KIND_SPAN + WCLK_KIND_VALUED)
        plain.word[1] = (r->word[1] & ~0xff0000U) | ((r->word[1] - (sm << WCLK_EPOCH_SHIFT)) & 0xff0000);
    else
        plain.word[record_is_span(r) ? 2 : 0] -= sm << WCLK_EPOCH_SHIFT;
    return plain;
}

/* A marker's or a role's time. `near_cycles` is the ring's latest; if that is of a pair which this very record's marker
 * wrote, and the pair has WCLK_PAIR_LONG, it `is_long`. */
typedef struct wclk_cycles_range {
    uint64_t start;
    uint64_t end;
} wclk_cycles_range;

static inline wclk_cycles_range record_cycles(const wclk_record *record, uint32_t sm, uint64_t near_cycles,
                                              bool is_long) {
    const wclk_record plain = record_less_sm(record, sm);
    const wclk_record *r = &plain;
    const bool is_valued = record_is_marker(r) && record_is_valued(r);
    const uint64_t start = is_valued ? time_near(near_cycles, record_a(r), 48) : record_a(r);
    if (!record_is_span(r))
        return (wclk_cycles_range){start, start};
    if (!is_valued)
        return (wclk_cycles_range){start, time_near(near_cycles, record_b(r), 48)};
    const uint64_t shortest_end = time_from(start, valued_b(r), 24);
    const uint64_t end = is_long ? time_until(near_cycles, valued_b(r), 24) : shortest_end;
    /* If the warp was then kept from its pair for long, the end is not known. Such a span is made to run backwards. */
    const bool is_in_doubt = is_long && near_cycles - end >= WCLK_EPOCH_CYCLES;
    return (wclk_cycles_range){is_in_doubt ? end + 1 : start, end};
}

/* Which warp of which launch. A grid id has only its low 16 bits. */
typedef struct wclk_warp_id {
    uint32_t block;
    uint16_t kernel; /* its number; 0 for no warp */
    uint16_t grid;
    uint8_t warp;
} wclk_warp_id;

static inline wclk_warp_id warp_id_of(const wclk_record *r) {
    return (wclk_warp_id){r->word[0], (uint16_t)((r->word[3] >> 16) % WCLK_KERNEL_NUMBERS),
                          (uint16_t)(r->word[2] >> 16), (uint8_t)((r->word[3] >> WCLK_WARP_THREAD_SHIFT) / 32 % 32)};
}

static inline uint32_t lane_bit_of(const wclk_record *warp) {
    return 1U << (warp->word[3] >> WCLK_WARP_THREAD_SHIFT) % 32;
}

/* The owner that last claimed a slot's ring, as the next one found it there. Its block is not known from that alone. */
typedef struct wclk_claim {
    wclk_warp_id id;
    uint32_t lane_bit;
    uint32_t key; /* with all that has been added since a ring was last parked */
} wclk_claim;

static inline wclk_claim claim_in(const wclk_ring_position *held) {
    const uint32_t thread = (uint32_t)(held->cursor >> 38) % 1024;
    const wclk_warp_id id = {0, (uint16_t)((held->cursor >> 48) % WCLK_KERNEL_NUMBERS), (uint16_t)(held->cursor >> 16),
                             (uint8_t)(thread / 32)};
    return (wclk_claim){id, 1U << thread % 32, held->key};
}

static inline uint32_t claimed_slot(const wclk_ring_position *held) {
    const uint64_t sm = (held->cursor >> 1) % 64 + (held->cursor >> 14) % 4 * 64;
    return (uint32_t)(sm * 64 + (held->cursor >> 32) % 64);
}

/* They may be of different blocks. */
static inline bool is_same_warp_of_a_block(wclk_warp_id a, wclk_warp_id b) {
    return a.grid == b.grid && a.warp == b.warp;
}

/* A holder's block has lost its high bits. */
static inline bool is_same_hardware_warp(wclk_warp_id a, wclk_warp_id b) {
    return (a.block - b.block) % (1U << WCLK_CLAIM_BLOCK_BITS) == 0 && is_same_warp_of_a_block(a, b);
}

static inline bool is_same_warp(wclk_warp_id a, wclk_warp_id b) {
    return a.kernel == b.kernel && is_same_hardware_warp(a, b);
}

#endif
