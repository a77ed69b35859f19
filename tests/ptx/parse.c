/* From text to instructions. */
#include "ptx/program.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MOST_LABELS = 64, MOST_INSTRUCTIONS = 1024, WORD_BYTES = 48 };

typedef struct word {
    char text[WORD_BYTES];
} word;

typedef struct symbol {
    word name;
    unsigned value; /* a register's bits, or a label's instruction */
} symbol;

typedef struct parser {
    const char *at, *statement;
    symbol registers[PTX_REGISTERS], labels[MOST_LABELS];
    unsigned register_count, label_count;
    word targets[MOST_INSTRUCTIONS]; /* of branches whose labels have not been found yet */
    ptx_program program;
} parser;

typedef struct mnemonic {
    const char *name; /* with no vector and no type */
    ptx_operation operation;
    unsigned operands; /* a vector counts as one */
    bool may_be_signed;
} mnemonic;

/* clang-format off */
static const mnemonic mnemonics[] = {
    {"mov", PTX_MOV, 2, true}, {"cvt.u32", PTX_CVT, 2, false}, {"cvt.u64", PTX_CVT, 2, false},
    {"selp", PTX_SELP, 4, true}, {"add", PTX_ADD, 3, true}, {"sub", PTX_SUB, 3, true}, {"mul.lo", PTX_MUL, 3, true},
    {"mad.lo", PTX_MAD, 4, true}, {"mad.wide", PTX_MAD, 4, false}, {"min", PTX_MIN, 3, true}, {"max", PTX_MAX, 3, true},
    {"and", PTX_AND, 3, false}, {"or", PTX_OR, 3, false}, {"xor", PTX_XOR, 3, false}, {"not", PTX_NOT, 2, false},
    {"lop3", PTX_LOP3, 5, false}, {"shl", PTX_SHL, 3, false}, {"shr", PTX_SHR, 3, false}, {"bfe", PTX_BFE, 4, false},
    {"bfind", PTX_BFIND, 2, false}, {"popc", PTX_POPC, 2, false}, {"prmt", PTX_PRMT, 4, false},
    {"ld.const", PTX_LD_CONST, 2, false}, {"ld.volatile.global", PTX_LD, 2, false},
    {"st.global", PTX_ST, 2, false}, {"st.volatile.global", PTX_ST, 2, false},
    {"st.global.L2::cache_hint", PTX_ST, 3, false}, {"st.volatile.shared", PTX_ST_SHARED, 2, false},
    {"atom.global.exch", PTX_EXCH, 3, false}, {"atom.global.inc", PTX_INC, 3, false},
    {"atom.global.or", PTX_ATOM_OR, 3, false},
    {"atom.global.add", PTX_ATOM_ADD, 3, false}, {"red.global.add", PTX_RED_ADD, 2, false},
    {"activemask", PTX_ACTIVEMASK, 1, false}, {"vote.sync.any", PTX_VOTE_ANY, 3, false},
    {"vote.sync.all", PTX_VOTE_ALL, 3, false}, {"vote.sync.ballot", PTX_BALLOT, 3, false},
    {"match.all.sync", PTX_MATCH_ALL, 3, false}, {"shfl.sync.idx", PTX_SHFL, 5, false},
    {"bra", PTX_BRA, 0, false}, {"bra.uni", PTX_BRA_UNI, 0, false}, {"cp.async.wait_group", PTX_WAIT, 1, false},
    {"nanosleep", PTX_WAIT, 1, false}};

static const symbol comparisons[] = {
    {{"setp.eq"}, PTX_EQUAL}, {{"setp.ne"}, PTX_LESS | PTX_GREATER}, {{"setp.lt"}, PTX_LESS},
    {{"setp.le"}, PTX_LESS | PTX_EQUAL}, {{"setp.gt"}, PTX_GREATER}, {{"setp.ge"}, PTX_GREATER | PTX_EQUAL}};

