#include "ring/rates.h"

#include <math.h>

/* A long launch is cut into stretches of this many baselines, and into no more of them than it has warps. */
enum { STRETCH_BASELINES = 32 };

/* Each reading is rounded to globaltimer's step, and such errors add up as the root of their number. */
static bool is_long_enough(double ns, uint64_t readings, const wclk_timers *timers) {
    return readings > 0 && ns >= (double)timers_baseline_ns(timers) * sqrt((double)readings);
}

/* Warps that run side by side share their rounding, so a stretch is judged by its launches first. A rest that is too
 * short joins the stretch before it. Sets *is_timed unless the whole drain is too short. */
static wclk_status cut(wclk_rates *rates, const wclk_groups *groups, const wclk_timers *timers, bool *is_timed) {
    uint64_t from_ns = 0;
    uint64_t busy_ns = 0;
    uint64_t launches = 0;
    for (const wclk_launch *launch = groups->launches.items; launch < groups->launches.items + groups->launches.count;
         launch++) {
        if (launches == 0 && launch->start_ns < from_ns)
            continue; /* it began inside a longer one */
        from_ns = launches++ == 0 ? launch->start_ns : from_ns;
        uint64_t lasted_ns = launch->end_ns - launch->start_ns;
        busy_ns += lasted_ns;
        if (!is_long_enough((double)busy_ns, launches, timers))
            continue;
        WCLK_TRY(WCLK_PUSH(*rates, (wclk_rate){.from_ns = from_ns}));
        uint64_t stretches = lasted_ns / STRETCH_BASELINES / (timers_baseline_ns(timers) + 1);
        stretches = stretches < launch->warps ? stretches : launch->warps;
        for (uint64_t i = 1; i < stretches; i++)
            WCLK_TRY(WCLK_PUSH(*rates, (wclk_rate){.from_ns = launch->start_ns + lasted_ns / stretches * i}));
        from_ns = launch->end_ns;
        busy_ns = launches = 0;
    }
    *is_timed = rates->count > 0;
    return *is_timed ? WCLK_OK : WCLK_PUSH(*rates, (wclk_rate){0});
}

wclk_rate *wclk_rates_at(const wclk_rates *rates, uint64_t ns) {
    size_t low = 0;
    for (size_t high = rates->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(rates->items[middle].from_ns <= ns ? &low : &high) = middle;
    }
    return &rates->items[low];
}

static void pool(wclk_rates *rates, const wclk_piece *piece) {
    uint64_t from = pair_cycles(&piece->first_pair);
    uint64_t to = time_near(from, pair_cycles(&piece->last_pair));
    uint64_t to_ns = time_near(piece->start_ns, record_ns(&piece->last_pair));
    if (piece->is_past || pair_sm(&piece->first_pair) != pair_sm(&piece->last_pair) || to <= from ||
        to_ns < piece->start_ns || record_lag_cycles(&piece->first_pair) > WCLK_TIGHT_CYCLES ||
        record_lag_cycles(&piece->last_pair) > WCLK_TIGHT_CYCLES)
        return;
    wclk_rate *rate = wclk_rates_at(rates, piece->start_ns);
    rate->cycles += (double)(to - from);
    rate->ns += (double)(to_ns - piece->start_ns);
    rate->pieces++;
}

wclk_status wclk_rates_measure(wclk_rates *rates, const wclk_scan *scan, const wclk_groups *groups,
                               const wclk_timers *timers) {
    bool is_timed = false;
    WCLK_TRY(cut(rates, groups, timers, &is_timed));
    for (size_t i = 0; is_timed && i < scan->pieces.count; i++)
        pool(rates, &scan->pieces.items[i]);
    /* The launches have vouched for the rounding, so the pieces need only not be far too few. */
    for (wclk_rate *rate = rates->items; rate < rates->items + rates->count; rate++)
        if (is_long_enough(4 * rate->ns, rate->pieces, timers))
            rate->cycle_fs = (uint64_t)fmin(rate->ns * 1e6 / rate->cycles, 1e12);
    return WCLK_OK;
}
