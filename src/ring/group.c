#include "ring/group.h"

#include "ring/sort.h"

#include <stdlib.h>
#include <string.h>

/* The GPU takes longer than this from one kernel's end to the start of its next replay. */
enum { REPLAY_GAP_NS = 700 };

static bool is_entry(const wclk_piece *piece) {
    return pair_why(&piece->first_pair) == WCLK_PAIR_ENTRY;
}

static uint64_t start_key(const void *item) {
    const wclk_piece *piece = item;
    /* An entry comes first among pieces that globaltimer cannot tell apart. */
    return piece->start_ns * 2 + !is_entry(piece);
}

static uint64_t warp_key(const void *item) {
    const wclk_piece *piece = item;
    return (uint64_t)piece->block * 32 + piece->warp;
}

static uint64_t grid_key(const void *item) {
    return piece_grid(item);
}

static uint64_t cycles_key(const void *item) {
    return pair_cycles(&((const wclk_piece *)item)->first_pair);
}

static uint64_t piece_end_ns(const wclk_piece *piece, uint64_t cycle_fs) {
    return time_near(piece->start_ns, record_ns(&piece->last_pair)) + piece->tail_cycles * cycle_fs / 1000000;
}

/* Roughly the clock at a later time, which may be days later. */
static uint64_t cycles_near(const wclk_piece *piece, uint64_t ns, uint64_t cycle_fs) {
    return piece->start_cycles + (ns - piece->start_ns) / (cycle_fs + 1) * 1000000;
}

/* A replay has the same grid id, block and warp. It shows as a lane that enters again, or writes after its exit.
 * Lanes' rings wrap apart, so after a loss two replays may have no lane in common. Then it shows as an entry that is
 * not the first piece, or as a piece in another slot once every lane has left. Where the exit may be lost too,
 * another slot is enough; but not another SM, for that may be a move, whose spans must be set aside. */
static bool is_of_next_replay(const wclk_scan *scan, const wclk_piece *first, const wclk_piece *piece,
                              uint32_t lanes_seen, uint32_t lanes_gone) {
    if ((is_entry(piece) ? lanes_seen : lanes_gone) >> piece->lane & 1)
        return true;
    bool is_elsewhere = pair_sm(&piece->first_pair) != pair_sm(&first->first_pair) ||
                        pair_slot(&piece->first_pair) != pair_slot(&first->first_pair);
    if (scan->may_lack_exits && is_elsewhere && pair_sm(&piece->first_pair) == pair_sm(&first->first_pair))
        return true;
    return scan->has_gaps && ((is_entry(piece) && !is_entry(first)) || (is_elsewhere && lanes_gone == lanes_seen));
}

static wclk_status find_visits(wclk_scan *scan, uint64_t cycle_fs, wclk_groups *groups) {
    const wclk_piece *first = NULL;
    uint32_t lanes_seen = 0;
    uint32_t lanes_gone = 0;
    for (wclk_piece *piece = scan->pieces.items; piece < scan->pieces.items + scan->pieces.count; piece++) {
        uint32_t lane = 1U << piece->lane;
        if (!first || !pieces_share_warp(first, piece) ||
            is_of_next_replay(scan, first, piece, lanes_seen, lanes_gone)) {
            first = piece;
            WCLK_TRY(WCLK_PUSH(groups->visits,
                               (wclk_visit){.pieces = piece, .start_ns = piece->start_ns, .end_ns = piece->start_ns}));
            lanes_seen = lanes_gone = 0;
        } else if (!piece->is_past) {
            piece->start_cycles = time_near(cycles_near(&piece[-1], piece->start_ns, cycle_fs), piece->start_cycles);
        }
        wclk_visit *visit = &groups->visits.items[groups->visits.count - 1];
        visit->piece_count++;
        if (visit->end_ns < piece_end_ns(piece, cycle_fs))
            visit->end_ns = piece_end_ns(piece, cycle_fs);
        lanes_seen |= lane;
        lanes_gone |= pair_why(&piece->last_pair) == WCLK_PAIR_EXIT ? lane : 0;
    }
    return WCLK_OK;
}

static void read_shape(const wclk_piece *piece, wclk_launch *launch) {
    const wclk_record *shape = piece->records + 2;
    if (piece->record_count < 3 || record_kind(shape) != WCLK_KIND_NOTE || record_is_turn(shape))
        return;
    launch->grid[0] = shape->word[0];
    launch->grid[1] = shape->word[1] >> 16;
    launch->grid[2] = shape->word[3];
    launch->block[0] = shape->word[2] % (1U << WCLK_SHAPE_Y_SHIFT);
    launch->block[1] = (shape->word[2] & WCLK_LOW_24) >> WCLK_SHAPE_Y_SHIFT;
    launch->block[2] = (shape->word[1] & 0xffff) >> 3;
}

static wclk_status begin_launch(wclk_groups *groups, uint32_t kernel) {
    wclk_launch launch;
    memset(&launch, 0xff, sizeof launch);
    launch.number = groups->launches.count;
    launch.kernel = kernel;
    launch.end_ns = launch.warps = 0;
    launch.stage = WCLK_LAUNCH_WHOLE;
    return WCLK_PUSH(groups->launches, launch);
}

