/* An input of the ring fuzzer is a program's seed, and then a list of these: what a kernel that runs wild stores. */
#ifndef WCLK_TESTS_FUZZ_RING_H
#define WCLK_TESTS_FUZZ_RING_H

#include <stdint.h>

typedef struct stray_store {
    uint8_t steps;  /* that the program takes first */
    uint8_t passes; /* a pass follows if it is odd */
    uint8_t slot;   /* it goes to this slot's entry in the table, or to its first chunk */
    uint8_t word;
    uint32_t flips;
} stray_store;

#endif
