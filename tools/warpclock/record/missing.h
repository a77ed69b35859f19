/* Counts the launches that a killed process took with it. */
#ifndef CLI_RECORD_MISSING_H
#define CLI_RECORD_MISSING_H

#include "core/status.h"

/* `part` is a TIME-PID.wclk that nobody is writing. If it is unfinished, and holds fewer launches than the
 * TIME-PID.count beside it says, it gains the warning `missing_launches`. */
wclk_status cli_note_missing_launches(const char *part);

#endif
