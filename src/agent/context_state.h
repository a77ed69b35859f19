/* What the agent keeps for each CUDA context. Any thread may call these, with wclk_is_working set. */
#ifndef WCLK_AGENT_CONTEXT_STATE_H
#define WCLK_AGENT_CONTEXT_STATE_H

#include "capture/context.h"

#define AGENT_SEVERAL_STREAMS UINTPTR_MAX

/* The launch calls that may have markers. Ends of replays are marked while each such launch follows the one before. */
typedef struct agent_launch_order {
    uint64_t calls;
    /* Of the latest, or AGENT_SEVERAL_STREAMS if some may overlap; 0 if all are over. It is read without the lock. */
    _Atomic uintptr_t stream;
    uint64_t graph; /* its serial, if the latest is a replay whose end is marked */
    CUevent end;    /* that mark */
} agent_launch_order;

/* These are never freed, so they are found without a lock. */
typedef struct agent_context {
    CUcontext cuda;
    _Atomic(struct agent_context *) primary; /* itself, unless it is a green context; NULL until that is known */
    atomic_int device;                       /* and from then on */
    _Atomic(wclk_context *) recorder;        /* from its first function with markers */
    atomic_bool functions_are_stale;         /* a handle may have come to mean another function */
    _Atomic uintptr_t stream;                /* of all launches since the recorder was idle, or AGENT_SEVERAL_STREAMS */
    _Atomic uint64_t asked_at;               /* the launches that had begun when a wait last asked for a pass */
    _Atomic uint64_t asked_pass;             /* and that request */
    _Atomic uint64_t tables_host_ns;         /* when the histogram tables were last read */

    pthread_mutex_t lock; /* guards the rest, and admits one launch at a time; never held without a deadline */
    wclk_map markings;    /* of the functions seen so far */
    wclk_calibration calibration;
    char calibration_failure[512];
    atomic_bool has_calibrated;
    atomic_bool has_failed; /* it has said why, and does no more */
    bool lacks_memory;
    agent_launch_order order;
    uint64_t queued;           /* launches that could have waited at the gate */
    uint64_t launches_to_edge; /* of --skip or --launches, at the least */
    atomic_bool is_described;  /* for the times of whole kernels */
    struct agent_context *next;
} agent_context;

/* The state of the context itself, or for a green context that of its primary one, whose modules it shares. NULL for
 * NULL, or if memory ran out. */
agent_context *agent_context_of(CUcontext cuda);

/* A CUkernel runs in its stream's context. A default stream has the current one. */
agent_context *agent_context_of_stream(CUstream stream, CUcontext current);

/* Green contexts are among them, and have no recorder. */
agent_context *agent_first_context(void);

/* Attaches the function's module if it has markers. `function` may be a CUkernel. */
wclk_marking agent_context_attach(agent_context *context, CUfunction function, wclk_block_size block);

/* Calibrates unless that has been done. Loading a module waits for the device, so this comes before the context's first
 * kernel, which may be one that never ends. */
void agent_context_prepare(agent_context *context);

/* Opens its recorder now, and not at its first function with markers. */
wclk_status agent_context_open(agent_context *context, wclk_context **recorder);

/* Between these two, the recorder's context has a recorder that it does not own, and agent_context_of gives NULL for
 * any other. */
wclk_status agent_context_borrow(wclk_context *recorder);
void agent_context_give_back(void);

/* Ends its recording, and tells `record` of a failure. */
void agent_context_finish(agent_context *context);

/* The driver is destroying the context. These two call no CUDA function, and the second takes no lock. */
void agent_context_forget(CUcontext cuda);
void agent_context_forget_functions(CUcontext cuda);

#endif
