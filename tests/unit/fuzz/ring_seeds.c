/* Fills the current folder with first inputs for the ring fuzzer. */
#include "ring.h"
#include "unit.h"

#include <err.h>
#include <stdio.h>

int main(void) {
    for (uint8_t seed = 0; seed < 16; seed++) {
        uint64_t random = seed;
        stray_store strays[8];
        for (size_t i = 0; i < WCLK_COUNT(strays); i++) {
            const uint64_t bits = wclk_random(&random);
            strays[i] = (stray_store){(uint8_t)bits, (uint8_t)(bits >> 8), (uint8_t)(bits >> 16),
                                      (uint8_t)(bits >> 24) % 64, 1U << (bits >> 32) % 32};
        }
        const char name[] = {(char)('a' + seed), 0};
        FILE *file = fopen(name, "wb");
        if (!file || fputc(seed, file) == EOF || fwrite(strays, sizeof strays, 1, file) != 1 || fclose(file) != 0)
            err(1, "%s", name);
    }
    return 0;
}
