// The cursor that the build's switches choose. Not a public interface.
#ifndef WARPCLOCK_DETAIL_CURSOR_CUH
#define WARPCLOCK_DETAIL_CURSOR_CUH

#if defined(WCLK_FLIGHT) + defined(WCLK_HISTOGRAM) + defined(WCLK_LEAN) > 1
#error "warpclock: choose one of WCLK_FLIGHT, WCLK_HISTOGRAM and WCLK_LEAN"
#elif defined(WCLK_FLIGHT)
#include "flight_cursor.cuh"
#define WCLK_CURSOR_ flight_cursor
#elif defined(WCLK_HISTOGRAM)
#include "histogram_cursor.cuh"
#define WCLK_CURSOR_ histogram_cursor
#elif defined(WCLK_LEAN)
#include "ring_cursor.cuh"
#define WCLK_CURSOR_ ring_cursor<true>
#else
#include "ring_cursor.cuh"
#define WCLK_CURSOR_ ring_cursor<false>
#endif

namespace wclk_detail {

// off.h declares it, so it cannot be an alias.
class cursor : public WCLK_CURSOR_ {
  public:
    WCLK_INLINE_ explicit cursor(wclk_u32 kernel) : WCLK_CURSOR_(kernel) {}
};

} // namespace wclk_detail

#endif
