#include "ring/parse.h"

#include <string.h>

/* The record `ahead` of the current one, if it is of this lap and of this kind. */
static const wclk_record *peek(const wclk_parser *parser, ptrdiff_t ahead, uint32_t kind) {
    if (ahead >= parser->end - parser->at)
        return NULL;
    const wclk_record *record = parser->at + ahead;
    return record_tag(record) == parser->tag && record_kind(record) == kind ? record : NULL;
}

/* If a whole WARP, TURN if any, and PAIR come next, gives the pair. */
static const wclk_record *peek_heading(const wclk_parser *parser) {
    if (!peek(parser, 0, WCLK_KIND_WARP))
        return NULL;
    bool turns = peek(parser, 1, WCLK_KIND_NOTE) && record_is_turn(parser->at + 1);
    const wclk_record *pair = peek(parser, 1 + turns, WCLK_KIND_PAIR);
    return pair && pair_why(pair) <= WCLK_PAIR_EXIT && turns == (pair_why(pair) == WCLK_PAIR_TURN) ? pair : NULL;
}

static wclk_status find_kernel(wclk_parser *parser, const wclk_record *warp) {
    uint64_t key = (uint64_t)warp_module(warp) << 32 | warp->word[1];
    if (parser->kernel && key == parser->kernel_key)
        return WCLK_OK;
    (void)pthread_mutex_lock(parser->sites_lock);
    wclk_status status = wclk_sites_kernel(parser->sites, warp_module(warp), warp->word[1], &parser->kernel_index);
    parser->kernel = status == WCLK_OK ? parser->sites->kernels.items[parser->kernel_index] : NULL;
    (void)pthread_mutex_unlock(parser->sites_lock);
    parser->kernel_key = key;
    return status;
}

static wclk_status learn(wclk_parser *parser, wclk_status (*add)(wclk_sites *, wclk_kernel_sites *, uint32_t),
                         uint32_t head) {
    (void)pthread_mutex_lock(parser->sites_lock);
    wclk_status status = add(parser->sites, parser->kernel, head);
    (void)pthread_mutex_unlock(parser->sites_lock);
    return status;
}

static wclk_status take_heading(wclk_parser *parser, const wclk_record *pair) {
    parser->at = pair + 1;
    parser->heading = pair;
    if (pair_why(pair) == WCLK_PAIR_ENTRY) {
        parser->epoch = pair_epoch(pair);
        if (peek(parser, 0, WCLK_KIND_NOTE) && !record_is_turn(parser->at))
            parser->at++;
    } else if (pair_why(pair) == WCLK_PAIR_TURN) {
        parser->epoch = pair[-1].word[0];
        uint32_t role = pair[-1].word[3];
        if (role != 0 && parser->kernel->role_of[site_in(role)] == WCLK_UNKNOWN_32)
            return learn(parser, wclk_sites_add_role, role);
    }
    return WCLK_OK;
}

static wclk_status take_markers(wclk_parser *parser) {
    const wclk_kernel_sites *kernel = parser->kernel;
    const wclk_record *record = parser->at;
    for (; record < parser->markers_end && record_is_marker(record) && record_tag(record) == parser->tag &&
           (marker_is_in_epoch(record, parser->epoch) || kernel->use == WCLK_SITE_LEAN_KERNEL);
         record++)
        if (kernel->section_of[site_in(record->word[1])] == WCLK_UNKNOWN_32)
            WCLK_TRY(learn(parser, wclk_sites_add_section, record->word[1]));
    parser->scan.spans += (uint64_t)(record - parser->at);
    parser->at = record;
    return WCLK_OK;
}

/* A live drain repeats a heading where it takes up its stretch again, which may be days later. */
static uint64_t ns_of(const wclk_parser *parser, const wclk_record *pair) {
    bool is_repeated = parser->last_pair && record_ns(pair) == record_ns(parser->last_pair);
    return is_repeated ? parser->last_ns : time_near(parser->near_ns, record_ns(pair));
}