static void join_last_launch(wclk_groups *groups, wclk_visit *visit) {
    wclk_launch *launch = &groups->launches.items[groups->launches.count - 1];
    visit->launch = launch->number;
    launch->warps++;
    launch->start_ns = visit->start_ns < launch->start_ns ? visit->start_ns : launch->start_ns;
    launch->end_ns = visit->end_ns > launch->end_ns ? visit->end_ns : launch->end_ns;
    if (visit->pieces->block == 0)
        read_shape(visit->pieces, launch);
}

/* A visit's place among those of its grid id, by start. */
typedef struct arrival {
    wclk_visit *visit;
    uint64_t idle_ns; /* before it, with no warp of the grid running */
    bool begins_replay;
} arrival;

static uint64_t arrival_key(const void *item) {
    return ((const arrival *)item)->visit->start_ns;
}

/* Replays never overlap. So where a warp comes a second time, a replay began in between, after an idle time. With all
 * warps there it is the latest, however far apart sampled ones lie. With gaps, a replay's first warps may be missing
 * from the one before, and the longest is the best guess. Until they join a launch, visits hold their place in
 * `launch`. */
static void mark_replays(arrival *arrivals, size_t count, const wclk_visit *first, bool has_gaps) {
    uint64_t busy_until_ns = 0;
    size_t replay = 0;
    size_t last_idle = 0;
    for (size_t i = 0; i < count; i++) {
        wclk_visit *visit = arrivals[i].visit;
        visit->launch = i;
        if (i > 0 && visit->start_ns >= busy_until_ns + REPLAY_GAP_NS) {
            arrivals[i].idle_ns = visit->start_ns - busy_until_ns;
            last_idle = i;
        }
        busy_until_ns = visit->end_ns > busy_until_ns ? visit->end_ns : busy_until_ns;
        if (visit == first || !pieces_share_warp(visit[-1].pieces, visit->pieces))
            continue;
        size_t before = visit[-1].launch;
        if (before < replay || before >= last_idle)
            continue;
        replay = last_idle;
        for (size_t at = last_idle; has_gaps && at > before; at--)
            replay = arrivals[at].idle_ns > arrivals[replay].idle_ns ? at : replay;
        arrivals[replay].begins_replay = true;
    }
}

static wclk_status split_replays(wclk_groups *groups, wclk_visit *visits, size_t count, uint32_t kernel,
                                 bool has_gaps) {
    arrival *arrivals = calloc(count, sizeof *arrivals);
    if (!arrivals)
        return wclk_out_of_memory();
    for (size_t i = 0; i < count; i++)
        arrivals[i].visit = &visits[i];
    wclk_status status = wclk_sort(arrivals, count, sizeof *arrivals, (wclk_sort_key[]){arrival_key}, 1);
    if (status == WCLK_OK)
        mark_replays(arrivals, count, visits, has_gaps);
    for (size_t i = 0; i < count && status == WCLK_OK; i++) {
        if (arrivals[i].begins_replay)
            status = begin_launch(groups, kernel);
        join_last_launch(groups, arrivals[i].visit);
    }
    free(arrivals);
    return status;
}

static wclk_status find_launches(const wclk_sites *sites, bool has_gaps, wclk_groups *groups) {
    wclk_visit *all_end = groups->visits.items + groups->visits.count;
    for (wclk_visit *first = groups->visits.items, *end = NULL; first < all_end; first = end) {
        bool repeats = false;
        for (end = first + 1; end < all_end && grid_key(end->pieces) == grid_key(first->pieces); end++)
            repeats |= pieces_share_warp(end[-1].pieces, end->pieces);
        uint32_t kernel = sites->kernels.items[first->pieces->kernel]->kernel;
        WCLK_TRY(begin_launch(groups, kernel));
        if (repeats)
            WCLK_TRY(split_replays(groups, first, (size_t)(end - first), kernel, has_gaps));
        for (wclk_visit *visit = first; !repeats && visit < end; visit++)
            join_last_launch(groups, visit);
    }
    return WCLK_OK;
}

static uint64_t launch_key(const void *item) {
    return ((const wclk_launch *)item)->start_ns;
}

static wclk_status number_by_start(wclk_groups *groups) {
    size_t count = groups->launches.count;
    WCLK_TRY(wclk_sort(groups->launches.items, count, sizeof(wclk_launch), (wclk_sort_key[]){launch_key}, 1));
    uint64_t *numbers = calloc(count + 1, sizeof *numbers);
    if (!numbers)
        return wclk_out_of_memory();
    for (size_t i = 0; i < count; i++) {
        numbers[groups->launches.items[i].number] = i;
        groups->launches.items[i].number = i;
    }
    for (size_t i = 0; i < groups->visits.count; i++)
        groups->visits.items[i].launch = numbers[groups->visits.items[i].launch];
    free(numbers);
    return WCLK_OK;
}

wclk_status wclk_group_pieces(wclk_scan *scan, const wclk_sites *sites, uint64_t cycle_fs, wclk_groups *groups) {
    if (scan->pieces.count == 0)
        return WCLK_OK;
    const wclk_sort_key keys[] = {grid_key, warp_key, start_key, cycles_key};
    WCLK_TRY(wclk_sort(scan->pieces.items, scan->pieces.count, sizeof(wclk_piece), keys, WCLK_COUNT(keys)));
    WCLK_TRY(find_visits(scan, cycle_fs, groups));
    WCLK_TRY(find_launches(sites, scan->has_gaps, groups));
    return number_by_start(groups);
}
