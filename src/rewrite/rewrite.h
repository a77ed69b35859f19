/* Makes a kernel's twin: a module of PTX with that kernel alone, and markers in it. It needs no CUDA, and any number of
 * threads may call it. */
#ifndef WCLK_REWRITE_REWRITE_H
#define WCLK_REWRITE_REWRITE_H

#include "rewrite/plan.h"
#include "rewrite/steering.h"

typedef struct wclk_rewrite_request {
    const wclk_plan *plan;
    const char *symbol;
    const char *signature;   /* from which the recorder takes the kernel's name */
    uint32_t most_registers; /* 0 for no limit of the twin's own */
    /* The twin has no __device__ variables, but uses the original's. This gives the address of one, or 0. */
    uint64_t (*locate)(void *context, const char *variable);
    void *context;
    uint32_t driver_version; /* 12080 for CUDA 12.8; 0 if the driver takes any PTX */
    uint32_t lean_for;       /* 0 for the default markers; or, for lean ones, the code's hash of a twin with those */
} wclk_rewrite_request;

typedef struct wclk_twin_text {
    char *ptx;
    char *notes;            /* on each marker of the source that was not filled, a clause and a NUL; then another NUL */
    uint32_t found_ranges;  /* a bit for each range of the plan that became a section */
    uint32_t unsure_ranges; /* and for each of those at whose edge a helper's code was left out */
    bool sets_registers;    /* by setmaxnreg, which hangs unless the twin starts with as many as the original */
    uint32_t lowered_from;  /* the original's PTX version if the driver does not know it, or 0 */
    bool has_sections;
    wclk_steering steering;
} wclk_twin_text;

/* Gives WCLK_DONE if there is nothing to add. Then, as after a failure, there is no text, and the message says why in
 * words that can follow "the kernel was not rewritten: ". */
wclk_status wclk_rewrite(const wclk_ptx *ptx, const wclk_rewrite_request *request, wclk_twin_text *twin);

void wclk_twin_text_free(wclk_twin_text *twin);

/* Fails with such words for a twin that the driver would not load. `log` is what the driver said. */
wclk_status wclk_rewrite_refused(const wclk_twin_text *twin, uint32_t driver_version, const char *log);

#endif
