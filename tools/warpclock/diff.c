/* warpclock diff */
#include "views/diff/print.h"

#include "filter_options.h"
#include "input.h"
#include "message.h"
#include "output_file.h"
#include "table/write.h"
#include "verbs.h"
#include "views/diff/tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAMED_FAILURES = 10 };

static struct {
    const char *output;
    int format;
    wclk_filter filter;
    wclk_measures measures;
} settings = {.measures = WCLK_USUAL_MEASURES};

static wclk_status take_gates(const cli_option *option, const char *text) {
    return wclk_gates_parse(option->target, text);
}

static const cli_option options[] = {
    {"fail-above", 0, "LIMITS", "exit with 1 if a section slows by more: p50=5%,p99=20%; may be repeated", take_gates,
     &settings.measures},
    {"format", 'f', WCLK_OUTPUT_NAMES, "text unless given", cli_take_choice, &settings.format},
    {"output", 'o', "FILE", "write here instead of to stdout", cli_take_text, &settings.output},
    CLI_FILTER_OPTIONS(settings.filter),
    {0},
};

/* The result may have gone to a file, and a job's log should still say why it failed. */
static void name_failures(const wclk_diff *diff) {
    size_t named = 0;
    for (const wclk_diff_row *row = diff->rows.items; row < diff->rows.items + diff->matched; row++)
        for (size_t i = 0; i < diff->measures->count; i++)
            if (row->verdicts[i] == WCLK_FAILED && named++ < NAMED_FAILURES)
                cli_say("%.200s%sthe %s of '%.200s' changed by %s, above its limit of %g%%", row->kernel,
                        *row->kernel ? ": " : "", diff->measures->items[i].name, row->name,
                        wclk_diff_cells_of(diff, row, i).change.text, diff->measures->items[i].limit * 100);
    if (named > NAMED_FAILURES)
        cli_say("%zu more are above their limits", named - NAMED_FAILURES);
}

static wclk_status print(FILE *out, const wclk_diff *diff) {
    if (settings.format == WCLK_OUTPUT_TEXT)
        return wclk_diff_text(out, diff, cli_wants_colour(out));
    if (settings.format == WCLK_OUTPUT_MARKDOWN)
        return wclk_diff_markdown(out, diff);
    return wclk_write_result(out, settings.format, wclk_diff_document(diff), wclk_diff_sections(diff), WCLK_UNIT_TIME);
}

static wclk_status write_diff(FILE *out, char **paths, const wclk_dataset *before, const wclk_dataset *after,
                              bool *failed) {
    wclk_diff diff = {.files = {paths[WCLK_BEFORE], paths[WCLK_AFTER]},
                      .recordings = {before->recording, after->recording},
                      .filter = &settings.filter,
                      .measures = &settings.measures,
                      .progress = &cli_scan_progress};
    wclk_status status = wclk_diff_build(&diff);
    cli_progress("", 1);
    if (status == WCLK_OK) {
        status = print(out, &diff);
        (void)fflush(out);
        cli_warn_of(diff.warnings.diagnostics.items, diff.warnings.diagnostics.count);
        name_failures(&diff);
    }
    *failed = diff.failures > 0;
    wclk_diff_free(&diff);
    return status;
}

static wclk_status diff_files(char **paths, bool *failed) {
    cli_output output;
    WCLK_TRY(cli_output_open(&output, settings.output, paths, WCLK_SIDES));
    wclk_dataset before;
    wclk_status status = cli_open_dataset(&before, &paths[WCLK_BEFORE], 1);
    if (status == WCLK_OK) {
        wclk_dataset after;
        status = cli_open_dataset(&after, &paths[WCLK_AFTER], 1);
        if (status == WCLK_OK)
            status = write_diff(output.stream, paths, &before, &after, failed);
        wclk_dataset_close(&after);
    }
    status = cli_output_close(&output, status);
    wclk_dataset_close(&before);
    return status;
}

static int run(int count, char **paths) {
    (void)count;
    bool failed = false;
    wclk_status status = diff_files(paths, &failed);
    wclk_filter_free(&settings.filter);
    return status == WCLK_OK && failed ? CLI_EXIT_GATE_FAILED : cli_exit_status(status);
}

const cli_verb cli_diff = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "compare two runs, and fail if a section slowed",
    .description = "Shows each section's change in p50, p99 and mean, and both histograms on one axis. With three or\n"
                   "more launches on each side, every change has a 95% interval. Each file is a recording or a CSV.",
    .example = "warpclock diff main.wclk branch.wclk\n"
               "warpclock diff main.wclk branch.wclk --fail-above p50=5% --format markdown -o summary.md",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
