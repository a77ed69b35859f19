/* Comparing and sorting. */
#ifndef WCLK_CORE_ORDER_H
#define WCLK_CORE_ORDER_H

#include <stdint.h>
#include <stdlib.h>

static inline uint64_t wclk_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t wclk_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* For a comparison function: returns from it unless the two are equal. */
#define WCLK_ORDER_BY(left, right)                                                                                     \
    do {                                                                                                               \
        if ((left) != (right))                                                                                         \
            return (left) < (right) ? -1 : 1;                                                                          \
    } while (0)

/* Sorts a WCLK_ARRAY. An empty one may have no items, which qsort does not allow. */
#define WCLK_SORT(array, compare)                                                                                      \
    ((array).count ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)

#endif
