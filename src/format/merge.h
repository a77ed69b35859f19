/* Joins recordings. */
#ifndef WCLK_FORMAT_MERGE_H
#define WCLK_FORMAT_MERGE_H

#include "format/recording.h"

/* How far a stream has come. */
typedef struct wclk_stream_position {
    uint64_t launches;
    uint64_t other_batches; /* those that are no warp's */
} wclk_stream_position;

/* Writes to `out_path` one recording that equals all of `paths` together, less what lies before `from`, which may be
 * NULL. An input may be unfinished; where `unfinished_is_expected`, that draws no warning. The launches that stay are
 * numbered from 0 again; losses stay whole, and so do bins, with a warning. `out_path` may be one of the inputs, and on
 * failure a file that was there is untouched. */
wclk_status wclk_merge_files(const char *const *paths, size_t path_count, const wclk_stream_position *from,
                             bool unfinished_is_expected, const char *out_path);

/* Writes a recording that is open straight to `out_path`, which must be none of its files. With `histograms_only` it
 * reads and writes only each device's summaries. `progress` may be NULL. */
wclk_status wclk_merge_recording(const wclk_recording *recording, bool histograms_only, const char *out_path,
                                 const wclk_progress *progress);

#endif
