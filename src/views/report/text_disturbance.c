#include "views/report/text_disturbance.h"

#include "table/grid.h"
#include "views/report/disturbance.h"

static void print_baseline(FILE *out, const wclk_kernel *kernel, bool colour) {
    const wclk_baseline *baseline = &kernel->baseline;
    const int style = wclk_is_disturbed(kernel) ? WCLK_ALERT : WCLK_PLAIN;
    wclk_print_styled(out, colour, style, "%smarkers made it %s", wclk_is_disturbed(kernel) ? "! " : "",
                      wclk_change_in_time(baseline).text);
    if (baseline->registers && kernel->registers)
        wclk_print_styled(out, colour, style, " · registers %u to %u · local bytes %u to %u", baseline->registers,
                          kernel->registers, baseline->local_bytes, kernel->local_bytes);
    if (baseline->blocks_per_sm && kernel->blocks_per_sm)
        wclk_print_styled(out, colour, style, " · blocks an SM %u to %u", baseline->blocks_per_sm,
                          kernel->blocks_per_sm);
    (void)fputc('\n', out);
}

void wclk_print_disturbance(FILE *out, const wclk_kernel *kernel, const wclk_kernel_row *row, const wclk_view *view) {
    if (kernel->baseline.ns)
        print_baseline(out, kernel, view->colour);
    if (!isnan(row->marker_share)) {
        wclk_print_styled(out, view->colour, WCLK_DIM, "markers take %s of warp time, at an idle SM's cost%s",
                          wclk_figure_share(row->marker_share).text,
                          row->fits_lean ? " · this run fits -DWCLK_LEAN, which disturbs less" : "");
        (void)fputc('\n', out);
    }
    if (!kernel->baseline.ns && (!isnan(row->marker_share) || kernel->has_slow_markers)) {
        wclk_print_styled(out, view->colour, WCLK_DIM,
                          "for their whole effect, give `record --baseline` a build with -DWCLK_DISABLE");
        (void)fputc('\n', out);
    }
}
