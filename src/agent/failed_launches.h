/* Names each kernel whose launch failed, in the recording. Any thread may call it, with wclk_is_working set. */
#ifndef WCLK_AGENT_FAILED_LAUNCHES_H
#define WCLK_AGENT_FAILED_LAUNCHES_H

#include "capture/functions.h"

/* `function` is NULL where the runtime refused the launch itself, and then `symbol` names it, if anything does. */
void agent_note_failed_launch(CUresult error, const char *symbol, CUfunction function, wclk_block_size block);

#endif
