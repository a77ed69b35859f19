#include "decoded.h"

#include "core/clock.h"

#include <stdlib.h>
#include <string.h>

void decoded_init(decoded *all) {
    uint32_t source = 0;
    *all = (decoded){.lock = PTHREAD_MUTEX_INITIALIZER};
    REQUIRE(wclk_catalog_add_source(&all->catalog, &(wclk_source){0}, &source) == WCLK_OK);
    REQUIRE(wclk_catalog_add_device(&all->catalog, &(wclk_device){0}, &all->device) == WCLK_OK);
    REQUIRE(WCLK_RESERVE(all->spans, 1U) == WCLK_OK); /* so that a loop over none adds nothing to NULL */
}

void decoded_free(decoded *all) {
    for (size_t i = 0; i < all->bins.count; i++)
        wclk_section_summary_free(&all->bins.items[i].summary);
    free(all->bins.items);
    free(all->spans.items);
    free(all->launches.items);
    wclk_catalog_free(&all->catalog);
}

static wclk_launch *find_launch(const decoded *all, uint64_t number) {
    REQUIRE(all->launches.count > 0 && number - all->launches.items->number < all->launches.count);
    return &all->launches.items[number - all->launches.items->number];
}

wclk_status decoded_take_launch(void *context, const wclk_launch *launch) {
    decoded *all = context;
    REQUIRE(launch->kernel < all->catalog.kernels.count && launch->warps > 0);
    if (launch->stage == WCLK_LAUNCH_ENDED) {
        wclk_launch *begun = find_launch(all, launch->number);
        REQUIRE(begun->stage == WCLK_LAUNCH_BEGUN && begun->start_ns >= launch->start_ns);
        *begun = *launch;
        return WCLK_OK;
    }
    REQUIRE(all->launches.count == 0 || all->launches.items[all->launches.count - 1].number + 1 == launch->number);
    return WCLK_PUSH(all->launches, *launch);
}

wclk_status decoded_take_batch(void *context, const wclk_batch *batch) {
    decoded *all = context;
    const wclk_catalog *catalog = &all->catalog;
    REQUIRE(batch->span_count > 0 && batch->span_count <= WCLK_BATCH_SPANS && batch->pair_count > 0);
    REQUIRE(find_launch(all, batch->track.launch)->stage != WCLK_LAUNCH_ENDED);
    REQUIRE(batch->track.role == WCLK_UNKNOWN_32 || batch->track.role < catalog->roles.count);
    for (size_t i = 1; i < batch->pair_count; i++)
        REQUIRE(batch->pairs[i - 1].cycles < batch->pairs[i].cycles);
    (void)pthread_mutex_lock(&all->lock);
    for (size_t i = 0; i < batch->span_count; i++) {
        wclk_timed_span span = batch->spans[i];
        REQUIRE(span.section < catalog->sections.count);
        const wclk_section *section = &catalog->sections.items[span.section];
        REQUIRE(section->kernel == batch->track.kernel);
        REQUIRE((section->kind == WCLK_SECTION_LIFETIME) == (batch->last && i + 1 == batch->span_count));
        wclk_clock_apply(batch->pairs, batch->pair_count, &span, 1);
        REQUIRE(span.ps == batch->spans[i].ps);
        REQUIRE(WCLK_PUSH(all->spans, (decoded_span){batch->track, span}) == WCLK_OK);
    }
    (void)pthread_mutex_unlock(&all->lock);
    return WCLK_OK;
}

wclk_status decoded_take_section(void *context, uint32_t device, uint32_t section,
                                 const wclk_section_summary *summary) {
    decoded *all = context;
    REQUIRE(device == 0 && section < all->catalog.sections.count && wclk_section_summary_is_sound(summary));
    WCLK_TRY(WCLK_PUSH(all->bins, (decoded_bins){.section = section}));
    return wclk_section_summary_merge(&all->bins.items[all->bins.count - 1].summary, summary);
}

wclk_status decoded_take_kernel(void *context, uint32_t device, uint32_t kernel, const wclk_kernel_summary *summary) {
    decoded *all = context;
    REQUIRE(device == 0 && kernel < all->catalog.kernels.count);
    wclk_kernel_summary_merge(&all->binned_kernels, summary);
    return WCLK_OK;
}

uint64_t decoded_count(const decoded *all, const char *section) {
    uint64_t count = 0;
    FOR_EACH_SPAN(one, all) {
        count += strcmp(decoded_section(all, one)->name, section) == 0;
    }
    return count;
}

const decoded_span *decoded_last(const decoded *all, const char *section) {
    for (size_t i = all->spans.count; i-- > 0;)
        if (strcmp(decoded_section(all, &all->spans.items[i])->name, section) == 0)
            return &all->spans.items[i];
    return NULL;
}

const wclk_section_summary *decoded_bins_of(const decoded *all, const char *section) {
    for (size_t i = 0; i < all->bins.count; i++)
        if (strcmp(all->catalog.sections.items[all->bins.items[i].section].name, section) == 0)
            return &all->bins.items[i].summary;
    return NULL;
}
