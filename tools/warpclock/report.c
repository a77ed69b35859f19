/* warpclock report */
#include "filter_options.h"
#include "input.h"
#include "message.h"
#include "output_file.h"
#include "table/write.h"
#include "verbs.h"
#include "views/html/page.h"
#include "views/report/tables.h"
#include "views/report/text.h"

#include <unistd.h>

enum { HTML = WCLK_OUTPUT_FORMATS };

static struct {
    const char *output;
    int format;
    wclk_query query;
    wclk_view view;
} settings;

static wclk_status take_percentiles(const cli_option *option, const char *text) {
    return wclk_percentiles_parse(option->target, text);
}

static wclk_status take_keys(const cli_option *option, const char *text) {
    return wclk_keys_parse(option->target, text);
}

static wclk_status take_mark(const cli_option *option, const char *text) {
    return wclk_between_add_mark(option->target, text);
}

static const cli_option options[] = {
    {"format", 'f', WCLK_OUTPUT_NAMES "|html", "text unless given", cli_take_choice, &settings.format},
    {"output", 'o', "FILE", "write here instead of to stdout", cli_take_text, &settings.output},
    CLI_FILTER_OPTIONS(settings.query.filter),
    {"by", 0, WCLK_BY_NAMES, "split each section into groups; repeat it or use commas for several keys", take_keys,
     &settings.query.by},
    {"within", 0, "GLOB", "with --by iteration: count from 0 again in each span of these sections", cli_take_text,
     &settings.query.within},
    {"between", 0, "A B", "the latency from mark A to the mark B of the same launch, block and value", take_mark,
     &settings.query.between},
    {"across-blocks", 0, NULL, "let --between pair marks of different blocks", cli_take_switch,
     &settings.query.between.across_blocks},
    {"outliers", 0, "N", "list the N slowest spans, with who ran them and when", cli_take_count,
     &settings.query.outliers},
    {"self", 0, NULL, "work out self time even above 2,000,000 spans", cli_take_switch, &settings.query.self},
    {"subtract-overhead", 0, NULL, "take the markers' own cost off every span", cli_take_switch,
     &settings.query.subtract_overhead},
    {"sort", 0, WCLK_SORT_NAMES, "the order of sections and groups; line unless given", cli_take_choice,
     &settings.query.sort},
    {"unit", 0, WCLK_UNIT_NAMES, "the unit of a text, Markdown or HTML report; both unless given", cli_take_choice,
     &settings.view.unit},
    {"percentiles", 0, "LIST", "such as 50,95,99.9", take_percentiles, &settings.view.percentiles},
    {0},
};

static wclk_status print(FILE *out, const wclk_report *report, const wclk_view *view) {
    if (settings.format == WCLK_OUTPUT_TEXT)
        return wclk_text_report(out, report, view);
    if (settings.format == HTML) {
        wclk_status status = wclk_html_report(out, report, view, &cli_scan_progress);
        cli_progress("", 1);
        return status;
    }
    const wclk_report_tables tables = wclk_report_tables_make(report, view, settings.format != WCLK_OUTPUT_MARKDOWN);
    return wclk_write_result(out, settings.format, wclk_report_document(&tables), wclk_report_main_table(&tables),
                             view->unit);
}

/* Warnings come last, where a long report does not scroll them away. */
static wclk_status write_report(FILE *out, const wclk_recording *recording) {
    if (settings.format == HTML && isatty(fileno(out)))
        return wclk_fail(WCLK_ERR_ARGUMENT, "an HTML report is for a browser, not a terminal. Add -o report.html.");
    wclk_report report;
    wclk_status status = wclk_report_build(&report, recording, &settings.query, &cli_scan_progress);
    cli_progress("", 1);
    settings.view.colour = cli_wants_colour(out);
    if (status == WCLK_OK)
        status = print(out, &report, &settings.view);
    (void)fflush(out);
    cli_warn_of("report", report.warnings.diagnostics.items, report.warnings.diagnostics.count);
    wclk_report_free(&report);
    return status;
}

static int run(int count, char **paths) {
    wclk_status status = cli_write_view(settings.output, settings.format, paths, count, write_report);
    wclk_filter_free(&settings.query.filter);
    return cli_exit_status(status);
}

const cli_verb cli_report = {
    .name = "report",
    .operands = "FILE...",
    .summary = "show each section's statistics and histogram",
    .description = "Shows how long each section took: a table for each kernel, and a histogram for each section.\n"
                   "FILE is a recording or a CSV of spans. Several files are reported as one.",
    .example = "warpclock report gemm.wclk\n"
               "warpclock report gemm.wclk --section 'load*' --by sm --sort p99 --outliers 10\n"
               "warpclock report gemm.wclk --format html -o gemm.html",
    .options = options,
    .min_operands = 1,
    .run = run,
};