static const symbol specials[] = {
    {{"tid"}, PTX_TID}, {{"ntid"}, PTX_NTID}, {{"ctaid"}, PTX_CTAID}, {{"nctaid"}, PTX_NCTAID},
    {{"clusterid"}, PTX_CTAID}, {{"nclusterid"}, PTX_NCTAID}, {{"laneid"}, PTX_LANEID},
    {{"lanemask_lt"}, PTX_LANEMASK_LT}, {{"smid"}, PTX_SMID}, {{"warpid"}, PTX_WARPID}, {{"gridid"}, PTX_GRIDID},
    {{"clock"}, PTX_CLOCK}, {{"clock64"}, PTX_CLOCK}, {{"globaltimer"}, PTX_GLOBALTIMER}};

static const symbol types[] = {
    {{".pred"}, 1}, {{".b32"}, 32}, {{".u32"}, 32}, {{".s32"}, 32}, {{".b64"}, 64}, {{".u64"}, 64}, {{".s64"}, 64}};
/* clang-format on */

void ptx_fail(const char *text, const char *cause) {
    (void)fprintf(stderr, "PTX interpreter: %s: %.*s\n", cause, (int)strcspn(text, ";"), text);
    abort();
}

#define REQUIRE(p, holds, cause) ((holds) ? (void)0 : ptx_fail((p)->statement, cause))

/* Text */

static char peek(parser *p) {
    while (isspace((unsigned char)*p->at))
        p->at++;
    return *p->at;
}

static bool accept(parser *p, const char *token) {
    if (!peek(p) || strncmp(p->at, token, strlen(token)) != 0)
        return false;
    p->at += strlen(token);
    return true;
}

static void expect(parser *p, const char *token) {
    REQUIRE(p, accept(p, token), "bad syntax");
}

static word read_word(parser *p) {
    word read = {{0}};
    size_t length = 0;
    (void)peek(p);
    while (isalnum((unsigned char)p->at[length]) || p->at[length] == '_' || p->at[length] == '.' ||
           strncmp(p->at + length, "::", 2) == 0)
        length += p->at[length] == ':' ? 2 : 1;
    REQUIRE(p, length > 0 && length < WORD_BYTES, "a name was expected");
    memcpy(read.text, p->at, length);
    p->at += length;
    return read;
}

static bool cut_suffix(word *name, const char *suffix) {
    char *last = strrchr(name->text, '.');
    if (!last || strcmp(last, suffix) != 0)
        return false;
    *last = '\0';
    return true;
}

/* The last of that name, which is the innermost. */
static const symbol *find(const symbol *symbols, size_t count, const word *name) {
    while (count-- > 0)
        if (strcmp(symbols[count].name.text, name->text) == 0)
            return &symbols[count];
    return NULL;
}

/* Constant expressions, with C's precedence. */

static uint64_t read_expression(parser *p, size_t level);

static uint64_t read_factor(parser *p) {
    if (accept(p, "-"))
        return -read_factor(p);
    if (accept(p, "~"))
        return ~read_factor(p);
    if (accept(p, "(")) {
        const uint64_t inner = read_expression(p, 0);
        expect(p, ")");
        return inner;
    }
    REQUIRE(p, isdigit((unsigned char)peek(p)), "a number was expected");
    char *end = NULL;
    const uint64_t number = strtoull(p->at, &end, 0);
    p->at = end;
    return number;
}

static uint64_t apply(char sign, uint64_t left, uint64_t right) {
    switch (sign) {
    case '|':
        return left | right;
    case '&':
        return left & right;
    case '<':
        return left << (right & 63);
    case '>':
        return (uint64_t)((int64_t)left >> (right & 63));
    case '+':
        return left + right;
    case '-':
        return left - right;
    default:
        return left * right;
    }
}

static uint64_t read_expression(parser *p, size_t level) {
    static const char *const levels[][2] = {{"|", "|"}, {"&", "&"}, {"<<", ">>"}, {"+", "-"}, {"*", "*"}};
    if (level == COUNT_OF(levels))
        return read_factor(p);
    uint64_t value = read_expression(p, level + 1);
    while (accept(p, levels[level][0]) || accept(p, levels[level][1])) {
        const char sign = p->at[-1];
        value = apply(sign, value, read_expression(p, level + 1));
    }
    return value;
}

