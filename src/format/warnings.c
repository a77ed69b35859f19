#include "format/warnings.h"

#include "core/map.h"
#include "format/capture_filter.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { NAMED_KERNELS = 4, KERNEL_NAME_BYTES = 200 };

/* Any large GEMM takes a GPU to its power limit, where it loses a third of its clock or more. The report's heading
 * shows that range. One that loses half was idle or overheated, which a user can mend. */
static const double clock_tolerance = 0.5;

/* With commas, whatever the host program's locale. */
static void print_count(FILE *out, uint64_t count) {
    uint64_t unit = 1;
    while (count / unit >= 1000)
        unit *= 1000;
    (void)fprintf(out, "%" PRIu64, count / unit);
    for (unit /= 1000; unit != 0; unit /= 1000)
        (void)fprintf(out, ",%03" PRIu64, count / unit % 1000);
}

/* As --arena takes it, rounded up. */
static void print_size(FILE *out, uint64_t bytes) {
    uint64_t mib = (bytes - 1) / (1 << 20) + 1;
    if (mib % 1024 == 0 || mib > 8192)
        (void)fprintf(out, "%" PRIu64 "G", (mib + 1023) / 1024);
    else
        (void)fprintf(out, "%" PRIu64 "M", mib);
}

/* "gemm, scan: " */
static void print_chosen(FILE *out, const wclk_catalog *catalog, wclk_kernel_choice choice) {
    size_t named = 0;
    for (size_t i = 0; i < catalog->kernels.count; i++) {
        const wclk_kernel *kernel = &catalog->kernels.items[i];
        if (choice.passes(choice.context, kernel) && *kernel->name && named++ < NAMED_KERNELS)
            (void)fprintf(out, "%s%.*s", named > 1 ? ", " : "", KERNEL_NAME_BYTES,
                          *kernel->label ? kernel->label : kernel->name);
    }
    if (named > NAMED_KERNELS)
        (void)fprintf(out, " and %zu more", named - NAMED_KERNELS);
    (void)fputs(named ? ": " : "", out);
}

static bool has_lost_spans(const void *causes, const wclk_kernel *kernel) {
    return (kernel->lost_spans & (*(const uint32_t *)causes | WCLK_LOST_SOMEHOW)) != 0;
}

static void print_kernels(FILE *out, const wclk_recording *recording, uint32_t causes) {
    print_chosen(out, &recording->catalog, (wclk_kernel_choice){has_lost_spans, &causes});
}

/* "gemm, scan: 12 of 4,096 spans ". A reader would take that for all that were dropped. */
static void print_loss(FILE *out, const wclk_recording *recording, uint64_t lost, wclk_loss_cause cause) {
    print_kernels(out, recording, cause);
    print_count(out, lost);
    (void)fputs(" of ", out);
    print_count(out, recording->spans + recording->dropped + recording->set_aside);
    (void)fputs(" spans ", out);
    if (cause == WCLK_LOST_SET_ASIDE || lost >= recording->dropped)
        return;
    (void)fputs("(and ", out);
    print_count(out, recording->dropped - lost);
    (void)fputs(" more for other causes) ", out);
}

/* 0 if their number is not known. */
static void print_ringless_warps(FILE *out, uint64_t warps) {
    if (warps != 0)
        print_count(out, warps);
    (void)fprintf(out, "%s found the arena full", warps == 0 ? "warps" : warps == 1 ? " warp" : " warps");
}

static void print_dropped_spans(FILE *out, const wclk_recording *recording) {
    const wclk_losses *losses = &recording->losses;
    print_loss(out, recording, losses->overwritten + losses->ringless, WCLK_LOST_TO_FULL_ARENA);
    if (losses->ringless == 0 && losses->ringless_warps == 0) {
        (void)fputs("were overwritten before they could be read, so these histograms lean to some of each warp's "
                    "iterations.",
                    out);
        return;
    }
    (void)fputs("were dropped: ", out);
    print_ringless_warps(out, losses->ringless_warps);
    if (losses->overwritten != 0) {
        (void)fputs(" and ", out);
        print_count(out, losses->overwritten);
        (void)fputs(" spans were overwritten", out);
    }
    (void)fprintf(out, ", so these histograms lean to the first warps%s.",
                  losses->overwritten ? " and to some of their iterations" : "");
}

