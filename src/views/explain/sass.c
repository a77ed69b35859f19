#include "views/explain/sass.h"

#include "core/map.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool begins(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool wclk_op_is(const wclk_instruction *instruction, const char *names) {
    const size_t bytes = strcspn(instruction->op, ". ");
    for (size_t length = 0; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (length == bytes && memcmp(names, instruction->op, bytes) == 0)
            return true;
    }
    return false;
}

bool wclk_op_has(const wclk_instruction *instruction, const char *modifier) {
    return memmem(instruction->op, strcspn(instruction->op, " "), modifier, strlen(modifier)) != NULL;
}

bool wclk_op_reads_clock(const wclk_instruction *instruction) {
    return strstr(instruction->op, "SR_CLOCKLO") != NULL;
}

bool wclk_op_calls(const wclk_instruction *instruction) {
    return wclk_op_is(instruction, "CALL") && !strstr(instruction->op, "`(.L_");
}

bool wclk_op_is_pin(const wclk_instruction *instruction) {
    return instruction->op != instruction->text && wclk_op_is(instruction, "VOTE VOTEU") &&
           strstr(instruction->op, "PT, PT");
}

/* `@P0 STS [R4], R4` never runs either. It pins a const, and on sm_75 stands for the DEPBAR. */
static bool stores_own_address(const wclk_instruction *it) {
    static const char start[] = "STS [";
    if (it->op == it->text || !begins(it->op, start))
        return false;
    const char *address = it->op + strlen(start);
    const size_t bytes = strcspn(address, "]");
    return begins(address + bytes, "], ") && strlen(address) == 2 * bytes + 3 &&
           memcmp(address, address + bytes + 3, bytes) == 0;
}

/* The DEPBAR keeps a clock read behind a barrier. */
static bool is_marker(const wclk_instruction *it) {
    return wclk_op_reads_clock(it) || strstr(it->op, "SR_GLOBALTIMER") || strcmp(it->op, "DEPBAR.LE SB0, 0x3f") == 0 ||
           wclk_op_is_pin(it) || stores_own_address(it);
}

static wclk_op_kind kind_of(const wclk_instruction *it) {
    static const char *const names[] = {
        [WCLK_OP_TENSOR] = "LDTM STTM",
        [WCLK_OP_FLOAT] = "FADD FMUL FFMA FADD2 FMUL2 FFMA2 FMNMX FMNMX3 FSET FSETP FSEL FCHK FRND MUFU F2F F2FP F2I "
                          "I2F I2FP DADD DMUL DFMA DSETP HADD2 HMUL2 HFMA2 HMNMX2 HSET2 HSETP2",
        [WCLK_OP_GLOBAL_LOAD] = "LDG LD ATOMG ATOM TEX TLD TLD4 SULD",
        [WCLK_OP_GLOBAL_STORE] = "STG ST RED REDG SUST",
        [WCLK_OP_SHARED] = "LDS STS LDSM STSM ATOMS STAS SHFL",
        [WCLK_OP_ASYNC_COPY] = "LDGSTS UTMALDG UTMASTG UTMAREDG UTMAPF UBLKCP UBLKRED UBLKPF",
        [WCLK_OP_SPILL] = "LDL STL",
        [WCLK_OP_SYNC] = "BAR SYNCS WARPGROUP WARPSYNC DEPBAR LDGDEPBAR MEMBAR FENCE ERRBAR ARRIVES NANOSLEEP "
                         "UCGABAR_ARV UCGABAR_WAIT UTCBAR UTMACMDFLUSH ACQBULK USETMAXREG",
        [WCLK_OP_BRANCH] = "BRA BRX BRXU JMP JMX JMXU CALL RET EXIT BSSY BSYNC BREAK YIELD BPT",
    };
    if (is_marker(it))
        return WCLK_OP_MARKER;
    /* ptxas also loads a constant with a half-precision product of zeros. */
    if (wclk_op_is(it, "HFMA2") && strstr(it->op, "-RZ, RZ"))
        return WCLK_OP_INTEGER;
    if (memmem(it->op, strcspn(it->op, ". "), "MMA", 3))
        return WCLK_OP_TENSOR;
    for (size_t kind = 0; kind < WCLK_COUNT(names); kind++)
        if (wclk_op_is(it, names[kind]))
            return (wclk_op_kind)kind;
    return WCLK_OP_INTEGER;
}

static wclk_operand registers(unsigned long first, uint8_t width) {
    return (wclk_operand){WCLK_OPERAND_REGISTER, (uint32_t)first, width, false};
}

