/* What the agent offers to the CLI and to a libwarpclock in its process, and how `record` talks to it. */
#ifndef WCLK_CAPTURE_AGENT_LINK_H
#define WCLK_CAPTURE_AGENT_LINK_H

#include "core/catalog.h"

/* The folder in which each process writes TIME-PID.wclk, and TIME-PID.txt with what went wrong: one diagnostic a line,
 * each after a WCLK_DIAGNOSTIC letter. TIME-PID.count is a uint64_t: the launches that the part should hold, or 0.
 * A process that has a recording holds a shared flock on the folder. */
#define WCLK_PARTS_VARIABLE "WARPCLOCK_PARTS"
/* Under --baseline, the unmarked run's folder, in which each of its processes also leaves a file with this ending. */
#define WCLK_BASELINE_VARIABLE "WARPCLOCK_BASELINE"
#define WCLK_BASELINE_ENDING ".times"
#define WCLK_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

enum {
    WCLK_DIAGNOSTIC_FAILURE = 'F', /* the recorder failed, so spans are missing */
    WCLK_DIAGNOSTIC_CAUSE = 'C',   /* why the process may have recorded nothing */
    WCLK_DIAGNOSTIC_GUESS = 'G'    /* the same, for want of a cause */
};

enum {
    WCLK_TIMEOUT_STATUS = 124, /* as timeout(1) has it */
    WCLK_PATIENCE_S = 10       /* with each of the three steps that complete a recording when its program is ended */
};

typedef struct wclk_checkup {
    wclk_device device;
    char name[256];
    uint32_t chain_fmas;
    uint64_t chain_cycles;
    uint64_t free_bytes;
} wclk_checkup;

struct wclk_context;

/* Its layout may change with every release, so `version` is compared first. Failures are told by `message`. */
typedef struct wclk_agent_link {
    const char *version;
    const char *(*message)(void);

    /* For the CLI. */
    const char *toolkit;
    wclk_status (*count_gpus)(int *count);
    wclk_status (*check_gpu)(int ordinal, wclk_checkup *checkup);
    wclk_status (*check_cupti)(uint32_t *version);

    /* For libwarpclock. The agent is recording only if is_recording says so. */
    bool (*is_recording)(void);
    wclk_status (*share_context)(struct wclk_context **context); /* the current one's, which is never freed */
} wclk_agent_link;

#define WCLK_AGENT_LINK_SYMBOL "wclk_agent"

#endif
