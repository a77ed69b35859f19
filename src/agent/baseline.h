/* `record --baseline`. The unmarked build runs first, and leaves its kernels' times and resources in a folder. The
 * marked one then puts those beside its own, in the catalog. Any thread may call these. */
#ifndef WCLK_AGENT_BASELINE_H
#define WCLK_AGENT_BASELINE_H

#include "capture/session.h"

/* The first is true in both runs. */
bool agent_baseline_is_on(void);
bool agent_baseline_is_unmarked_run(void);

/* Gives false if memory ran out. */
bool agent_baseline_add(const char *symbol, uint64_t start_ns, uint64_t ns);

/* After the last time has been added, and before the session closes. */
wclk_status agent_baseline_finish(wclk_session *session);

#endif
