#include "import/csv_unwritten.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FAR_LONGER = 100 };

/* Beside far shorter spans, a length like these is a counter's reading: 2 s of cycles, or an hour. */
static const uint64_t COUNTER_CYCLES = 1ULL << 32;
static const uint64_t COUNTER_NS = 3600000000000;

typedef struct interval {
    wclk_csv_clock *clock; /* NULL if the span has no start */
    uint64_t start;
    uint64_t length;
    uint64_t counter_length;
} interval;

static interval interval_of(wclk_csv_unwritten *unwritten, const wclk_timed_span *span) {
    bool has_cycles = span->start_cycles != WCLK_UNKNOWN_64 && span->cycles != WCLK_UNKNOWN_64;
    if (has_cycles)
        return (interval){&unwritten->cycles, span->start_cycles, span->cycles, COUNTER_CYCLES};
    if (span->start_ns != WCLK_UNKNOWN_64 && span->ps != WCLK_UNKNOWN_64)
        return (interval){&unwritten->ns, span->start_ns, span->ps / 1000, COUNTER_NS};
    return (interval){0};
}

static void extend(wclk_csv_extent *extent, const interval *span) {
    if (extent->earliest_start == 0 || span->start < extent->earliest_start)
        extent->earliest_start = span->start;
    extent->longest = span->length > extent->longest ? span->length : extent->longest;
}

void wclk_csv_unwritten_count(wclk_csv_unwritten *unwritten, uint64_t line) {
    if (unwritten->rows++ == 0 || line < unwritten->first_line)
        unwritten->first_line = line;
}

wclk_status wclk_csv_unwritten_observe(wclk_csv_unwritten *unwritten, const wclk_timed_span *span) {
    interval seen = interval_of(unwritten, span);
    if (!seen.clock || seen.start == 0)
        return WCLK_OK;
    while (seen.clock->sections.count <= span->section)
        WCLK_TRY(WCLK_PUSH(seen.clock->sections, (wclk_csv_extent){0}));
    extend(&seen.clock->all, &seen);
    extend(&seen.clock->sections.items[span->section], &seen);
    return WCLK_OK;
}

bool wclk_csv_unwritten_needs_more(wclk_csv_unwritten *unwritten, const wclk_timed_span *span) {
    interval seen = interval_of(unwritten, span);
    return seen.clock && seen.clock->all.earliest_start == 0 && seen.length >= seen.counter_length;
}

static wclk_csv_extent extent_of(const wclk_csv_clock *clock, uint32_t section) {
    return section < clock->sections.count ? clock->sections.items[section] : (wclk_csv_extent){0};
}

/* Whether a span from 0 is far longer than its section's others, and nothing else begins anywhere near 0. */
static bool is_suspect(const wclk_csv_clock *clock, uint32_t section, uint64_t length) {
    wclk_csv_extent peers = extent_of(clock, section);
    uint64_t usual = (peers.earliest_start ? peers : clock->all).longest;
    return length / FAR_LONGER > usual && clock->all.earliest_start / FAR_LONGER > usual &&
           clock->all.earliest_start > clock->all.longest;
}

/* A slow first call is far longer than its peers too, but it ends before they begin. */
static bool lacks_start(const interval *span, uint32_t section) {
    uint64_t first_peer = extent_of(span->clock, section).earliest_start;
    return is_suspect(span->clock, section, span->length) &&
           ((first_peer != 0 && span->length > first_peer) || span->length >= span->counter_length);
}

bool wclk_csv_unwritten_judge(wclk_csv_unwritten *unwritten, const wclk_timed_span *span, bool is_mark, uint64_t line) {
    interval judged = interval_of(unwritten, span);
    if (!judged.clock || judged.start != 0 || (span->start_ns != 0 && span->start_ns != WCLK_UNKNOWN_64))
        return false;
    if (is_mark ? judged.clock->all.earliest_start >= judged.counter_length : lacks_start(&judged, span->section)) {
        wclk_csv_unwritten_count(unwritten, line);
        return true;
    }
    if (judged.length > judged.clock->longest_from_zero) {
        judged.clock->longest_from_zero = judged.length;
        judged.clock->longest_section = span->section;
        judged.clock->longest_line = line;
    }
    return false;
}

static wclk_status warn_of_kept(const wclk_csv_clock *clock, wclk_catalog *catalog, const char *path) {
    if (!is_suspect(clock, clock->longest_section, clock->longest_from_zero))
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(catalog, "maybe_unwritten",
                                       "%s: line %" PRIu64 ": this span starts at 0 and is over %d times as long as "
                                       "the others. It is counted. If its start was never written, remove the row.",
                                       path, clock->longest_line, FAR_LONGER);
}

wclk_status wclk_csv_unwritten_warn(const wclk_csv_unwritten *unwritten, wclk_catalog *catalog, const char *path) {
    if (unwritten->rows)
        WCLK_TRY(wclk_catalog_add_diagnostic(
            catalog, "unwritten",
            "%s: %" PRIu64 " %s set aside and in no statistic, the first on line %" PRIu64 ": a start or an end of 0 "
            "shows a slot that was never written. Check that each thread that has a slot reaches both clock reads.",
            path, unwritten->rows, unwritten->rows == 1 ? "row is" : "rows are", unwritten->first_line));
    WCLK_TRY(warn_of_kept(&unwritten->cycles, catalog, path));
    return warn_of_kept(&unwritten->ns, catalog, path);
}

void wclk_csv_unwritten_free(wclk_csv_unwritten *unwritten) {
    free(unwritten->cycles.sections.items);
    free(unwritten->ns.sections.items);
    *unwritten = (wclk_csv_unwritten){0};
}
