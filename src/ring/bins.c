#include "ring/bins.h"

#include "core/order.h"

#include <math.h>

static bool is_lifetime(uint64_t key) {
    return (uint16_t)key == WCLK_KIND_WARP;
}

/* What a row of lifetimes shows of its kernel's launches. */
typedef struct launch_traces {
    uint64_t grids;   /* at least 1 */
    uint64_t entries; /* the most of any thread of block 0 */
    uint64_t repeats; /* those of them that came with no new grid id */
    bool lacks_block_0;
} launch_traces;

static launch_traces traces_in(const wclk_bin_row *lifetimes) {
    launch_traces found = {0};
    uint64_t grids_of_block_0 = 0;
    for (const wclk_bin_totals *totals = lifetimes->totals; totals < lifetimes->totals + WCLK_BIN_TOTALS; totals++) {
        grids_of_block_0 += totals->grids;
        found.grids += wclk_max(totals->grids, totals->rises);
        for (size_t thread = 0; thread < WCLK_BIN_THREADS; thread++)
            found.entries = wclk_max(found.entries, totals->entries[thread]);
    }
    found.grids = wclk_max(found.grids, 1);
    found.repeats = found.entries - wclk_min(found.entries, grids_of_block_0);
    found.lacks_block_0 = found.grids > grids_of_block_0;
    return found;
}

static uint64_t lifetimes_in(const wclk_bin_row *lifetimes) {
    uint64_t count = 0;
    for (size_t shard = 0; shard < WCLK_BIN_SHARDS; shard++)
        for (size_t bucket = 0; bucket < WCLK_BIN_BUCKETS; bucket++)
            count += lifetimes->counts[shard][bucket];
    return count;
}

/* The host counts none for a device function whose callers it does not know. */
static bool has_seen_launches(const wclk_bins_image *image, uint32_t number) {
    return image->replays.is_in_graph && image->launches[number] > 0;
}

typedef struct call_count {
    uint64_t calls;
    uint32_t assumed; /* wclk_assumptions */
} call_count;

static call_count counted_as(uint64_t calls, bool may_be_too_many, bool may_be_too_few) {
    return (call_count){calls, (may_be_too_many ? WCLK_ASSUMED_REPLAY : 0) |
                                   (may_be_too_few ? WCLK_ASSUMED_NO_OTHER_CALLS : 0)};
}

/* A graph's replays have one grid id, and so look like a loop. The host's count settles that, except for a device
 * function, which some launches may pass by while others loop. */
static call_count count_calls(const wclk_sites *sites, const wclk_bins_image *image, uint32_t number,
                              const wclk_bin_row *lifetimes) {
    const launch_traces found = traces_in(lifetimes);
    const uint64_t with_replays = found.grids + found.repeats;
    if (!wclk_sites_has_number(sites, number) || !has_seen_launches(image, number))
        return counted_as(with_replays, found.repeats > 0, found.lacks_block_0);
    const uint64_t launches = wclk_max(found.grids, image->launches[number]);
    const uint64_t most = wclk_min(launches, wclk_max(with_replays, lifetimes_in(lifetimes)));
    if (!wclk_sites_is_in_device_function(sites, number))
        return (call_count){most, 0};
    if (!image->replays.is_in_graph[number])
        return counted_as(found.grids, false, found.lacks_block_0 && found.grids < launches);
    const uint64_t calls = found.lacks_block_0 ? most : wclk_min(launches, with_replays);
    return counted_as(calls, calls > found.grids && found.entries != launches, calls < launches);
}

static wclk_status damaged(void) {
    return wclk_fail(WCLK_ERR_FORMAT, "the histogram tables are damaged. A kernel wrote outside its own memory, or was "
                                      "launched from another thread during a drain");
}