/* Operands */

static uint64_t mask_of(unsigned bits) {
    return bits == 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

static ptx_operand read_register(parser *p) {
    const bool is_negated = accept(p, "!");
    const word name = read_word(p);
    const symbol *found = find(p->registers, p->register_count, &name);
    REQUIRE(p, found, "a register is not declared");
    return (ptx_operand){(unsigned)(found - p->registers), is_negated, mask_of(found->value)};
}

static ptx_operand read_scalar(parser *p, unsigned bits) {
    if (accept(p, "[")) {
        ptx_operand address = read_register(p);
        address.offset = accept(p, "+") ? read_expression(p, 0) : 0;
        expect(p, "]");
        return address;
    }
    if (isalpha((unsigned char)peek(p)) || peek(p) == '!')
        return read_register(p);
    return (ptx_operand){0, read_expression(p, 0), mask_of(bits)};
}

static void read_special(parser *p, ptx_instruction *made) {
    word name = read_word(p);
    const int axis = cut_suffix(&name, ".x") ? 0 : cut_suffix(&name, ".y") ? 1 : cut_suffix(&name, ".z") ? 2 : -1;
    const symbol *found = find(specials, COUNT_OF(specials), &name);
    REQUIRE(p, found && (axis >= 0) == (found->value < PTX_LANEID), "an unknown special register");
    REQUIRE(p, made->operation == PTX_MOV, "only mov reads a special register");
    made->operation = PTX_SPECIAL;
    made->detail = found->value + (axis > 0 ? (unsigned)axis : 0);
}

static void read_operands(parser *p, ptx_instruction *made, unsigned wanted) {
    unsigned count = 0;
    for (unsigned i = 0; i < wanted; i++) {
        if (i > 0)
            expect(p, ",");
        if (accept(p, "%")) {
            read_special(p, made);
            count++;
            continue;
        }
        const bool is_vector = accept(p, "{");
        if (is_vector && made->operation == PTX_MOV && made->bits == 64) {
            made->operation = i == 0 ? PTX_UNPACK : PTX_PACK;
            made->elements = 2;
        }
        do {
            REQUIRE(p, count < PTX_OPERANDS, "too many operands");
            const bool is_lane_mask = made->operation == PTX_VOTE_ANY || made->operation == PTX_VOTE_ALL;
            made->operands[count++] = read_scalar(p, is_lane_mask ? 32 : made->bits);
        } while (is_vector && accept(p, ","));
        if (is_vector)
            expect(p, "}");
    }
    REQUIRE(p, count == wanted + made->elements - 1, "a vector of the wrong length");
}

/* Statements */

static mnemonic look_up(const parser *p, word name, ptx_instruction *made) {
    for (size_t i = 0; i < COUNT_OF(mnemonics); i++)
        if (strcmp(mnemonics[i].name, name.text) == 0)
            return mnemonics[i];
    made->join = cut_suffix(&name, ".and") ? PTX_AND : cut_suffix(&name, ".or") ? PTX_OR : PTX_XOR;
    const bool is_joined = made->join != PTX_XOR || cut_suffix(&name, ".xor");
    const symbol *comparison = find(comparisons, COUNT_OF(comparisons), &name);
    REQUIRE(p, comparison, "an unknown instruction");
    made->detail = comparison->value;
    return (mnemonic){"setp", PTX_SETP, is_joined ? 4 : 3, true};
}

static void read_instruction(parser *p, word name, ptx_operand guard) {
    REQUIRE(p, p->program.count < MOST_INSTRUCTIONS, "too many instructions");
    ptx_instruction made = {.guard = guard, .bits = 32, .text = p->statement};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (cut_suffix(&name, types[i].name.text)) {
            made.bits = types[i].value;
            made.sign = types[i].name.text[1] == 's' ? UINT64_C(1) << (made.bits - 1) : 0;
            break;
        }
    }
    made.elements = cut_suffix(&name, ".v4") ? 4 : cut_suffix(&name, ".v2") ? 2 : 1;
    const mnemonic known = look_up(p, name, &made);
    made.operation = known.operation;
    const bool takes_vector = made.operation == PTX_LD_CONST || made.operation == PTX_LD || made.operation == PTX_ST;
    REQUIRE(p, known.may_be_signed || !made.sign, "an unknown instruction");
    REQUIRE(p, made.elements == 1 || (takes_vector && made.elements * made.bits <= 128), "an unknown instruction");
    if (made.operation == PTX_BRA || made.operation == PTX_BRA_UNI)
        p->targets[p->program.count] = read_word(p);
    else
        read_operands(p, &made, known.operands);
    expect(p, ";");
    p->program.instructions[p->program.count++] = made;
}

