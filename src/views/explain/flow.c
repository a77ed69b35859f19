#include "views/explain/flow.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 200000000, MOST_TRACED = 64, DEEPEST_VALUE = 8 };

static void index_edges(wclk_flow *flow, const wclk_sass *sass, wclk_direction direction) {
    uint32_t *first = flow->first_neighbour[direction];
    const wclk_edge *edges = sass->edges.items;
    for (size_t i = 0; i < sass->edges.count; i++)
        first[direction == WCLK_FORWARD ? edges[i].from : edges[i].to]++;
    for (uint32_t i = 0; i < flow->count; i++)
        first[i + 1] += first[i];
    for (size_t i = 0; i < sass->edges.count; i++) {
        const wclk_edge edge = direction == WCLK_FORWARD ? edges[i] : (wclk_edge){edges[i].to, edges[i].from};
        flow->neighbours[direction][--first[edge.from]] = edge.to;
    }
}

wclk_status wclk_flow_open(wclk_flow *flow, wclk_sass *sass) {
    const size_t row = sass->code.count + 1;
    *flow = (wclk_flow){.code = sass->code.items,
                        .count = (uint32_t)sass->code.count,
                        .zero_offset = sass->zero_offset,
                        .queue = calloc(5 * row + 2 * sass->edges.count, sizeof(uint32_t))};
    if (!flow->queue)
        return wclk_out_of_memory();
    flow->met_in = flow->queue + row;
    flow->came_from = flow->queue + 2 * row;
    for (wclk_direction direction = WCLK_FORWARD; direction <= WCLK_BACKWARD; direction++) {
        flow->first_neighbour[direction] = flow->queue + (3 + direction) * row;
        flow->neighbours[direction] = flow->queue + 5 * row + direction * sass->edges.count;
        index_edges(flow, sass, direction);
    }
    return WCLK_OK;
}

void wclk_flow_close(wclk_flow *flow) {
    free(flow->queue);
}

bool wclk_flow_jumps_back(const wclk_flow *flow, uint32_t at) {
    for (uint32_t i = flow->first_neighbour[WCLK_FORWARD][at]; i < flow->first_neighbour[WCLK_FORWARD][at + 1]; i++)
        if (flow->neighbours[WCLK_FORWARD][i] <= at)
            return true;
    return false;
}

bool wclk_flow_is_spent(const wclk_flow *flow) {
    return flow->steps > MOST_STEPS;
}

void wclk_walk_pass(wclk_flow *flow, uint32_t at) {
    const uint32_t *first = flow->first_neighbour[flow->direction];
    for (uint32_t i = first[at]; i < first[at + 1]; i++, flow->steps++) {
        const uint32_t next = flow->neighbours[flow->direction][i];
        if (flow->met_in[next] == flow->walk || (flow->code[next].is_rare && !flow->takes_rare_paths))
            continue;
        flow->met_in[next] = flow->walk;
        flow->came_from[next] = at;
        flow->queue[flow->queued++] = next;
    }
}

void wclk_walk_start(wclk_flow *flow, uint32_t from, wclk_direction direction) {
    flow->direction = direction;
    flow->walk++;
    flow->taken = flow->queued = 0;
    wclk_walk_pass(flow, from);
}

bool wclk_walk_next(wclk_flow *flow, uint32_t *at) {
    if (flow->taken == flow->queued || wclk_flow_is_spent(flow))
        return false;
    *at = flow->queue[flow->taken++];
    return true;
}

uint32_t wclk_flow_steps(wclk_flow *flow, uint32_t from, uint32_t to) {
    uint32_t at = WCLK_NOWHERE;
    for (wclk_walk_start(flow, from, WCLK_FORWARD); at != to && wclk_walk_next(flow, &at);)
        if (at != from)
            wclk_walk_pass(flow, at);
    uint32_t steps = 0;
    for (uint32_t back = to; at == to && back != from; back = flow->came_from[back])
        steps++;
    return at == to ? steps : WCLK_NOWHERE;
}

