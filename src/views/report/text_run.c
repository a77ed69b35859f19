#include "views/report/text_run.h"

#include "views/report/disturbance.h"

#include <math.h>
#include <string.h>

enum { LISTED_DEVICES = 8 };

static wclk_figure megahertz(uint64_t hz) {
    return wclk_figure_decimal((double)hz / 1e6, 0);
}

static void print_label(FILE *out, bool colour, const char *label) {
    wclk_print_styled(out, colour, WCLK_DIM, "%-9s", label);
}

static void print_timers(FILE *out, const wclk_device *device, bool is_debug, bool colour) {
    const char *separator = "";
    print_label(out, colour, "timers");
    if (is_debug) {
        (void)fputs("no floor is known for a build with -G", out);
        separator = " · ";
    } else if (device->floor_cycles) {
        (void)fprintf(out, "an empty section reads %u cycles", device->floor_cycles);
        separator = " · ";
    }
    if (device->tick_ns) {
        (void)fprintf(out, "%sglobaltimer steps by %s ns", separator, wclk_figure_count(device->tick_ns).text);
        separator = " · ";
    }
    if (device->timeline_error_ns)
        (void)fprintf(out, "%stimeline within ±%s ns", separator, wclk_figure_count(device->timeline_error_ns).text);
    if (device->timeline_error_ns && device->typical_error_ns)
        (void)fprintf(out, ", typically %s", wclk_figure_count(device->typical_error_ns).text);
    (void)fputc('\n', out);
}

static void print_syncs(FILE *out, const wclk_sync_line *line, bool colour) {
    print_label(out, colour, "clock");
    (void)fprintf(out, "tied to the host's within ±%s", wclk_figure_time((double)line->error_ns, WCLK_UNIT_TIME).text);
    if (!isnan(line->drift_ppm))
        (void)fprintf(out, " · drifts by %+.1f ± %.1f ppm", line->drift_ppm, ceil(line->drift_error_ppm * 10) / 10);
    (void)fputc('\n', out);
}

static void print_device(FILE *out, const wclk_catalog *catalog, const wclk_sync_line *syncs, size_t id, bool colour) {
    const wclk_device *device = &catalog->devices.items[id];
    wclk_print_styled(out, colour, WCLK_DIM, catalog->devices.count > 1 ? "GPU %-5zu" : "GPU      ", id);
    wclk_print_styled(out, colour, WCLK_BOLD, "%s", device->name);
    if (device->compute_capability)
        (void)fprintf(out, " · sm_%u", device->compute_capability);
    if (device->sm_count)
        (void)fprintf(out, " · %u SMs", device->sm_count);
    if (device->clock_mean_hz)
        (void)fprintf(out, " · %s MHz measured (%s to %s)", megahertz(device->clock_mean_hz).text,
                      megahertz(device->clock_min_hz).text, megahertz(device->clock_max_hz).text);
    if (device->source < catalog->sources.count && catalog->sources.items[device->source].rank != WCLK_UNKNOWN_32)
        (void)fprintf(out, " · rank %u", catalog->sources.items[device->source].rank);
    (void)fputc('\n', out);
    if (device->floor_cycles || device->tick_ns || device->timeline_error_ns)
        print_timers(out, device, wclk_is_all_debug(catalog), colour);
    if (syncs)
        print_syncs(out, syncs, colour);
}

static void print_wall_time(FILE *out, const wclk_catalog *catalog, bool colour) {
    print_label(out, colour, "wall");
    (void)fputs(wclk_figure_time((double)wclk_wall_ns(catalog), WCLK_UNIT_TIME).text, out);
    (void)fputs(catalog->sources.count > 1 ? " in the longest process\n" : "\n", out);
}

static void print_totals(FILE *out, const wclk_recording *recording, bool colour) {
    print_label(out, colour, "spans");
    const uint64_t lifetimes = wclk_lifetimes_alone(recording);
    if (lifetimes)
        (void)fprintf(out, "only lifetimes, of %s", wclk_figure_quantity(lifetimes, "warp").text);
    else
        (void)fputs(wclk_figure_count(recording->spans).text, out);
    if (recording->launches)
        (void)fprintf(out, " in %s", wclk_figure_quantity(recording->launches, "launch").text);
    double emitted = (double)recording->spans + (double)recording->dropped + (double)recording->set_aside;
    if (recording->dropped)
        wclk_print_styled(out, colour, WCLK_ALERT, " · %s dropped (%s)", wclk_figure_count(recording->dropped).text,
                          wclk_figure_share((double)recording->dropped / emitted).text);
    else if (recording->losses.ringless_warps)
        wclk_print_styled(out, colour, WCLK_ALERT, " · %s dropped",
                          wclk_figure_quantity(recording->losses.ringless_warps, "warp").text);
    else if (recording->losses.short_launches)
        wclk_print_styled(out, colour, WCLK_ALERT, " · warps dropped from %s",
                          wclk_figure_quantity(recording->losses.short_launches, "launch").text);
    else if (recording->launches && !recording->losses.broken_promises && !wclk_recording_warning(recording, "fault"))
        (void)fputs(" · none dropped", out);
    if (recording->set_aside)
        wclk_print_styled(out, colour, WCLK_ALERT, " · %s set aside", wclk_figure_count(recording->set_aside).text);
    if (recording->losses.broken_promises)
        wclk_print_styled(out, colour, WCLK_ALERT, " · spans may be missing from %s",
                          wclk_figure_quantity(recording->losses.broken_promises, "warp").text);
    (void)fputc('\n', out);
    if (recording->binned)
        (void)fprintf(out, "%9s%s only in histograms, which give no self time\n", "",
                      recording->binned == recording->spans ? "all" : wclk_figure_count(recording->binned).text);
}

static void print_capture_filter(FILE *out, const wclk_recording *recording, bool colour) {
    print_label(out, colour, "sample");
    wclk_print_styled(out, colour, WCLK_ALERT, "%s", recording->capture_filter_text);
    (void)fprintf(out, "\n%9severy count, sum and kernel time below covers only this sample\n", "");
}

void wclk_print_run(FILE *out, const wclk_recording *recording, const wclk_sync_lines *sync_lines, bool colour) {
    const wclk_catalog *catalog = &recording->catalog;
    const char *command = catalog->sources.count ? catalog->sources.items[0].command : NULL;
    if (command && *command) {
        print_label(out, colour, "command");
        wclk_print_styled(out, colour, WCLK_PLAIN, "%.88s%s", command, strlen(command) > 88 ? "…" : "");
        if (catalog->sources.count > 1)
            (void)fprintf(out, " (and %s more)", wclk_figure_count(catalog->sources.count - 1).text);
        (void)fputc('\n', out);
    }
    if (wclk_wall_ns(catalog))
        print_wall_time(out, catalog, colour);
    size_t named = 0;
    for (uint32_t i = 0; i < catalog->devices.count; i++)
        if (catalog->devices.items[i].name && *catalog->devices.items[i].name && named++ < LISTED_DEVICES)
            print_device(out, catalog, wclk_sync_line_of(sync_lines, i), i, colour);
    if (named > LISTED_DEVICES)
        (void)fprintf(out, "%9sand %s more, which --format json lists\n", "",
                      wclk_figure_count(named - LISTED_DEVICES).text);
    if (*recording->capture_filter_text)
        print_capture_filter(out, recording, colour);
    print_totals(out, recording, colour);
    const char *fault = wclk_recording_warning(recording, "fault");
    if (fault) {
        print_label(out, colour, "fault");
        wclk_print_styled(out, colour, WCLK_ALERT, "%s", fault);
        (void)fputc('\n', out);
    }
}
