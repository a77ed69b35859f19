#include "core/sync_lines.h"

#include <math.h>
#include <stdlib.h>

/* Crystals are this good, so a slope that is known less well says nothing. */
static const double USUAL_DRIFT = 100e-6;
/* Twice what NTP slews by. Beyond it the host's clock was set. */
static const double STEEPEST_DRIFT = 1000e-6;

static double ns_between(uint64_t from_ns, uint64_t to_ns) {
    return (double)(int64_t)(to_ns - from_ns);
}

/* What the host's clock gains for each of the device's nanoseconds. */
static double gain(const wclk_clock_sync *from, const wclk_clock_sync *to) {
    return ns_between(from->unix_ns - from->device_ns, to->unix_ns - to->device_ns) /
           ns_between(from->device_ns, to->device_ns);
}

static double gain_error(const wclk_clock_sync *from, const wclk_clock_sync *to) {
    return ((double)from->error_ns + (double)to->error_ns) / ns_between(from->device_ns, to->device_ns);
}

static uint64_t extend(const wclk_clock_sync *from, double slope, uint64_t device_ns) {
    return from->unix_ns + (device_ns - from->device_ns) +
           (uint64_t)llround(slope * ns_between(from->device_ns, device_ns));
}

/* Of clock syncs too close together to give a slope, keeps the most exact. */
static wclk_status offer_knot(wclk_sync_line *line, const wclk_clock_sync *sample) {
    if (line->knots.count == 0) {
        line->first_ns = line->last_ns = sample->device_ns;
        return WCLK_PUSH(line->knots, *sample);
    }
    if (ns_between(line->last_ns, sample->device_ns) <= 0)
        return WCLK_OK;
    line->last_ns = sample->device_ns;
    wclk_clock_sync *latest = &line->knots.items[line->knots.count - 1];
    if (gain_error(latest, sample) <= USUAL_DRIFT)
        return WCLK_PUSH(line->knots, *sample);
    if (sample->error_ns < latest->error_ns)
        *latest = *sample;
    return WCLK_OK;
}

static void bound_slopes(wclk_sync_line *line) {
    wclk_clock_sync *knots = line->knots.items;
    bool was_set = false;
    for (size_t i = 1; i < line->knots.count; i++) {
        double slope = gain(&knots[i - 1], &knots[i]);
        if (fabs(slope) <= STEEPEST_DRIFT)
            continue;
        knots[i].unix_ns = extend(&knots[i - 1], copysign(STEEPEST_DRIFT, slope), knots[i].device_ns);
        was_set = true;
    }
    if (line->knots.count < 2 || was_set)
        return;
    line->drift_ppm = 1e6 * (1 / (1 + gain(knots, &knots[line->knots.count - 1])) - 1);
    line->drift_error_ppm = 1e6 * gain_error(knots, &knots[line->knots.count - 1]);
}

static void widen_error(wclk_sync_line *line, const wclk_clock_sync *sample) {
    double miss_ns = fabs(ns_between(sample->unix_ns, wclk_sync_line_unix_ns(line, sample->device_ns)));
    line->error_ns = (uint64_t)fmin(fmax((double)line->error_ns, miss_ns + (double)sample->error_ns), 0x1p62);
}

wclk_status wclk_sync_lines_build(wclk_sync_lines *lines, const wclk_catalog *catalog) {
    const wclk_clock_sync *samples = catalog->clock_syncs.items;
    while (lines->count < catalog->devices.count)
        WCLK_TRY(WCLK_PUSH(*lines, (wclk_sync_line){.drift_ppm = NAN, .drift_error_ppm = NAN}));
    for (size_t i = 0; i < catalog->clock_syncs.count; i++)
        if (samples[i].device < lines->count)
            WCLK_TRY(offer_knot(&lines->items[samples[i].device], &samples[i]));
    for (size_t i = 0; i < lines->count; i++)
        bound_slopes(&lines->items[i]);
    for (size_t i = 0; i < catalog->clock_syncs.count; i++)
        if (samples[i].device < lines->count)
            widen_error(&lines->items[samples[i].device], &samples[i]);
    return WCLK_OK;
}

void wclk_sync_lines_free(wclk_sync_lines *lines) {
    for (size_t i = 0; i < lines->count; i++)
        free(lines->items[i].knots.items);
    free(lines->items);
    *lines = (wclk_sync_lines){0};
}

uint64_t wclk_sync_line_unix_ns(const wclk_sync_line *line, uint64_t device_ns) {
    const wclk_clock_sync *low = line->knots.items;
    const wclk_clock_sync *high = low + line->knots.count - 1;
    if (device_ns <= low->device_ns || device_ns >= high->device_ns)
        return extend(device_ns <= low->device_ns ? low : high, isnan(line->drift_ppm) ? 0 : gain(low, high),
                      device_ns);
    while (high - low > 1) {
        const wclk_clock_sync *middle = low + (high - low) / 2;
        if (middle->device_ns <= device_ns)
            low = middle;
        else
            high = middle;
    }
    return extend(low, gain(low, high), device_ns);
}

uint64_t wclk_sync_line_error_ns(const wclk_sync_line *line, uint64_t device_ns) {
    double beyond_ns = fmax(0, fmax(ns_between(device_ns, line->first_ns), ns_between(line->last_ns, device_ns)));
    return line->error_ns +
           (uint64_t)ceil(beyond_ns * (isnan(line->drift_ppm) ? USUAL_DRIFT : line->drift_error_ppm / 1e6));
}
