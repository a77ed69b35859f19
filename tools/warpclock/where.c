/* warpclock where */
#include "filter_options.h"
#include "input.h"
#include "message.h"
#include "output_file.h"
#include "table/write.h"
#include "verbs.h"
#include "views/where/tables.h"
#include "views/where/text.h"

static struct {
    const char *output;
    int format;
    bool all;
    wclk_filter filter;
} settings;

/* A snapshot does not know launches, so this is not CLI_FILTER_OPTIONS. */
static const cli_option options[] = {
    {"format", 'f', WCLK_OUTPUT_NAMES, "text unless given", cli_take_choice, &settings.format},
    {"output", 'o', "FILE", "write here instead of to stdout", cli_take_text, &settings.output},
    {"all", 'a', NULL, "list every group and every warp, with its last spans", cli_take_switch, &settings.all},
    {"kernel", 'k', "GLOB", "only warps of these kernels; may be repeated", cli_take_glob, &settings.filter.kernels},
    {"role", 0, "GLOB", "only warps in these roles; may be repeated", cli_take_glob, &settings.filter.roles},
    {"sm", 0, "LIST", "only warps on these SMs: 0,4-7", cli_take_ranges, &settings.filter.sms},
    {"block", 0, "LIST", "only warps of these blocks, by linear index", cli_take_ranges, &settings.filter.blocks},
    {"warp", 0, "LIST", "only these warps of each block", cli_take_ranges, &settings.filter.warps},
    {0},
};

/* A CSV lists every warp, since nothing in it could say that some were left out. */
static wclk_status print(FILE *out, const wclk_where *where) {
    if (settings.format == WCLK_OUTPUT_TEXT)
        return wclk_where_write_text(out, where, settings.all, cli_wants_colour(out));
    return wclk_write_result(out, settings.format, wclk_where_document(where, settings.all),
                             wclk_where_groups(where, true), WCLK_UNIT_TIME);
}

static wclk_status write_places(FILE *out, const wclk_recording *recording) {
    WCLK_TRY(wclk_filter_bind_roles(&settings.filter, &recording->catalog));
    wclk_where where;
    wclk_status status = wclk_where_build(&where, recording, &settings.filter, &cli_scan_progress);
    cli_progress("", 1);
    /* First, and also on a failure: one of them names the fault. */
    cli_warn_of("where", where.warnings.items, where.warnings.count);
    if (status == WCLK_OK)
        status = print(out, &where);
    wclk_where_free(&where);
    return status;
}

static int run(int count, char **paths) {
    const wclk_status status = cli_write_view(settings.output, settings.format, paths, count, write_places);
    wclk_filter_free(&settings.filter);
    return cli_exit_status(status);
}

const cli_verb cli_where = {
    .name = "where",
    .operands = "FILE...",
    .summary = "show where each warp stood at a hang or a fault",
    .description =
        "Groups the warps of each GPU's latest snapshot by the section that they are in. The rarest come\n"
        "first, and warps that have been at a place much longer than the rest are a group of their own.\n"
        "Without -DWCLK_FLIGHT open sections are unknown, and warps are grouped by the span that they ended last.",
    .example = "warpclock where hang.wclk\n"
               "warpclock where hang.wclk --block 17 --all",
    .options = options,
    .min_operands = 1,
    .run = run,
};
