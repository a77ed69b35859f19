/* What lies between each section's two clock reads, from the machine code that a recording holds. */
#ifndef WCLK_EXPLAIN_EXPLAIN_H
#define WCLK_EXPLAIN_EXPLAIN_H

#include "core/catalog.h"
#include "query/nesting.h"
#include "views/explain/flow.h"

typedef struct wclk_source_line {
    const char *file;
    uint32_t line;
    uint32_t instructions;
} wclk_source_line;

/* One section in one function. Counts are of instructions in the code, not of those that ran, and of the longest copy.
 * Another section is given by its id in the catalog, or as WCLK_UNKNOWN_32 for none. */
typedef struct wclk_section_code {
    uint32_t section;
    const wclk_sass *sass;
    uint32_t copies;
    wclk_sass_indexes body; /* in the order of addresses */
    uint32_t kinds[WCLK_OP_KINDS];
    bool has_loop;
    bool has_call; /* of a function, whose instructions are not counted */
    bool has_pin;
    bool holds_markers;                 /* in any copy; a call may hide some */
    WCLK_ARRAY(wclk_source_line) lines; /* empty without -lineinfo */
    uint32_t loads_in_flight;           /* its global loads that it does not wait for */
    uint32_t earlier_loads;             /* those from before its start that it waits for */
    bool has_hasty_load;                /* one in flight is needed at once, so it is not so on purpose */
    uint32_t awaited_in;
    bool has_line_range; /* the next four are known */
    uint32_t moved_out;  /* instructions from its source lines that lie outside it, for each copy */
    uint32_t moved_to;
    bool has_lost_work;    /* they are most of its work */
    bool has_no_own_line;  /* none of its instructions is from its source lines */
    uint32_t guarded_work; /* with no source lines: arithmetic that looks sunk into one of its branches */
    uint32_t guarded_from; /* the section before it */
    bool splits_wgmma;     /* one of its markers stands between a wgmma and its commit */
} wclk_section_code;

typedef struct wclk_explanation {
    const wclk_catalog *catalog;
    WCLK_ARRAY(wclk_sass *) functions;
    WCLK_ARRAY(wclk_section_code) sections; /* a function's are together, by file and line */
    wclk_gap *gaps;                         /* for each of the catalog's sections */
    wclk_catalog warnings;                  /* only its diagnostics: functions that could not be analysed */
} wclk_explanation;

/* It borrows the catalog. Free it even if this fails. */
wclk_status wclk_explain(wclk_explanation *explanation, const wclk_catalog *catalog);
void wclk_explanation_free(wclk_explanation *explanation);

/* The section in the first function that has it, or NULL. */
const wclk_section_code *wclk_explanation_find(const wclk_explanation *explanation, uint32_t section);

/* Whether no other section begins or ends in it, and only markers follow it. For a lifetime, whether only markers lie
 * between the entry and the first section. */
bool wclk_is_flat_and_bare(const wclk_explanation *explanation, uint32_t section);

/* Takes the section out, in every function. */
void wclk_explanation_drop(wclk_explanation *explanation, uint32_t section);

/* Its instructions that are no marker's. */
static inline uint32_t wclk_own_instructions(const wclk_section_code *code) {
    return (uint32_t)code->body.count - code->kinds[WCLK_OP_MARKER];
}

/* Adds to `warnings` where the section's figure is not what its source suggests. `is_at_floor`: the caller has said
 * that it reads as an empty one does. */
wclk_status wclk_warn_of_code(const wclk_explanation *explanation, uint32_t section, bool is_at_floor,
                              wclk_catalog *warnings);

#endif
