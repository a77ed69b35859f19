/* Files of any kind that warpclock reads, recordings and CSVs alike, as one recording. */
#ifndef WCLK_QUERY_DATASET_H
#define WCLK_QUERY_DATASET_H

#include "format/recording.h"
#include "import/observer.h"

typedef struct wclk_dataset {
    wclk_recording *recording;
    int converted_descriptor; /* private: the temporary recording that stands for all the CSVs, or -1 */
} wclk_dataset;

/* "-" is stdin. Kernels get their short names as aliases. Close the dataset whatever this returns. */
wclk_status wclk_dataset_open(wclk_dataset *dataset, const char *const *paths, size_t path_count,
                              const wclk_observer *observer);

/* The same through wclk_recording_open_counts. */
wclk_status wclk_dataset_open_counts(wclk_dataset *dataset, const char *const *paths, size_t path_count,
                                     const wclk_observer *observer);
void wclk_dataset_close(wclk_dataset *dataset);

#endif
