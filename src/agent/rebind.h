/* Puts functions of the agent in the place of the C library's, in the objects that are loaded now. */
#ifndef WCLK_AGENT_REBIND_H
#define WCLK_AGENT_REBIND_H

typedef struct agent_binding {
    const char *name;
    void (*function)(void); /* cast from the type that the name has */
} agent_binding;

/* A NULL name ends the list. The agent's own calls are rebound too. */
void agent_rebind(const agent_binding *bindings);

#endif