static wclk_status read_cycles(const wclk_bin_row *row, wclk_histogram *cycles) {
    for (uint32_t bucket = 0; bucket < WCLK_BIN_BUCKETS; bucket++) {
        uint64_t count = 0;
        for (size_t shard = 0; shard < WCLK_BIN_SHARDS; shard++)
            count += row->counts[shard][bucket];
        WCLK_TRY(wclk_histogram_count_in(cycles, bucket, count));
    }
    uint64_t inverted_min = 0;
    for (const wclk_bin_totals *totals = row->totals; totals < row->totals + WCLK_BIN_TOTALS; totals++) {
        cycles->sum += totals->sum_cycles;
        cycles->max = totals->max_cycles > cycles->max ? totals->max_cycles : cycles->max;
        inverted_min = totals->inverted_min_cycles > inverted_min ? totals->inverted_min_cycles : inverted_min;
    }
    cycles->min = cycles->count ? ~inverted_min : 0;
    return wclk_histogram_is_sound(cycles) && cycles->max >> WCLK_BIN_CYCLE_BITS == 0 ? WCLK_OK : damaged();
}

static wclk_sum ps_of(wclk_sum cycles, uint64_t cycle_fs) {
    return (cycles * cycle_fs + 500) / 1000;
}

/* Each bucket's spans go where its middle does, but for the shortest and the longest, which are known. */
static wclk_status convert(const wclk_histogram *cycles, uint64_t cycle_fs, wclk_histogram *ps) {
    *ps = (wclk_histogram){0};
    if (ps_of(cycles->max, cycle_fs) > INT64_MAX)
        return damaged();
    uint64_t min = (uint64_t)ps_of(cycles->min, cycle_fs);
    uint64_t max = (uint64_t)ps_of(cycles->max, cycle_fs);
    wclk_bucket bucket;
    for (uint32_t cursor = 0; wclk_histogram_next(cycles, &cursor, &bucket);) {
        bool has_min = bucket.low <= cycles->min;
        bool has_max = bucket.high >= cycles->max && cycles->count > 1;
        uint64_t middle = (uint64_t)(ps_of(bucket.low + bucket.high, cycle_fs) / 2);
        middle = middle < min ? min : middle > max ? max : middle;
        WCLK_TRY(wclk_histogram_count_in(ps, wclk_bucket_of(min), has_min));
        WCLK_TRY(wclk_histogram_count_in(ps, wclk_bucket_of(max), has_max));
        WCLK_TRY(wclk_histogram_count_in(ps, wclk_bucket_of(middle), bucket.count - has_min - has_max));
    }
    wclk_sum sum = ps_of(cycles->sum, cycle_fs);
    wclk_sum least = (wclk_sum)min * (cycles->count - 1) + max;
    wclk_sum most = (wclk_sum)max * (cycles->count - 1) + min;
    ps->sum = sum < least ? least : sum > most ? most : sum; /* rounding may have put it just outside */
    ps->min = min;
    ps->max = max;
    return WCLK_OK;
}

/* A kernel's warps time their own lives in both units, which gives the rate for all its sections. */
static wclk_status take_lifetimes(wclk_decoder *decoder, const wclk_bins_image *image, const wclk_bin_row *row,
                                  wclk_kernel_sites *kernel, wclk_section_summary *lifetimes,
                                  const wclk_bins_output *output) {
    double ns = 0;
    for (const wclk_bin_totals *totals = row->totals; totals < row->totals + WCLK_BIN_TOTALS; totals++) {
        ns += (double)totals->sum_ns;
        lifetimes->partial += totals->partial;
    }
    const call_count counted = count_calls(&decoder->sites, image, kernel->number, row);
    const wclk_kernel_summary calls = {.calls = counted.calls, .warps = lifetimes->count};
    decoder->sites.catalog->kernels.items[kernel->kernel].ambiguous_calls |= counted.assumed;
    /* Warps that run side by side share globaltimer's rounding, so only one life a launch counts towards a baseline. */
    if (lifetimes->cycles.sum > 0 &&
        ns / (double)calls.warps * sqrt((double)calls.calls) >= (double)timers_baseline_ns(&decoder->timers))
        wclk_decoder_measure(decoder, (double)lifetimes->cycles.sum, ns);
    kernel->cycle_fs = decoder->timers.cycle_fs;
    return output->kernel(output->context, decoder->device, kernel->kernel, &calls);
}

/* A kernel whose lifetimes found no row has no rate of its own yet, and has run at least once. */
static wclk_status take_marker(wclk_decoder *decoder, wclk_kernel_sites *kernel, uint32_t head,
                               const wclk_bins_output *output) {
    WCLK_TRY(wclk_sites_add_section(&decoder->sites, kernel, head));
    if (kernel->cycle_fs != 0)
        return WCLK_OK;
    kernel->cycle_fs = decoder->timers.cycle_fs;
    return output->kernel(output->context, decoder->device, kernel->kernel, &(wclk_kernel_summary){.calls = 1});
}