static void print_dropped_warps(FILE *out, const wclk_recording *recording) {
    print_kernels(out, recording, WCLK_LOST_TO_FULL_ARENA);
    print_ringless_warps(out, recording->losses.ringless_warps);
    (void)fputc('.', out);
}

static void describe_drops(FILE *out, const wclk_recording *recording) {
    const wclk_losses *losses = &recording->losses;
    if (losses->overwritten + losses->ringless != 0)
        print_dropped_spans(out, recording);
    else if (losses->ringless_warps + losses->short_launches != 0)
        print_dropped_warps(out, recording);
    else
        return;
    if (losses->short_launches != 0) {
        (void)fputc(' ', out);
        print_count(out, losses->short_launches);
        (void)fprintf(out, " %s no time, and any that lost all are not among the calls.",
                      losses->short_launches == 1 ? "launch lost warps and has" : "launches lost warps and have");
    }
    (void)fputs(losses->needed_arena_bytes ? " Use --arena " : " Use a larger --arena", out);
    if (losses->needed_arena_bytes)
        print_size(out, losses->needed_arena_bytes);
    (void)fputs(", or arena_bytes in the host API.", out);
}

static void describe_unclosed(FILE *out, const wclk_recording *recording) {
    if (recording->losses.unclosed == 0)
        return;
    print_loss(out, recording, recording->losses.unclosed, WCLK_LOST_UNCLOSED);
    (void)fputs("were dropped, because their warps left by a PTX exit, or were still running when the recording ended, "
                "and nothing else says whose they are. Let each warp reach the end of WCLK_KERNEL's block, or return.",
                out);
}

static void describe_unbinned(FILE *out, const wclk_recording *recording) {
    if (recording->losses.unbinned == 0)
        return;
    print_loss(out, recording, recording->losses.unbinned, WCLK_LOST_UNBINNED);
    (void)fputs("were dropped, because there were more sections than the tables of -DWCLK_HISTOGRAM hold, so some "
                "sections are missing or short. Use a larger --arena, or arena_bytes in the host API.",
                out);
}

static void describe_broken_promises(FILE *out, const wclk_recording *recording) {
    if (recording->losses.broken_promises == 0 && recording->losses.lean_missed == 0)
        return;
    print_kernels(out, recording, WCLK_LOST_TO_BROKEN_PROMISE);
    (void)fprintf(out, "warps built with -DWCLK_LEAN %s all spans",
                  recording->dropped != 0 ? "could not keep" : "may not have kept");
    if (recording->losses.lean_missed != 0) {
        (void)fputs(", and at least ", out);
        print_count(out, recording->losses.lean_missed);
        (void)fputs(" were dropped", out);
    }
    (void)fputs(
        ". Such a warp keeps only those at which its first lane is present, as many as its chunk of the arena "
        "holds, and none if it leaves by a PTX exit or outlasts the recording. Build without -DWCLK_LEAN or, for "
        "more room, use a larger --arena.",
        out);
}

static void describe_capture_filter(FILE *out, const wclk_recording *recording) {
    wclk_print_capture_filters(out, &recording->catalog);
}

static void describe_sample(FILE *out, const wclk_recording *recording) {
    if (!*recording->capture_filter_text)
        return;
    bool picks_warps = false;
    bool parts_blocks = false;
    for (size_t i = 0; i < recording->catalog.sources.count; i++) {
        const wclk_capture_filter *filter = &recording->catalog.sources.items[i].capture_filter;
        picks_warps |= wclk_capture_filter_picks_warps(filter);
        parts_blocks |= filter->warps != 0 && filter->warps != UINT32_MAX;
    }
    (void)fprintf(
        out, "Only a part of the run was recorded: %s. Counts, sums and the table of kernels cover that part alone.",
        recording->capture_filter_text);
    if (picks_warps)
        (void)fputs(" A launch is timed by its recorded warps, and one with none is not seen.", out);
    if (parts_blocks)
        (void)fputs(" Waits are biased: a block's other warps do less in their markers and arrive early, so barriers "
                    "read short. --sample takes whole blocks.",
                    out);
}