wclk_status wclk_flow_between(wclk_flow *flow, uint32_t from, uint32_t to, wclk_sass_indexes *between) {
    const size_t first = between->count;
    uint32_t at = 0;
    for (wclk_walk_start(flow, from, WCLK_FORWARD); wclk_walk_next(flow, &at);) {
        if (at == from || at == to)
            continue;
        WCLK_TRY(WCLK_PUSH(*between, at));
        wclk_walk_pass(flow, at);
    }
    for (wclk_walk_start(flow, to, WCLK_BACKWARD); wclk_walk_next(flow, &at);)
        if (at != from && at != to)
            wclk_walk_pass(flow, at);
    size_t kept = first;
    for (size_t i = first; i < between->count; i++)
        if (flow->met_in[between->items[i]] == flow->walk)
            between->items[kept++] = between->items[i];
    between->count = kept;
    return WCLK_OK;
}

static void add_once(wclk_few *few, uint32_t at) {
    for (uint32_t i = 0; i < few->count; i++)
        if (few->at[i] == at)
            return;
    if (few->count < WCLK_COUNT(few->at))
        few->at[few->count++] = at;
}

static bool writes(const wclk_instruction *it, uint32_t reg) {
    for (size_t i = 0; i < it->output_count; i++)
        if (wclk_operand_covers(it->outputs[i], reg))
            return true;
    return false;
}

wclk_few wclk_flow_writers(wclk_flow *flow, uint32_t at, uint32_t reg) {
    wclk_few writers = {0};
    for (wclk_walk_start(flow, at, WCLK_BACKWARD); wclk_walk_next(flow, &at);) {
        const wclk_instruction *it = &flow->code[at];
        if (writes(it, reg))
            add_once(&writers, at);
        if (!writes(it, reg) || it->op != it->text)
            wclk_walk_pass(flow, at);
    }
    return writers;
}

/* The register of `input` that goes into `reg` of the result. */
static uint32_t source_of(const wclk_instruction *it, wclk_operand input, uint32_t reg) {
    return input.value + (input.width > 1 ? reg - it->outputs[0].value : 0);
}

wclk_few wclk_flow_clock_reads(wclk_flow *flow, uint32_t at, uint32_t reg) {
    struct {
        uint32_t at;
        uint32_t reg;
    } traced[MOST_TRACED] = {{at, reg}};
    wclk_few reads = {0};
    for (size_t done = 0, count = 1; done < count; done++) {
        const wclk_few writers = wclk_flow_writers(flow, traced[done].at, traced[done].reg);
        for (uint32_t i = 0; i < writers.count; i++) {
            const wclk_instruction *it = &flow->code[writers.at[i]];
            if (wclk_op_reads_clock(it))
                add_once(&reads, writers.at[i]);
            if (!wclk_op_is(it, "MOV UMOV R2UR SEL USEL LDL STL LEA ULEA IMAD UIMAD IADD IADD3 UIADD3 VIADD SHF USHF"))
                continue;
            for (size_t j = 0; j < it->input_count && count < MOST_TRACED; j++) {
                const wclk_operand input = it->inputs[j];
                if (input.type != WCLK_OPERAND_REGISTER || input.value / WCLK_FIRST_PREDICATE == 1)
                    continue;
                traced[count].at = writers.at[i];
                traced[count++].reg = source_of(it, input, traced[done].reg);
            }
        }
    }
    return reads;
}

static uint32_t look_up(uint32_t table, const uint32_t *inputs) {
    uint32_t result = 0;
    for (uint32_t row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? inputs[0] : ~inputs[0]) & (row & 2 ? inputs[1] : ~inputs[1]) &
                      (row & 1 ? inputs[2] : ~inputs[2]);
    return result & 0xffff;
}

/* Known if the unknown inputs make no difference. */
static uint32_t logic_of(const uint32_t *inputs) {
    uint32_t result = WCLK_NOWHERE;
    for (uint32_t guess = 0; guess < 8; guess++) {
        uint32_t tried[3];
        for (uint32_t i = 0; i < 3; i++)
            tried[i] = inputs[i] != WCLK_NOWHERE ? inputs[i] : (guess >> i & 1) * 0xffff;
        if (guess > 0 && look_up(inputs[3], tried) != result)
            return WCLK_NOWHERE;
        result = look_up(inputs[3], tried);
    }
    return result;
}

static uint32_t sum_of(uint32_t a, uint32_t b) {
    return a == WCLK_NOWHERE || b == WCLK_NOWHERE ? WCLK_NOWHERE : (a + b) & 0xffff;
}

