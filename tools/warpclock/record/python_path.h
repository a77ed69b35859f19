/* Has each Python that the program starts run src/python/sitecustomize.py. */
#ifndef CLI_RECORD_PYTHON_PATH_H
#define CLI_RECORD_PYTHON_PATH_H

#include "core/status.h"

/* Its folder lies beside the agent, whose whole path this is. */
wclk_status cli_export_python_path(const char *agent);

#endif
