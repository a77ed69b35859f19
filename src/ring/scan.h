/* The decoder's first pass: finds the chunks of an arena, checks every record, and cuts them into pieces. */
#ifndef WCLK_RING_SCAN_H
#define WCLK_RING_SCAN_H

#include "ring/sites.h"

/* A copy of the part of an arena that was used, taken while no kernel wrote to it. */
typedef struct wclk_arena_image {
    const wclk_ringless *ringless; /* WCLK_RINGLESS_PLACES of them */
    const wclk_record *records;    /* whole chunks, in any order, and zeros between them */
    size_t record_count;
    uint64_t near_ns; /* globaltimer within 39 hours of every record */
} wclk_arena_image;

/* A piece's times are unwrapped from its start, so its pairs lie no further from that than this. */
#define WCLK_LONGEST_PIECE_NS UINT64_C(600000000000)

/* What one lane wrote in one chunk during one visit. It begins with a WARP or is a lone exit, and its grammar has been
 * checked. */
typedef struct wclk_piece {
    const wclk_record *records;
    wclk_record first_pair; /* copies, so that sorting and grouping stay off the records */
    wclk_record last_pair;
    uint64_t start_ns;     /* the first pair's */
    uint64_t start_cycles; /* the same, counted on past 48 bits from its visit's start once it has been grouped */
    uint32_t tail_cycles;  /* from the last pair to the last marker, if that is later */
    uint32_t kernel;       /* indexes wclk_sites.kernels */
    uint32_t grid_id;
    uint32_t block;
    uint16_t record_count;
    uint8_t warp;
    uint8_t lane;
    uint8_t passes; /* of a live drain, since its records were copied */
    bool is_past;   /* there, it has only headings that have gone out already, which may be of several chunks */
} wclk_piece;

typedef WCLK_ARRAY(wclk_piece) wclk_pieces;

/* A warp's pieces lie far apart, and a short one ends before the processor has begun to fetch ahead by itself. */
static inline void piece_prefetch(const wclk_piece *piece) {
    for (size_t i = 0; i < piece->record_count && i < 256; i += 64 / sizeof(wclk_record))
        __builtin_prefetch(&piece->records[i]);
}

typedef struct wclk_scan {
    wclk_pieces pieces;
    uint64_t rings;
    uint64_t records; /* in pieces */
    uint64_t spans;   /* and marks, in pieces */
    uint64_t overwritten;
    bool has_gaps;       /* something was overwritten, or found no ring */
    bool may_lack_exits; /* a live drain loses any part of a ring, not its oldest */
} wclk_scan;

static inline wclk_status wclk_pieces_append(wclk_pieces *pieces, const wclk_pieces *more) {
    WCLK_TRY(WCLK_RESERVE(*pieces, pieces->count + more->count));
    for (size_t i = 0; i < more->count; i++)
        pieces->items[pieces->count++] = more->items[i];
    return WCLK_OK;
}

/* Fills a zeroed `scan`, whose pieces the caller frees, and adds what the records name to the catalog. Fails with
 * WCLK_ERR_FORMAT if the arena holds anything that markers cannot have written. */
wclk_status wclk_scan_arena(const wclk_arena_image *image, wclk_sites *sites, size_t threads, wclk_scan *scan);

#endif
