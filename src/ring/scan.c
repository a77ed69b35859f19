#include "ring/scan.h"

#include "ring/chunk.h"
#include "ring/parallel.h"
#include "ring/parse.h"

#include <stdlib.h>

_Static_assert(sizeof(wclk_chunk_trailer) == sizeof(wclk_record), "a trailer is a record");
_Static_assert(offsetof(wclk_chunk_trailer, state) == WCLK_OFFSET_OF_STATE, "");
_Static_assert(offsetof(wclk_chunk_trailer, spans) == WCLK_OFFSET_OF_SPANS, "");
_Static_assert(offsetof(wclk_ringless, spans) == WCLK_OFFSET_OF_RINGLESS_SPANS, "");
_Static_assert(offsetof(wclk_ringless, warps) == WCLK_OFFSET_OF_RINGLESS_WARPS, "");
_Static_assert(offsetof(wclk_arena_head, taken) == WCLK_OFFSET_OF_TAKEN, "");
_Static_assert(offsetof(wclk_arena_head, homes) == WCLK_OFFSET_OF_HOMES, "");
_Static_assert(offsetof(wclk_arena_head, parked) == WCLK_OFFSET_OF_PARKED, "");
_Static_assert(offsetof(wclk_arena_head, ringless) == WCLK_FIRST_RINGLESS * sizeof(wclk_record), "");
_Static_assert(WCLK_FIRST_CHUNK % WCLK_CHUNK_UNIT == 0, "a link keeps flags in its low bits");

/* One thread's. */
typedef struct scanner {
    const wclk_arena_image *image;
    size_t top; /* its chunks lie between these two records */
    size_t bottom;
    uint64_t emitted; /* a sum whose terms may be negative */
    wclk_parser parser;
} scanner;

/* A chunk that its ring has left says how full it is. A ring's current chunk ends where its records stop making sense:
 * at zeros, at an earlier lap's tag or, should the tag have come round again, where time runs backwards. */
static wclk_status scan_chunk(scanner *s, const wclk_record *first, const wclk_chunk *chunk) {
    wclk_parser *parser = &s->parser;
    parser->at = first;
    parser->end = first + chunk->end;
    parser->markers_end = chunk->end < chunk->room ? parser->end : parser->end - 1;
    parser->tag = chunk->tag;
    s->emitted += chunk->spans;
    parser->last_pair = NULL;
    WCLK_TRY(wclk_parse(parser, !chunk->is_left));
    if (chunk->is_left)
        return parser->at == parser->end ? WCLK_OK
                                         : wclk_arena_damaged("a full chunk holds a record that no marker wrote");
    /* Its unwritten end was counted as spans, and an unfinished visit's closing pair as written. */
    const wclk_record *last = parser->last_pair;
    s->emitted += (last && pair_why(last) != WCLK_PAIR_EXIT) - (uint64_t)(parser->end - parser->at);
    parser->scan.rings++;
    return WCLK_OK;
}

/* Moves *top to the start of the chunk that ends there. */
static wclk_status step_down(const wclk_arena_image *image, size_t *top, wclk_chunk *chunk) {
    WCLK_TRY(wclk_chunk_read(&image->records[*top - 1], *top - 1, chunk));
    *top -= chunk->room + 1;
    return WCLK_OK;
}

static wclk_status scan_share(void *argument) {
    scanner s = *(scanner *)argument; /* a copy, off its neighbours' cache lines */
    wclk_status status = WCLK_OK;
    while (s.top > s.bottom && status == WCLK_OK) {
        wclk_chunk chunk;
        status = step_down(s.image, &s.top, &chunk);
        if (status == WCLK_OK && chunk.is_there)
            status = scan_chunk(&s, &s.image->records[s.top], &chunk);
    }
    *(scanner *)argument = s;
    return status;
}

/* Cuts the arena, between chunks, into shares of about one size. */
static wclk_status share_out(const wclk_arena_image *image, scanner *scanners, size_t count) {
    size_t top = image->record_count - image->record_count % WCLK_CHUNK_UNIT;
    for (size_t i = 0; i < count; i++) {
        scanners[i].top = top;
        wclk_chunk chunk;
        for (size_t bottom = top - top / (count - i); bottom > 0 && top > bottom;)
            WCLK_TRY(step_down(image, &top, &chunk));
        scanners[i].bottom = i + 1 < count ? top : 0;
    }
    return WCLK_OK;
}

static wclk_status join_shares(const scanner *scanners, size_t count, wclk_scan *scan) {
    uint64_t emitted = 0;
    size_t pieces = 0;
    for (size_t i = 0; i < count; i++)
        pieces += scanners[i].parser.scan.pieces.count;
    WCLK_TRY(WCLK_RESERVE(scan->pieces, pieces));
    for (const scanner *s = scanners; s < scanners + count; s++) {
        WCLK_TRY(wclk_pieces_append(&scan->pieces, &s->parser.scan.pieces));
        scan->rings += s->parser.scan.rings;
        scan->records += s->parser.scan.records;
        scan->spans += s->parser.scan.spans;
        emitted += s->emitted;
    }
    scan->overwritten = emitted - scan->spans;
    return (int64_t)scan->overwritten >= 0 ? WCLK_OK : wclk_arena_damaged("it holds more spans than were written");
}

wclk_status wclk_scan_arena(const wclk_arena_image *image, wclk_sites *sites, size_t threads, wclk_scan *scan) {
    pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;
    scanner scanners[WCLK_DECODER_THREADS];
    for (size_t i = 0; i < threads; i++)
        scanners[i] =
            (scanner){.image = image, .parser = {.sites = sites, .sites_lock = &sites_lock, .near_ns = image->near_ns}};
    wclk_status status = share_out(image, scanners, threads);
    if (status == WCLK_OK)
        status = wclk_in_parallel(scan_share, scanners, threads, sizeof *scanners);
    if (status == WCLK_OK)
        status = join_shares(scanners, threads, scan);
    scan->has_gaps = scan->overwritten != 0;
    for (size_t i = 0; i < WCLK_RINGLESS_PLACES; i++)
        scan->has_gaps |= image->ringless[i].spans != 0 || image->ringless[i].warps != 0;
    for (size_t i = 0; i < threads; i++)
        free(scanners[i].parser.scan.pieces.items);
    return status;
}
