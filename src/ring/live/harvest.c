#include "ring/live/harvest.h"

#include "ring/chunk.h"
#include "ring/parse.h"

#include <stdlib.h>

enum { HEADING_RECORDS = 3, CHUNKS_PER_THREAD = 16, TRAILERS_AHEAD = 16, RECORDS_AHEAD = 128 };

/* How far one lap of a chunk has been taken. */
typedef struct wclk_chunk_progress {
    wclk_record first_pair; /* tells this lap from any other, as a tag cannot */
    wclk_record last_pair;
    wclk_record heading[HEADING_RECORDS]; /* a turn from which the stretch can be taken up again */
    uint64_t first_near_ns;               /* the window's in which the lap was first seen */
    uint64_t last_ns;
    uint16_t taken;
    uint16_t seen;  /* one more, if a marker is being held back */
    uint32_t index; /* the chunk's, in the arena */
} progress;

/* One chunk in one window. */
typedef struct reaping {
    const wclk_record *early;
    const wclk_record *late;
    wclk_chunk chunk;
    bool is_quiet;
    uint32_t place; /* of its progress */
    progress *so_far;
} reaping;

typedef WCLK_ARRAY(reaping) reapings;

/* One thread's. It takes the same chunks in every pass, which keeps its tapes at one size. */
typedef struct reaper {
    _Alignas(128) const reapings *found; /* off its neighbours' cache lines */
    size_t first;
    size_t step;
    wclk_parser parser;
    wclk_tape *tape;
    uint64_t emitted;
    uint64_t latest_ns;
} reaper;

