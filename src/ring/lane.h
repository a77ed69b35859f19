/* Walks what one lane of a visit wrote, through all its pieces. */
#ifndef WCLK_RING_LANE_H
#define WCLK_RING_LANE_H

#include "ring/group.h"

typedef struct wclk_lane {
    const wclk_record *record; /* a marker or a pair; NULL after the last */
    const wclk_record *pair;   /* the latest, which may be `record` */
    uint32_t epoch;
    uint32_t role; /* a TURN's word for it, or 0 */
    const wclk_piece *piece;
    const wclk_piece *visit_end;
} wclk_lane;

static inline const wclk_record *lane_piece_end(const wclk_lane *lane) {
    return lane->piece->records + lane->piece->record_count;
}

/* Takes in the notes from `record` on, and stops at the next marker or pair. */
static inline void lane_settle(wclk_lane *lane) {
    for (;; lane->record++) {
        if (lane->record == lane_piece_end(lane)) {
            const wclk_piece *next = lane->piece + 1;
            while (next < lane->visit_end && next->lane != lane->piece->lane)
                next++;
            lane->record = next < lane->visit_end ? next->records : NULL;
            if (!lane->record)
                return;
            lane->piece = next;
            if (next + 1 < lane->visit_end)
                piece_prefetch(next + 1);
        }
        if (record_is_marker(lane->record))
            return;
        if (record_kind(lane->record) == WCLK_KIND_PAIR) {
            lane->pair = lane->record;
            lane->epoch = pair_why(lane->pair) == WCLK_PAIR_TURN ? lane->epoch : pair_epoch(lane->pair);
            return;
        }
        if (record_is_turn(lane->record)) {
            lane->epoch = lane->record->word[0];
            lane->role = lane->record->word[3];
        }
    }
}

static inline void lane_advance(wclk_lane *lane) {
    lane->record++;
    lane_settle(lane);
}

/* The clock at the current record. */
static inline uint64_t lane_cycles(const wclk_lane *lane) {
    return time_near(lane->piece->start_cycles,
                     lane->record == lane->pair ? pair_cycles(lane->pair) : marker_end(lane->record, lane->epoch));
}

/* globaltimer, if the current record is a pair or a mark. */
static inline uint64_t lane_ns(const wclk_lane *lane) {
    return time_near(lane->piece->start_ns, record_ns(lane->record));
}

/* Starts one walk for each lane that wrote, the earliest first, and gives their number. */
static inline size_t lanes_of(const wclk_visit *visit, wclk_lane lanes[32]) {
    size_t count = 0;
    uint32_t seen = 0;
    const wclk_piece *end = visit->pieces + visit->piece_count;
    for (const wclk_piece *piece = visit->pieces; piece < end; piece++) {
        if (seen >> piece->lane & 1)
            continue;
        seen |= 1U << piece->lane;
        lanes[count] = (wclk_lane){piece->records, &piece->first_pair, 0, 0, piece, end};
        lane_settle(&lanes[count++]);
    }
    return count;
}

#endif
