/* Adds one file's catalog and summaries to a recording. */
#ifndef WCLK_FORMAT_LOAD_H
#define WCLK_FORMAT_LOAD_H

#include "format/input.h"

/* `input` has its path and nothing else yet. A file that is not whole adds a diagnostic to the catalog; one that only
 * lacks its end adds none where `unfinished_is_expected`. Progress is within this file. */
wclk_status wclk_load(wclk_recording *recording, wclk_input *input, bool unfinished_is_expected,
                      const wclk_progress *progress);

/* Reads again the summaries of a file that was loaded. */
wclk_status wclk_reload_summaries(const wclk_recording *recording, const wclk_input *input,
                                  const wclk_summary_sink *sink, const wclk_progress *progress);

#endif
