/* Demangles the names of whole kernels that the recorder could not. It uses libstdc++, which refuses any symbol of
 * over 1,024 bytes to protect its stack. c++filt can lift that limit, and a process of its own is safe to overflow. */
#ifndef WCLK_QUERY_DEMANGLE_H
#define WCLK_QUERY_DEMANGLE_H

#include "core/catalog.h"

/* Runs c++filt only if there is such a name. Sets *failed, and leaves names as they are, where it gives no answer. */
wclk_status wclk_demangle_timers(wclk_catalog *catalog, bool *failed);

#endif
