/* The files of a reader, which it shares with its streams. Any thread may share or drop them. */
#ifndef WCLK_ARROW_INPUT_H
#define WCLK_ARROW_INPUT_H

#include "query/dataset.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct wclk_arrow_input {
    atomic_size_t references;
    wclk_dataset dataset;
} wclk_arrow_input;

static inline wclk_arrow_input *wclk_arrow_input_share(wclk_arrow_input *input) {
    input->references++;
    return input;
}

static inline void wclk_arrow_input_drop(wclk_arrow_input *input) {
    if (!input || --input->references > 0)
        return;
    wclk_dataset_close(&input->dataset);
    free(input);
}

#endif
