/* Pieces of GitHub's Markdown, for a page with a layout of its own. Set `out` and zero the rest. */
#ifndef WCLK_TABLE_MARKDOWN_H
#define WCLK_TABLE_MARKDOWN_H

#include "core/catalog.h"

#include <stdio.h>

typedef struct wclk_markdown {
    FILE *out;
    bool out_of_memory;
} wclk_markdown;

/* Writes `before`, and then a user's text in a code span, where it cannot be markup. For "" it writes neither. */
void wclk_markdown_code(wclk_markdown *page, const char *before, const char *text, bool in_table);

/* A list item for each. Whoever reads a job's summary does not see its stderr. */
void wclk_markdown_warnings(wclk_markdown *page, const wclk_diagnostic *warnings, size_t count);

#endif
