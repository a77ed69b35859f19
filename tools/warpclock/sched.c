/* warpclock sched */
#include "filter_options.h"
#include "input.h"
#include "message.h"
#include "output_file.h"
#include "table/write.h"
#include "verbs.h"
#include "views/sched/tables.h"
#include "views/sched/text.h"

#include <stdlib.h>
#include <string.h>

static struct {
    const char *output;
    int format;
    wclk_sched_query query;
} settings;

static wclk_status take_table(const cli_option *option, const char *text) {
    int id = 0;
    WCLK_TRY(cli_take_choice(&(cli_option){.value = WCLK_SCHED_TABLE_NAMES, .target = &id}, text));
    *(unsigned *)option->target |= 1U << id;
    return WCLK_OK;
}

static const cli_option options[] = {
    {"format", 'f', WCLK_OUTPUT_NAMES, "text unless given", cli_take_choice, &settings.format},
    {"output", 'o', "FILE", "write here instead of to stdout", cli_take_text, &settings.output},
    CLI_FILTER_OPTIONS(settings.query.filter),
    {"table", 0, WCLK_SCHED_TABLE_NAMES, "only this table, in full; may be repeated, except for CSV", take_table,
     &settings.query.tables},
    {"per-sm", 0, NULL, "give occupancy, timeline and overlap for each SM", cli_take_switch, &settings.query.per_sm},
    {"barrier", 0, "GLOB", "sections that hold a barrier; *[Bb]arrier* and *syncthreads* unless given", cli_take_glob,
     &settings.query.barriers},
    {"overlap", 0, "A B", "the share of time in which section A, B, both or neither is open on an SM", cli_take_glob,
     &settings.query.overlap},
    {0},
};

static wclk_status print(FILE *out, const wclk_sched *sched) {
    if (settings.format == WCLK_OUTPUT_TEXT)
        return wclk_text_sched(out, sched, cli_wants_colour(out));
    return wclk_write_result(out, settings.format, wclk_sched_document(sched), wclk_sched_main_table(sched),
                             WCLK_UNIT_TIME);
}

static wclk_status write_tables(FILE *out, const wclk_recording *recording) {
    wclk_sched sched;
    wclk_status status = wclk_sched_build(&sched, recording, &settings.query, &cli_scan_progress);
    cli_progress("", 1);
    if (status == WCLK_OK)
        status = print(out, &sched);
    (void)fflush(out);
    cli_warn_of("sched", sched.warnings.diagnostics.items, sched.warnings.diagnostics.count);
    wclk_sched_free(&sched);
    return status;
}

static wclk_status study_files(char **paths, int count) {
    if (settings.format == WCLK_OUTPUT_CSV && !wclk_sched_choose_table(&settings.query))
        return wclk_fail(WCLK_ERR_ARGUMENT, "a CSV holds one table: give one --table or --overlap, or --format json");
    return cli_write_view(settings.output, settings.format, paths, count, write_tables);
}

static int run(int count, char **paths) {
    wclk_status status = study_files(paths, count);
    wclk_filter_free(&settings.query.filter);
    free(settings.query.barriers.items);
    free(settings.query.overlap.items);
    return cli_exit_status(status);
}

const cli_verb cli_sched = {
    .name = "sched",
    .operands = "FILE...",
    .summary = "show block placement and warp scheduling",
    .description =
        "Shows where and when blocks ran, how full the SMs were, how fairly each scheduler served its warps,\n"
        "who came last to barriers, and how far two sections overlapped. The tables are launches, blocks,\n"
        "warps, occupancy, timeline, fairness, ages, slots, crowding, barriers, arrivals, pairs and overlap.",
    .example = "warpclock sched gemm.wclk --overlap 'load tile' multiply\n"
               "warpclock sched gemm.wclk --launch 0 --table blocks --format csv",
    .options = options,
    .min_operands = 1,
    .run = run,
};
