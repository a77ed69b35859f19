// The cursor of -DWCLK_FLIGHT. It fills the rings as the default one does, and keeps the warp's entry in the flight
// table up to date. Not a public interface.
#ifndef WARPCLOCK_DETAIL_FLIGHT_CURSOR_CUH
#define WARPCLOCK_DETAIL_FLIGHT_CURSOR_CUH

#include "flight_table.h"
#include "identity.cuh"
#include "ring_cursor.cuh"

namespace wclk_detail {

class flight_cursor : public ring_cursor<false> {
  public:
    static constexpr wclk_u32 use = WCLK_SITE_FLIGHT_KERNEL;

    WCLK_INLINE_ explicit flight_cursor(wclk_u32 kernel) : ring_cursor(kernel) {
        const identity me = identify();
        is_on_ = (ring_.entry & WCLK_ENTRY_FLAGS) != 0 && wclk_control.flight_table != 0;
        entry_ = wclk_control.flight_table +
                 (sm() * 64 + hardware_slot()) % WCLK_FLIGHT_SLOTS * (wclk_u64)sizeof(wclk_flight_entry);
        owner_ =
            ((me.block * 32 + me.thread / 32) * 0x9e3779b1U + grid_id() * 0x85ebca6bU) >> (32 - WCLK_EVENT_OWNER_BITS);
        post(leads(is_on_), entry_ + WCLK_OFFSET_OF_OWNER, {{owner_, kernel_number(kernel), me.thread, me.block}});
        open(is_on_, 0, no_site);
    }

    WCLK_INLINE_ ~flight_cursor() {
        await_stores(is_on_);
        close(is_on_, 0);
    }

    // The span takes its row along, above its site. If all rows are in use, it borrows the last, and so also takes
    // along the site to give it back to. A span that is empty, or not recorded, has row 0.
    WCLK_INLINE_ wclk_u32 announce(wclk_u32 site) {
        const wclk_u32 row = min((wclk_u32)__ffs((int)~open_rows_) - 1, (wclk_u32)last_row);
        const wclk_u32 lender = open_rows_ >> row & 1 ? last_row_site_ : no_site;
        await_barrier();
        stagger_begin();
        open(is_on_, row, site);
        return site + ((lender + row) << 16);
    }

    WCLK_INLINE_ void end(wclk_span span, wclk_u64 now) {
        const wclk_u64 cycles = now - span.start_;
        const wclk_u32 row = (span.site_ >> 16) % WCLK_FLIGHT_ROWS;
        const wclk_u32 lender = (span.site_ >> 16) - row;
        span.site_ &= 0xffff;
        ring_cursor::end(span, now);
        add_recent(row != 0, span.site_, span.kind_, high_half(cycles) != 0 ? ~0U : (wclk_u32)cycles, span.value_);
        close(row != 0, row);
        open(lender != no_site, row, lender);
    }

    WCLK_INLINE_ void mark(wclk_u32 head, bool is_valued, wclk_u32 value) {
        ring_cursor::mark(head, is_valued, value);
        add_recent(is_on_, head, head, 0, value);
    }

    WCLK_INLINE_ void name_role(wclk_u32 site) {
        ring_cursor::name_role(site);
        post(leads(is_on_), entry_ + WCLK_OFFSET_OF_ROLE, event(site, WCLK_EVENT_OPEN));
    }

  private:
    static constexpr wclk_u32 no_site = 0; // that is where wclk_control is
    static constexpr wclk_u32 last_row = WCLK_FLIGHT_ROWS - 1;
    // With a gap of 5 microseconds a full H100's events queue for PCIe, and warps bunch up again.
    static constexpr wclk_u64 gap_ns = 8000, longest_wait_ns = 4000000;
    static_assert(WCLK_FLIGHT_ROWS == 8, "a row takes the bits that sites, 8 bytes apart, leave free");

    WCLK_INLINE_ wclk_u64 event(wclk_u32 site, wclk_u32 flags) const {
        return read_ns() >> WCLK_EVENT_STEP_SHIFT << WCLK_EVENT_TIME_SHIFT |
               (owner_ << WCLK_EVENT_OWNER_SHIFT | site / 8 << WCLK_EVENT_SITE_SHIFT | flags);
    }

    WCLK_INLINE_ wclk_u64 cell(wclk_u32 row) const { return entry_ + (wclk_u64)(row * 32 + lane()) * 8; }

    // A fault stops all the warps of its SM at once. Were they in step, nothing would tell which of them caused it.
    WCLK_INLINE_ void stagger_begin() const {
        static wclk_u64 next_begin_ns[WCLK_FLIGHT_SLOTS / 64]; // by SM
        const bool is_leader = leads(is_on_);
        const wclk_u64 next = __cvta_generic_to_global(&next_begin_ns[sm() % (WCLK_FLIGHT_SLOTS / 64)]);
        const wclk_u64 now_ns = read_ns();
        raise_to(is_leader, next, now_ns);
        const wclk_u64 own_ns = fetch_add(is_leader, next, gap_ns);
        const bool jumps_the_line = own_ns > now_ns + longest_wait_ns;
        add(jumps_the_line, next, -(long long)gap_ns);
        sleep_until(jumps_the_line ? 0 : own_ns);
    }

    WCLK_INLINE_ void open(bool wanted, wclk_u32 row, wclk_u32 site) {
        open_rows_ |= (wclk_u32)wanted << row;
        last_row_site_ = wanted && row == last_row ? site : last_row_site_;
        post(wanted, cell(row), event(site, WCLK_EVENT_OPEN));
    }

    WCLK_INLINE_ void close(bool wanted, wclk_u32 row) {
        open_rows_ &= ~((wclk_u32)wanted << row);
        post(wanted, cell(row), event(0, 0));
    }

    // A store faults some time after it was issued. Waiting for it keeps the warp in the section that is to blame.
    WCLK_INLINE_ void add_recent(bool wanted, wclk_u32 site, wclk_u32 kind, wclk_u32 cycles, wclk_u32 value) {
        const wclk_u64 end = event(site, kind & WCLK_KIND_VALUED ? WCLK_EVENT_VALUED : 0);
        await_stores(is_on_);
        post(leads(wanted), entry_ + WCLK_OFFSET_OF_RECENT + ended_ % WCLK_FLIGHT_RECENT * sizeof(wclk_recent_span),
             {{(wclk_u32)end, high_half(end), cycles, value}});
        ended_ += wanted;
    }

    bool is_on_;
    wclk_u64 entry_;
    wclk_u32 owner_;
    wclk_u32 open_rows_ = 0;
    wclk_u32 last_row_site_ = 0;
    wclk_u32 ended_ = 0;
};

} // namespace wclk_detail

#endif
