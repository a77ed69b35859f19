/* Adds to a recording whose writer has ended or died, without rewriting it. */
#ifndef WCLK_FORMAT_APPEND_H
#define WCLK_FORMAT_APPEND_H

#include "format/recording.h"

/* Puts a warning after the last whole block, in place of any that is cut short. `recording` is open on that one file,
 * which nobody is writing, and does not gain the warning itself. A damaged file is refused. */
wclk_status wclk_append_warning(const wclk_recording *recording, const char *code, const char *message);

/* Likewise for the listings that its catalog has gained since it was opened, which must fit one block. Open it again to
 * read it. */
wclk_status wclk_append_listings(const wclk_recording *recording);

#endif
