/* Finds the agent, the one part of warpclock through which the CLI reaches CUDA. */
#ifndef WCLK_CLI_AGENT_H
#define WCLK_CLI_AGENT_H

#include "capture/agent_link.h"

#include <limits.h>

/* It lies at a fixed place relative to this program, so an installed tree can be moved. */
wclk_status cli_agent_path(char path[PATH_MAX]);

wclk_status cli_agent_load(const wclk_agent_link **agent);

#endif
