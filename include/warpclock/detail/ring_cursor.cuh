// A lane's state between markers that store into a ring. Not a public interface.
#ifndef WARPCLOCK_DETAIL_RING_CURSOR_CUH
#define WARPCLOCK_DETAIL_RING_CURSOR_CUH

#include "blocks.cuh"
#include "ptx.cuh"

namespace wclk_detail {

template <bool IsLean>
class ring_cursor {
  public:
    static constexpr wclk_u32 use = IsLean ? WCLK_SITE_LEAN_KERNEL : WCLK_SITE_KERNEL;

    WCLK_INLINE_ explicit ring_cursor(wclk_u32 kernel)
        : ring_(enter_ring<IsLean>(kernel)), kernel_(kernel), never_(opaque_false(wclk_control.zero)) {}
    WCLK_INLINE_ ~ring_cursor() { leave_ring<IsLean>(ring_, kernel_); }
    ring_cursor(const ring_cursor &) = delete;
    ring_cursor &operator=(const ring_cursor &) = delete;

    WCLK_INLINE_ bool never() const { return never_; }
    WCLK_INLINE_ wclk_u32 announce(wclk_u32 site) const { return site; }

    WCLK_INLINE_ void end(const wclk_span &span, wclk_u64 now) {
        put_record<IsLean, WCLK_KIND_SPAN>(ring_, {span.start_, now, span.site_ + span.kind_, span.value_,
                                                   span.kind_ != 0, (span.kind_ & WCLK_KIND_VALUED) != 0});
    }

    WCLK_INLINE_ void mark(wclk_u32 head, bool is_valued, wclk_u32 value) {
        const timer_readings now = read_timers();
        put_record<IsLean, WCLK_KIND_MARK>(ring_, {now.cycles, now.ns, head, value, true, is_valued});
    }

    WCLK_INLINE_ void name_role(wclk_u32 site) {
        const wclk_u64 now = read_cycles();
        put_record<IsLean, WCLK_KIND_ROLE>(ring_, {now, now, site + WCLK_KIND_ROLE, 0, true, false});
    }

  protected:
    ring_state ring_;
    wclk_u32 kernel_; // its wclk_kernel_site's address
    bool never_;
};

} // namespace wclk_detail

#endif
