#include "query/suggest.h"

#include "core/order.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 63 };

/* Letter case is free, and a swap of neighbours is one edit. */
static size_t count_edits(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            edits[i][j] = wclk_min(edits[i - 1][j - 1] + differ, wclk_min(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = wclk_min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    return edits[a_length][b_length];
}

void wclk_suggestion_offer(wclk_suggestion *suggestion, const char *candidate) {
    size_t typed_length = strlen(suggestion->typed);
    size_t length = strlen(candidate);
    size_t allowed = 1 + typed_length / 5;
    size_t edits = allowed + 1;
    if (typed_length <= LONGEST_WORD && length <= LONGEST_WORD)
        edits = count_edits(suggestion->typed, typed_length, candidate, length);
    if (typed_length >= 3 && strcasestr(candidate, suggestion->typed))
        edits = wclk_min(edits, allowed);
    if (edits <= allowed && (!suggestion->best || edits < suggestion->edits)) {
        suggestion->best = candidate;
        suggestion->edits = edits;
    }
}
