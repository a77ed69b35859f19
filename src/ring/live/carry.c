#include "ring/live/carry.h"

#include <math.h>

enum {
    NEWEST_KEPT = 6,       /* they reach back as far as a span that is timed by one pair */
    MOST_BENDS = 16,       /* older headings that are kept because the clock's rate changed there */
    MOST_BARE_RECORDS = 5, /* a stretch's, less its markers: a heading, a note and an exit */
    STRAIGHT_TICKS = 4
};

/* A heading and what follows it. */
typedef struct wclk_stretch {
    const wclk_piece *piece;
    const wclk_record *first;
    const wclk_record *pair;
    const wclk_record *markers;
    const wclk_record *markers_end;
    const wclk_record *end;
    uint64_t ns;
    bool is_bend;
} stretch;

static const wclk_record *end_of(const wclk_piece *piece) {
    return piece->records + piece->record_count;
}

static inline stretch stretch_at(const wclk_piece *piece, const wclk_record *first) {
    const wclk_record *end = end_of(piece);
    stretch one = {.piece = piece, .first = first, .pair = first};
    while (record_kind(one.pair) != WCLK_KIND_PAIR)
        one.pair++;
    one.ns = time_near(piece->start_ns, record_ns(one.pair));
    one.markers = one.pair + 1;
    one.markers += one.markers < end && record_kind(one.markers) == WCLK_KIND_NOTE;
    one.markers_end = one.markers;
    while (one.markers_end < end && record_is_marker(one.markers_end))
        one.markers_end++;
    one.end = one.markers_end + (one.markers_end < end && record_kind(one.markers_end) == WCLK_KIND_PAIR);
    return one;
}

static uint64_t cycles_of(const stretch *one) {
    return time_near(one->piece->start_cycles, pair_cycles(one->pair));
}

/* As the cycle at which that epoch began. */
static int64_t epoch_of(const stretch *one) {
    uint64_t epoch = pair_why(one->pair) == WCLK_PAIR_TURN ? one->pair[-1].word[0] : pair_epoch(one->pair);
    return (int64_t)time_near(one->piece->start_cycles, epoch << WCLK_EPOCH_SHIFT);
}

static wclk_status carry_copy(wclk_carrier *carrier, wclk_piece piece) {
    wclk_record *copy = wclk_tape_room(carrier->tape, piece.record_count);
    if (!copy)
        return wclk_out_of_memory();
    records_copy(copy, piece.records, piece.record_count);
    piece.records = copy;
    piece.passes = 1;
    return WCLK_PUSH(carrier->carried, piece);
}

static wclk_status carry_piece(wclk_carrier *carrier, wclk_piece piece) {
    return ++piece.passes < WCLK_REELS ? WCLK_PUSH(carrier->carried, piece) : carry_copy(carrier, piece);
}

/* The piece from one of its stretches on. */
static wclk_piece rest_from(const stretch *one) {
    wclk_piece rest = *one->piece;
    rest.record_count = (uint16_t)(end_of(one->piece) - one->first);
    rest.records = one->first;
    rest.first_pair = *one->pair;
    rest.start_ns = one->ns;
    rest.start_cycles = cycles_of(one);
    return rest;
}

wclk_status wclk_carry_whole(wclk_carrier *carrier, const wclk_visit *visit) {
    for (size_t i = 0; i < visit->piece_count; i++)
        WCLK_TRY(carry_piece(carrier, visit->pieces[i]));
    return WCLK_OK;
}

/* Of a piece that ends in a turn's stretch. */
static const wclk_record *last_heading(const wclk_piece *piece) {
    const wclk_record *at = end_of(piece) - 1;
    while (record_kind(at) != WCLK_KIND_WARP)
        at--;
    return at;
}

/* A lane may be held up between its marker and its turn, so the latest turn need not be of the latest epoch. */
static int64_t last_due_epoch(const wclk_visit *visit, uint64_t due_ns) {
    int64_t epoch = INT64_MIN;
    for (const wclk_piece *piece = visit->pieces; piece < visit->pieces + visit->piece_count; piece++) {
        /* Within a piece, epochs only rise. */
        bool ends_in_a_due_turn = piece->start_ns <= due_ns && pair_why(&piece->last_pair) == WCLK_PAIR_TURN &&
                                  time_near(piece->start_ns, record_ns(&piece->last_pair)) <= due_ns;
        const wclk_record *at = ends_in_a_due_turn ? last_heading(piece) : piece->records;
        while (piece->start_ns <= due_ns && at < end_of(piece)) {
            stretch one = stretch_at(piece, at);
            if (one.ns > due_ns)
                break;
            epoch = epoch_of(&one) > epoch ? epoch_of(&one) : epoch;
            at = one.end;
        }
    }
    return epoch;
}

/* How far the line between two headings misplaces one between them. */
static double misplacement_ns(const stretch *from, const stretch *one, const stretch *to) {
    if (pair_sm(one->pair) != pair_sm(from->pair) || cycles_of(one) < cycles_of(from))
        return INFINITY;
    double part = (double)(int64_t)(cycles_of(one) - cycles_of(from));
    double whole = (double)(int64_t)(cycles_of(to) - cycles_of(from));
    if (record_lag_cycles(one->pair) > WCLK_TIGHT_CYCLES || whole == 0)
        return 0;
    return fabs((double)(int64_t)(one->ns - from->ns) - (double)(int64_t)(to->ns - from->ns) * part / whole);
}

/* Joins two headings that are kept. */
typedef struct line {
    stretch *from;
    stretch *to;
    stretch *bend; /* the one between them that it misplaces most */
    double bend_ns;
} line;

