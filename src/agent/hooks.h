/* The driver calls at which the agent acts, by way of CUPTI. */
#ifndef WCLK_AGENT_HOOKS_H
#define WCLK_AGENT_HOOKS_H

#include "core/status.h"

#include <cupti.h>
#include <stdint.h>

/* Opens CUPTI, and gives its version. */
wclk_status agent_hooks_load(uint32_t *version);

/* A function of the CUPTI that has been opened, or NULL; and a struct's field to keep it in. */
void *agent_hooks_find(const char *name);
#define WCLK_CUPTI_FIELD(name) __typeof__(name) *(name);

/* `callback` is agent_hooks_dispatch, or passes calls on to it. */
wclk_status agent_hooks_install(CUpti_CallbackFunc callback);
void agent_hooks_remove(void);
void agent_hooks_dispatch(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);

#endif
