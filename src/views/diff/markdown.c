/* GitHub's Markdown, for a pull request or a job summary. */
#include "table/markdown.h"
#include "views/diff/print.h"

#include <string.h>

static void write_title(wclk_markdown *to, const char *before, const wclk_diff_row *row) {
    (void)fputs(before, to->out);
    wclk_markdown_code(to, " ", row->name, false);
    wclk_markdown_code(to, " in ", row->kernels[row->sides[WCLK_AFTER].kernel != NULL], false);
    wclk_markdown_code(to, wclk_diff_is_timer(row) ? " with " : " at ", wclk_diff_place_of(row).text, false);
    (void)fputc('\n', to->out);
}

static void write_table_head(wclk_markdown *to, const wclk_diff_row *row) {
    wclk_markdown_code(to, "\n### ", wclk_diff_kernel_title(row->kernels[WCLK_BEFORE]), false);
    if (strcmp(row->kernels[WCLK_BEFORE], row->kernels[WCLK_AFTER]) != 0)
        wclk_markdown_code(to, " → ", wclk_diff_kernel_title(row->kernels[WCLK_AFTER]), false);
    if (!wclk_diff_is_timer(row))
        (void)fprintf(to->out, "\n\nLaunches: %s before, %s after.",
                      wclk_figure_count(row->sides[WCLK_BEFORE].launches).text,
                      wclk_figure_count(row->sides[WCLK_AFTER].launches).text);
    (void)fputs("\n\n| section | statistic | before | after | change | 95% interval | verdict |\n"
                "| --- | --- | ---: | ---: | ---: | ---: | --- |\n",
                to->out);
}

static void write_table_rows(wclk_markdown *to, const wclk_diff *diff, const wclk_diff_row *row) {
    for (size_t i = 0; i < diff->measures->count; i++) {
        wclk_diff_cells cells = wclk_diff_cells_of(diff, row, i);
        const char *bold = row->outcomes[i].verdict == WCLK_FAILED ? "**" : "";
        (void)fputc('|', to->out);
        wclk_markdown_code(to, " ", i == 0 ? row->name : i == 1 ? wclk_diff_place_of(row).text : "", true);
        (void)fprintf(to->out, " | %s%s | %s | %s | %s | %s | %s%s%s%s%s |\n", diff->measures->items[i].name,
                      row->in_cycles ? ", cycles" : "", cells.before.text, cells.after.text, cells.change.text,
                      cells.interval.text, cells.trend, *cells.trend && *cells.gate.text ? ", " : "", bold,
                      cells.gate.text, bold);
    }
}

static void write_pairs(wclk_markdown *to, const wclk_diff *diff) {
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const wclk_kernel_pair *pair = &diff->pairs.items[i];
        wclk_markdown_code(to, i ? "- Paired " : "\n- Paired ", wclk_diff_kernel_title(pair->names[WCLK_BEFORE]),
                           false);
        wclk_markdown_code(to, " with ", wclk_diff_kernel_title(pair->names[WCLK_AFTER]), false);
        (void)fprintf(to->out, " (%s).\n", wclk_diff_reason_of(pair));
    }
}

static void write_notes(wclk_markdown *to, const wclk_diff *diff) {
    (void)fputs(diff->warnings.diagnostics.count ? "\n" : "", to->out);
    for (const wclk_diff_row *row = diff->rows.items + diff->matched; row < diff->rows.items + diff->rows.count;
         row++) {
        const char *only = row->sides[WCLK_BEFORE].kernel ? "- Only before:" : "- Only after:";
        write_title(to, row->verdict == WCLK_FAILED ? "- **FAILS.** Only before:" : only, row);
    }
    wclk_markdown_warnings(to, diff->warnings.diagnostics.items, diff->warnings.diagnostics.count);
}

wclk_status wclk_diff_markdown(FILE *out, const wclk_diff *diff) {
    wclk_markdown to = {.out = out};
    const wclk_diff_row *rows = diff->rows.items;
    wclk_markdown_code(&to, "Before: ", diff->files[WCLK_BEFORE], false);
    wclk_markdown_code(&to, ". After: ", diff->files[WCLK_AFTER], false);
    (void)fprintf(out, diff->failures ? ". **%zu gate%s failed.**\n" : ".\n", diff->failures,
                  diff->failures == 1 ? "" : "s");
    write_pairs(&to, diff);
    for (size_t i = 0, end = 0; i < diff->matched; i++) {
        if (i == end) {
            end = wclk_diff_pair_end(diff, i);
            write_table_head(&to, &rows[i]);
        }
        write_table_rows(&to, diff, &rows[i]);
    }
    write_notes(&to, diff);
    (void)fputs("\n<details><summary>Histograms</summary>\n", out);
    for (size_t i = 0; i < diff->matched; i++) {
        if (rows[i].subject != WCLK_OF_SECTION)
            continue;
        write_title(&to, "\n####", &rows[i]);
        (void)fputs("\n```\n", out);
        WCLK_TRY(wclk_print_histogram_pair(out, diff, &rows[i], false, 0));
        (void)fputs("```\n", out);
    }
    (void)fputs("\n</details>\n", out);
    return to.out_of_memory ? wclk_out_of_memory() : WCLK_OK;
}
