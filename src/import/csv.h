/* Turns CSVs of spans into a recording, so that every verb has one kind of input. */
#ifndef WCLK_IMPORT_CSV_H
#define WCLK_IMPORT_CSV_H

#include "core/status.h"
#include "import/observer.h"

#include <stddef.h>

/* A CSV does not say where a warp ends, so no batch is marked `last`, and it has no launches. "-" is stdin. */
wclk_status wclk_csv_convert(const char *const *paths, size_t path_count, const char *recording_path,
                             const wclk_observer *observer);

#endif
