/* The twins that have been made, and the kernels that get none. Any thread may call these. */
#ifndef WCLK_AGENT_TWINS_TABLE_H
#define WCLK_AGENT_TWINS_TABLE_H

#include "agent/twins/choice.h"

typedef struct agent_twin_entry {
    agent_twin twin;
    agent_choice *choice; /* NULL for a kernel that is left alone, or if memory ran out */
} agent_twin_entry;

/* Makes it at the kernel's first launch. */
agent_twin_entry agent_twin_table_get(const wclk_plan *plan, agent_context *context, CUfunction launched,
                                      wclk_block_size block);

bool agent_twin_table_find_twin(CUfunction function, agent_twin *twin);

/* Unloads the twins of a module's or a library's kernels, since their handles may come to mean others. */
void agent_twin_table_drop(const void *image);

/* The driver unloads those itself. */
void agent_twin_table_forget_context(CUcontext cuda);

/* Takes one out, and leaves it loaded. */
bool agent_twin_table_take_any(agent_twin *twin);

#endif
