/* A CPU model of the tables that <warpclock/detail/histogram_cursor.cuh> counts in, for GPU_BINNED. */
#ifndef TESTS_RING_TABLES_H
#define TESTS_RING_TABLES_H

#include "drain.h"

static inline uint64_t tables_key(uint32_t marker) {
    return (GPU_BINNED + 1) << 16 | marker;
}

/* At most 2^48 - 1 cycles. */
static inline void tables_count(wclk_bin_row *row, uint32_t sm, uint64_t cycles, uint64_t times) {
    wclk_bin_totals *totals = &row->totals[sm % WCLK_BIN_TOTALS];
    row->counts[sm % WCLK_BIN_SHARDS][wclk_bucket_of(cycles)] += times;
    totals->sum_cycles += cycles * times;
    totals->max_cycles = cycles > totals->max_cycles ? cycles : totals->max_cycles;
    totals->inverted_min_cycles = ~cycles > totals->inverted_min_cycles ? ~cycles : totals->inverted_min_cycles;
}

#endif
