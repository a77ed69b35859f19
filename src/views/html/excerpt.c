#include "views/html/excerpt.h"

#include <stdlib.h>

/* Also serves a wclk_ranked_span, which starts with its rank. */
static int by_rank(const void *left, const void *right) {
    const wclk_span_priority *a = left;
    const wclk_span_priority *b = right;
    if (a->launch_index != b->launch_index)
        return a->launch_index < b->launch_index ? -1 : 1;
    if (a->sm != b->sm)
        return a->sm < b->sm ? -1 : 1;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

void wclk_excerpt_trim(wclk_excerpt *excerpt, size_t count) {
    if (excerpt->kept.count)
        qsort(excerpt->kept.items, excerpt->kept.count, sizeof(wclk_ranked_span), by_rank);
    if (excerpt->kept.count <= count)
        return;
    excerpt->is_cut = true;
    excerpt->cut = excerpt->kept.items[count].rank;
    excerpt->kept.count = count;
}

wclk_status wclk_excerpt_offer(wclk_excerpt *excerpt, const wclk_span_priority *rank, const wclk_track *track,
                               const wclk_timed_span *span) {
    if (excerpt->kept.count == 2 * excerpt->wanted)
        wclk_excerpt_trim(excerpt, excerpt->wanted);
    if (excerpt->is_cut && by_rank(rank, &excerpt->cut) >= 0)
        return WCLK_OK;
    return WCLK_PUSH(excerpt->kept, (wclk_ranked_span){*rank, *track, *span});
}
