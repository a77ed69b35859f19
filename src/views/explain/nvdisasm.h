/* Runs nvdisasm, and puts what it prints into a listing's form. */
#ifndef WCLK_EXPLAIN_NVDISASM_H
#define WCLK_EXPLAIN_NVDISASM_H

#include "core/status.h"

#include <stdio.h>

/* `symbols` are the functions' indices, as "12,15". The caller frees *printed. */
wclk_status wclk_nvdisasm(const char *cubin_path, const char *symbols, char **printed);

/* Writes one function's files, source lines, labels and instructions. */
wclk_status wclk_write_instructions(FILE *out, const char *printed, const char *function);

/* All of a file and a NUL, which *bytes leaves out. The caller frees it. NULL on failure. */
char *wclk_read_whole(int file, size_t *bytes);

#endif