/* Leaves the piece empty, to go on with the same lane. */
static wclk_status end_piece(wclk_parser *parser, wclk_piece *piece) {
    piece->last_pair = *parser->last_pair;
    piece->record_count = (uint16_t)(parser->at - piece->records);
    parser->scan.records += piece->record_count;
    WCLK_TRY(WCLK_PUSH(parser->scan.pieces, *piece));
    piece->records = parser->at;
    return WCLK_OK;
}

/* For the pair of the heading or the exit that comes next. */
static inline wclk_status reach(wclk_parser *parser, wclk_piece *piece, const wclk_record *pair) {
    const uint64_t ns = ns_of(parser, pair);
    if (parser->at > piece->records && ns > piece->start_ns + WCLK_LONGEST_PIECE_NS)
        WCLK_TRY(end_piece(parser, piece));
    if (parser->at == piece->records) {
        piece->first_pair = *pair;
        piece->start_ns = ns;
        piece->start_cycles = pair_cycles(pair);
    }
    piece->tail_cycles = 0;
    parser->last_pair = pair;
    parser->last_ns = ns;
    return WCLK_OK;
}

/* What follows a heading, up to the next heading or past the closing pair. */
static wclk_status take_stretch(wclk_parser *parser, wclk_piece *piece, const wclk_record *pair) {
    WCLK_TRY(reach(parser, piece, pair));
    WCLK_TRY(take_heading(parser, pair));
    if (pair_why(pair) == WCLK_PAIR_EXIT)
        return WCLK_OK;
    WCLK_TRY(take_markers(parser));
    if (record_is_marker(parser->at - 1) &&
        time_is_before(pair_cycles(pair), marker_end(parser->at - 1, parser->epoch)))
        piece->tail_cycles = (uint32_t)(marker_end(parser->at - 1, parser->epoch) - pair_cycles(pair));
    if (peek(parser, 0, WCLK_KIND_PAIR) && pair_why(parser->at) == WCLK_PAIR_EXIT) {
        WCLK_TRY(reach(parser, piece, parser->at));
        parser->at++;
    }
    return WCLK_OK;
}

/* As much of it as this run has. */
static wclk_status take_visit(wclk_parser *parser, const wclk_record *pair) {
    const wclk_record *warp = parser->at;
    WCLK_TRY(find_kernel(parser, warp));
    wclk_piece piece = {.records = warp,
                        .kernel = parser->kernel_index,
                        .grid_id = warp->word[0],
                        .block = warp->word[3],
                        .warp = (uint8_t)warp_in_block(warp),
                        .lane = (uint8_t)warp_lane(warp)};
    do {
        WCLK_TRY(take_stretch(parser, &piece, pair));
        pair = pair_why(parser->last_pair) == WCLK_PAIR_EXIT ? NULL : peek_heading(parser);
    } while (pair && pair_why(pair) == WCLK_PAIR_TURN && memcmp(parser->at, warp, sizeof *warp) == 0);
    return end_piece(parser, &piece);
}

/* Whether `pair` was read before the last one. A tag of lap 0 is nearly always that of a ring that has not wrapped, so
 * there both timers have to say so. */
static bool is_stale(const wclk_parser *parser, const wclk_record *pair) {
    return parser->last_pair && ns_of(parser, pair) < parser->last_ns &&
           (parser->tag >= WCLK_LAP || time_is_before(pair_cycles(pair), pair_cycles(parser->last_pair)));
}

wclk_status wclk_parse(wclk_parser *parser, bool may_be_stale) {
    for (const wclk_record *pair = peek_heading(parser); pair; pair = peek_heading(parser)) {
        if (may_be_stale && is_stale(parser, pair))
            break;
        WCLK_TRY(take_visit(parser, pair));
        if (pair_why(parser->last_pair) != WCLK_PAIR_EXIT)
            break;
    }
    return WCLK_OK;
}
