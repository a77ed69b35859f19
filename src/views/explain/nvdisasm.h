/* Runs nvdisasm, and puts what it prints into a listing's form. */
#ifndef WCLK_EXPLAIN_NVDISASM_H
#define WCLK_EXPLAIN_NVDISASM_H

#include "core/status.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct wclk_nvdisasm_run {
    pid_t child; /* 0 once it has been waited for */
    int output;
    int errors;
    char *printed; /* set if it succeeded; the caller frees it */
} wclk_nvdisasm_run;

/* `symbols` are the functions' indices, as "12,15". A run that has started must be waited for. */
wclk_status wclk_nvdisasm_start(wclk_nvdisasm_run *run, const char *cubin_path, const char *symbols);
wclk_status wclk_nvdisasm_wait(wclk_nvdisasm_run *run);

/* Writes one function's files, source lines, labels and instructions. */
wclk_status wclk_write_instructions(FILE *out, const char *printed, const char *function);

/* All of a file and a NUL, which *bytes leaves out. The caller frees it. NULL on failure. */
char *wclk_read_whole(int file, size_t *bytes);

#endif
