/* warpclock merge */
#include "format/merge.h"

#include "input.h"
#include "message.h"
#include "output_file.h"
#include "verbs.h"
#include "views/report/report.h"

static const char *output_path;
static bool histograms_only;

static const cli_option options[] = {
    {"output", 'o', "FILE", "the recording to write; required", cli_take_text, (void *)&output_path},
    {"histograms-only", 0, NULL, "keep each GPU's histograms and no single spans, for a small file", cli_take_switch,
     &histograms_only},
    {0},
};

static wclk_status merge_into(const cli_output *output, char **paths, int count) {
    if (!*output->file.final_path)
        return wclk_fail(WCLK_ERR_ARGUMENT, "merge writes a recording, so it needs -o with the name of a file");
    wclk_dataset input;
    wclk_status status = cli_open_dataset(&input, paths, count);
    if (status == WCLK_OK) {
        cli_warn_of("report", input.recording->warnings.items, input.recording->warnings.count);
        if (histograms_only && wclk_has_snapshot(input.recording))
            cli_warn("--histograms-only leaves out the snapshot. Keep the input for `warpclock where`.");
        status = wclk_merge_recording(input.recording, histograms_only, output->file.path, &cli_scan_progress);
        cli_progress("", 1);
    }
    wclk_dataset_close(&input);
    return status;
}

static int run(int count, char **paths) {
    cli_output output;
    wclk_status status = cli_output_open(&output, output_path, paths, count);
    if (status == WCLK_OK)
        status = cli_output_close(&output, merge_into(&output, paths, count));
    return cli_exit_status(status);
}

const cli_verb cli_merge = {
    .name = "merge",
    .operands = "FILE... -o OUT",
    .summary = "join runs or ranks into one recording",
    .description = "Writes one recording that reports the same as all the FILEs together.\n"
                   "FILE is a recording or a CSV of spans.",
    .example = "warpclock merge rank*.wclk -o job.wclk\n"
               "warpclock merge rank*.wclk --histograms-only -o small.wclk",
    .options = options,
    .min_operands = 1,
    .run = run,
};
