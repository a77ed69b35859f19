#include "views/diff/fingerprint.h"

#include "core/hash.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_CONSTANT = 0x400 };

/* A number in square brackets is an address, and a decimal one names a register or a label. */
static void add_instruction(wclk_fingerprint *into, char *text) {
    for (char *at = text; *at;) {
        if (!isdigit((unsigned char)*at)) {
            into->shape = wclk_hash_more(into->shape ? into->shape : WCLK_HASH_START, at++, 1);
            continue;
        }
        const bool is_immediate = at[0] == '0' && at[1] == 'x' && at[-1] != '[' && at[-1] != '+';
        const unsigned long long number = strtoull(at, &at, at[1] == 'x' ? 0 : 10);
        if (is_immediate && number >= LEAST_CONSTANT)
            into->constants = wclk_hash_more(into->constants, &number, sizeof number);
    }
}

wclk_status wclk_fingerprint_of(const wclk_catalog *catalog, const wclk_kernel *kernel, wclk_fingerprint *fingerprint) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return wclk_out_of_memory();
    for (size_t i = 0; i < catalog->listings.count; i++)
        if (catalog->listings.items[i].kernel == kernel - catalog->kernels.items)
            (void)fputs(catalog->listings.items[i].text, out);
    const bool is_whole = fclose(out) == 0;
    *fingerprint = (wclk_fingerprint){0};
    for (char *rest = text, *line = NULL; is_whole && (line = strsep(&rest, "\n"));)
        if (strncmp(line, "I ", 2) == 0)
            add_instruction(fingerprint, line);
    free(text);
    return is_whole ? WCLK_OK : wclk_out_of_memory();
}
