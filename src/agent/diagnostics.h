/* Tells `record` what went wrong, through a file, at once: the process may not live to say it later. */
#ifndef WCLK_AGENT_DIAGNOSTICS_H
#define WCLK_AGENT_DIAGNOSTICS_H

#include "capture/agent_link.h"

#include <limits.h>

/* Names this process's files. False outside `warpclock record`. */
bool agent_diagnostics_open(void);

/* The process's own file with this ending. */
void agent_part_path(char path[PATH_MAX], const char *ending);

/* Passes on this thread's error message, after a WCLK_DIAGNOSTIC letter. A repeat of the last one is left out. */
void agent_report(char kind);

/* Tells `record` that this process is writing a part, until it ends. A forked child lets go of its copy of the lock. */
void agent_diagnostics_hold_folder(void);
void agent_diagnostics_let_go_of_folder(void);

/* Leaves for `record` how many launches the part should hold, in memory that outlives the process. 0 is for any. */
void agent_diagnostics_expect_launches(uint64_t count);

/* With no `record`, a part's path is empty and reports are kept here, a line each. The first forgets them. */
void agent_diagnostics_keep(void);
const char *agent_diagnostics_kept(void);

#endif
