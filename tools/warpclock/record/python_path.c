#include "record/python_path.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An empty entry would stand for the working directory. */
wclk_status cli_export_python_path(const char *agent) {
    const char *others = getenv("PYTHONPATH");
    const bool has_others = others && *others;
    char *path = NULL;
    if (asprintf(&path, "%.*s/python%s%s", (int)(strrchr(agent, '/') - agent), agent, has_others ? ":" : "",
                 has_others ? others : "") < 0)
        return wclk_out_of_memory();
    const bool is_set = setenv("PYTHONPATH", path, 1) == 0;
    free(path);
    return is_set ? WCLK_OK : wclk_out_of_memory();
}