static void declare_registers(parser *p, unsigned first_of_scope) {
    const word type_name = read_word(p);
    const symbol *type = find(types, COUNT_OF(types), &type_name);
    REQUIRE(p, type, "an unknown type");
    do {
        const word name = read_word(p);
        REQUIRE(p, p->register_count < PTX_REGISTERS, "too many registers");
        REQUIRE(p, !find(p->registers + first_of_scope, p->register_count - first_of_scope, &name), "declared twice");
        p->registers[p->register_count++] = (symbol){name, type->value};
    } while (accept(p, ","));
    expect(p, ";");
}

static void declare_label(parser *p, word name, unsigned first_of_scope) {
    REQUIRE(p, p->label_count < MOST_LABELS, "too many labels");
    REQUIRE(p, !find(p->labels + first_of_scope, p->label_count - first_of_scope, &name), "declared twice");
    p->labels[p->label_count++] = (symbol){name, p->program.count};
}

static void resolve_branches(parser *p, unsigned first_instruction, unsigned first_label) {
    for (unsigned i = first_instruction; i < p->program.count; i++) {
        const symbol *label = find(p->labels + first_label, p->label_count - first_label, &p->targets[i]);
        if (label) {
            p->program.instructions[i].detail = label->value;
            p->targets[i] = (word){{0}};
        }
    }
}

static void read_scope(parser *p) {
    const unsigned first_instruction = p->program.count;
    const unsigned first_register = p->register_count;
    const unsigned first_label = p->label_count;
    while (peek(p) && peek(p) != '}') {
        p->statement = p->at;
        if (accept(p, "{")) {
            read_scope(p);
            expect(p, "}");
        } else if (accept(p, ".reg")) {
            declare_registers(p, first_register);
        } else {
            const ptx_operand guard = accept(p, "@") ? read_register(p) : (ptx_operand){0, 1, 1};
            const word name = read_word(p);
            if (guard.number == 0 && accept(p, ":"))
                declare_label(p, name, first_label);
            else
                read_instruction(p, name, guard);
        }
    }
    resolve_branches(p, first_instruction, first_label);
    p->register_count = first_register;
    p->label_count = first_label;
}

static void *allocate(size_t count, size_t bytes) {
    void *memory = calloc(count, bytes);
    if (!memory)
        abort();
    return memory;
}

ptx_program *ptx_parse(const char *text) {
    parser *p = allocate(1, sizeof *p);
    p->at = p->statement = text;
    p->register_count = 1;
    p->program.instructions = allocate(MOST_INSTRUCTIONS, sizeof(ptx_instruction));
    read_scope(p);
    REQUIRE(p, !peek(p), "a brace too many");
    for (unsigned i = 0; i < p->program.count; i++)
        if (p->targets[i].text[0])
            ptx_fail(p->program.instructions[i].text, "no such label is in scope");
    ptx_program *program = allocate(1, sizeof *program);
    *program = p->program;
    free(p);
    return program;
}

void ptx_free(ptx_program *program) {
    free(program->instructions);
    free(program);
}
