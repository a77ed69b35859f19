/* Puts the machine code of the kernels that ran into each process's part. */
#ifndef CLI_RECORD_LISTINGS_H
#define CLI_RECORD_LISTINGS_H

#include "record/parts.h"

/* Nobody may be writing the parts. A failure costs no span, and is said once. */
void cli_keep_listings(const cli_parts *parts);

#endif
