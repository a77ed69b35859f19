#include "format/capture_filter.h"

#include <inttypes.h>
#include <string.h>

enum { LISTED_CHOICES = 4, GLOBS_BYTES = 200, WARPS_A_BLOCK = 32 };

bool wclk_capture_filter_picks_warps(const wclk_capture_filter *choice) {
    return choice->one_in > 1 || (choice->warps != 0 && choice->warps != UINT32_MAX);
}

bool wclk_capture_filter_is_all(const wclk_capture_filter *choice) {
    return !*choice->kernels && choice->skipped_launches == 0 && choice->most_launches == 0 &&
           !wclk_capture_filter_picks_warps(choice);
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

static void print_choice(FILE *out, const wclk_capture_filter *choice) {
    bool is_first = true;
    if (*choice->kernels) {
        (void)fprintf(out, "%skernels named ", next_part(&is_first));
        print_globs(out, choice->kernels);
    }
    if (choice->skipped_launches)
        (void)fprintf(out, "%slaunches after the first %" PRIu64, next_part(&is_first), choice->skipped_launches);
    if (choice->most_launches)
        (void)fprintf(out, "%sat most %" PRIu64 " launch%s", next_part(&is_first), choice->most_launches,
                      choice->most_launches == 1 ? "" : "es");
    if (choice->warps != 0 && choice->warps != UINT32_MAX) {
        (void)fprintf(out, "%swarp%s ", next_part(&is_first), choice->warps & (choice->warps - 1) ? "s" : "");
        print_warps(out, choice->warps);
        (void)fputs(" of each block", out);
    }
    if (choice->one_in > 1)
        (void)fprintf(out, "%s1 warp in %u", next_part(&is_first), choice->one_in);
}

void wclk_print_capture_filters(FILE *out, const wclk_catalog *catalog) {
    const wclk_capture_filter *listed[LISTED_CHOICES];
    size_t processes[LISTED_CHOICES + 1] = {0}; /* the last counts those whose choice is not listed */
    size_t count = 0;
    for (size_t i = 0; i < catalog->sources.count; i++) {
        const wclk_capture_filter *choice = &catalog->sources.items[i].capture_filter;
        if (wclk_capture_filter_is_all(choice))
            continue;
        size_t at = 0;
        while (at < count && !is_same(listed[at], choice))
            at++;
        if (at == count && count < LISTED_CHOICES)
            listed[count++] = choice;
        processes[at]++;
    }
    for (size_t i = 0; i < count; i++) {
        (void)fputs(i ? ", and " : "", out);
        print_choice(out, listed[i]);
        if (processes[i] < catalog->sources.count)
            (void)fprintf(out, " (in %zu of %zu processes)", processes[i], catalog->sources.count);
    }
    if (processes[LISTED_CHOICES])
        (void)fprintf(out, ", and other choices in %zu more", processes[LISTED_CHOICES]);
}