static bool are_same(const wclk_record *a, const wclk_record *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static bool is_in_a_visit(const progress *so_far) {
    return so_far->taken > 0 && pair_why(&so_far->last_pair) != WCLK_PAIR_EXIT;
}

static bool is_of_this_lap(const reaping *r, size_t at) {
    return record_tag(&r->early[at]) == r->chunk.tag && record_kind(&r->early[at]) != WCLK_KIND_NONE &&
           are_same(&r->early[at], &r->late[at]);
}

/* A ring may leave a chunk's end unused for so many laps that the tag comes round. What lies there then is older than
 * this lap's first pair. So is the start of a long span, which is therefore taken only once the ring has moved on, or
 * the lap is too old to wait for. */
static bool may_be_left_over(const reaping *r, const wclk_record *record, uint64_t near_ns) {
    const wclk_record *first = &r->so_far->first_pair;
    if (record_is_span(record))
        return (int64_t)r->chunk.spans > (int64_t)r->chunk.room &&
               near_ns < r->so_far->first_near_ns + WCLK_LONGEST_PIECE_NS &&
               time_is_before(span_start(record), pair_cycles(first));
    return (record_is_mark(record) || record_kind(record) == WCLK_KIND_PAIR) &&
           time_near(near_ns, record_ns(record)) < time_near(r->so_far->first_near_ns, record_ns(first));
}

/* The end of the new records that are worth parsing. */
static size_t find_end(const reaping *r, uint64_t near_ns) {
    const bool is_final = r->chunk.is_left || r->is_quiet;
    size_t end = r->so_far->taken;
    for (; end < r->chunk.end && is_of_this_lap(r, end); end++) {
        __builtin_prefetch(&r->early[end] + RECORDS_AHEAD, 0, 0);
        __builtin_prefetch(&r->late[end] + RECORDS_AHEAD, 0, 0);
        /* The marker of a lap's first turn comes before that turn's pair. */
        bool is_near_the_end = end > HEADING_RECORDS && end + WCLK_CHUNK_UNIT > r->chunk.room;
        if (!is_final && is_near_the_end && may_be_left_over(r, &r->early[end], near_ns))
            break;
    }
    /* Block 0 follows its entry with the grid's shape, which must not be parted from it. */
    bool awaits_shape = end >= r->so_far->taken + 2U && record_kind(&r->early[end - 1]) == WCLK_KIND_PAIR &&
                        pair_why(&r->early[end - 1]) == WCLK_PAIR_ENTRY && r->early[end - 2].word[3] == 0;
    return end - awaits_shape;
}

static void remember(const reaping *r, const wclk_parser *parser) {
    progress *so_far = r->so_far;
    const wclk_record *pair = parser->heading;
    const bool turns = pair_why(pair) == WCLK_PAIR_TURN;
    so_far->heading[0] = pair[-1 - turns];
    so_far->heading[1] = (wclk_record){
        {parser->epoch, WCLK_KIND_NOTE, r->chunk.tag << WCLK_TAG_SHIFT | WCLK_NOTE_TURN, turns ? pair[-1].word[3] : 0}};
    so_far->heading[2] = *pair;
    so_far->heading[2].word[1] -= pair_why(pair) << WCLK_PAIR_WHY_SHIFT;
    so_far->last_pair = *parser->last_pair;
    so_far->last_ns = parser->last_ns;
}

/* A marker stores its record first and may then take it back. So a ring's newest one is believed only if it has stood
 * since the pass before. */
static bool must_hold_back(const reaping *r, size_t reached) {
    bool is_final = r->is_quiet || (r->chunk.is_left && reached == r->chunk.end);
    return !is_final && reached > r->so_far->seen && record_is_marker(&r->early[reached - 1]);
}

/* Copies the records to the tape, and makes pieces of those that the grammar accepts. */
static wclk_status take_up_to(reaper *self, const reaping *r, size_t end) {
    progress *so_far = r->so_far;
    wclk_parser *parser = &self->parser;
    const size_t pieces_before = parser->scan.pieces.count;
    const size_t repeated = is_in_a_visit(so_far) ? HEADING_RECORDS : 0;
    wclk_record *copy = wclk_tape_room(self->tape, repeated + end - so_far->taken);
    if (!copy)
        return wclk_out_of_memory();
    wclk_record *fresh = records_copy(copy, so_far->heading, repeated);
    parser->at = copy;
    parser->end = records_copy(fresh, r->early + so_far->taken, end - so_far->taken);
    parser->markers_end = end < r->chunk.room ? parser->end : parser->end - 1;
    parser->tag = r->chunk.tag;
    parser->last_pair = so_far->taken > 0 ? &so_far->last_pair : NULL;
    parser->last_ns = so_far->last_ns;
    WCLK_TRY(wclk_parse(parser, !r->chunk.is_left));
    const size_t reached = so_far->taken + (parser->at > fresh ? (size_t)(parser->at - fresh) : 0);
    const size_t held = reached > so_far->taken && must_hold_back(r, reached);
    so_far->seen = (uint16_t)reached;
    parser->scan.spans -= held;
    if (reached - held == so_far->taken) {
        parser->scan.pieces.count = pieces_before;
        return WCLK_OK;
    }
    parser->scan.pieces.items[parser->scan.pieces.count - 1].record_count -= held;
    remember(r, parser);
    so_far->taken = (uint16_t)(reached - held);
    self->latest_ns = parser->last_ns > self->latest_ns ? parser->last_ns : self->latest_ns;
    return WCLK_OK;
}

static wclk_status reap(reaper *self, const reaping *r) {
    const wclk_chunk *chunk = &r->chunk;
    const size_t first_pair = record_kind(&r->early[1]) == WCLK_KIND_PAIR ? 1 : 2;
    if (!is_of_this_lap(r, 1) || !is_of_this_lap(r, first_pair)) { /* the lap has only just begun */
        self->emitted += chunk->spans - chunk->end;
        return WCLK_OK;
    }
    if (!are_same(&r->so_far->first_pair, &r->early[first_pair]))
        *r->so_far = (progress){
            .first_pair = r->early[first_pair], .first_near_ns = self->parser.near_ns, .index = r->so_far->index};
    const size_t end = find_end(r, self->parser.near_ns);
    if (end > r->so_far->taken)
        WCLK_TRY(take_up_to(self, r, end));
    if (r->is_quiet && chunk->is_left && r->so_far->taken != chunk->end)
        return wclk_arena_damaged("a full chunk holds a record that no marker wrote");
    /* As a quiet drain counts. A running ring may be seen in two chunks, so its closing pair is not given back. */
    self->emitted +=
        chunk->spans - (chunk->end - r->so_far->taken) + (r->is_quiet && !chunk->is_left && is_in_a_visit(r->so_far));
    return WCLK_OK;
}

static wclk_status reap_share(void *argument) {
    reaper *self = argument;
    const size_t count = self->found->count;
    for (size_t first = self->first; first < count; first += self->step)
        for (size_t i = first; i < first + CHUNKS_PER_THREAD && i < count; i++)
            WCLK_TRY(reap(self, &self->found->items[count - 1 - i])); /* upwards, as memory is fetched ahead */
    return WCLK_OK;
}

/* Moves *place from the chunk before to this one. Every pass finds them in one order, so it is nearly always next. */
static wclk_status find_progress(wclk_harvest *harvest, uint32_t index, uint32_t *place) {
    if ((++*place < harvest->chunks.count && harvest->chunks.items[*place].index == index) ||
        wclk_map_get(&harvest->chunk_at, &index, sizeof index, place))
        return WCLK_OK;
    *place = (uint32_t)harvest->chunks.count;
    WCLK_TRY(WCLK_PUSH(harvest->chunks, (progress){.index = index}));
    return wclk_map_put(&harvest->chunk_at, &index, sizeof index, *place);
}

/* Below a unit with no trailer may lie a chunk whose trailer is still on its way, and its records must not be taken for
 * trailers. They can have come first only if they are new in the late copy; then that stretch is copied again. For the
 * same reason a window does not end below such a unit. */
static wclk_status walk(wclk_harvest *harvest, const wclk_window *window, reapings *found, size_t *left) {
    reaping r = {.is_quiet = window->is_quiet};
    size_t top = window->count;
    size_t after_chunk = top;
    while (top > 0) {
        if (top < after_chunk && window->early[top - 1].word[1] == 0 && window->late[top - 1].word[1] != 0)
            break;
        WCLK_TRY(wclk_chunk_read(&window->late[top - 1], window->records_below + top - 1, &r.chunk));
        if (r.chunk.room >= top) {
            after_chunk = after_chunk == window->count ? top : after_chunk;
            break;
        }
        top -= r.chunk.room + 1;
        if (top > TRAILERS_AHEAD * (r.chunk.room + 1)) /* most chunks are of one size */
            __builtin_prefetch(&window->late[top - 1 - TRAILERS_AHEAD * (r.chunk.room + 1)]);
        if (!r.chunk.is_there)
            continue;
        r.early = window->early + top;
        r.late = window->late + top;
        WCLK_TRY(find_progress(harvest, window->first_index + (uint32_t)top, &r.place));
        WCLK_TRY(WCLK_PUSH(*found, r));
        after_chunk = top;
    }
    *left = top == 0 && (window->records_below == 0 || after_chunk == window->count) ? 0 : after_chunk;
    return WCLK_OK;
}

static wclk_status reap_all(wclk_harvest *harvest, wclk_sites *sites, const wclk_window *window, wclk_tape *reel,
                            const reapings *found) {
    for (size_t i = 0; i < found->count; i++)
        found->items[i].so_far = &harvest->chunks.items[found->items[i].place];
    const size_t threads = wclk_threads_for(found->count, CHUNKS_PER_THREAD, window->threads);
    pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;
    reaper reapers[WCLK_DECODER_THREADS];
    for (size_t i = 0; i < threads; i++)
        reapers[i] = (reaper){
            found,
            i * CHUNKS_PER_THREAD,
            threads * CHUNKS_PER_THREAD,
            {.sites = sites, .sites_lock = &sites_lock, .near_ns = window->near_ns, .scan.pieces = harvest->spare[i]},
            .tape = &reel[i]};
    wclk_status status = wclk_in_parallel(reap_share, reapers, threads, sizeof *reapers);
    for (const reaper *one = reapers; one < reapers + threads; one++) {
        if (status == WCLK_OK)
            status = wclk_pieces_append(&harvest->pieces, &one->parser.scan.pieces);
        harvest->taken += one->parser.scan.spans;
        harvest->emitted += one->emitted;
        harvest->latest_ns = one->latest_ns > harvest->latest_ns ? one->latest_ns : harvest->latest_ns;
        harvest->spare[one - reapers] = one->parser.scan.pieces;
        harvest->spare[one - reapers].count = 0;
    }
    return status;
}

wclk_status wclk_harvest_window(wclk_harvest *harvest, wclk_sites *sites, const wclk_window *window, wclk_tape *reel,
                                size_t *left) {
    reapings found = {0};
    wclk_status status = walk(harvest, window, &found, left);
    if (status == WCLK_OK && found.count > 0)
        status = reap_all(harvest, sites, window, reel, &found);
    free(found.items);
    return status;
}

void wclk_harvest_free(wclk_harvest *harvest) {
    free(harvest->chunks.items);
    free(harvest->pieces.items);
    for (size_t i = 0; i < WCLK_DECODER_THREADS; i++)
        free(harvest->spare[i].items);
    wclk_map_free(&harvest->chunk_at);
    *harvest = (wclk_harvest){0};
}