static uint32_t product_of(uint32_t a, uint32_t b) {
    return a == 0 || b == 0 ? 0 : a == WCLK_NOWHERE || b == WCLK_NOWHERE ? WCLK_NOWHERE : a * b & 0xffff;
}

static uint32_t either(uint32_t a, uint32_t b) {
    return a == 0 || a == b ? b : b == 0 ? a : WCLK_NOWHERE;
}

static uint32_t power_of_two(uint32_t exponent) {
    return exponent == WCLK_NOWHERE ? WCLK_NOWHERE : exponent < 16 ? 1U << exponent : 0;
}

/* A half-precision number that is written out, as its bits. */
static uint32_t half_bits(const char *text) {
    double steps = strtod(text, NULL) * (1 << 24);
    uint32_t bits = 0;
    for (; steps >= 2048 && bits < 0x7800; bits += 1024)
        steps /= 2;
    return steps >= 0 && steps < 2048 ? bits + (uint32_t)(steps * 2 + 1) / 2 : WCLK_NOWHERE;
}

static uint32_t result_of(const wclk_instruction *it, const uint32_t *in) {
    if (wclk_op_has(it, ".HI") || wclk_op_has(it, ".X"))
        return WCLK_NOWHERE;
    if (wclk_op_is(it, "MOV UMOV R2UR LDL STL LDC ULDC LDCU"))
        return in[0];
    if (wclk_op_is(it, "CS2R") && strstr(it->op, "SRZ"))
        return 0;
    if (wclk_op_is(it, "HFMA2") && strstr(it->op, "-RZ, RZ, "))
        return half_bits(strrchr(it->op, ',') + 1);
    if (wclk_op_is(it, "SEL USEL"))
        return either(in[0], in[1]);
    if (wclk_op_is(it, "LOP3 ULOP3"))
        return logic_of(in);
    if (wclk_op_is(it, "IMAD UIMAD"))
        return sum_of(product_of(in[0], in[1]), in[2]);
    if (wclk_op_is(it, "LEA ULEA"))
        return sum_of(product_of(in[0], power_of_two(in[2])), in[1]);
    if (wclk_op_is(it, "SHF USHF") && wclk_op_has(it, ".L"))
        return product_of(in[0], power_of_two(in[1]));
    if (wclk_op_is(it, "IADD VIADD"))
        return sum_of(in[0], in[1]);
    return wclk_op_is(it, "IADD3 UIADD3") ? sum_of(sum_of(in[0], in[1]), in[2]) : WCLK_NOWHERE;
}

/* NOLINTNEXTLINE(misc-no-recursion): to a fixed depth */
static uint32_t low_half(wclk_flow *flow, uint32_t at, uint32_t reg, int depth) {
    const wclk_few writers = depth < DEEPEST_VALUE ? wclk_flow_writers(flow, at, reg) : (wclk_few){0};
    uint32_t value = writers.count ? 0 : WCLK_NOWHERE;
    for (uint32_t i = 0; i < writers.count && value != WCLK_NOWHERE; i++) {
        const wclk_instruction *it = &flow->code[writers.at[i]];
        uint32_t in[4] = {0};
        if (result_of(it, in) == WCLK_NOWHERE)
            return WCLK_NOWHERE;
        for (size_t j = 0; j < WCLK_COUNT(in); j++) {
            const wclk_operand input = it->inputs[j];
            const uint32_t word = reg - it->outputs[0].value;
            in[j] = input.type == WCLK_OPERAND_NUMBER ? input.value & 0xffff : WCLK_NOWHERE;
            if (input.type == WCLK_OPERAND_CONSTANT && input.value + (word < 4 ? word * 4 : 0) == flow->zero_offset)
                in[j] = 0;
            if (input.type == WCLK_OPERAND_REGISTER && input.value / WCLK_FIRST_PREDICATE != 1)
                in[j] = low_half(flow, writers.at[i], source_of(it, input, reg), depth + 1);
            in[j] = input.is_negated ? product_of(in[j], 0xffff) : in[j];
        }
        value = either(value, result_of(it, in));
    }
    return value;
}

uint32_t wclk_flow_low_half(wclk_flow *flow, uint32_t at, uint32_t reg) {
    return low_half(flow, at, reg, 0);
}
