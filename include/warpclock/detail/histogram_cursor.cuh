// The cursor of -DWCLK_HISTOGRAM, which counts each span in its section's buckets and keeps nothing else of it. Not a
// public interface.
#ifndef WARPCLOCK_DETAIL_HISTOGRAM_CURSOR_CUH
#define WARPCLOCK_DETAIL_HISTOGRAM_CURSOR_CUH

#include "bins.h"
#include "blocks.cuh"
#include "identity.cuh"

namespace wclk_detail {

// A group of lanes goes through all of this together, and only its leader's additions are carried out. A leader that
// went through a loop alone would not be rejoined, and the warp would run on in two halves.
class histogram_cursor {
  public:
    static constexpr wclk_u32 use = WCLK_SITE_HISTOGRAM_KERNEL;

    WCLK_INLINE_ explicit histogram_cursor(wclk_u32 kernel)
        : is_on_(is_recorded(kernel)), kernel_(kernel), never_(opaque_false(wclk_control.zero)),
          entry_lanes_(active_lanes()), sm_(sm()) {
        // Block 0 counts launches, also where sampling passes it over.
        const identity me = identify();
        const bool counts = (read_bank(kernel + WCLK_OFFSET_OF_word) & WCLK_KERNEL_OFF) == 0 && me.block == 0;
        const wclk_u32 row = find_row(counts, WCLK_KIND_WARP);
        count_entry(leads(row != no_row), rows()[row], me.thread);
        entry_cycles_ = read_cycles();
        entry_ns_ = read_ns();
    }

    // Lanes cannot learn who leaves last without waiting, so the lifetime is that of the lane that led at entry.
    WCLK_INLINE_ ~histogram_cursor() {
        const wclk_u32 lanes = active_lanes();
        const wclk_u64 cycles = read_cycles() - entry_cycles_;
        const wclk_u64 ns = read_ns() - entry_ns_;
        const bool writes = (entry_lanes_ & lower_lanes()) == 0 && is_on_;
        const wclk_u32 row = find_row(is_on_, WCLK_KIND_WARP);
        const bool is_true = sm() == sm_ && cycles >> WCLK_BIN_CYCLE_BITS == 0;
        const bool is_kept = writes && is_true && row != no_row;
        add(writes && !is_true, at(head()->moved_warps), 1);
        count(is_kept, row, cycles);
        add(is_kept, at(totals(row).sum_ns), (long long)ns);
        add(is_kept && lanes != entry_lanes_, at(totals(row).partial), 1);
        count_grid(writes && row != no_row, rows()[row]);
    }

    histogram_cursor(const histogram_cursor &) = delete;
    histogram_cursor &operator=(const histogram_cursor &) = delete;

    WCLK_INLINE_ bool never() const { return never_; }
    WCLK_INLINE_ wclk_u32 announce(wclk_u32 site) const { return site; }

    WCLK_INLINE_ void end(const wclk_span &span, wclk_u64 now) {
        put(span.kind_ != 0 ? span.site_ + WCLK_KIND_SPAN : (wclk_u32)WCLK_KIND_WARP, span.kind_ != 0,
            now - span.start_);
    }

    WCLK_INLINE_ void mark(wclk_u32 marker, bool, wclk_u32) { put(marker & ~WCLK_KIND_VALUED, true, 0); }

    WCLK_INLINE_ void name_role(wclk_u32) {}

  private:
    static constexpr wclk_u32 moved = ~0U;
    static constexpr wclk_u32 no_row = ~0U;

    static WCLK_INLINE_ wclk_u64 at(const wclk_u64 &counter) { return (wclk_u64)&counter; }
    static WCLK_INLINE_ wclk_bins_head *head() {
        return (wclk_bins_head *)wclk_control.bins; // NOLINT(performance-no-int-to-ptr): only to work out addresses
    }
    static WCLK_INLINE_ wclk_bin_row *rows() { return (wclk_bin_row *)(head() + 1); }

    WCLK_INLINE_ wclk_bin_totals &totals(wclk_u32 row) const { return rows()[row].totals[sm_ % WCLK_BIN_TOTALS]; }

    WCLK_INLINE_ wclk_u32 find_row(bool wanted, wclk_u32 marker) const {
        const wclk_u32 key = kernel_number(kernel_) << 16 | marker;
        return find_key(wanted, at(head()->keys[0]), wclk_control.bin_rows,
                        __umulhi(key * 0x9e3779b1U, wclk_control.bin_rows), key);
    }

    static WCLK_INLINE_ void count_entry(bool wanted, const wclk_bin_row &row, wclk_u32 thread) {
        const wclk_u32 grid = grid_id();
        const wclk_bin_totals &of_grid = row.totals[grid % WCLK_BIN_TOTALS];
        add(wanted, at(row.totals[thread / WCLK_BIN_THREADS].entries[thread % WCLK_BIN_THREADS]), 1);
        add(exchange(wanted, at(of_grid.last_grid), grid + 1ULL) != grid + 1ULL && wanted, at(of_grid.grids), 1);
    }

    // For launches in which block 0 does not enter.
    static WCLK_INLINE_ void count_grid(bool wanted, const wclk_bin_row &row) {
        const wclk_u32 grid = grid_id();
        const wclk_bin_totals &of_grid = row.totals[grid % WCLK_BIN_TOTALS];
        add(is_first_to_raise(wanted, at(of_grid.highest_grid), grid + 1ULL), at(of_grid.rises), 1);
    }

    WCLK_INLINE_ void count(bool wanted, wclk_u32 row, wclk_u64 cycles) const {
        add(wanted, at(rows()[row].counts[sm_ % WCLK_BIN_SHARDS][wclk_bucket_of(cycles)]), 1);
        add(wanted, at(totals(row).sum_cycles), (long long)cycles);
        raise_to(wanted, at(totals(row).max_cycles), cycles);
        raise_to(wanted, at(totals(row).inverted_min_cycles), ~cycles);
    }

    // An empty span comes with the lifetime's marker, so that it takes no row. Another SM's counter has nothing to do
    // with the first, so from a move on every span is set aside.
    WCLK_INLINE_ void put(wclk_u32 marker, bool wanted, wclk_u64 cycles) {
        const bool writes = leads(wanted) && is_on_;
        sm_ = sm() == sm_ ? sm_ : moved;
        const wclk_u32 row = find_row(is_on_, marker);
        const bool is_true = sm_ != moved && cycles >> WCLK_BIN_CYCLE_BITS == 0;
        const bool is_kept = is_true && row != no_row;
        count(writes && is_kept, row, cycles);
        const wclk_u64 set_aside = sm_ == moved ? at(head()->moved) : at(head()->backwards);
        add(writes && !is_kept, is_true ? at(head()->unbinned) : set_aside, 1);
    }

    bool is_on_;
    wclk_u32 kernel_;
    bool never_;
    wclk_u32 entry_lanes_;
    wclk_u32 sm_;
    wclk_u64 entry_cycles_;
    wclk_u64 entry_ns_;
};

} // namespace wclk_detail

#endif