static line line_between(stretch *from, stretch *to) {
    line made = {from, to, NULL, 0};
    for (stretch *one = from + 1; one < to; one++) {
        double off_ns = misplacement_ns(from, one, to);
        if (off_ns > made.bend_ns)
            made = (line){from, to, one, off_ns};
    }
    return made;
}

static void keep_bends(stretch *first, stretch *last, double straight_ns) {
    line lines[MOST_BENDS + 1] = {line_between(first, last)};
    for (size_t count = 1; count <= MOST_BENDS; count++) {
        line *worst = lines;
        for (line *one = lines; one < lines + count; one++)
            worst = one->bend_ns > worst->bend_ns ? one : worst;
        if (!worst->bend || worst->bend_ns <= straight_ns)
            return;
        worst->bend->is_bend = true;
        lines[count] = line_between(worst->bend, worst->to);
        *worst = line_between(worst->from, worst->bend);
    }
}

/* Makes one piece of the stretches, less their markers. */
static wclk_status carry_bare(wclk_carrier *carrier, const stretch *first, const stretch *last) {
    wclk_record bare[(1 + MOST_BENDS + NEWEST_KEPT) * MOST_BARE_RECORDS];
    wclk_record *end = bare;
    for (const stretch *one = first; one <= last; one++) {
        end = records_copy(end, one->first, (size_t)(one->markers - one->first));
        end = records_copy(end, one->markers_end, (size_t)(one->end - one->markers_end));
    }
    wclk_piece past = rest_from(first);
    past.records = bare;
    past.record_count = (uint16_t)(end - bare);
    past.last_pair = last->end > last->markers_end ? *last->markers_end : *last->pair;
    past.tail_cycles = last->end == end_of(last->piece) ? last->piece->tail_cycles : 0;
    past.is_past = true;
    return carry_copy(carrier, past);
}

/* Of one lane's stretches. */
static wclk_status carry_headings(wclk_carrier *carrier) {
    const size_t count = carrier->stretches.count;
    stretch *all = carrier->stretches.items;
    if (count > NEWEST_KEPT)
        keep_bends(all, all + count - NEWEST_KEPT, (double)(STRAIGHT_TICKS * carrier->timers->tick_ns));
    stretch kept[1 + MOST_BENDS + NEWEST_KEPT];
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || all[i].is_bend || i + NEWEST_KEPT >= count)
            kept[kept_count++] = all[i];
    for (size_t first = 0, end = 0; first < kept_count; first = end) {
        while (end < kept_count && kept[end].ns - kept[first].ns <= WCLK_LONGEST_PIECE_NS)
            end++;
        WCLK_TRY(carry_bare(carrier, &kept[first], &kept[end - 1]));
    }
    return WCLK_OK;
}

typedef struct cut {
    uint64_t due_ns;
    int64_t epoch;
    bool has_markers;
} cut;

/* Lists the lane's stretches that are due. */
static wclk_status list_due(wclk_carrier *carrier, const wclk_visit *visit, uint32_t lane, cut *at) {
    carrier->stretches.count = 0;
    for (const wclk_piece *piece = visit->pieces; piece < visit->pieces + visit->piece_count; piece++) {
        if (piece + 1 < visit->pieces + visit->piece_count)
            piece_prefetch(piece + 1);
        for (const wclk_record *next = piece->records; piece->lane == lane && next < end_of(piece);) {
            stretch one = stretch_at(piece, next);
            if (one.ns > at->due_ns && epoch_of(&one) > at->epoch)
                return WCLK_OK;
            WCLK_TRY(WCLK_PUSH(carrier->stretches, one));
            at->has_markers |= one.markers_end > one.markers;
            next = one.end;
        }
    }
    return WCLK_OK;
}

static wclk_status cut_lane(wclk_carrier *carrier, const wclk_visit *visit, wclk_piece *pieces, uint32_t lane,
                            cut *at) {
    WCLK_TRY(list_due(carrier, visit, lane, at));
    WCLK_TRY(carry_headings(carrier));
    size_t next = 0;
    for (wclk_piece *piece = pieces; piece < pieces + visit->piece_count; piece++) {
        if (piece->lane != lane)
            continue;
        const wclk_record *due_end = piece->records;
        while (next < carrier->stretches.count && carrier->stretches.items[next].piece == piece)
            due_end = carrier->stretches.items[next++].end;
        if (due_end < end_of(piece)) {
            const stretch first_not_due = stretch_at(piece, due_end);
            WCLK_TRY(carry_piece(carrier, rest_from(&first_not_due)));
        }
        piece->record_count = (uint16_t)(due_end - piece->records);
    }
    return WCLK_OK;
}

wclk_status wclk_carry_rest(wclk_carrier *carrier, wclk_visit *visit, wclk_piece *pieces, uint64_t due_ns) {
    cut at = {due_ns, last_due_epoch(visit, due_ns), false};
    uint32_t lanes = 0;
    for (size_t i = 0; i < visit->piece_count; i++) {
        if (!(lanes >> pieces[i].lane & 1))
            WCLK_TRY(cut_lane(carrier, visit, pieces, pieces[i].lane, &at));
        lanes |= 1U << pieces[i].lane;
    }
    /* Those that are left empty go to the back, where the rates can still use their pairs. */
    size_t kept = 0;
    for (size_t i = 0; at.has_markers && i < visit->piece_count; i++) {
        if (pieces[i].record_count == 0)
            continue;
        wclk_piece due = pieces[i];
        pieces[i] = pieces[kept];
        pieces[kept++] = due;
    }
    visit->piece_count = kept;
    return WCLK_OK;
}
