/* A PTX module, cut into declarations and statements. Operands stay text. Once read, threads may share it. */
#ifndef WCLK_REWRITE_PTX_H
#define WCLK_REWRITE_PTX_H

#include "rewrite/places.h"
#include "rewrite/substring.h"

typedef enum wclk_statement_kind {
    WCLK_STATEMENT_OPEN, /* a scope's braces */
    WCLK_STATEMENT_CLOSE,
    WCLK_STATEMENT_LABEL,
    WCLK_STATEMENT_DIRECTIVE,
    WCLK_STATEMENT_INSTRUCTION
} wclk_statement_kind;

/* An instruction's guard comes before its opcode, and its operands after. */
typedef struct wclk_statement {
    wclk_substring text;   /* without its colon or semicolon */
    wclk_substring opcode; /* with its modifiers; empty but for an instruction or a directive */
    uint32_t line;         /* of the PTX, from 1 */
    uint32_t place;
    wclk_statement_kind kind;
} wclk_statement;

static inline wclk_substring wclk_statement_guard(const wclk_statement *statement) {
    return (wclk_substring){statement->text.start, statement->opcode.start};
}

static inline wclk_substring wclk_statement_operands(const wclk_statement *statement) {
    return (wclk_substring){statement->opcode.end, statement->text.end};
}

/* What an instruction writes: its first operand, unless that is an address, a label or a barrier's number. */
wclk_substring wclk_statement_results(const wclk_statement *statement);

static inline wclk_substring wclk_statement_sources(const wclk_statement *statement) {
    return (wclk_substring){wclk_statement_results(statement).end, statement->text.end};
}

typedef enum wclk_declaration_kind {
    WCLK_DECLARES_KERNEL,
    WCLK_DECLARES_FUNCTION,
    WCLK_DECLARES_GLOBAL,
    WCLK_DECLARES_CONSTANT,
    WCLK_DECLARES_OTHER /* shared memory, or a pragma */
} wclk_declaration_kind;

typedef struct wclk_declaration {
    wclk_substring head; /* all that comes before its body or its semicolon */
    wclk_substring name;
    wclk_declaration_kind kind;
    uint32_t first; /* the statements of its body, with the outer braces */
    uint32_t count;
    uint32_t place; /* where a function's source begins */
} wclk_declaration;

typedef struct wclk_ptx {
    char *text;            /* with spaces for comments */
    uint32_t version;      /* 87 for 8.7 */
    wclk_substring target; /* "sm_90a", and whatever follows it */
    uint32_t architecture; /* 90 */
    WCLK_ARRAY(wclk_declaration) declarations;
    WCLK_ARRAY(wclk_statement) statements;
    wclk_map by_name; /* the declaration with a body, where there are several */
    wclk_places places;
    bool forbids_fusing; /* it was assembled with --fmad=false, which its text does not say */
} wclk_ptx;

/* Copies the text, in which a NUL ends a line. Fails with WCLK_ERR_FORMAT unless it is a 64-bit module whose statements
 * and braces all end. Free *ptx whatever this returns. */
wclk_status wclk_ptx_read(wclk_ptx *ptx, const char *text, size_t bytes);
void wclk_ptx_free(wclk_ptx *ptx);

/* NULL if the module declares no such name. */
const wclk_declaration *wclk_ptx_find(const wclk_ptx *ptx, wclk_substring name);

#endif