static wclk_status take_summary(wclk_decoder *decoder, const wclk_bins_image *image, uint64_t key,
                                const wclk_bin_row *row, wclk_section_summary *summary,
                                const wclk_bins_output *output) {
    wclk_kernel_sites *kernel = NULL;
    WCLK_TRY(wclk_sites_kernel(&decoder->sites, (uint32_t)(key >> 16), &kernel));
    WCLK_TRY(read_cycles(row, &summary->cycles));
    summary->count = summary->cycles.count;
    if (is_lifetime(key))
        WCLK_TRY(take_lifetimes(decoder, image, row, kernel, summary, output));
    else
        WCLK_TRY(take_marker(decoder, kernel, (uint16_t)key, output));
    if (summary->count == 0)
        return WCLK_OK;
    WCLK_TRY(convert(&summary->cycles, kernel->cycle_fs, &summary->ps));
    uint32_t section = is_lifetime(key) ? kernel->lifetime : kernel->section_of[site_in((uint16_t)key)];
    return output->section(output->context, decoder->device, section, summary);
}

static wclk_status take_rows(wclk_decoder *decoder, const wclk_bins_image *image, bool lifetimes,
                             const wclk_bins_output *output) {
    const wclk_bin_row *row = image->rows;
    for (const wclk_u64 *key = image->head->keys, *end = key + WCLK_BIN_MOST_ROWS; key < end; key++) {
        if (*key != 0 && is_lifetime(*key) == lifetimes) {
            wclk_section_summary summary = {0};
            wclk_status status = take_summary(decoder, image, *key, row, &summary, output);
            wclk_section_summary_free(&summary);
            WCLK_TRY(status);
        }
        row += *key != 0;
    }
    return WCLK_OK;
}

/* Rows without any lifetime's among them still show that something ran. */
static uint64_t count_launches(const wclk_sites *sites, const wclk_bins_image *image) {
    uint64_t launches = 0;
    size_t used = 0;
    for (size_t i = 0; i < WCLK_BIN_MOST_ROWS; i++) {
        launches += is_lifetime(image->head->keys[i])
                        ? count_calls(sites, image, (uint32_t)(image->head->keys[i] >> 16), &image->rows[used]).calls
                        : 0;
        used += image->head->keys[i] != 0;
    }
    return launches == 0 && used > 0 ? 1 : launches;
}

/* Nothing says whose spans were lost, so every kernel of this kind is flagged. */
static void account_for_losses(wclk_decoder *decoder, const wclk_bins_head *head) {
    const wclk_losses lost = {.unbinned = head->unbinned,
                              .moved = head->moved,
                              .moved_warps = head->moved_warps,
                              .backwards = head->backwards};
    wclk_catalog *catalog = decoder->sites.catalog;
    wclk_losses_add(&catalog->devices.items[decoder->device].losses, &lost);
    const uint32_t causes =
        (lost.unbinned ? WCLK_LOST_UNBINNED : 0) | (lost.moved || lost.backwards ? WCLK_LOST_SET_ASIDE : 0);
    for (size_t i = 0; causes != 0 && i < decoder->sites.kernels.count; i++)
        if (decoder->sites.kernels.items[i]->use == WCLK_SITE_HISTOGRAM_KERNEL)
            catalog->kernels.items[decoder->sites.kernels.items[i]->kernel].lost_spans |= causes;
}

wclk_status wclk_decode_bins(wclk_decoder *decoder, const wclk_bins_image *image, const wclk_bins_output *output) {
    wclk_launch_count *count = output->launches;
    uint64_t first = count->seen > count->first_wanted ? count->seen : count->first_wanted;
    uint64_t launches = count_launches(&decoder->sites, image);
    count->seen += launches;
    if (first >= count->seen || !wclk_launch_is_wanted(count, first))
        return WCLK_OK;
    count->kept += launches;
    WCLK_TRY(take_rows(decoder, image, true, output));
    WCLK_TRY(take_rows(decoder, image, false, output));
    account_for_losses(decoder, image->head);
    wclk_decoder_account_for_clock(decoder);
    return WCLK_OK;
}
