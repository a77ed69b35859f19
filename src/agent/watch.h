/* What the agent keeps for each context, and does at its launches. Any thread may call these. */
#ifndef WCLK_AGENT_WATCH_H
#define WCLK_AGENT_WATCH_H

#include "agent/forecast.h"
#include "recorder/context.h"

#include <stdatomic.h>

typedef struct agent_watch {
    CUcontext cuda;
    pthread_mutex_t lock;
    wclk_map functions; /* those seen so far: 1 if their module has markers */
    atomic_bool functions_are_stale;
    wclk_context context; /* opened for the first that has */
    atomic_int device;    /* its GPU, from then on */
    wclk_status failure;  /* after one it has said why, and does no more */
    bool is_paused;
    bool is_live;
    /* A thread that waits for a hung kernel holds `lock`. So while the context stands by, this one alone keeps it. */
    pthread_mutex_t reset_lock;
    atomic_bool stands_by;
    uint64_t calls_to_edge; /* of the launches that were chosen, at the least */
    agent_forecast forecast;
    CUevent idle;
    bool gave_up_waiting; /* for `idle`, which is then still to come */
    bool gave_up_in_haste;
    int captures;
    atomic_int launching; /* calls that were let through and have not returned */
    struct agent_watch *next;
} agent_watch;

/* Attaches the function's module if it has markers, and says whether it has. `function` may be a CUkernel. */
bool agent_watch_attach(agent_watch *watch, CUfunction function);

/* Opens and calibrates the context now, and not at its first instrumented launch. It must be current. */
wclk_status agent_watch_open(agent_watch *watch, bool is_live);

/* Before a launch: drains first if the arena may not hold it. If this gives true, call agent_watch_launched after. */
bool agent_watch_admit(agent_watch *watch, CUstream stream, agent_work work);

static inline void agent_watch_launched(agent_watch *watch) {
    atomic_fetch_sub(&watch->launching, 1);
}

void agent_watch_count_capture(agent_watch *watch, int change);

/* A handle may now come to mean another function. Takes no lock, for the driver may hold its own. */
static inline void agent_watch_forget_functions(agent_watch *watch) {
    watch->functions_are_stale = true;
}

/* These wait for the device, however long it takes, and drain. The first is for what may be the context's end. */
wclk_status agent_watch_drain(agent_watch *watch);
wclk_status agent_watch_drain_on_request(agent_watch *watch);

/* These two work while a kernel hangs, and do nothing unless the context stands by. */
void agent_watch_snapshot(agent_watch *watch, const char *cause);
void agent_watch_cut_short(agent_watch *watch);

/* Waits for the device, as a drain does. */
wclk_status agent_watch_set_paused(agent_watch *watch, bool is_paused);

/* Drains, unless the device stays busy. */
void agent_watch_drain_if_idle(agent_watch *watch);

/* The driver is destroying the context. Calls no CUDA function, and leaves the watch as new. */
void agent_watch_reset(agent_watch *watch);

#endif
