/* One function's machine code, parsed from a listing. docs/format.md describes a listing's lines. */
#ifndef WCLK_EXPLAIN_SASS_H
#define WCLK_EXPLAIN_SASS_H

#include "core/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { WCLK_MOST_INSTRUCTIONS = 1 << 17, WCLK_NO_SCOREBOARD = 7, WCLK_MOST_OPERANDS = 8 };

/* Everything that can hold a value has one number. A word of the stack counts, so that a value is followed through a
 * spill. */
enum { WCLK_FIRST_UNIFORM = 256, WCLK_FIRST_PREDICATE = 512, WCLK_FIRST_STACK_WORD = 1024 };

typedef enum wclk_op_kind {
    WCLK_OP_TENSOR,
    WCLK_OP_FLOAT,
    WCLK_OP_GLOBAL_LOAD,
    WCLK_OP_GLOBAL_STORE,
    WCLK_OP_SHARED,
    WCLK_OP_ASYNC_COPY,
    WCLK_OP_SPILL,
    WCLK_OP_SYNC,
    WCLK_OP_BRANCH,
    WCLK_OP_INTEGER, /* and moves, constants and whatever else there is */
    WCLK_OP_MARKER,
    WCLK_OP_KINDS
} wclk_op_kind;

typedef struct wclk_operand {
    enum { WCLK_OPERAND_OTHER, WCLK_OPERAND_REGISTER, WCLK_OPERAND_NUMBER, WCLK_OPERAND_CONSTANT } type;
    uint32_t value; /* the first register, the number, or the offset in the module's constant bank */
    uint8_t width;  /* in registers */
    bool is_negated;
} wclk_operand;

typedef struct wclk_instruction {
    const char *text; /* with its guard */
    const char *op;   /* the same from the opcode on */
    uint32_t address;
    uint32_t scoreboard; /* the one that its result sets */
    uint32_t awaited;    /* a bit for each scoreboard that it waits for */
    uint32_t first_frame;
    uint32_t frames; /* its source lines, from the innermost inlined function outwards */
    wclk_op_kind kind;
    bool is_rare; /* on a marker's path for a full chunk */
    uint8_t output_count;
    uint8_t input_count;
    wclk_operand outputs[3];
    wclk_operand inputs[WCLK_MOST_OPERANDS + 1]; /* the guard is last */
} wclk_instruction;

typedef struct wclk_inline_frame {
    uint32_t file;
    uint32_t line;
} wclk_inline_frame;

typedef struct wclk_sass_site {
    uint32_t offset;
    const char *key;
} wclk_sass_site;

typedef struct wclk_edge {
    uint32_t from;
    uint32_t to;
} wclk_edge;

typedef struct wclk_sass {
    char *listing;
    const char *function;
    uint32_t zero_offset; /* of the constant that the markers know to be 0 */
    WCLK_ARRAY(wclk_instruction) code;
    WCLK_ARRAY(wclk_inline_frame) frames;
    WCLK_ARRAY(const char *) files;
    WCLK_ARRAY(wclk_sass_site) sites;
    WCLK_ARRAY(wclk_edge) edges;
} wclk_sass;

/* Takes `listing`, which it cuts up. Free `sass` even if this fails. */
wclk_status wclk_sass_parse(wclk_sass *sass, char *listing);
void wclk_sass_free(wclk_sass *sass);

/* Whether the opcode, without its modifiers, is one of these: "MOV UMOV". */
bool wclk_op_is(const wclk_instruction *instruction, const char *names);
bool wclk_op_has(const wclk_instruction *instruction, const char *modifier);
bool wclk_op_reads_clock(const wclk_instruction *instruction);

/* Before sm_90, ptxas also leaves a long loop by a CALL of a label, which is a jump. */
bool wclk_op_calls(const wclk_instruction *instruction);

/* The vote that never runs, with which WCLK_PIN and WCLK_END_AFTER hold a value. */
bool wclk_op_is_pin(const wclk_instruction *instruction);

static inline bool wclk_operand_covers(wclk_operand operand, uint32_t reg) {
    return operand.type == WCLK_OPERAND_REGISTER && reg - operand.value < operand.width;
}

static inline const char *wclk_base_name(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* How a listing names a site. The caller frees it. NULL if memory ran out. */
char *wclk_site_key(const char *name, const char *file, uint32_t line);

#endif
