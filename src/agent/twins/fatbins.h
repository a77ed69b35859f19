/* The fatbins that nvcc has put into the program and its libraries, for kernels whose loading was not seen. */
#ifndef WCLK_AGENT_TWINS_FATBINS_H
#define WCLK_AGENT_TWINS_FATBINS_H

#include "agent/twins/images.h"
#include "rewrite/image.h"

/* Within the kernel's launch: the fatbin whose PTX has this kernel, in a file that the launch was called from. Zeroed
 * if there is none, or if several differ. One thread at a time may call it. */
agent_image agent_fatbin_of_callers(const char *symbol, wclk_image_target target);

#endif
