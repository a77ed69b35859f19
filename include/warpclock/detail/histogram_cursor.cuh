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
        : kernel_(kernel), never_(opaque_false(wclk_control.zero)), entry_lanes_(active_lanes()), sm_(sm()) {
        if (is_recorded(kernel))
            lower_ = lower_lanes();
        // Block 0 counts launches, also where sampling passes it over.
        if ((read_bank(kernel + WCLK_OFFSET_OF_word) & WCLK_KERNEL_OFF) == 0) {
            const identity me = identify();
            if (me.block == 0) {
                wclk_bin_row *row = find_row(WCLK_KIND_WARP);
                if (row)
                    add_if((entry_lanes_ & lower_lanes()) == 0, at(row->totals[me.thread / 32].entries), 1);
            }
        }
        entry_cycles_ = read_cycles();
        entry_ns_ = read_ns();
    }

    // Lanes cannot learn who leaves last without waiting, so the lifetime is that of the lane that led at entry.
    WCLK_INLINE_ ~histogram_cursor() {
        const wclk_u32 lanes = active_lanes();
        const wclk_u64 cycles = read_cycles() - entry_cycles_;
        const wclk_u64 ns = read_ns() - entry_ns_;
        if (lower_ == every_lane)
            return;
        const bool writes = (entry_lanes_ & lower_) == 0;
        wclk_bin_row *row = find_row(WCLK_KIND_WARP);
        if (sm() != sm_ || cycles >> WCLK_BIN_CYCLE_BITS != 0) {
            add_if(writes, at(head()->moved_warps), 1);
        } else if (row && writes) {
            count(row, cycles);
            add(at(totals(row).sum_ns), (long long)ns);
            add_if(lanes != entry_lanes_, at(totals(row).partial), 1);
        }
    }

    histogram_cursor(const histogram_cursor &) = delete;
    histogram_cursor &operator=(const histogram_cursor &) = delete;

    WCLK_INLINE_ bool never() const { return never_; }
    WCLK_INLINE_ wclk_u32 announce(wclk_u32 site) const { return site; }

    WCLK_INLINE_ void end(const wclk_span &span) {
        const wclk_u32 lanes = active_lanes();
        const wclk_u64 cycles = read_cycles() - span.start_;
        put(lanes, span.kind_ != 0 ? span.site_ + WCLK_KIND_SPAN : (wclk_u32)WCLK_KIND_WARP, cycles);
    }

    WCLK_INLINE_ void mark(wclk_u32 marker, bool, wclk_u32) { put(active_lanes(), marker & ~WCLK_KIND_VALUED, 0); }

    WCLK_INLINE_ void name_role(wclk_u32) {}

  private:
    static constexpr wclk_u32 every_lane = ~0U; // as lower_, no lane leads, and so nothing is recorded
    static constexpr wclk_u32 moved = ~0U;
    static constexpr wclk_u32 no_row = ~0U;

    static WCLK_INLINE_ wclk_u64 at(const wclk_u64 &counter) { return (wclk_u64)&counter; }
    static WCLK_INLINE_ wclk_bins_head *head() {
        return (wclk_bins_head *)wclk_control.bins; // NOLINT(performance-no-int-to-ptr): only to work out addresses
    }

    WCLK_INLINE_ wclk_bin_totals &totals(wclk_bin_row *row) const { return row->totals[sm_ % WCLK_BIN_TOTALS]; }

    // Open addressing. The first to need a row takes it, and later ones mostly find it with one cached load.
    WCLK_INLINE_ wclk_bin_row *find_row(wclk_u32 marker) const {
        const wclk_u32 key = kernel_number(kernel_) << 16 | marker;
        wclk_u32 row = __umulhi(key * 0x9e3779b1U, wclk_control.bin_rows);
        if (fetch_cached(at(head()->keys[row])) != key)
            row = probe(key, row);
        return row != no_row ? (wclk_bin_row *)(head() + 1) + row : nullptr;
    }

    static WCLK_INLINE_ wclk_u32 probe(wclk_u64 key, wclk_u32 row) {
        const wclk_u32 lanes = active_lanes();
        wclk_u32 left = wclk_control.bin_rows;
#pragma unroll 1
        for (; left != 0; left--, row = row + 1 == wclk_control.bin_rows ? 0 : row + 1) {
            const wclk_u64 owner = fetch_cached(at(head()->keys[row]));
            if (owner == key || (owner == 0 && take(at(head()->keys[row]), key)))
                break;
        }
        __syncwarp(lanes);
        return left != 0 ? row : no_row;
    }

    WCLK_INLINE_ void count(wclk_bin_row *row, wclk_u64 cycles) const {
        add(at(row->counts[sm_ % WCLK_BIN_SHARDS][wclk_bucket_of(cycles)]), 1);
        add(at(totals(row).sum_cycles), (long long)cycles);
        raise_to(at(totals(row).max_cycles), cycles);
        raise_to(at(totals(row).inverted_min_cycles), ~cycles);
    }

    // An empty span comes with the lifetime's marker. Another SM's counter has nothing to do with the first, so from a
    // move on every span is set aside.
    WCLK_INLINE_ void put(wclk_u32 lanes, wclk_u32 marker, wclk_u64 cycles) {
        if (lower_ == every_lane)
            return;
        sm_ = sm() == sm_ ? sm_ : moved;
        wclk_bin_row *row = find_row(marker);
        const bool is_true = sm_ != moved && cycles >> WCLK_BIN_CYCLE_BITS == 0;
        if ((lanes & lower_) != 0 || marker == WCLK_KIND_WARP)
            return;
        if (is_true && row)
            count(row, cycles);
        else
            add(at(is_true ? head()->unbinned : sm_ == moved ? head()->moved : head()->backwards), 1);
    }

    wclk_u32 lower_ = every_lane;
    wclk_u32 kernel_;
    bool never_;
    wclk_u32 entry_lanes_;
    wclk_u32 sm_;
    wclk_u64 entry_cycles_;
    wclk_u64 entry_ns_;
};

} // namespace wclk_detail

#endif
