/* GitHub's Markdown, for a pull request or a job summary. */
#include "table/markdown.h"
#include "views/diff/print.h"

#include <string.h>

static void write_title(wclk_markdown *to, const char *before, const wclk_diff_row *row) {
    (void)fputs(before, to->out);
    wclk_markdown_code(to, " ", row->name, false);
    wclk_markdown_code(to, " in ", row->kernel, false);
    wclk_markdown_code(to, wclk_diff_is_timer(row) ? " with " : " at ", wclk_diff_place_of(row).text, false);
    (void)fputc('\n', to->out);
}

static void write_table_head(wclk_markdown *to, const wclk_diff_row *row) {
    wclk_markdown_code(to, "\n### ", *row->kernel ? row->kernel : "(no kernel)", false);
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
        const char *bold = row->verdicts[i] == WCLK_FAILED ? "**" : "";
        (void)fputc('|', to->out);
        wclk_markdown_code(to, " ", i == 0 ? row->name : i == 1 ? wclk_diff_place_of(row).text : "", true);
        (void)fprintf(to->out, " | %s%s | %s | %s | %s | %s | %s%s%s%s%s |\n", diff->measures->items[i].name,
                      row->in_cycles ? ", cycles" : "", cells.before.text, cells.after.text, cells.change.text,
                      cells.interval.text, cells.trend, *cells.trend && *cells.gate.text ? ", " : "", bold,
                      cells.gate.text, bold);
    }
}

static void write_notes(wclk_markdown *to, const wclk_diff *diff) {
    (void)fputs(diff->warnings.diagnostics.count ? "\n" : "", to->out);
    for (size_t i = diff->matched; i < diff->rows.count; i++)
        write_title(to, diff->rows.items[i].sides[WCLK_BEFORE].section ? "- Only before:" : "- Only after:",
                    &diff->rows.items[i]);
    wclk_markdown_warnings(to, diff->warnings.diagnostics.items, diff->warnings.diagnostics.count);
}

wclk_status wclk_diff_markdown(FILE *out, const wclk_diff *diff) {
    wclk_markdown to = {.out = out};
    const wclk_diff_row *rows = diff->rows.items;
    wclk_markdown_code(&to, "Before: ", diff->files[WCLK_BEFORE], false);
    wclk_markdown_code(&to, ". After: ", diff->files[WCLK_AFTER], false);
    (void)fprintf(out, diff->failures ? ". **%zu gate%s failed.**\n" : ".\n", diff->failures,
                  diff->failures == 1 ? "" : "s");
    for (size_t i = 0; i < diff->matched; i++) {
        if (i == 0 || strcmp(rows[i].kernel, rows[i - 1].kernel) != 0)
            write_table_head(&to, &rows[i]);
        write_table_rows(&to, diff, &rows[i]);
    }
    write_notes(&to, diff);
    (void)fputs("\n<details><summary>Histograms</summary>\n", out);
    for (size_t i = 0; i < diff->matched; i++) {
        write_title(&to, "\n####", &rows[i]);
        (void)fputs("\n```\n", out);
        WCLK_TRY(wclk_print_histogram_pair(out, &rows[i], false, 0));
        (void)fputs("```\n", out);
    }
    (void)fputs("\n</details>\n", out);
    return to.out_of_memory ? wclk_out_of_memory() : WCLK_OK;
}
