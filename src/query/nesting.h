/* How one warp's spans lie inside each other, and what markers cost them.
 *
 * Spans arrive as they end, so a parent may come any number of batches after its first child. To stay exact without
 * keeping the children, the stream is read twice: a survey finds the few spans that reach back into an earlier batch,
 * and the sweep then opens those on time. Memory is 48 bytes for each of them, and the spans open at one instant.
 *
 * Every cycle of a warp belongs to the open span that began last. That is a span's self time; a lifetime's self time
 * is what no section covers. */
#ifndef WCLK_QUERY_NESTING_H
#define WCLK_QUERY_NESTING_H

#include "core/catalog.h"

enum { WCLK_MAX_OPEN_SPANS = 1024, WCLK_MAX_CROSSING_SPANS = 1 << 21, WCLK_MAX_PATHS = 1 << 20 };

/* A section, and the path of the innermost span that wholly holds it. Lifetimes are the roots. */
typedef struct wclk_path {
    uint32_t section;
    uint32_t parent; /* WCLK_UNKNOWN_32 at a root */
    uint32_t depth;  /* 0 at a root */
} wclk_path;

typedef struct wclk_nested {
    uint64_t self_cycles;      /* WCLK_UNKNOWN_64 if the span has no start, no warp, or came out of order */
    uint64_t cost_cycles;      /* what its own markers, and all markers and pauses inside it, add to it */
    uint64_t self_cost_cycles; /* the part of that which fell in its self time */
    uint64_t value; /* as wclk_value_of gives it; if it has none, that of the innermost span around it that has */
    uint64_t order; /* how many of its warp's spans came before it */
    uint64_t scope; /* the order of the innermost span around it whose section is a scope, or WCLK_UNKNOWN_64 */
    uint32_t path;  /* WCLK_UNKNOWN_32 where self_cycles is unknown */
} wclk_nested;

/* What a warp runs from a section's end, or from a lifetime's start, to its next clock read. A bare gap has only
 * markers, so all of its cycles are their cost. Elsewhere that is taken to be what it is on an idle SM. */
typedef enum wclk_gap { WCLK_GAP_UNKNOWN, WCLK_GAP_IS_BARE, WCLK_GAP_HAS_WORK } wclk_gap;

typedef struct wclk_nesting wclk_nesting;

/* It borrows `is_scope` and `gaps`, which have an item for each section. `gaps` may be NULL. */
wclk_status wclk_nesting_new(wclk_nesting **nesting, const wclk_catalog *catalog, const bool *is_scope,
                             const wclk_gap *gaps);

/* Give it every batch of the warps that matter, unfiltered. */
wclk_status wclk_nesting_survey(wclk_nesting *nesting, const wclk_batch *batch);

/* Before the sweep of a launch's batches. */
wclk_status wclk_nesting_note_launch(wclk_nesting *nesting, const wclk_launch *launch);

/* Then give it the same batches in the same order. Fills one of `nested` for each span. */
wclk_status wclk_nesting_sweep(wclk_nesting *nesting, const wclk_batch *batch, wclk_nested *nested);

/* Ids are dense, and a parent's is below its children's. */
wclk_path wclk_nesting_path(const wclk_nesting *nesting, uint32_t path);

/* Spans that came after a later batch of their warp. Their time stays in their parents' self time. */
uint64_t wclk_nesting_disordered(const wclk_nesting *nesting);

/* Accepts NULL. */
void wclk_nesting_free(wclk_nesting *nesting);

#endif