/* An address stands for its register, and one in the stack for the words there. */
static wclk_operand operand_of(const wclk_instruction *it, const char *text, uint8_t width) {
    const bool is_negated = *text == '-';
    text += strspn(text, "-!~|");
    wclk_operand made = {0};
    const char *address = memmem(text, strcspn(text, ","), "[R", 2);
    if (it->kind == WCLK_OP_SPILL && (begins(text, "[R1]") || begins(text, "[R1+0x")))
        made = registers(WCLK_FIRST_STACK_WORD + (text[3] == '+' ? strtoul(text + 4, NULL, 16) / 4 : 0), width);
    else if (begins(text, "c[0x3][0x"))
        made = (wclk_operand){WCLK_OPERAND_CONSTANT, (uint32_t)strtoul(text + 7, NULL, 16), 0, false};
    else if (address && isdigit((unsigned char)address[2]))
        made = registers(strtoul(address + 2, NULL, 10), 1);
    else if (begins(text, "0x") || begins(text, "RZ") || begins(text, "URZ"))
        made = (wclk_operand){WCLK_OPERAND_NUMBER, (uint32_t)strtoul(text, NULL, 16), 0, false};
    const bool is_uniform = *text == 'U';
    text += is_uniform;
    if (*text == 'R' && isdigit((unsigned char)text[1]))
        made = registers(strtoul(text + 1, NULL, 10) + (is_uniform ? WCLK_FIRST_UNIFORM : 0), width);
    else if (*text == 'P' && (isdigit((unsigned char)text[1]) || text[1] == 'T'))
        made = registers(WCLK_FIRST_PREDICATE + (is_uniform ? 8 : 0) + strtoul(text + 1, NULL, 10), text[1] != 'T');
    made.is_negated = is_negated;
    return made;
}

static bool is_predicate(wclk_operand operand) {
    return operand.type == WCLK_OPERAND_REGISTER && operand.value >= WCLK_FIRST_PREDICATE &&
           operand.value < WCLK_FIRST_STACK_WORD;
}

/* Results come first: predicates, at most one register, and its carries. */
static size_t count_outputs(const wclk_instruction *it, const wclk_operand *operands, size_t count) {
    const char *first = it->op + strcspn(it->op, " ");
    if (wclk_op_is(it, "STL"))
        return count > 0;
    if (it->kind == WCLK_OP_BRANCH || memchr(first, '[', strcspn(first, ",")))
        return 0;
    size_t outputs = 0;
    while (outputs < 2 && outputs + 1 < count && is_predicate(operands[outputs]))
        outputs++;
    if (outputs > 0)
        return wclk_op_is(it, "LOP3 ULOP3 SHFL ATOMG ATOM LDG MATCH") ? outputs + 1 : outputs;
    for (outputs = count > 1; outputs < 3 && outputs + 1 < count && is_predicate(operands[outputs]);)
        outputs++;
    return outputs;
}

static void parse_operands(wclk_instruction *it) {
    const bool is_pair = wclk_op_has(it, ".64") || wclk_op_is(it, "DADD DMUL DFMA");
    const uint8_t width = wclk_op_has(it, ".128") ? 4 : is_pair ? 2 : 1;
    wclk_operand operands[WCLK_MOST_OPERANDS];
    size_t count = 0;
    for (const char *at = strchr(it->op, ' '); at && count < WCLK_MOST_OPERANDS; at = strchr(at + 1, ','))
        operands[count++] = operand_of(it, at + strspn(at, ", "), width);
    it->output_count = (uint8_t)count_outputs(it, operands, count);
    for (size_t i = 0; i < count; i++)
        *(i < it->output_count ? &it->outputs[i] : &it->inputs[it->input_count++]) = operands[i];
    if (wclk_op_has(it, ".WIDE") || (wclk_op_is(it, "CS2R CS2UR") && !wclk_op_has(it, ".32")))
        it->outputs[0].width = 2;
    if (it->op != it->text)
        it->inputs[it->input_count++] = operand_of(it, it->text + 1, 1);
}

typedef struct parser {
    wclk_sass *sass;
    wclk_map labels;
    size_t first_frame;
} parser;

