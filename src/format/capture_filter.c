#include "format/capture_filter.h"

#include <inttypes.h>
#include <string.h>

enum { LISTED_FILTERS = 4, GLOBS_BYTES = 200, WARPS_A_BLOCK = 32 };

bool wclk_capture_filter_picks_warps(const wclk_capture_filter *filter) {
    return filter->one_in > 1 || (filter->warps != 0 && filter->warps != UINT32_MAX);
}

bool wclk_capture_filter_is_all(const wclk_capture_filter *filter) {
    return !*filter->kernels && filter->skipped_launches == 0 && filter->most_launches == 0 &&
           !wclk_capture_filter_picks_warps(filter);
}

/* The globs are interned, so their addresses stand for them. */
static bool is_same(const wclk_capture_filter *a, const wclk_capture_filter *b) {
    return a->kernels == b->kernels && a->skipped_launches == b->skipped_launches &&
           a->most_launches == b->most_launches && a->one_in == b->one_in && a->warps == b->warps;
}

static void print_globs(FILE *out, const char *globs) {
    size_t at = 0;
    for (; globs[at] && at < GLOBS_BYTES; at++) {
        if (globs[at] != '\n')
            (void)fputc(globs[at], out);
        else if (globs[at + 1])
            (void)fputs(" or ", out);
    }
    (void)fputs(globs[at] ? "..." : "", out);
}

/* As --warps takes them: 0,4-7. */
static void print_warps(FILE *out, uint64_t warps) {
    const char *separator = "";
    for (unsigned first = 0, end = 0; first < WARPS_A_BLOCK; first = end + 1) {
        for (end = first; warps >> end & 1;)
            end++;
        if (end == first)
            continue;
        (void)fprintf(out, end == first + 1 ? "%s%u" : "%s%u-%u", separator, first, end - 1);
        separator = ",";
    }
}

static const char *next_part(bool *is_first) {
    const char *separator = *is_first ? "" : "; ";
    *is_first = false;
    return separator;
}

static void print_filter(FILE *out, const wclk_capture_filter *filter) {
    bool is_first = true;
    if (*filter->kernels) {
        (void)fprintf(out, "%skernels named ", next_part(&is_first));
        print_globs(out, filter->kernels);
    }
    if (filter->skipped_launches)
        (void)fprintf(out, "%slaunches after the first %" PRIu64, next_part(&is_first), filter->skipped_launches);
    if (filter->most_launches)
        (void)fprintf(out, "%sat most %" PRIu64 " launch%s", next_part(&is_first), filter->most_launches,
                      filter->most_launches == 1 ? "" : "es");
    if (filter->warps != 0 && filter->warps != UINT32_MAX) {
        (void)fprintf(out, "%swarp%s ", next_part(&is_first), filter->warps & (filter->warps - 1) ? "s" : "");
        print_warps(out, filter->warps);
        (void)fputs(" of each block", out);
    }
    if (filter->one_in > 1)
        (void)fprintf(out, "%sa sample of 1 in %u", next_part(&is_first), filter->one_in);
}

void wclk_print_capture_filters(FILE *out, const wclk_catalog *catalog) {
    const wclk_capture_filter *listed[LISTED_FILTERS];
    size_t processes[LISTED_FILTERS + 1] = {0}; /* the last counts those whose filter is not listed */
    size_t count = 0;
    for (size_t i = 0; i < catalog->sources.count; i++) {
        const wclk_capture_filter *filter = &catalog->sources.items[i].capture_filter;
        if (wclk_capture_filter_is_all(filter))
            continue;
        size_t at = 0;
        while (at < count && !is_same(listed[at], filter))
            at++;
        if (at == count && count < LISTED_FILTERS)
            listed[count++] = filter;
        processes[at]++;
    }
    for (size_t i = 0; i < count; i++) {
        (void)fputs(i ? ", and " : "", out);
        print_filter(out, listed[i]);
        if (processes[i] < catalog->sources.count)
            (void)fprintf(out, " (in %zu of %zu processes)", processes[i], catalog->sources.count);
    }
    if (processes[LISTED_FILTERS])
        (void)fprintf(out, ", and other filters in %zu more", processes[LISTED_FILTERS]);
}
