/* Writes the bins fuzzer's first input into the current folder: a kernel's lifetimes, and one section. */
#include "bins.h"

#include <err.h>
#include <stdio.h>

int main(void) {
    const change changes[] = {{CHANGE_KEY, 0, 0, 0, tables_key(WCLK_KIND_WARP)},
                              {CHANGE_COUNT, 0, 1, 4, 1000000},
                              {CHANGE_NS, 0, 0, 0, 2000000},
                              {CHANGE_ENTRIES, 0, 0, 0, 2},
                              {CHANGE_KEY, 1, 0, 0, tables_key(gpu_site_offset(GPU_SPAN) + WCLK_KIND_SPAN)},
                              {CHANGE_COUNT, 1, 2, 1, 30},
                              {CHANGE_COUNT, 1, 3, 7, 5000}};
    FILE *file = fopen("tables", "wb");
    if (!file || fwrite(changes, sizeof changes, 1, file) != 1 || fclose(file) != 0)
        err(1, "tables");
    return 0;
}
