#include "views/report/text_disturbance.h"

#include "table/grid.h"
#include "views/report/disturbance.h"

static void print_baseline(FILE *out, const wclk_kernel *kernel, bool colour) {
    const wclk_baseline *baseline = &kernel->baseline;
    const int style = wclk_is_disturbed(kernel) ? WCLK_ALERT : WCLK_PLAIN;
    const char *flag = wclk_is_disturbed(kernel) ? "! " : "";
    if (baseline->ns)
        wclk_print_styled(out, colour, style, "%smarkers made it %s", flag, wclk_change_in_time(kernel).text);
    else
        wclk_print_styled(out, colour, style, "%smarkers' slowdown not measured", flag);
    if (baseline->registers && kernel->registers)
        wclk_print_styled(out, colour, style, " · registers %u to %u · local bytes %u to %u", baseline->registers,
                          kernel->registers, baseline->local_bytes, kernel->local_bytes);
    if (baseline->blocks_per_sm && kernel->blocks_per_sm)
        wclk_print_styled(out, colour, style, " · blocks an SM %u to %u", baseline->blocks_per_sm,
                          kernel->blocks_per_sm);
    (void)fputc('\n', out);
}

static void print_marker_share(FILE *out, const wclk_kernel_row *row, bool colour) {
    wclk_print_styled(out, colour, WCLK_DIM, "markers take at least %s of warp time",
                      wclk_figure_share(row->marker_share).text);
    if (!isnan(row->outer_marker_share))
        wclk_print_styled(out, colour, WCLK_DIM, " (%s outside sections)",
                          wclk_figure_share(row->outer_marker_share).text);
    if (row->fits_lean)
        wclk_print_styled(out, colour, WCLK_DIM, " · this run fits -DWCLK_LEAN");
    (void)fputc('\n', out);
}

static void print_note(FILE *out, const char *note, bool colour) {
    wclk_print_styled(out, colour, WCLK_DIM, "%s", note);
    (void)fputc('\n', out);
}

/* `record --baseline` runs a command twice, which a process that records itself, such as a notebook, may not have. */
static bool can_have_baseline(const wclk_catalog *catalog) {
    for (size_t i = 0; i < catalog->sources.count; i++)
        if (catalog->sources.items[i].is_in_process)
            return false;
    return true;
}

static void print_trials(FILE *out, const wclk_kernel *kernel, bool suggests_baseline, bool colour) {
    if (kernel->unrecorded_calls > 0) {
        wclk_print_styled(out, colour, WCLK_DIM,
                          "%s more call%s ran without markers, to be timed, and %s not recorded%s",
                          wclk_figure_count(kernel->unrecorded_calls).text, kernel->unrecorded_calls == 1 ? "" : "s",
                          kernel->unrecorded_calls == 1 ? "is" : "are",
                          kernel->baseline.ns ? "" : "; no steady run of calls gave a slowdown");
        (void)fputc('\n', out);
    } else if (suggests_baseline) {
        print_note(out, "to measure the markers' whole effect, give `record --baseline` the same program", colour);
    }
}

void wclk_print_disturbance(FILE *out, const wclk_catalog *catalog, const wclk_kernel_row *row, const wclk_view *view) {
    const wclk_kernel *kernel = &catalog->kernels.items[row->kernel];
    const bool suggests_baseline = !kernel->baseline.ns && can_have_baseline(catalog);
    if (wclk_baseline_is_known(&kernel->baseline))
        print_baseline(out, kernel, view->colour);
    if (!isnan(row->marker_share))
        print_marker_share(out, row, view->colour);
    if (kernel->is_rewritten)
        print_trials(out, kernel, suggests_baseline, view->colour);
    else if (suggests_baseline && (!isnan(row->marker_share) || kernel->has_slow_markers || kernel->registers))
        print_note(out, "to measure the markers' whole effect, give `record --baseline` a build with -DWCLK_DISABLE",
                   view->colour);
}
