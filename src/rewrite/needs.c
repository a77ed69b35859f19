#include "rewrite/needs.h"

#include <stdlib.h>

typedef struct walk {
    const wclk_ptx *ptx;
    wclk_needs *needs;
    WCLK_ARRAY(const wclk_declaration *) functions;
} walk;

static wclk_status refuse(const char *reason) {
    return wclk_fail(WCLK_ERR_ARGUMENT, "%s", reason);
}

static wclk_status need(walk *w, const wclk_declaration *declaration) {
    bool *is_needed = &w->needs->is_needed[declaration - w->ptx->declarations.items];
    if (*is_needed)
        return WCLK_OK;
    *is_needed = true;
    return declaration->count > 0 ? WCLK_PUSH(w->functions, declaration) : WCLK_OK;
}

/* Code reads its constants from its own module's bank, so neither they nor a function's address can be shared. */
static wclk_status take_use(walk *w, const wclk_declaration *used, bool is_call) {
    if (used->kind == WCLK_DECLARES_CONSTANT)
        return refuse("it reads a __constant__ variable, of which there must be one copy");
    if (used->kind == WCLK_DECLARES_KERNEL || (used->kind == WCLK_DECLARES_FUNCTION && !is_call))
        return refuse("it takes a function's address");
    if (wclk_substring_find(used->head, ".texref") || wclk_substring_find(used->head, ".surfref") ||
        wclk_substring_find(used->head, ".samplerref"))
        return refuse("it uses a texture or surface reference");
    return need(w, used);
}

/* The uses of a global variable are found by its name. */
static wclk_status check_declared(const walk *w, wclk_substring names) {
    for (wclk_substring name; wclk_substring_next_identifier(&names, &name);) {
        const wclk_declaration *hidden = wclk_ptx_find(w->ptx, name);
        if (hidden && hidden->kind == WCLK_DECLARES_GLOBAL)
            return refuse("a name in its PTX hides that of a __device__ variable");
    }
    return WCLK_OK;
}

static wclk_status take_statement(walk *w, const wclk_statement *statement) {
    if (wclk_opcode_is(statement->opcode, ".global") || wclk_opcode_is(statement->opcode, ".const"))
        return refuse("its PTX declares a __device__ or __constant__ variable inside a function");
    if (statement->kind != WCLK_STATEMENT_INSTRUCTION)
        return check_declared(w, statement->text);
    const bool is_call = wclk_opcode_is(statement->opcode, "call");
    bool has_callee = false;
    wclk_substring operands = wclk_statement_operands(statement);
    for (wclk_substring name; wclk_substring_next_identifier(&operands, &name);) {
        const wclk_declaration *used = wclk_ptx_find(w->ptx, name);
        if (used)
            WCLK_TRY(take_use(w, used, is_call));
        has_callee |= used && used->kind == WCLK_DECLARES_FUNCTION;
    }
    w->needs->sets_registers |= wclk_opcode_is(statement->opcode, "setmaxnreg");
    return is_call && !has_callee ? refuse("it calls a function through a pointer") : WCLK_OK;
}

static bool has_markers(const wclk_statement *body, uint32_t count) {
    return wclk_substring_find((wclk_substring){body->text.start, body[count - 1].text.end}, "wclk_control") != NULL;
}

static wclk_status take_function(walk *w, const wclk_declaration *function) {
    const wclk_statement *body = w->ptx->statements.items + function->first;
    if (has_markers(body, function->count)) {
        (void)refuse("it has markers of its own");
        return WCLK_DONE;
    }
    WCLK_TRY(check_declared(w, function->head));
    for (uint32_t i = 0; i < function->count; i++)
        WCLK_TRY(take_statement(w, &body[i]));
    return WCLK_OK;
}

wclk_status wclk_needs_find(wclk_needs *needs, const wclk_ptx *ptx, const wclk_declaration *kernel) {
    *needs = (wclk_needs){.is_needed = calloc(ptx->declarations.count, sizeof(bool))};
    walk w = {.ptx = ptx, .needs = needs};
    wclk_status status = needs->is_needed ? need(&w, kernel) : wclk_out_of_memory();
    for (size_t i = 0; i < w.functions.count && status == WCLK_OK; i++)
        status = take_function(&w, w.functions.items[i]);
    free((void *)w.functions.items);
    return status;
}
