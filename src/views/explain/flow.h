/* Walks over a function's control flow, and follows values back to where they were made. For one thread. */
#ifndef WCLK_EXPLAIN_FLOW_H
#define WCLK_EXPLAIN_FLOW_H

#include "views/explain/sass.h"

#define WCLK_NOWHERE UINT32_MAX

typedef enum wclk_direction { WCLK_FORWARD, WCLK_BACKWARD } wclk_direction;

typedef struct wclk_flow {
    wclk_instruction *code;
    uint32_t count;
    uint32_t zero_offset;
    uint32_t *first_neighbour[2]; /* by direction */
    uint32_t *neighbours[2];
    bool takes_rare_paths;
    /* The walk in progress. */
    wclk_direction direction;
    uint32_t walk;
    uint32_t *met_in;    /* the last walk that met each instruction */
    uint32_t *came_from; /* and its neighbour on a shortest way back to that walk's start */
    uint32_t *queue;
    uint32_t taken;
    uint32_t queued;
    uint64_t steps; /* of all walks */
} wclk_flow;

wclk_status wclk_flow_open(wclk_flow *flow, wclk_sass *sass);
void wclk_flow_close(wclk_flow *flow);

/* A walk is breadth first. It begins with the neighbours of `from`, and goes beyond an instruction only if that is
 * passed. One runs at a time. */
void wclk_walk_start(wclk_flow *flow, uint32_t from, wclk_direction direction);
bool wclk_walk_next(wclk_flow *flow, uint32_t *at);
void wclk_walk_pass(wclk_flow *flow, uint32_t at);

bool wclk_flow_jumps_back(const wclk_flow *flow, uint32_t at);

/* Whether the walks have taken more steps than any real kernel needs. They then end at once, and mean nothing. */
bool wclk_flow_is_spent(const wclk_flow *flow);

/* The length of the shortest way, which is left in `came_from`. WCLK_NOWHERE if there is none. */
uint32_t wclk_flow_steps(wclk_flow *flow, uint32_t from, uint32_t to);

typedef WCLK_ARRAY(uint32_t) wclk_sass_indexes;

/* Adds the instructions that can run after `from` and before `to`, with neither of the two in between. */
wclk_status wclk_flow_between(wclk_flow *flow, uint32_t from, uint32_t to, wclk_sass_indexes *between);

typedef struct wclk_few {
    uint32_t count;
    uint32_t at[16];
} wclk_few;

/* The instructions whose result `reg` may hold when `at` reads it; the nearest, if there are many. */
wclk_few wclk_flow_writers(wclk_flow *flow, uint32_t at, uint32_t reg);

/* The clock reads that its value was copied or packed from. */
wclk_few wclk_flow_clock_reads(wclk_flow *flow, uint32_t at, uint32_t reg);

/* Its low 16 bits if they are constant, or else WCLK_NOWHERE. A 0 on some paths, as of a span not begun, is ignored. */
uint32_t wclk_flow_low_half(wclk_flow *flow, uint32_t at, uint32_t reg);

#endif
