/* One kernel's twin in one context: made, and kept fit to be launched. Any thread may call these. */
#ifndef WCLK_AGENT_TWINS_TWIN_H
#define WCLK_AGENT_TWINS_TWIN_H

#include "agent/context_state.h"
#include "agent/twins/images.h"
#include "rewrite/plan.h"
#include "rewrite/steering.h"

typedef struct agent_twin {
    agent_context *context;
    CUfunction launched; /* the program's handle, which may be a CUkernel */
    CUfunction original;
    const void *image; /* the handle of the original's, or NULL */
    CUmodule module;
    CUfunction function; /* NULL if the kernel is left alone */
    uint32_t lean_for;   /* as in wclk_rewrite_request */
    bool has_sections;
    wclk_steering steering;
    wclk_baseline baseline; /* the original's resources, with no times */
} agent_twin;

/* Whether --kernel lets it be recorded, and the plan or its own placeholders ask for that. */
bool agent_twin_is_wanted(const wclk_plan *plan, CUfunction launched, CUfunction function);

/* It has as many blocks of this size on an SM as the original. If none is made, the notes have been told why. */
agent_twin agent_twin_make(const wclk_plan *plan, agent_context *context, CUfunction launched, wclk_block_size block);

/* The same with lean markers, for a twin whose code has this hash. WCLK_ERR_BUSY says that it may be tried again. */
wclk_status agent_twin_make_lean(agent_twin *lean, const wclk_plan *plan, const agent_twin *twin, uint32_t hash,
                                 wclk_block_size block);

/* Gives it the attributes that the original has now. Fails if it might not run as the original would, and gives
 * WCLK_DONE if the original cannot run either. */
wclk_status agent_twin_prepare_launch(const agent_twin *twin, wclk_block_size block);

void agent_twin_unload(const agent_twin *twin);

#endif
