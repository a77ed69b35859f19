/* A spreadsheet runs a cell that looks like a formula, so such a name is written behind an apostrophe. */
#ifndef WCLK_CORE_FORMULA_H
#define WCLK_CORE_FORMULA_H

#include <stdbool.h>
#include <string.h>

/* Looking past apostrophes lets a name that starts with its own come back whole. */
static inline bool wclk_could_be_formula(const char *text) {
    text += strspn(text, "' \t\n");
    return *text && strchr("=+-@", *text);
}

/* The cell without that apostrophe. */
static inline const char *wclk_formula_unguard(const char *cell) {
    return cell + (*cell == '\'' && wclk_could_be_formula(cell));
}

#endif
