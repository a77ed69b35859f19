/* C++ symbols as text, by libstdc++ if the machine has it. */
#ifndef WCLK_AGENT_DEMANGLE_H
#define WCLK_AGENT_DEMANGLE_H

/* Call it first, on a thread of the program's, and not within CUPTI's locks. */
void agent_demangler_load(void);

/* The caller frees it. NULL if the symbol is not C++'s, or cannot be read. */
char *agent_demangle(const char *symbol);

#endif
