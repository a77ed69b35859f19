/* GitHub's Markdown, for a pull request or a job summary. */
#include "table/escape.h"
#include "views/diff/print.h"

#include <stdlib.h>
#include <string.h>

typedef struct page {
    FILE *out;
    bool out_of_memory;
} page;

/* Users' text goes in a code span: backslashes would still leave links, mentions and emoji alive. The span's fence is
 * longer than any run of backticks inside. A table looks for its bars first, so there they need a backslash too. */
static void write_code(page *to, const char *before, const char *text, bool in_table) {
    char *escaped = wclk_escaped(text, WCLK_ESCAPE_CONTROLS);
    to->out_of_memory |= !escaped;
    size_t fence = 1;
    for (const char *at = escaped; at && *at; at += *at == '`' ? strspn(at, "`") : 1)
        fence = strspn(at, "`") >= fence ? strspn(at, "`") + 1 : fence;
    if (escaped && *escaped) {
        (void)fputs(before, to->out);
        for (size_t i = 0; i < fence; i++)
            (void)fputc('`', to->out);
        (void)fputs(fence > 1 ? " " : "", to->out);
        for (const char *at = escaped; *at; at++)
            (void)fprintf(to->out, *at == '|' && in_table ? "\\%c" : "%c", *at);
        (void)fputs(fence > 1 ? " " : "", to->out);
        for (size_t i = 0; i < fence; i++)
            (void)fputc('`', to->out);
    }
    free(escaped);
}

static void write_title(page *to, const char *before, const wclk_diff_row *row) {
    (void)fputs(before, to->out);
    write_code(to, " ", row->name, false);
    write_code(to, " in ", row->kernel, false);
    write_code(to, wclk_diff_is_timer(row) ? " with " : " at ", wclk_diff_place_of(row).text, false);
    (void)fputc('\n', to->out);
}

static void write_table_head(page *to, const wclk_diff_row *row) {
    write_code(to, "\n### ", *row->kernel ? row->kernel : "(no kernel)", false);
    if (!wclk_diff_is_timer(row))
        (void)fprintf(to->out, "\n\nLaunches: %s before, %s after.",
                      wclk_figure_count(row->sides[WCLK_BEFORE].launches).text,
                      wclk_figure_count(row->sides[WCLK_AFTER].launches).text);
    (void)fputs("\n\n| section | statistic | before | after | change | 95% interval | verdict |\n"
                "| --- | --- | ---: | ---: | ---: | ---: | --- |\n",
                to->out);
}

static void write_table_rows(page *to, const wclk_diff *diff, const wclk_diff_row *row) {
    for (size_t i = 0; i < diff->measures->count; i++) {
        wclk_diff_cells cells = wclk_diff_cells_of(diff, row, i);
        const char *bold = row->verdicts[i] == WCLK_FAILED ? "**" : "";
        (void)fputc('|', to->out);
        write_code(to, " ", i == 0 ? row->name : i == 1 ? wclk_diff_place_of(row).text : "", true);
        (void)fprintf(to->out, " | %s%s | %s | %s | %s | %s | %s%s%s%s%s |\n", diff->measures->items[i].name,
                      row->in_cycles ? ", cycles" : "", cells.before.text, cells.after.text, cells.change.text,
                      cells.interval.text, cells.trend, *cells.trend && *cells.gate.text ? ", " : "", bold,
                      cells.gate.text, bold);
    }
}

/* Nobody reads a job's stderr beside its summary, so the warnings are here too. */
static void write_notes(page *to, const wclk_diff *diff) {
    (void)fputs(diff->warnings.diagnostics.count ? "\n" : "", to->out);
    for (size_t i = diff->matched; i < diff->rows.count; i++)
        write_title(to, diff->rows.items[i].sides[WCLK_BEFORE].section ? "- Only before:" : "- Only after:",
                    &diff->rows.items[i]);
    for (size_t i = 0; i < diff->warnings.diagnostics.count; i++) {
        write_code(to, "- Warning: ", diff->warnings.diagnostics.items[i].message, false);
        (void)fputc('\n', to->out);
    }
}

wclk_status wclk_diff_markdown(FILE *out, const wclk_diff *diff, bool colour) {
    (void)colour;
    page to = {.out = out};
    const wclk_diff_row *rows = diff->rows.items;
    write_code(&to, "Before: ", diff->files[WCLK_BEFORE], false);
    write_code(&to, ". After: ", diff->files[WCLK_AFTER], false);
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
