/* Whole kernels on their way to the session: it names them, and puts each stream's in order. Any thread may call these,
 * without the session's lock. */
#ifndef WCLK_AGENT_KERNEL_LOG_H
#define WCLK_AGENT_KERNEL_LOG_H

#include "capture/session.h"

typedef struct agent_kernel_run {
    uint64_t start_unix_ns;
    uint64_t end_unix_ns;
    uint32_t ordinal; /* of its GPU */
    uint32_t stream;
} agent_kernel_run;

/* How to describe a GPU that has no markers, and so is not in the catalog. It copies the strings. */
void agent_kernel_log_describe(const wclk_device *device);

/* The symbol, demangled. The caller frees it. NULL if memory ran out. */
char *agent_readable_name(const char *symbol);

/* `symbol` may be mangled. Gives false if memory ran out. */
bool agent_kernel_log_add(const char *symbol, const agent_kernel_run *run);

/* If many have gathered and the session is free, puts the older ones. It never waits for the session. */
void agent_kernel_log_trim(wclk_session *session);

/* Hands all of them to the operating system. */
wclk_status agent_kernel_log_write(wclk_session *session);

#endif
