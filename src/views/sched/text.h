/* sched's tables for a terminal: those that the query names in full, or else the head of the main ones. */
#ifndef WCLK_VIEWS_SCHED_TEXT_H
#define WCLK_VIEWS_SCHED_TEXT_H

#include "views/sched/sched.h"

#include <stdio.h>

wclk_status wclk_text_sched(FILE *out, const wclk_sched *sched, bool colour);

#endif
