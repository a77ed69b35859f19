// What the macros expand to, with whichever cursor was included before. Not a public interface.
#ifndef WARPCLOCK_DETAIL_MARKER_CUH
#define WARPCLOCK_DETAIL_MARKER_CUH

#include "pin.cuh"
#include "site.cuh"

namespace wclk_detail {

WCLK_INLINE_ bool never(wclk_ctx context) {
    return context.cursor_ && context.cursor_->never();
}

WCLK_INLINE_ wclk_span begin(wclk_ctx context, wclk_u32 site) {
    wclk_span span;
    if (context.cursor_) {
        span.site_ = context.cursor_->announce(site);
        await_barrier();
        span.start_ = read_cycles();
        span.kind_ = WCLK_KIND_SPAN;
    }
    return span;
}

WCLK_INLINE_ void set_value(wclk_span &span, wclk_u32 value) {
    span.value_ = value;
    if (span.kind_ != 0)
        span.kind_ = WCLK_KIND_SPAN + WCLK_KIND_VALUED;
}

template <class... T>
WCLK_INLINE_ void end_after(wclk_ctx context, wclk_span span, const T &...values) {
    if (context.cursor_) {
        await_barrier();
        span.site_ |= await(never(context), values...);
        context.cursor_->end(span, read_cycles());
    }
}

WCLK_INLINE_ void end(wclk_ctx context, const wclk_span &span) {
    if (context.cursor_) {
        await_barrier();
        context.cursor_->end(span, read_cycles());
    }
}

WCLK_INLINE_ void put_mark(wclk_ctx context, wclk_u32 site, bool is_valued, wclk_u32 value) {
    if (context.cursor_) {
        await_barrier();
        context.cursor_->mark(site + WCLK_KIND_MARK + (is_valued ? WCLK_KIND_VALUED : 0), is_valued, value);
    }
}

WCLK_INLINE_ void mark(wclk_ctx context, wclk_u32 site) {
    put_mark(context, site, false, 0);
}

WCLK_INLINE_ void mark(wclk_ctx context, wclk_u32 site, wclk_u32 value) {
    put_mark(context, site, true, value);
}

WCLK_INLINE_ void name_role(wclk_ctx context, wclk_u32 site) {
    if (context.cursor_)
        context.cursor_->name_role(site);
}

WCLK_INLINE_ wclk_ctx context_of(cursor &warp) {
    wclk_ctx context;
    context.cursor_ = &warp;
    return context;
}

class scope {
  public:
    WCLK_INLINE_ scope(wclk_ctx context, wclk_u32 site) : context_(context), span_(begin(context, site)) {}
    WCLK_INLINE_ scope(wclk_ctx context, wclk_u32 site, wclk_u32 value) : scope(context, site) {
        set_value(span_, value);
    }
    WCLK_INLINE_ ~scope() { end(context_, span_); }
    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

  private:
    wclk_ctx context_;
    wclk_span span_;
};

} // namespace wclk_detail

#endif