static wclk_status add_instruction(const parser *parse, char *line) {
    wclk_sass *sass = parse->sass;
    if (sass->code.count >= WCLK_MOST_INSTRUCTIONS)
        return wclk_fail(WCLK_ERR_LIMIT, "a kernel has more than %d instructions", WCLK_MOST_INSTRUCTIONS);
    wclk_instruction it = {.address = (uint32_t)sass->code.count * 16,
                           .first_frame = (uint32_t)parse->first_frame,
                           .frames = (uint32_t)(sass->frames.count - parse->first_frame)};
    it.scoreboard = (uint32_t)strtoul(line, &line, 16) & WCLK_NO_SCOREBOARD;
    it.awaited = (uint32_t)strtoul(line, &line, 16) & 0x3f;
    it.op = it.text = line + strspn(line, " ");
    if (*it.text == '@' && strchr(it.text, ' '))
        it.op = strchr(it.text, ' ') + 1;
    it.kind = kind_of(&it);
    parse_operands(&it);
    return WCLK_PUSH(sass->code, it);
}

static wclk_status add_frames(parser *parse, char *line) {
    parse->first_frame = parse->sass->frames.count;
    for (char *end = line; isdigit((unsigned char)*line); line = end + strspn(end, " ")) {
        wclk_inline_frame frame = {.file = (uint32_t)strtoul(line, &end, 10)};
        frame.line = (uint32_t)strtoul(end, &end, 10);
        if (frame.file < parse->sass->files.count)
            WCLK_TRY(WCLK_PUSH(parse->sass->frames, frame));
    }
    return WCLK_OK;
}

static wclk_status parse_line(parser *parse, char letter, char *rest) {
    wclk_sass *sass = parse->sass;
    switch (letter) {
    case 'N':
        sass->function = rest;
        return WCLK_OK;
    case 'Z':
        sass->zero_offset = (uint32_t)strtoul(rest, NULL, 16);
        return WCLK_OK;
    case 'S': {
        const uint32_t offset = (uint32_t)strtoul(rest, &rest, 16);
        return WCLK_PUSH(sass->sites, (wclk_sass_site){offset, rest + strspn(rest, " ")});
    }
    case 'F':
        return WCLK_PUSH(sass->files, rest);
    case '@':
        return add_frames(parse, rest);
    case 'L':
        return wclk_map_put(&parse->labels, rest, strlen(rest), (uint32_t)sass->code.count);
    case 'I':
        return add_instruction(parse, rest);
    default:
        return WCLK_OK;
    }
}

/* A call comes back, so it is a step like any other. */
static wclk_status add_edges(const parser *parse, uint32_t from) {
    wclk_sass *sass = parse->sass;
    const wclk_instruction *it = &sass->code.items[from];
    const bool jumps = wclk_op_is(it, "BRA BRX BRXU JMP JMX JMXU CALL") && !wclk_op_calls(it);
    const bool is_conditional = it->op != it->text || (wclk_op_is(it, "BRA") && it->input_count > 1) ||
                                wclk_op_has(it, ".DIV") || wclk_op_has(it, ".CONV");
    if (from + 1 < sass->code.count && (is_conditional || !(jumps || wclk_op_is(it, "EXIT RET BPT"))))
        WCLK_TRY(WCLK_PUSH(sass->edges, (wclk_edge){from, from + 1}));
    for (const char *label = strstr(it->op, ".L_"); jumps && label; label = strstr(label + 1, ".L_")) {
        uint32_t to = UINT32_MAX;
        if (wclk_map_get(&parse->labels, label, strcspn(label, ",)\" "), &to) && to < sass->code.count)
            WCLK_TRY(WCLK_PUSH(sass->edges, (wclk_edge){from, to}));
    }
    return WCLK_OK;
}

wclk_status wclk_sass_parse(wclk_sass *sass, char *listing) {
    *sass = (wclk_sass){.listing = listing, .function = ""};
    parser parse = {.sass = sass};
    wclk_status status = WCLK_OK;
    for (char *line = strsep(&listing, "\n"); line && status == WCLK_OK; line = strsep(&listing, "\n"))
        if (line[0] && line[1] == ' ')
            status = parse_line(&parse, line[0], line + 2);
    for (uint32_t i = 0; i < sass->code.count && status == WCLK_OK; i++)
        status = add_edges(&parse, i);
    wclk_map_free(&parse.labels);
    return status;
}

void wclk_sass_free(wclk_sass *sass) {
    free(sass->listing);
    free(sass->code.items);
    free(sass->frames.items);
    free(sass->files.items);
    free(sass->sites.items);
    free(sass->edges.items);
    *sass = (wclk_sass){0};
}

char *wclk_site_key(const char *name, const char *file, uint32_t line) {
    char *key = NULL;
    if (asprintf(&key, "%u %s\t%s", line, file, name) < 0)
        return NULL;
    for (char *end = strchr(key, '\n'); end; end = strchr(end, '\n'))
        *end = ' ';
    return key;
}
