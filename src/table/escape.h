/* Users' text, made safe to show.  */
#ifndef WCLK_TABLE_ESCAPE_H
#define WCLK_TABLE_ESCAPE_H

#include <stdio.h>

typedef enum wclk_escape {
    WCLK_ESCAPE_INVALID,           /* bytes that are not UTF-8; for formats that quote control characters themselves */
    WCLK_ESCAPE_CONTROLS,          /* those, and whatever would steer a terminal or break a line */
    WCLK_ESCAPE_CONTROLS_BUT_LINES /* for formats whose quotes can hold a newline or a tab */
} wclk_escape;

/* Writes `text` with each such byte as \xNN. Returns the terminal columns that it takes; `out` may be NULL. */
size_t wclk_write_escaped(FILE *out, const char *text, wclk_escape escape);

/* The same into a string that the caller frees. NULL if memory ran out. */
char *wclk_escaped(const char *text, wclk_escape escape);

#endif
