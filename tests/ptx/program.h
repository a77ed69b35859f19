/* What the parser hands to the interpreter. */
#ifndef WCLK_TESTS_PTX_PROGRAM_H
#define WCLK_TESTS_PTX_PROGRAM_H

#include "ptx/ptx.h"

/* clang-format off */
typedef enum ptx_operation {
    PTX_MOV, PTX_PACK, PTX_UNPACK, PTX_SPECIAL, PTX_CVT, PTX_SELP, PTX_SETP,
    PTX_ADD, PTX_SUB, PTX_MUL, PTX_MAD, PTX_MIN, PTX_MAX,
    PTX_AND, PTX_OR, PTX_XOR, PTX_NOT, PTX_LOP3, PTX_SHL, PTX_SHR, PTX_BFE, PTX_BFIND, PTX_POPC, PTX_PRMT,
    PTX_LD_CONST, PTX_LD, PTX_ST, PTX_ST_SHARED, PTX_EXCH, PTX_INC, PTX_ATOM_ADD, PTX_ATOM_OR, PTX_RED_ADD,
    PTX_ACTIVEMASK, PTX_VOTE_ANY, PTX_VOTE_ALL, PTX_BALLOT, PTX_MATCH_ALL, PTX_SHFL,
    PTX_BRA, PTX_BRA_UNI, PTX_WAIT
} ptx_operation;

/* Those that have x, y and z come first, with three numbers each. */
typedef enum ptx_special {
    PTX_TID = 0, PTX_NTID = 3, PTX_CTAID = 6, PTX_NCTAID = 9,
    PTX_LANEID = 12, PTX_LANEMASK_LT, PTX_SMID, PTX_WARPID, PTX_GRIDID, PTX_CLOCK, PTX_GLOBALTIMER
} ptx_special;
/* clang-format on */

enum { PTX_LESS = 1, PTX_EQUAL = 2, PTX_GREATER = 4, PTX_OPERANDS = 6 };

/* Its value is (register + offset) & mask. A constant has register 0, which holds 0, and !p has an offset of 1. */
typedef struct ptx_operand {
    unsigned number;
    uint64_t offset, mask;
} ptx_operand;

typedef struct ptx_instruction {
    ptx_operation operation;
    ptx_operand guard;
    ptx_operand operands[PTX_OPERANDS]; /* in the text's order, with vectors spread out */
    unsigned bits, elements;            /* of its type, and of its vector */
    uint64_t sign;                      /* that bit, if the type has one */
    unsigned detail;                    /* a branch's target, a ptx_special, or the orders for which setp holds */
    ptx_operation join;                 /* how setp takes in its last operand */
    const char *text;
} ptx_instruction;

struct ptx_program {
    ptx_instruction *instructions;
    unsigned count;
};

/* Quotes the statement that begins at `text`. */
_Noreturn void ptx_fail(const char *text, const char *cause);

#endif
