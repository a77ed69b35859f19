/* Judges a count of blocks that were each chosen by chance. */
#ifndef GPU_MODES_BINOMIAL_H
#define GPU_MODES_BINOMIAL_H

#include "harness/expect.h"

#include <math.h>

/* Of some hundreds of fair counts, one lies further out in less than one run in 10,000. */
static inline double binomial_margin(double trials, double chance) {
    return 5.5 * sqrt(trials * chance * (1 - chance));
}

#define EXPECT_BINOMIAL(trials, chance, actual, ...)                                                                   \
    EXPECT_IN_MSG((trials) * (chance)-binomial_margin(trials, chance),                                                 \
                  (trials) * (chance) + binomial_margin(trials, chance), actual, __VA_ARGS__)

#endif
