/* Finds the word that a user probably meant. */
#ifndef WCLK_QUERY_SUGGEST_H
#define WCLK_QUERY_SUGGEST_H

#include <stddef.h>

/* Set `typed`, zero the rest, and offer each candidate. `best` stays NULL unless one is close. */
typedef struct wclk_suggestion {
    const char *typed;
    const char *best;
    size_t edits;
} wclk_suggestion;

void wclk_suggestion_offer(wclk_suggestion *suggestion, const char *candidate);

#endif
