#include "views/report/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A section's position in the report. */
typedef struct place {
    double weight;
    uint32_t parent; /* WCLK_UNKNOWN_32 unless it is listed under one */
    uint32_t depth;
} place;

typedef struct ordering {
    const wclk_report *report;
    place *places;
    uint32_t *kernel_ranks;
} ordering;

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

/* The heaviest is listed first. */
static double weigh_in(const wclk_span_stats *stats, wclk_sort_by sort, bool is_in_cycles) {
    const wclk_histogram *spread = is_in_cycles ? &stats->summary.cycles : &stats->summary.ps;
    switch (sort) {
    case WCLK_SORT_TOTAL:
        return (double)spread->sum;
    case WCLK_SORT_SELF:
        return isnan(stats->self_cycles) ? (double)spread->sum : stats->self_cycles;
    case WCLK_SORT_COUNT:
        return (double)stats->summary.count;
    case WCLK_SORT_MEAN:
        return spread->count ? wclk_histogram_mean(spread) : 0;
    case WCLK_SORT_P50:
        return (double)wclk_histogram_percentile(spread, 50);
    case WCLK_SORT_P90:
        return (double)wclk_histogram_percentile(spread, 90);
    case WCLK_SORT_P99:
        return (double)wclk_histogram_percentile(spread, 99);
    case WCLK_SORT_MAX:
        return (double)spread->max;
    default:
        return 0;
    }
}

static double weigh(const wclk_span_stats *stats, wclk_sort_by sort) {
    return weigh_in(stats, sort, wclk_span_stats_cycles(stats) != NULL);
}

typedef struct grouping {
    const wclk_report *report;
    bool is_in_cycles;
} grouping;

static int compare_groups(const void *left, const void *right, void *context) {
    const grouping *how = context;
    const wclk_report *report = how->report;
    const wclk_span_stats *a = left;
    const wclk_span_stats *b = right;
    int order = compare(weigh_in(b, report->query->sort, how->is_in_cycles),
                        weigh_in(a, report->query->sort, how->is_in_cycles));
    const wclk_catalog *catalog = &report->recording->catalog;
    for (size_t i = 0; i < report->query->by.count && order == 0; i++) {
        const uint64_t first = a->group.of[i];
        const uint64_t second = b->group.of[i];
        if (report->query->by.items[i] == WCLK_BY_ROLE && first < catalog->roles.count && second < catalog->roles.count)
            order = strverscmp(catalog->roles.items[first], catalog->roles.items[second]);
        order = order ? order : (first > second) - (first < second);
    }
    return order;
}

static void order_groups(wclk_report *report, wclk_section_row *row) {
    wclk_span_stats *groups = row->groups.items;
    if (row->groups.count == 0)
        return;
    grouping how = {report, !wclk_span_stats_ps(&row->all) ||
                                (wclk_span_stats_cycles(&row->all) && !wclk_report_compares_gpus(report))};
    qsort_r(groups, row->groups.count, sizeof *groups, compare_groups, &how);
    double slowest = 0;
    for (size_t i = 0; i < row->groups.count; i++) {
        const double mean = weigh_in(&groups[i], WCLK_SORT_MEAN, how.is_in_cycles);
        row->slowest_group = mean > slowest ? i : row->slowest_group;
        slowest = fmax(slowest, mean);
    }
    row->slowest_ratio = slowest / weigh_in(&row->all, WCLK_SORT_MEAN, how.is_in_cycles);
}

static int compare_kernels(const void *left, const void *right, void *context) {
    const wclk_kernel *kernels = ((const wclk_report *)context)->recording->catalog.kernels.items;
    const wclk_kernel_row *a = left;
    const wclk_kernel_row *b = right;
    int order = compare((double)b->launches.sum_ns, (double)a->launches.sum_ns);
    order = order ? order : strverscmp(kernels[a->kernel].name, kernels[b->kernel].name);
    return order ? order : compare(a->kernel, b->kernel);
}

static int compare_siblings(const ordering *ordered, uint32_t left, uint32_t right) {
    const wclk_section *a = &ordered->report->recording->catalog.sections.items[left];
    const wclk_section *b = &ordered->report->recording->catalog.sections.items[right];
    int order = compare(ordered->kernel_ranks[a->kernel], ordered->kernel_ranks[b->kernel]);
    order = order ? order : compare(ordered->places[right].weight, ordered->places[left].weight);
    if (order == 0 && ordered->report->query->sort == WCLK_SORT_NAME)
        order = strverscmp(a->name, b->name);
    order = order ? order : strcmp(a->file, b->file);
    order = order ? order : compare(a->line, b->line);
    order = order ? order : strverscmp(a->name, b->name);
    return order ? order : compare(left, right);
}

/* A walk of the tree, each parent before its children. */
static int compare_rows(const void *left, const void *right, void *context) {
    const place *places = ((const ordering *)context)->places;
    uint32_t a = ((const wclk_section_row *)left)->section;
    uint32_t b = ((const wclk_section_row *)right)->section;
    int ancestor_first = compare(places[a].depth, places[b].depth);
    while (places[a].depth > places[b].depth)
        a = places[a].parent;
    while (places[b].depth > places[a].depth)
        b = places[b].parent;
    while (places[a].parent != places[b].parent) {
        a = places[a].parent;
        b = places[b].parent;
    }
    return a == b ? ancestor_first : compare_siblings(context, a, b);
}

