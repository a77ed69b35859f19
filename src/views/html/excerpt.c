#include "views/html/excerpt.h"

#include "core/order.h"

#include <stdlib.h>

/* Also serves a wclk_ranked_span, which starts with its rank. */
static int by_rank(const void *left, const void *right) {
    const wclk_span_priority *a = left;
    const wclk_span_priority *b = right;
    WCLK_ORDER_BY(a->launch_index, b->launch_index);
    WCLK_ORDER_BY(a->sm, b->sm);
    WCLK_ORDER_BY(a->device, b->device);
    WCLK_ORDER_BY(a->start, b->start);
    return 0;
}

void wclk_excerpt_trim(wclk_excerpt *excerpt, size_t count) {
    WCLK_SORT(excerpt->kept, by_rank);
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
