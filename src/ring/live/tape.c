#include "ring/live/tape.h"

#include <stdlib.h>
#include <sys/mman.h>

/* A slab is one huge page. A pass visits pieces all over the tapes, and small pages would each cost a walk. */
enum { SLAB_BYTES = 1 << 21, SLAB_RECORDS = SLAB_BYTES / sizeof(wclk_record) };

wclk_record *wclk_tape_room(wclk_tape *tape, size_t count) {
    if (tape->end % SLAB_RECORDS + count > SLAB_RECORDS)
        tape->end += SLAB_RECORDS - tape->end % SLAB_RECORDS;
    if (tape->end / SLAB_RECORDS == tape->slabs.count) {
        wclk_record *slab = aligned_alloc(SLAB_BYTES, SLAB_BYTES);
        if (!slab || WCLK_PUSH(tape->slabs, slab) != WCLK_OK) {
            free(slab);
            return NULL;
        }
        (void)madvise(slab, SLAB_BYTES, MADV_HUGEPAGE);
    }
    wclk_record *room = tape->slabs.items[tape->end / SLAB_RECORDS] + tape->end % SLAB_RECORDS;
    tape->end += count;
    return room;
}

void wclk_tape_free(wclk_tape *tape) {
    for (size_t i = 0; i < tape->slabs.count; i++)
        free(tape->slabs.items[i]);
    free(tape->slabs.items);
}
