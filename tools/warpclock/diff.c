/* warpclock diff */
#include "views/diff/print.h"

#include "filter_options.h"
#include "input.h"
#include "message.h"
#include "output_file.h"
#include "table/write.h"
#include "verbs.h"
#include "views/diff/names.h"
#include "views/diff/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAMED_FAILURES = 10, HISTOGRAM_MEMORY_BYTES = 24 << 20 };

static struct {
    const char *output;
    int format;
    wclk_filter filter;
    wclk_measures measures;
    wclk_pair_requests pairs;
} settings = {.measures = WCLK_USUAL_MEASURES};

static wclk_status take_gates(const cli_option *option, const char *text) {
    return wclk_gates_parse(option->target, text);
}

static wclk_status take_pair(const cli_option *option, const char *text) {
    return wclk_pair_requests_parse(option->target, text);
}

static const cli_option options[] = {
    {"fail-above", 0, "LIMITS", "exit with 1 on a larger slowdown: time=5%,p99=20%; may be repeated", take_gates,
     &settings.measures},
    {"pair", 0, "A=B", "compare kernel A with kernel B, by name or glob; may be repeated", take_pair, &settings.pairs},
    {"format", 'f', WCLK_OUTPUT_NAMES, "text unless given", cli_take_choice, &settings.format},
    {"output", 'o', "FILE", "write here instead of to stdout", cli_take_text, &settings.output},
    CLI_FILTER_OPTIONS(settings.filter),
    {0},
};

/* The result may have gone to a file, and a job's log should still say why it failed. */
static void name_failures(const wclk_diff *diff) {
    size_t named = 0;
    bool lacks_partner = false;
    for (const wclk_diff_row *row = diff->rows.items; row < diff->rows.items + diff->rows.count; row++) {
        const char *kernel = row->kernels[row->outcomes ? WCLK_AFTER : WCLK_BEFORE];
        for (size_t i = 0; i < diff->measures->count && row->outcomes; i++)
            if (row->outcomes[i].verdict == WCLK_FAILED && named++ < NAMED_FAILURES)
                cli_say("%.200s%sthe %s of '%.200s' changed by %s, above its limit of %g%%", kernel,
                        *kernel ? ": " : "", diff->measures->items[i].name, row->name,
                        wclk_diff_cells_of(diff, row, i).change.text, row->outcomes[i].limit * 100);
        if (row->outcomes || row->verdict != WCLK_FAILED)
            continue;
        lacks_partner = true;
        if (named++ < NAMED_FAILURES)
            cli_say("%.200s%s'%.200s' has no partner after, so its gate fails", kernel, *kernel ? ": " : "", row->name);
    }
    if (named > NAMED_FAILURES)
        cli_say("%zu more gates failed", named - NAMED_FAILURES);
    if (lacks_partner)
        cli_say("--pair A=B pairs a kernel that was renamed, and --kernel and --section choose what to compare");
}

static wclk_status print(FILE *out, const wclk_diff *diff) {
    if (settings.format == WCLK_OUTPUT_TEXT)
        return wclk_diff_text(out, diff, cli_wants_colour(out));
    if (settings.format == WCLK_OUTPUT_MARKDOWN)
        return wclk_diff_markdown(out, diff);
    WCLK_TRY(wclk_write_result(out, settings.format, wclk_diff_document(diff), wclk_diff_rows(diff), WCLK_UNIT_TIME));
    return diff->histograms->status;
}

static wclk_status write_diff(FILE *out, char *const *paths, const wclk_dataset *before, const wclk_dataset *after,
                              bool *failed) {
    wclk_catalog *const catalogs[] = {&before->recording->catalog, &after->recording->catalog};
    WCLK_TRY(wclk_diff_prepare_names(catalogs, &settings.pairs, &settings.filter));
    wclk_diff diff = {.files = {paths[WCLK_BEFORE], paths[WCLK_AFTER]},
                      .recordings = {before->recording, after->recording},
                      .filter = &settings.filter,
                      .measures = &settings.measures,
                      .requests = &settings.pairs,
                      .progress = &cli_scan_progress,
                      .memory_bytes = HISTOGRAM_MEMORY_BYTES};
    wclk_status status = wclk_diff_build(&diff);
    cli_progress("", 1);
    if (status == WCLK_OK && settings.format != WCLK_OUTPUT_JSON)
        status = wclk_diff_show_short_names(&diff, catalogs);
    if (status == WCLK_OK) {
        status = print(out, &diff);
        (void)fflush(out);
        cli_warn_of("diff", diff.warnings.diagnostics.items, diff.warnings.diagnostics.count);
        name_failures(&diff);
    }
    *failed = diff.failures > 0;
    wclk_diff_free(&diff);
    return status;
}

static wclk_status open_side(wclk_dataset *side, const char *path) {
    return wclk_dataset_open_counts(side, &path, 1, &cli_observer);
}

static wclk_status diff_files(char *const *paths, bool *failed) {
    bool is_one_run = settings.pairs.count && strcmp(paths[WCLK_BEFORE], paths[WCLK_AFTER]) == 0;
    cli_output output;
    WCLK_TRY(cli_output_open(&output, settings.output, paths, WCLK_SIDES));
    wclk_dataset before;
    wclk_status status = open_side(&before, paths[WCLK_BEFORE]);
    if (status == WCLK_OK && is_one_run) {
        status = write_diff(output.stream, paths, &before, &before, failed);
    } else if (status == WCLK_OK) {
        wclk_dataset after;
        status = open_side(&after, paths[WCLK_AFTER]);
        if (status == WCLK_OK)
            status = write_diff(output.stream, paths, &before, &after, failed);
        wclk_dataset_close(&after);
    }
    status = cli_output_close(&output, status);
    wclk_dataset_close(&before);
    return status;
}

static int run(int count, char **paths) {
    bool failed = false;
    wclk_status status = count == WCLK_SIDES || settings.pairs.count
                             ? diff_files((char *[]){paths[0], paths[count - 1]}, &failed)
                             : wclk_fail(WCLK_ERR_ARGUMENT,
                                         "diff needs a second file, or --pair A=B to compare two kernels of this one");
    wclk_pair_requests_free(&settings.pairs);
    wclk_filter_free(&settings.filter);
    return status == WCLK_OK && failed ? CLI_EXIT_GATE_FAILED : cli_exit_status(status);
}

const cli_verb cli_diff = {
    .name = "diff",
    .operands = "BEFORE [AFTER]",
    .summary = "compare two runs or kernels, and fail on a slowdown",
    .description =
        "Shows the change in each kernel's time and tail and in each section: p50, p99 and mean, and both\n"
        "histograms on one axis. With three or more launches on each side, every change has a 95% interval.\n"
        "Each file is a recording or a CSV. With --pair, one file is enough.",
    .example = "warpclock diff main.wclk branch.wclk\n"
               "warpclock diff main.wclk branch.wclk --fail-above time=5% --format markdown -o summary.md\n"
               "warpclock diff variants.wclk --pair 'naive=tiled*'",
    .options = options,
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};
