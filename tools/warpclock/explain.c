/* warpclock explain */
#include "filter_options.h"
#include "input.h"
#include "message.h"
#include "output_file.h"
#include "table/write.h"
#include "verbs.h"
#include "views/explain/tables.h"
#include "views/explain/text.h"

static struct {
    const char *output;
    int format;
    bool sass;
    wclk_filter filter;
} settings;

static const cli_option options[] = {
    {"format", 'f', WCLK_OUTPUT_NAMES, "text unless given", cli_take_choice, &settings.format},
    {"output", 'o', "FILE", "write here instead of to stdout", cli_take_text, &settings.output},
    {"sass", 0, NULL, "list each section's instructions, in text and JSON", cli_take_switch, &settings.sass},
    {"kernel", 'k', "GLOB", "only these kernels; may be repeated", cli_take_glob, &settings.filter.kernels},
    {"section", 's', "GLOB", "only these sections; may be repeated", cli_take_glob, &settings.filter.sections},
    {0},
};

static wclk_status choose_and_warn(wclk_explanation *explanation, const wclk_catalog *catalog) {
    for (uint32_t id = 0; id < catalog->sections.count; id++) {
        const wclk_section *section = &catalog->sections.items[id];
        if (section->kind != WCLK_SECTION_SPAN || !wclk_filter_passes_section(&settings.filter, catalog, id))
            wclk_explanation_drop(explanation, id);
        else if (wclk_explanation_find(explanation, id))
            WCLK_TRY(wclk_warn_of_code(explanation, id, false, &explanation->warnings));
        else
            WCLK_TRY(wclk_catalog_add_diagnostic(
                &explanation->warnings, "unexplained",
                "%.200s: the markers of '%.200s' were not found in the machine code that was kept.",
                catalog->kernels.items[section->kernel].name, section->name));
    }
    return WCLK_OK;
}

static wclk_status print(FILE *out, const wclk_explanation *explanation) {
    cli_warn_of("explain", explanation->warnings.diagnostics.items, explanation->warnings.diagnostics.count);
    if (settings.format != WCLK_OUTPUT_TEXT)
        return wclk_write_result(out, settings.format, wclk_explain_document(explanation, settings.sass),
                                 wclk_explain_sections(explanation, false), WCLK_UNIT_TIME);
    wclk_explain_write_text(out, explanation, settings.sass, cli_wants_colour(out));
    return WCLK_OK;
}

static wclk_status explain(FILE *out, const wclk_recording *recording) {
    const wclk_catalog *catalog = &recording->catalog;
    if (catalog->listings.count == 0)
        return wclk_fail(WCLK_ERR_EMPTY, "the input holds no machine code. `warpclock record` keeps it if it finds "
                                         "nvdisasm, except for builds with -G, -DWCLK_HISTOGRAM or -DWCLK_FLIGHT");
    WCLK_TRY(wclk_filter_check(&settings.filter, catalog));
    wclk_explanation explanation;
    wclk_status status = wclk_explain(&explanation, catalog);
    if (status == WCLK_OK)
        status = wclk_copy_warnings(&explanation.warnings, recording, wclk_filter_kernels(&settings.filter), "");
    if (status == WCLK_OK)
        status = choose_and_warn(&explanation, catalog);
    if (status == WCLK_OK)
        status = print(out, &explanation);
    wclk_explanation_free(&explanation);
    return status;
}

static int run(int count, char **paths) {
    const wclk_status status = cli_write_view(settings.output, settings.format, paths, count, explain);
    wclk_filter_free(&settings.filter);
    return cli_exit_status(status);
}

const cli_verb cli_explain = {
    .name = "explain",
    .operands = "FILE...",
    .summary = "show what each section's machine code holds",
    .description =
        "Counts the instructions between each section's two clock reads by kind, and says which loads cross\n"
        "its ends. In a build with -lineinfo it also gives their source lines.",
    .example = "warpclock explain run.wclk\n"
               "warpclock explain run.wclk --section load --sass",
    .options = options,
    .min_operands = 1,
    .run = run,
};