static void describe_set_aside(FILE *out, const wclk_recording *recording) {
    const wclk_losses *losses = &recording->losses;
    if (recording->set_aside == 0)
        return;
    print_loss(out, recording, recording->set_aside, WCLK_LOST_SET_ASIDE);
    (void)fputs("were set aside and are in no statistic.", out);
    if (losses->moved != 0) {
        (void)fputc(' ', out);
        print_count(out, losses->moved);
        (void)fputs(" are of warps that moved to another SM, which has another counter; that follows preemption, so "
                    "record on a GPU that nothing else uses.",
                    out);
    }
    if (losses->backwards != 0) {
        (void)fputc(' ', out);
        print_count(out, losses->backwards);
        (void)fputs(" ended before they began, began before their warp, or were longer than a record holds; begin and "
                    "end a span in the same warp, and keep one with a value under 16 million cycles with -DWCLK_LEAN.",
                    out);
    }
}

static double clock_spread(const wclk_device *device) {
    if (device->clock_min_hz == 0 || device->clock_max_hz <= device->clock_min_hz)
        return 0;
    return (double)(device->clock_max_hz - device->clock_min_hz) / (double)device->clock_max_hz;
}

static void describe_clock(FILE *out, const wclk_recording *recording) {
    const wclk_device *worst = NULL;
    size_t moved = 0;
    for (size_t i = 0; i < recording->catalog.devices.count; i++) {
        const wclk_device *device = &recording->catalog.devices.items[i];
        if (clock_spread(device) <= clock_tolerance)
            continue;
        worst = !worst || clock_spread(device) > clock_spread(worst) ? device : worst;
        moved++;
    }
    if (!worst)
        return;
    (void)fprintf(out, "The SM clock of GPU %u moved between ", worst->ordinal);
    print_count(out, (worst->clock_min_hz + 500000) / 1000000);
    (void)fputs(" and ", out);
    print_count(out, (worst->clock_max_hz + 500000) / 1000000);
    (void)fputs(" MHz during the run", out);
    if (moved > 1)
        (void)fprintf(out, " (the widest of %zu that moved)", moved);
    (void)fputs(", so equal cycles are not equal times. For steady numbers, lock it with nvidia-smi --lock-gpu-clocks.",
                out);
}

typedef struct process {
    uint64_t started_unix_ns;
    uint64_t pid;
    const char *host; /* interned */
} process;

static void describe_repeats(FILE *out, const wclk_recording *recording) {
    wclk_map seen = {0};
    for (size_t i = 0; i < recording->catalog.sources.count; i++) {
        const wclk_source *source = &recording->catalog.sources.items[i];
        const process key = {source->started_unix_ns, source->pid, source->host};
        /* A host API recorder under `record` holds only part of its process's run, and has no wall time. */
        const bool is_whole_run = source->started_unix_ns != 0 && source->wall_ns != 0;
        uint32_t unused = 0;
        if (is_whole_run && wclk_map_get(&seen, &key, sizeof key, &unused)) {
            (void)fprintf(out,
                          "Process %u on %.64s is in the input more than once, as when a merge is given with its own "
                          "files. Spans that are there twice count twice.",
                          source->pid, source->host);
            break;
        }
        if (is_whole_run)
            (void)wclk_map_put(&seen, &key, sizeof key, 0);
    }
    wclk_map_free(&seen);
}

typedef struct assuming_kernels {
    wclk_assumption assumed;
    wclk_kernel_choice among;
} assuming_kernels;

static bool is_assuming(const void *context, const wclk_kernel *kernel) {
    const assuming_kernels *wanted = context;
    return (kernel->ambiguous_calls & wanted->assumed) != 0 &&
           (!wanted->among.passes || wanted->among.passes(wanted->among.context, kernel));
}

static bool has_any(const wclk_catalog *catalog, wclk_kernel_choice choice) {
    for (size_t i = 0; i < catalog->kernels.count; i++)
        if (choice.passes(choice.context, &catalog->kernels.items[i]))
            return true;
    return false;
}

