/* What a marker in Python leaves in the PTX. It makes no instruction, and is still there in a cubin's copy of the PTX,
 * which has no comments:
 *
 *   { .reg .b32 wclk_placeholder_HEX; mov.b32 wclk_placeholder_HEX, VALUE; }
 *
 * HEX spells "KIND LINE LAST_LINE\0NAME\0FILE". KIND is begin, end, mark or role, after a "!" if the compiler could not
 * keep the marker in its place. LAST_LINE is that of a scope, or else 0. Without a value the register is moved to
 * itself. src/python/warpclock/_markers/placeholder.py writes this. */
#ifndef WCLK_REWRITE_PLACEHOLDERS_H
#define WCLK_REWRITE_PLACEHOLDERS_H

#include "rewrite/graph.h"

#define WCLK_PLACEHOLDER_PREFIX "wclk_placeholder_"

typedef enum wclk_marker_kind { WCLK_BEGINS, WCLK_ENDS, WCLK_MARKS, WCLK_NAMES_ROLE } wclk_marker_kind;

/* One marker of the source. The compiler may have made many placeholders of it. */
typedef struct wclk_source_marker {
    char *text; /* which holds the name and the file */
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t last_line;
    wclk_marker_kind kind;
    uint32_t span;    /* the first of the begins and ends that go together: a scope's two, or all others of one name */
    uint32_t section; /* of all but an end, once it is filled */
    bool is_displaced;
    bool is_in_function; /* one that was not inlined */
    bool is_filled;
} wclk_source_marker;

typedef struct wclk_placeholder {
    uint32_t node;
    uint32_t marker;
    wclk_substring value; /* empty if it has none */
    bool is_held;         /* an end whose clock read begins the next span, and whose record waits for that one's */
} wclk_placeholder;

/* Zeroed, it is empty. */
typedef struct wclk_placeholders {
    WCLK_ARRAY(wclk_source_marker) markers;
    WCLK_ARRAY(wclk_placeholder) all; /* the kernel's own, by node */
} wclk_placeholders;

bool wclk_is_placeholder(const wclk_statement *statement);

/* Of the kernel, and of the functions for whose declarations `is_needed` holds. Fails with WCLK_ERR_FORMAT if one
 * cannot be read. Free *found whatever this returns. */
wclk_status wclk_placeholders_find(wclk_placeholders *found, const wclk_graph *graph, const bool *is_needed);
void wclk_placeholders_free(wclk_placeholders *found);

/* NULL if that node is none. */
const wclk_placeholder *wclk_placeholder_at(const wclk_placeholders *found, uint32_t node);

#endif
