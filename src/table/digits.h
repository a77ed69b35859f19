/* Numbers for formats that have a line for every span, where printf would take most of the time. */
#ifndef WCLK_TABLE_DIGITS_H
#define WCLK_TABLE_DIGITS_H

#include <stdint.h>
#include <stdio.h>

/* Writes number / 10^decimals exactly, with that many decimals, at most 19. Only one thread may use `out`. */
static inline void wclk_write_digits(FILE *out, uint64_t number, int decimals) {
    char text[24];
    char *first = text + sizeof text;
    for (int written = 0; number > 0 || written <= decimals; written++, number /= 10) {
        if (written == decimals && decimals > 0)
            *--first = '.';
        *--first = (char)('0' + number % 10);
    }
    (void)fwrite_unlocked(first, 1, (size_t)(text + sizeof text - first), out);
}

#endif
