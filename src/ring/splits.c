#include "ring/splits.h"

#include <stdbool.h>

/* All zero between warps. */
typedef struct wclk_section_rings {
    uint32_t ring; /* the one being counted */
    uint32_t spans;
    uint32_t main_ring; /* with the most spans */
    uint32_t main_spans;
    uint32_t unmarked; /* of the main ring's spans, those that are split and not yet marked */
    bool awaits_main;  /* the span that ends next is another ring's */
} section_rings;

static uint32_t ring_of(const wclk_timed_span *span) {
    return span->flags >> WCLK_RING_TAG_SHIFT & WCLK_RING_TAG_MASK;
}

static void count_span(section_rings *section, uint32_t ring) {
    section->spans = section->ring == ring ? section->spans + 1 : 1;
    section->ring = ring;
    if (section->spans > section->main_spans) {
        section->main_ring = ring;
        section->main_spans = section->spans;
    } else if (section->spans > section->unmarked) {
        section->unmarked = section->spans;
    }
}

wclk_status wclk_count_rings(wclk_split_counts *counts, const wclk_timed_span *spans, size_t count) {
    for (const wclk_timed_span *span = spans; span < spans + count; span++) {
        if (ring_of(span) == 0)
            continue;
        while (counts->count <= span->section)
            WCLK_TRY(WCLK_PUSH(*counts, (section_rings){0}));
        count_span(&counts->items[span->section], ring_of(span));
    }
    return WCLK_OK;
}

/* Of the main ring's spans, those that end just before another ring's are marked first. */
static void mark_backwards(wclk_split_counts *counts, wclk_timed_span *spans, size_t count, bool takes_any) {
    for (size_t i = count; i-- > 0;) {
        wclk_timed_span *span = &spans[i];
        if (ring_of(span) == 0 || span->flags & WCLK_SPAN_SPLIT)
            continue;
        section_rings *section = &counts->items[span->section];
        const bool is_main = ring_of(span) == section->main_ring;
        if (!is_main || (section->unmarked > 0 && (takes_any || section->awaits_main))) {
            span->flags |= WCLK_SPAN_SPLIT;
            section->unmarked -= is_main;
        }
        section->awaits_main = !is_main;
    }
}

void wclk_mark_splits(wclk_split_counts *counts, wclk_timed_span *spans, size_t count) {
    if (count == 0)
        return;
    mark_backwards(counts, spans, count, false);
    mark_backwards(counts, spans, count, true);
    for (wclk_timed_span *span = spans; span < spans + count; span++) {
        if (ring_of(span) != 0)
            counts->items[span->section] = (section_rings){0};
        span->flags &= ~((uint32_t)WCLK_RING_TAG_MASK << WCLK_RING_TAG_SHIFT);
    }
}
