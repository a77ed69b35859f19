/* warpclock export */
#include "views/export/export.h"

#include "filter_options.h"
#include "input.h"
#include "message.h"
#include "output_file.h"
#include "query/short_names.h"
#include "verbs.h"
#include "views/export/csv.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FORMAT_NAMES "csv|perfetto|chrome|hgrm|folded"
static wclk_status (*const formats[])(FILE *, wclk_selection *) = {
    wclk_export_csv, wclk_export_perfetto, wclk_export_chrome, wclk_export_hgrm, wclk_export_folded};

static struct {
    const char *output;
    char *torch_path;
    int format;
    wclk_filter filter;
} settings = {.format = -1};

static const cli_option options[] = {
    {"format", 'f', FORMAT_NAMES, "required", cli_take_choice, &settings.format},
    {"output", 'o', "FILE", "write here instead of to stdout", cli_take_text, &settings.output},
    {"merge-with", 0, "TRACE.json", "with chrome: put the spans under their kernels in this PyTorch profiler trace",
     cli_take_text, &settings.torch_path},
    CLI_FILTER_OPTIONS(settings.filter),
    {0},
};

static wclk_status export_to(FILE *out, char **paths, int count) {
    if (formats[settings.format] == wclk_export_perfetto && isatty(fileno(out)))
        return wclk_fail(WCLK_ERR_ARGUMENT, "a Perfetto trace is binary, and this is a terminal. Give -o FILE.");
    wclk_dataset input;
    wclk_status status = cli_open_dataset(&input, paths, count);
    if (status == WCLK_OK) {
        wclk_show_short_names(&input.recording->catalog);
        wclk_selection selection = {input.recording, &settings.filter, .progress = &cli_scan_progress};
        status = wclk_copy_warnings(&selection.warnings, input.recording, wclk_filter_kernels(&settings.filter), "");
        if (status == WCLK_OK)
            status = settings.torch_path ? wclk_export_chrome_into(out, &selection, settings.torch_path)
                                         : formats[settings.format](out, &selection);
        cli_progress("", 1);
        (void)fflush(out);
        cli_warn_of("report", selection.warnings.diagnostics.items, selection.warnings.diagnostics.count);
        wclk_catalog_free(&selection.warnings);
    }
    wclk_dataset_close(&input);
    return status;
}

static wclk_status open_output(cli_output *output, char **paths, int count) {
    char **inputs = calloc((size_t)count + 1, sizeof *inputs);
    if (!inputs)
        return wclk_out_of_memory();
    memcpy(inputs, paths, (size_t)count * sizeof *inputs);
    inputs[count] = settings.torch_path;
    wclk_status status = cli_output_open(output, settings.output, inputs, count + (settings.torch_path != NULL));
    free(inputs);
    return status;
}

static wclk_status export_files(char **paths, int count) {
    if (settings.format < 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "export needs --format " FORMAT_NAMES);
    if (settings.torch_path && formats[settings.format] != wclk_export_chrome)
        return wclk_fail(WCLK_ERR_ARGUMENT, "--merge-with writes JSON, so it needs --format chrome");
    cli_output output;
    WCLK_TRY(open_output(&output, paths, count));
    return cli_output_close(&output, export_to(output.stream, paths, count));
}

static int run(int count, char **paths) {
    wclk_status status = export_files(paths, count);
    wclk_filter_free(&settings.filter);
    return cli_exit_status(status);
}

const cli_verb cli_export = {
    .name = "export",
    .operands = "FILE...",
    .summary = "write spans for Perfetto, pandas and other tools",
    .description = "Writes a recording or a CSV in a format that another tool reads:\n"
                   "  csv       one row for each span, for pandas or a spreadsheet\n"
                   "  perfetto  a timeline by GPU, SM and warp, for Perfetto\n"
                   "  chrome    the same as JSON, for viewers of the Trace Event Format\n"
                   "  hgrm      one section's percentiles, for HdrHistogram's plotters\n"
                   "  folded    stacks by self time, for a flame graph",
    .example = "warpclock export gemm.wclk --format perfetto --sm 0-3 -o gemm.pftrace\n"
               "warpclock export gemm.wclk --format hgrm --section 'load tile' -o load.hgrm\n"
               "warpclock export run.wclk --format chrome --merge-with torch.json -o both.json",
    .options = options,
    .min_operands = 1,
    .run = run,
};
