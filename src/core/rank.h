/* A process's place in a job, as mpirun, srun or torchrun tells it. */
#ifndef WCLK_CORE_RANK_H
#define WCLK_CORE_RANK_H

#include "core/status.h"

#include <warpclock/reader.h>

typedef struct wclk_rank {
    uint32_t rank; /* WCLK_UNKNOWN_32 if no launcher says */
    uint32_t ranks;
} wclk_rank;

wclk_rank wclk_read_rank(void);

/* The name of this process's recording. Fills in %r, %h, %p and %%. If other ranks would get the same name, the rank is
 * added. The caller frees *path, also after a failure. */
wclk_status wclk_rank_path(const char *pattern, char **path);

#endif
