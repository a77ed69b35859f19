/* HdrHistogram's percentile table. Our buckets are those of an HdrHistogram with two significant digits, so this is
 * the table that one would print for the same values, with five rows for each halving of the distance to 100%. */
#include "views/export/export.h"
#include "views/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ROWS_PER_HALVING = 5 };

static void write_row(FILE *out, double value, double percent, uint64_t count) {
    double fraction = percent / 100;
    (void)fprintf(out, "%12.2f %12f %12" PRIu64 " %12.2f\n", value, fraction, count,
                  fraction < 1 ? 1 / (1 - fraction) : INFINITY);
}

static void write_rows(FILE *out, const wclk_histogram *histogram, double divisor) {
    (void)fprintf(out, "%12s %12s %12s %12s\n\n", "Value", "Percentile", "TotalCount", "1/(1-Percentile)");
    double percent = 0;
    uint64_t count = 0;
    wclk_bucket bucket = {0};
    for (uint32_t cursor = 0; wclk_histogram_next(histogram, &cursor, &bucket);) {
        count += bucket.count;
        while (percent <= 100 * (double)count / (double)histogram->count) {
            write_row(out, (double)bucket.high / divisor, percent, count);
            double next = percent + 100 / (ROWS_PER_HALVING * exp2(floor(log2(100 / (100 - percent))) + 1));
            if (count == histogram->count || next == percent)
                break;
            percent = next;
        }
    }
    write_row(out, (double)bucket.high / divisor, 100, count);
}

static void write_footer(FILE *out, const wclk_histogram *histogram, double divisor) {
    double mean = wclk_histogram_mean(histogram);
    double squares = 0;
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(histogram, &cursor, &bucket);) {
        double middle = ((double)bucket.low + (double)bucket.high) / 2;
        squares +=
            (double)bucket.count * pow(fmax((double)histogram->min, fmin(middle, (double)histogram->max)) - mean, 2);
    }
    (void)fprintf(out, "#[Mean    = %12.3f, StdDeviation   = %12.3f]\n", mean / divisor,
                  sqrt(squares / (double)histogram->count) / divisor);
    (void)fprintf(out, "#[Max     = %12.3f, Total count    = %12" PRIu64 "]\n", (double)histogram->max / divisor,
                  histogram->count);
    (void)fprintf(out, "#[Buckets = %12u, SubBuckets     = %12d]\n",
                  wclk_bucket_shift(wclk_bucket_of(histogram->max)) + 1, 2 * WCLK_BUCKETS_PER_DOUBLING);
}

/* Places in one kernel that share a name are joined, since no filter can tell them apart. */
static wclk_status join_rows(const wclk_report *report, const wclk_section_row *rows, size_t count,
                             wclk_span_stats *joined) {
    const wclk_catalog *catalog = &report->recording->catalog;
    const wclk_section *first = NULL;
    for (size_t i = 0; i < count; i++) {
        const wclk_section *section = &catalog->sections.items[rows[i].section];
        if (!wclk_report_is_timed(report, rows[i].section))
            continue;
        first = first ? first : section;
        const char *kernel = catalog->kernels.items[section->kernel].name;
        const char *first_kernel = catalog->kernels.items[first->kernel].name;
        bool is_same_kernel = strcmp(kernel, first_kernel) == 0;
        if (!is_same_kernel || strcmp(section->name, first->name) != 0)
            return wclk_fail(WCLK_ERR_ARGUMENT,
                             "an hgrm file holds one section, and there are several. Choose one with --%s, such as "
                             "'%.200s' or '%.200s'.",
                             is_same_kernel ? "section" : "kernel", is_same_kernel ? first->name : first_kernel,
                             is_same_kernel ? section->name : kernel);
        WCLK_TRY(wclk_section_summary_merge(&joined->summary, &rows[i].all.summary));
    }
    return first ? WCLK_OK : wclk_fail(WCLK_ERR_ARGUMENT, "there is no section to export: a mark has no duration");
}

static wclk_status write_stats(FILE *out, const wclk_span_stats *stats, wclk_catalog *warnings) {
    const wclk_histogram *cycles = wclk_span_stats_cycles(stats);
    const wclk_histogram *histogram = cycles ? cycles : wclk_span_stats_ps(stats);
    if (!histogram)
        return wclk_fail(WCLK_ERR_ARGUMENT, "some spans have only cycles and some only a time. Export them apart.");
    write_rows(out, histogram, cycles ? 1 : 1000);
    write_footer(out, histogram, cycles ? 1 : 1000);
    return cycles ? WCLK_OK
                  : wclk_catalog_add_diagnostic(warnings, "in_ns", "these spans have no cycles, so values are in ns");
}

wclk_status wclk_export_hgrm(FILE *out, wclk_selection *selection) {
    wclk_query query = {.filter = *selection->filter};
    wclk_report report;
    wclk_span_stats joined = {0};
    wclk_status status = wclk_report_build(&report, selection->recording, &query, selection->progress);
    if (status == WCLK_OK)
        status = report.rows.count ? join_rows(&report, report.rows.items, report.rows.count, &joined)
                                   : join_rows(&report, report.timers.items, report.timers.count, &joined);
    if (status == WCLK_OK)
        status = write_stats(out, &joined, &selection->warnings);
    wclk_section_summary_free(&joined.summary);
    wclk_report_free(&report);
    return status;
}
