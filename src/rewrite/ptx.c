#include "rewrite/ptx.h"

#include <stdlib.h>

#define SPACES " \t\r\n\f\v"

typedef struct parser {
    wclk_ptx *ptx;
    const char *at;
    uint32_t line;
    uint32_t place;      /* of the latest .loc */
    wclk_map latest_loc; /* by its file, line and column */
    bool is_64_bit;
} parser;

/* At the closing quote, or where the line ends without one. */
static size_t string_bytes(const char *quote) {
    size_t bytes = 1;
    while (quote[bytes] && quote[bytes] != '"' && quote[bytes] != '\n')
        bytes += quote[bytes] == '\\' && quote[bytes + 1] ? 2 : 1;
    return bytes;
}

static const char *past_string(const char *quote) {
    const char *end = quote + string_bytes(quote);
    return end + (*end == '"');
}

static void blank_comments(char *text) {
    for (char *at = text; (at = strpbrk(at, "\"/"));) {
        const char *end = at;
        if (*at == '"') {
            at += past_string(at) - at;
        } else if (at[1] == '/') {
            end = strchrnul(at, '\n');
        } else if (at[1] == '*') {
            end = strstr(at + 2, "*/");
            end = end ? end + 2 : at + strlen(at);
        } else {
            at++;
        }
        for (; at < end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

static void move_to(parser *p, const char *to) {
    for (; p->at < to; p->at++)
        p->line += *p->at == '\n';
}

static void skip_spaces(parser *p) {
    move_to(p, p->at + strspn(p->at, SPACES));
}

static wclk_status refuse(const parser *p, const char *fault) {
    return wclk_fail(WCLK_ERR_FORMAT, "its PTX cannot be read: line %u has %s", p->line, fault);
}

/* The first of `stops` outside strings, or the text's end. */
static const char *find_stop(const char *at, const char *stops) {
    for (; *at && !strchr(stops, *at); at = *at == '"' ? past_string(at) : at + 1)
        continue;
    return at;
}

/* Letters, digits, dots and the "::" of a modifier. */
static wclk_substring word_at(const char *at) {
    const char *end = at;
    while (wclk_is_identifier_character(*end) || *end == '.' || (end[0] == ':' && end[1] == ':'))
        end += *end == ':' ? 2 : 1;
    return (wclk_substring){at, end};
}

static uint32_t take_number(const char **at) {
    uint32_t number = 0;
    for (*at += strspn(*at, " \t"); **at >= '0' && **at <= '9'; ++*at)
        number = number * 10 + (uint32_t)(**at - '0');
    return number;
}

/* For the directives that have no semicolon. Gives their operands. */
static wclk_substring take_line(parser *p) {
    const char *start = word_at(p->at).end;
    start += strspn(start, " \t");
    move_to(p, strchrnul(start, '\n'));
    return (wclk_substring){start, p->at};
}

static void take_position(const char *at, uint32_t position[3]) {
    for (size_t i = 0; i < 3; i++)
        position[i] = take_number(&at);
}

/* .loc FILE LINE COLUMN [, function_name LABEL, inlined_at FILE LINE COLUMN], which names an earlier .loc. */
static wclk_status read_loc(parser *p) {
    static const char inlined[] = "inlined_at";
    const wclk_substring operands = take_line(p);
    const char *call = wclk_substring_find(operands, inlined);
    uint32_t position[3];
    uint32_t caller = 0;
    if (memchr(operands.start, ';', wclk_substring_bytes(operands)))
        return refuse(p, "a statement after a .loc");
    if (call) {
        take_position(call + strlen(inlined), position);
        if (!wclk_map_get(&p->latest_loc, position, sizeof position, &caller))
            WCLK_TRY(wclk_places_add(&p->ptx->places, (wclk_place){position[0], position[1], 0}, &caller));
    }
    take_position(operands.start, position);
    WCLK_TRY(wclk_places_add(&p->ptx->places, (wclk_place){position[0], position[1], caller}, &p->place));
    return wclk_map_put(&p->latest_loc, position, sizeof position, p->place);
}

/* Compilers write the bytes beyond ASCII in octal. */
static char *unquote(const char *quote) {
    char *text = strndup(quote + 1, string_bytes(quote) - 1);
    char *to = text;
    for (const char *at = text; at && *at; to++) {
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            *to = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 4;
        } else {
            at += *at == '\\' && at[1];
            *to = *at++;
        }
    }
    if (to)
        *to = '\0';
    return text;
}

static wclk_status read_file(parser *p) {
    const char *at = take_line(p).start;
    const uint32_t file = take_number(&at);
    at += strspn(at, " \t");
    return *at == '"' ? wclk_places_name_file(&p->ptx->places, file, unquote(at)) : refuse(p, "a .file with no name");
}

static const char *past_guard(const char *at) {
    if (*at != '@')
        return at;
    at = word_at(at + 1 + strspn(at + 1, SPACES "!")).end;
    return at + strspn(at, SPACES);
}

static wclk_status read_statement(parser *p) {
    wclk_statement statement = {{p->at, p->at + 1}, {p->at, p->at}, p->line, p->place, WCLK_STATEMENT_OPEN};
    const wclk_substring word = word_at(p->at);
    const char *last = word.end + strspn(word.end, SPACES);
    if (*p->at == '{' || *p->at == '}') {
        statement.kind = *p->at == '{' ? WCLK_STATEMENT_OPEN : WCLK_STATEMENT_CLOSE;
        last = p->at;
    } else if (*last == ':' && word.end > word.start) {
        statement.kind = WCLK_STATEMENT_LABEL;
        statement.text = word;
    } else {
        statement.kind = *p->at == '.' ? WCLK_STATEMENT_DIRECTIVE : WCLK_STATEMENT_INSTRUCTION;
        statement.opcode = word_at(past_guard(p->at));
        statement.text.end = last = find_stop(statement.opcode.end, ";");
    }
    if (!*last)
        return refuse(p, "a statement or a function with no end");
    move_to(p, last + 1);
    return last == statement.text.start && *last == ';' ? WCLK_OK : WCLK_PUSH(p->ptx->statements, statement);
}

static wclk_status read_body(parser *p, wclk_declaration *function) {
    function->first = (uint32_t)p->ptx->statements.count;
    p->place = 0;
    size_t depth = 0;
    do {
        const wclk_substring word = word_at(p->at);
        depth += *p->at == '{';
        depth -= *p->at == '}';
        WCLK_TRY(wclk_substring_is(word, ".loc")    ? read_loc(p)
                 : wclk_substring_is(word, ".file") ? read_file(p)
                                                    : read_statement(p));
        function->place = function->place ? function->place : p->place;
        skip_spaces(p);
    } while (depth > 0);
    function->count = (uint32_t)p->ptx->statements.count - function->first;
    return WCLK_OK;
}

/* The first identifier outside brackets: a function's result comes before its name. */
static wclk_substring declared_name(wclk_substring head) {
    wclk_substring name;
    int depth = 0;
    for (const char *at = head.start; wclk_substring_next_identifier(&head, &name);) {
        for (; at < name.start; at++)
            depth += (*at == '(') - (*at == ')');
        if (depth == 0)
            return name;
    }
    return (wclk_substring){head.end, head.end};
}

static wclk_declaration_kind declared_kind(wclk_substring head) {
    static const char *const words[] = {[WCLK_DECLARES_KERNEL] = ".entry",
                                        [WCLK_DECLARES_FUNCTION] = ".func",
                                        [WCLK_DECLARES_GLOBAL] = ".global",
                                        [WCLK_DECLARES_CONSTANT] = ".const"};
    wclk_declaration_kind kind = WCLK_DECLARES_KERNEL;
    while (kind < WCLK_DECLARES_OTHER && !wclk_substring_find(head, words[kind]))
        kind++;
    return kind;
}

static wclk_status read_declaration(parser *p) {
    wclk_ptx *ptx = p->ptx;
    const char *stop = find_stop(p->at, "{;=");
    wclk_declaration made = {.name = declared_name((wclk_substring){p->at, stop}),
                             .kind = declared_kind((wclk_substring){p->at, stop})};
    made.head = (wclk_substring){p->at, *stop == '=' ? find_stop(stop, ";") : stop};
    if (*p->at != '.' || !*made.head.end || (*stop == '{' && made.kind > WCLK_DECLARES_FUNCTION))
        return refuse(p, "no whole declaration");
    move_to(p, made.head.end + (*stop != '{'));
    if (*stop == '{')
        WCLK_TRY(read_body(p, &made));
    if (wclk_substring_begins(made.head, ".alias"))
        return WCLK_OK; /* a call of one is left without a body, and does not assemble */
    const size_t name_bytes = wclk_substring_bytes(made.name);
    uint32_t earlier = 0;
    const bool is_named =
        name_bytes > 0 && (made.count > 0 || !wclk_map_get(&ptx->by_name, made.name.start, name_bytes, &earlier));
    WCLK_TRY(WCLK_PUSH(ptx->declarations, made));
    return is_named ? wclk_map_put(&ptx->by_name, made.name.start, name_bytes, (uint32_t)ptx->declarations.count - 1)
                    : WCLK_OK;
}

static wclk_status read_top_level(parser *p) {
    const wclk_substring word = word_at(p->at);
    if (wclk_substring_is(word, ".version")) {
        const char *at = take_line(p).start;
        p->ptx->version = take_number(&at) * 10;
        at += *at == '.';
        p->ptx->version += take_number(&at);
    } else if (wclk_substring_is(word, ".target")) {
        p->ptx->target = take_line(p);
        const char *at = p->ptx->target.start + (wclk_substring_begins(p->ptx->target, "sm_") ? strlen("sm_") : 0);
        p->ptx->architecture = take_number(&at);
    } else if (wclk_substring_is(word, ".address_size")) {
        p->is_64_bit = wclk_substring_begins(take_line(p), "64");
    } else if (wclk_substring_is(word, ".section")) {
        const char *end = find_stop(p->at, "}");
        if (!*end)
            return refuse(p, "a section with no end");
        move_to(p, end + 1);
    } else {
        return wclk_substring_is(word, ".file") ? read_file(p) : read_declaration(p);
    }
    return WCLK_OK;
}

wclk_status wclk_ptx_read(wclk_ptx *ptx, const char *text, size_t bytes) {
    *ptx = (wclk_ptx){.text = calloc(bytes + 1, 1)};
    if (!ptx->text)
        return wclk_out_of_memory();
    for (size_t i = 0; i < bytes; i++)
        ptx->text[i] = (char)(text[i] ? text[i] : '\n');
    blank_comments(ptx->text);
    parser p = {.ptx = ptx, .at = ptx->text, .line = 1};
    wclk_status status = WCLK_OK;
    for (skip_spaces(&p); *p.at && status == WCLK_OK; skip_spaces(&p))
        status = read_top_level(&p);
    wclk_map_free(&p.latest_loc);
    if (status == WCLK_OK && (ptx->version == 0 || ptx->architecture == 0 || !p.is_64_bit))
        return wclk_fail(WCLK_ERR_FORMAT, "its PTX lacks a .version, a .target or an .address_size of 64");
    return status;
}

void wclk_ptx_free(wclk_ptx *ptx) {
    free(ptx->text);
    free(ptx->declarations.items);
    free(ptx->statements.items);
    wclk_map_free(&ptx->by_name);
    wclk_places_free(&ptx->places);
    *ptx = (wclk_ptx){0};
}

const wclk_declaration *wclk_ptx_find(const wclk_ptx *ptx, wclk_substring name) {
    uint32_t index = 0;
    return wclk_map_get(&ptx->by_name, name.start, wclk_substring_bytes(name), &index) ? &ptx->declarations.items[index]
                                                                                       : NULL;
}

wclk_substring wclk_statement_results(const wclk_statement *statement) {
    static const char *const without[] = {"bar.sync", "bar.arrive", "barrier.sync", "barrier.arrive", "bra", "brx"};
    const char *start = statement->opcode.end;
    const char *at = start;
    if (*statement->opcode.start == 'b' && wclk_opcode_is_among(statement->opcode, without, WCLK_COUNT(without)))
        return (wclk_substring){start, start};
    for (bool is_in_vector = false; at < statement->text.end && *at != '[' && (*at != ',' || is_in_vector); at++)
        is_in_vector = *at == '{' || (is_in_vector && *at != '}');
    return (wclk_substring){start, at};
}
