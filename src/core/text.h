/* Unicode in users' names. Bytes that are not UTF-8 are left as they are. Link wclk_text for these. */
#ifndef WCLK_CORE_TEXT_H
#define WCLK_CORE_TEXT_H

#include <stddef.h>

/* The caller frees what these two return. NULL if memory ran out. */

/* The one spelling of all that are the same text: normal form C. */
char *wclk_text_compose(const char *text);

/* The one spelling of all that differ only in case, letter width or invisible characters: NFKC_Casefold. */
char *wclk_text_fold(const char *text);

/* Drops spaces of any kind from both ends, and the byte-order marks and zero-width spaces that pasting leaves. */
void wclk_text_trim(const char **text, size_t *length);

#endif
