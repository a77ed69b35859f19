#include "views/report/outliers.h"

#include <stdlib.h>

/* Adding 1 makes an unknown duration the shortest. Of equals, the earlier ranks higher. */
static bool is_slower(const wclk_timed_span *a, const wclk_timed_span *b) {
    if (a->cycles != b->cycles)
        return a->cycles + 1 > b->cycles + 1;
    return a->ps != b->ps ? a->ps + 1 > b->ps + 1 : a->start_ns < b->start_ns;
}

static int slowest_first(const void *left, const void *right) {
    const wclk_outlier *a = left;
    const wclk_outlier *b = right;
    return is_slower(&b->span, &a->span) - is_slower(&a->span, &b->span);
}

static int fastest_first(const void *left, const void *right) {
    return slowest_first(right, left);
}

/* Once full, the array is a heap with its fastest span on top. */
wclk_status wclk_outliers_offer(wclk_outliers *outliers, size_t wanted, const wclk_track *track,
                                const wclk_timed_span *span) {
    if (outliers->count < wanted) {
        WCLK_TRY(WCLK_PUSH(*outliers, (wclk_outlier){*track, *span}));
        if (outliers->count == wanted)
            qsort(outliers->items, wanted, sizeof(wclk_outlier), fastest_first);
        return WCLK_OK;
    }
    wclk_outlier *heap = outliers->items;
    if (!is_slower(span, &heap[0].span))
        return WCLK_OK;
    size_t at = 0;
    for (size_t child = 1; child < wanted; at = child, child = 2 * at + 1) {
        child += child + 1 < wanted && is_slower(&heap[child].span, &heap[child + 1].span);
        if (!is_slower(span, &heap[child].span))
            break;
        heap[at] = heap[child];
    }
    heap[at] = (wclk_outlier){*track, *span};
    return WCLK_OK;
}

void wclk_outliers_sort(wclk_outliers *outliers) {
    if (outliers->count)
        qsort(outliers->items, outliers->count, sizeof(wclk_outlier), slowest_first);
}