static bool is_shown(const wclk_report *report, uint32_t section) {
    return report->rows.items[section].all.summary.count > 0 &&
           wclk_section_is_marked(&report->recording->catalog.sections.items[section]);
}

static void place_rows(wclk_report *report, place *places) {
    const wclk_section *sections = report->recording->catalog.sections.items;
    for (uint32_t i = 0; i < report->rows.count; i++) {
        wclk_section_row *row = &report->rows.items[i];
        if (row->parent != WCLK_UNKNOWN_32 && !wclk_section_is_marked(&sections[row->parent]))
            row->parent = WCLK_UNKNOWN_32;
        bool is_child = report->query->sort == WCLK_SORT_LINE && row->parent != WCLK_UNKNOWN_32 &&
                        is_shown(report, row->parent) && sections[row->parent].kernel == sections[i].kernel;
        places[i] = (place){weigh(&row->all, report->query->sort), is_child ? row->parent : WCLK_UNKNOWN_32, 0};
    }
    /* A section's outermost span has a parent of another section, so these links never form a loop. */
    for (uint32_t i = 0; i < report->rows.count; i++) {
        for (uint32_t above = places[i].parent; above != WCLK_UNKNOWN_32; above = places[above].parent)
            places[i].depth++;
        report->rows.items[i].depth = places[i].depth;
    }
}

/* Timers have no line, so the longest comes first. */
static int compare_timers(const void *left, const void *right, void *context) {
    static const int levels[] = {[WCLK_SECTION_HOST] = 0, [WCLK_SECTION_STREAM] = 1, [WCLK_SECTION_KERNEL] = 2};
    const wclk_report *report = context;
    const wclk_section *sections = report->recording->catalog.sections.items;
    const wclk_section_row *a = left;
    const wclk_section_row *b = right;
    wclk_sort_by sort = report->query->sort == WCLK_SORT_LINE ? WCLK_SORT_TOTAL : report->query->sort;
    int order = compare(levels[sections[a->section].kind], levels[sections[b->section].kind]);
    order = order ? order : compare(weigh(&b->all, sort), weigh(&a->all, sort));
    order = order ? order : strverscmp(sections[a->section].name, sections[b->section].name);
    return order ? order : compare(a->section, b->section);
}

/* Leaves their rows empty. */
static wclk_status move_out_timers(wclk_report *report) {
    for (uint32_t i = 0; i < report->rows.count; i++) {
        wclk_section_row *row = &report->rows.items[i];
        if (row->all.summary.count == 0 || !wclk_section_is_timer(&report->recording->catalog.sections.items[i]))
            continue;
        order_groups(report, row);
        WCLK_TRY(WCLK_PUSH(report->timers, *row));
        *row = (wclk_section_row){.section = i, .parent = WCLK_UNKNOWN_32};
    }
    if (report->timers.count)
        qsort_r(report->timers.items, report->timers.count, sizeof(wclk_section_row), compare_timers, report);
    return WCLK_OK;
}

static void keep_shown_rows(wclk_report *report) {
    size_t kept = 0;
    for (uint32_t i = 0; i < report->rows.count; i++) {
        wclk_section_row *row = &report->rows.items[i];
        if (is_shown(report, i)) {
            order_groups(report, row);
            report->kernels.items[report->recording->catalog.sections.items[i].kernel].row_count++;
            report->rows.items[kept++] = *row;
        } else {
            wclk_row_free(row);
        }
    }
    report->rows.count = kept;
}

/* A kernel with no section stays for its line in the table of kernels, unless sections were asked for by name. */
static void order_kernels(wclk_report *report, uint32_t *ranks) {
    bool needs_rows = report->query->filter.sections.count || report->query->between.from;
    size_t kept = 0;
    for (size_t i = 0; i < report->kernels.count; i++)
        if (report->kernels.items[i].row_count || (!needs_rows && report->kernels.items[i].launches.calls))
            report->kernels.items[kept++] = report->kernels.items[i];
    report->kernels.count = kept;
    if (kept)
        qsort_r(report->kernels.items, kept, sizeof(wclk_kernel_row), compare_kernels, report);
    size_t first_row = 0;
    for (uint32_t i = 0; i < kept; i++) {
        ranks[report->kernels.items[i].kernel] = i;
        report->kernels.items[i].first_row = first_row;
        first_row += report->kernels.items[i].row_count;
    }
}

wclk_status wclk_report_order(wclk_report *report) {
    WCLK_TRY(move_out_timers(report));
    ordering ordered = {report, calloc(report->rows.count + 1, sizeof(place)),
                        calloc(report->kernels.count + 1, sizeof(uint32_t))};
    wclk_status status = ordered.places && ordered.kernel_ranks ? WCLK_OK : wclk_out_of_memory();
    if (status == WCLK_OK) {
        place_rows(report, ordered.places);
        keep_shown_rows(report);
        order_kernels(report, ordered.kernel_ranks);
        if (report->rows.count)
            qsort_r(report->rows.items, report->rows.count, sizeof(wclk_section_row), compare_rows, &ordered);
        wclk_outliers_sort(&report->outliers);
    }
    free(ordered.places);
    free(ordered.kernel_ranks);
    return status;
}

void wclk_row_free(wclk_section_row *row) {
    for (size_t i = 0; i < row->groups.count; i++) {
        wclk_section_summary_free(&row->groups.items[i].summary);
        wclk_section_summary_free(&row->groups.items[i].upper);
    }
    wclk_section_summary_free(&row->all.upper);
    free(row->groups.items);
    wclk_section_summary_free(&row->all.summary);
}
