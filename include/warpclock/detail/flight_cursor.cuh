// The cursor of -DWCLK_FLIGHT. It fills the rings as the default one does, and keeps the warp's entry on the board up
// to date. Not a public interface.
#ifndef WARPCLOCK_DETAIL_FLIGHT_CURSOR_CUH
#define WARPCLOCK_DETAIL_FLIGHT_CURSOR_CUH

#include "board.h"
#include "general_cursor.cuh"

namespace wclk_detail {

class cursor : public general_cursor {
  public:
    static constexpr wclk_u32 use = WCLK_SITE_FLIGHT_KERNEL;

    WCLK_INLINE_ explicit cursor(wclk_u32 kernel_site) : general_cursor(kernel_site) {
        if (lower_ == every_lane || wclk_control.board == 0)
            return;
        const identity me = identify();
        entry_ = wclk_control.board + (sm() * 64 + hardware_slot()) % WCLK_SLOTS * (wclk_u64)sizeof(wclk_board_entry);
        owner_ = hash_of(me) >> (32 - WCLK_NOTICE_OWNER_BITS);
        post(entry_ + WCLK_OFFSET_OF_WHO,
             {{owner_, (bank_offset(&wclk_control) << 16) + kernel_site + WCLK_KIND_WARP,
               (wclk_control.module << WCLK_WARP_MODULE_SHIFT) + me.thread, me.block}},
             leads());
        open(0, kernel_site);
    }

    WCLK_INLINE_ ~cursor() {
        if (entry_ == 0)
            return;
        await_stores();
        close(0);
    }

    // The span takes its row along, above its site. If all rows are in use, it borrows the last, and so also takes
    // along the site to give it back to.
    WCLK_INLINE_ wclk_u32 announce(wclk_u32 site) {
        if (entry_ == 0)
            return site;
        const wclk_u32 row = min((wclk_u32)__ffs((int)~open_rows_) - 1, (wclk_u32)last_row);
        const wclk_u32 lender = open_rows_ >> row & 1 ? last_row_site_ : kernel_site_;
        await_barrier(never());
        wait_in_line();
        open(row, site);
        return site + ((lender + row) << 16);
    }

    WCLK_INLINE_ void end(wclk_span span) {
        const wclk_u64 cycles = read_cycles() - span.start_;
        const wclk_u32 row = (span.site_ >> 16) % WCLK_BOARD_ROWS;
        const wclk_u32 lender = (span.site_ >> 16) - row;
        span.site_ &= 0xffff;
        general_cursor::end(span);
        if (row == 0)
            return;
        add_recent(span.site_, span.kind_, high_half(cycles) != 0 ? ~0U : (wclk_u32)cycles, span.value_);
        close(row);
        if (lender != kernel_site_)
            open(row, lender);
    }

    WCLK_INLINE_ void mark(wclk_u32 head, wclk_u32 value) {
        general_cursor::mark(head, value);
        if (entry_ != 0)
            add_recent(head, head, 0, value);
    }

    WCLK_INLINE_ void name_role(wclk_u32 site) {
        general_cursor::name_role(site);
        if (entry_ != 0 && leads())
            post(entry_ + WCLK_OFFSET_OF_ROLE, notice(site, WCLK_NOTICE_OPEN));
    }

  private:
    static constexpr wclk_u32 last_row = WCLK_BOARD_ROWS - 1;
    // With a gap of 5 microseconds a full H100's notices queue for PCIe, and warps bunch up again.
    static constexpr wclk_u64 gap_ns = 8000, longest_wait_ns = 4000000;
    static_assert(WCLK_BOARD_ROWS == 8, "a row takes the bits that sites, 8 bytes apart, leave free");

    WCLK_INLINE_ wclk_u64 notice(wclk_u32 site, wclk_u32 flags) const {
        return read_ns() >> WCLK_NOTICE_STEP_SHIFT << WCLK_NOTICE_TIME_SHIFT |
               (owner_ << WCLK_NOTICE_OWNER_SHIFT | site / 8 << WCLK_NOTICE_SITE_SHIFT | flags);
    }

    WCLK_INLINE_ wclk_u64 cell(wclk_u32 row) const { return entry_ + (wclk_u64)(row * 32 + lane()) * 8; }

    // A fault stops all the warps of its SM at once. Were they in step, nothing would tell which of them caused it.
    WCLK_INLINE_ void wait_in_line() const {
        static wclk_u64 next_begin_ns[WCLK_SLOTS / 64]; // by SM
        const wclk_u32 lanes = active_lanes();
        if (leads()) {
            const wclk_u64 next = __cvta_generic_to_global(&next_begin_ns[sm() % (WCLK_SLOTS / 64)]);
            const wclk_u64 now_ns = read_ns();
            raise_to(next, now_ns);
            const wclk_u64 own_ns = fetch_add(next, gap_ns);
            const bool jumps_the_line = own_ns > now_ns + longest_wait_ns;
            add_if(jumps_the_line, next, -(long long)gap_ns);
            while (!jumps_the_line && read_ns() < own_ns)
                __nanosleep(100);
        }
        __syncwarp(lanes);
    }

    WCLK_INLINE_ void open(wclk_u32 row, wclk_u32 site) {
        open_rows_ |= 1U << row;
        last_row_site_ = row == last_row ? site : last_row_site_;
        post(cell(row), notice(site, WCLK_NOTICE_OPEN));
    }

    WCLK_INLINE_ void close(wclk_u32 row) {
        open_rows_ &= ~(1U << row);
        post(cell(row), notice(0, 0));
    }

    // A store faults some time after it was issued. Waiting for it keeps the warp in the section that is to blame.
    WCLK_INLINE_ void add_recent(wclk_u32 site, wclk_u32 kind, wclk_u32 cycles, wclk_u32 value) {
        const wclk_u64 end = notice(site, kind & WCLK_KIND_VALUED ? WCLK_NOTICE_VALUED : 0);
        await_stores();
        post(entry_ + WCLK_OFFSET_OF_RECENT + ended_++ % WCLK_BOARD_RECENT * sizeof(wclk_recent_span),
             {{(wclk_u32)end, high_half(end), cycles, value}}, leads());
    }

    wclk_u64 entry_ = 0; // 0 if the warp is not recorded
    wclk_u32 owner_ = 0;
    wclk_u32 open_rows_ = 0;
    wclk_u32 last_row_site_ = 0;
    wclk_u32 ended_ = 0;
};

} // namespace wclk_detail

#endif
