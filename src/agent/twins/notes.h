/* What the user is to be told of kernels that were left alone, and of ranges of lines. Any thread may call these. */
#ifndef WCLK_AGENT_TWINS_NOTES_H
#define WCLK_AGENT_TWINS_NOTES_H

#include "capture/driver.h"
#include "rewrite/rewrite.h"

/* The reason is this thread's error message. */
void agent_notes_leave_alone(CUfunction function);

/* What became of the ranges, and of the markers in its source. */
void agent_notes_take(CUfunction function, const wclk_twin_text *twin);

/* At the end, so that a framework's hundreds of kernels make one warning for each reason. */
void agent_notes_report(const wclk_plan *plan);

void agent_notes_forget_all(void);

#endif
