/* Catches _exit, which runs no exit handler. Python's forked workers end that way. */
#ifndef WCLK_AGENT_EXITS_H
#define WCLK_AGENT_EXITS_H

/* Makes the objects that are loaded now call `before` ahead of _exit and _Exit. It may be called from a signal handler
 * or in a forked child. */
void agent_catch_exits(void (*before)(void));

#endif