static void print_assumptions(FILE *out, const wclk_catalog *catalog, wclk_kernel_choice among) {
    static const struct {
        wclk_assumption assumed;
        const char *text;
    } texts[] = {
        {WCLK_ASSUMED_LOOP,
         "warps entered WCLK_KERNEL again after a pause, and nothing showed whether a loop or a graph's replay brought "
         "them. They were counted as one call, since it "
         "is in a device function. If a graph replays it, there are too few calls and they read long. To be sure, put "
         "it at the top of the __global__ function and pass a wclk_ctx."},
        {WCLK_ASSUMED_REPLAY, "warps entered WCLK_KERNEL again after a pause, and nothing showed whether a loop or a "
                              "graph's replay brought them. They were counted as replays. If it is "
                              "in a loop, there are too many calls and they read short: put it before the loop."},
        {WCLK_ASSUMED_LATE_REPLAY, "warps entered WCLK_KERNEL again after a pause, so long that their call had been "
                                   "closed. They were counted as another, as for a graph's replay. If it is in "
                                   "a loop, there are too many calls and they read short: put it before the loop."},
        {WCLK_ASSUMED_NO_OTHER_CALLS,
         "block 0 did not enter WCLK_KERNEL in every launch. Without it, -DWCLK_HISTOGRAM can miss a graph's replays "
         "and launches that overlap, so there may be too few calls. Put WCLK_KERNEL where it always does."}};
    const char *space = "";
    for (size_t i = 0; i < WCLK_COUNT(texts); i++) {
        const wclk_kernel_choice choice = {is_assuming, &(assuming_kernels){texts[i].assumed, among}};
        if (!has_any(catalog, choice))
            continue;
        (void)fputs(space, out);
        print_chosen(out, catalog, choice);
        (void)fputs(texts[i].text, out);
        space = " ";
    }
}

static void describe_assumptions(FILE *out, const wclk_recording *recording) {
    print_assumptions(out, &recording->catalog, (wclk_kernel_choice){0});
}

typedef void describer(FILE *out, const wclk_recording *recording);

/* Gives the catalog's copy of what `describe` prints. */
static wclk_status put_in_words(wclk_recording *recording, describer *describe, const char **words) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return wclk_out_of_memory();
    describe(out, recording);
    wclk_status status = fclose(out) == 0 ? WCLK_OK : wclk_out_of_memory();
    const char *kept = text;
    if (status == WCLK_OK)
        status = wclk_catalog_intern(&recording->catalog, &kept);
    *words = status == WCLK_OK ? kept : "";
    free(text);
    return status;
}

/* Adds a warning if `describe` has anything to say. */
static wclk_status warn(wclk_recording *recording, const char *code, describer *describe) {
    wclk_diagnostic warning = {code, ""};
    WCLK_TRY(put_in_words(recording, describe, &warning.message));
    return *warning.message ? WCLK_PUSH(recording->warnings, warning) : WCLK_OK;
}

wclk_status wclk_derive_warnings(wclk_recording *recording) {
    for (size_t i = 0; i < recording->catalog.diagnostics.count; i++)
        WCLK_TRY(WCLK_PUSH(recording->warnings, recording->catalog.diagnostics.items[i]));
    WCLK_TRY(put_in_words(recording, describe_capture_filter, &recording->capture_filter_text));
    WCLK_TRY(warn(recording, "sampled", describe_sample));
    WCLK_TRY(warn(recording, "dropped", describe_drops));
    WCLK_TRY(warn(recording, "dropped", describe_unclosed));
    WCLK_TRY(warn(recording, "unbinned", describe_unbinned));
    WCLK_TRY(warn(recording, "set_aside", describe_set_aside));
    WCLK_TRY(warn(recording, "broken_promise", describe_broken_promises));
    WCLK_TRY(put_in_words(recording, describe_assumptions, &recording->ambiguous_calls_text));
    WCLK_TRY(warn(recording, "ambiguous_calls", describe_assumptions));
    WCLK_TRY(warn(recording, "repeated", describe_repeats));
    return warn(recording, "clock_moved", describe_clock);
}

static wclk_status copy_assumptions(wclk_catalog *to, const wclk_recording *recording, const char *code,
                                    wclk_kernel_choice among, const char *prefix) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return wclk_out_of_memory();
    print_assumptions(out, &recording->catalog, among);
    wclk_status status = fclose(out) == 0 ? WCLK_OK : wclk_out_of_memory();
    if (status == WCLK_OK && bytes > 0)
        status = wclk_catalog_add_diagnostic(to, code, "%s%s", prefix, text);
    free(text);
    return status;
}

wclk_status wclk_copy_warnings(wclk_catalog *to, const wclk_recording *recording, wclk_kernel_choice among,
                               const char *prefix) {
    for (size_t i = 0; i < recording->warnings.count; i++) {
        const wclk_diagnostic *warning = &recording->warnings.items[i];
        /* Both are interned. */
        WCLK_TRY(warning->message == recording->ambiguous_calls_text
                     ? copy_assumptions(to, recording, warning->code, among, prefix)
                     : wclk_catalog_add_diagnostic(to, warning->code, "%s%s", prefix, warning->message));
    }
    return WCLK_OK;
}
