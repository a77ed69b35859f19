#include "audit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CYCLES_MASK ((UINT64_C(1) << 56) - 1)

typedef struct life_notes {
    size_t next_span; /* after the last that came */
    bool has_lifetime;
} life_notes;

typedef struct auditor {
    const gpu *device;
    const decoded *all;
    audit found;
    bool *is_seen;
    life_notes *lives;
    /* A WCLK_KERNEL of a launch and the launch that the decoder made of it, each plus one by the other. */
    uint64_t *number_of;
    uint64_t *launch_of;
} auditor;

static void note(auditor *a, uint64_t *count, const char *fault, const decoded_span *one) {
    ++*count;
    if (a->found.first_fault[0])
        return;
    const wclk_track *track = &one->track;
    (void)snprintf(a->found.first_fault, sizeof a->found.first_fault,
                   "%s: \"%s\" of %" PRIu64 " cycles from %" PRId64 ", flags %u, launch %" PRIu64
                   ", block %u, warp %u, SM %u, slot %u",
                   fault, decoded_section(a->all, one)->name, one->span.cycles,
                   (int64_t)(one->span.start_cycles - a->device->first_cycles[track->sm % GPU_SMS]), one->span.flags,
                   track->launch, track->block, track->warp, track->sm, track->slot);
}

static uint64_t start_of(const auditor *a, const decoded_span *one) {
    return (one->span.start_cycles - a->device->first_cycles[one->track.sm % GPU_SMS]) & CYCLES_MASK;
}

static int compare_end(const void *key, const void *item) {
    const uint64_t wanted = *(const uint64_t *)key;
    const uint64_t end = ((const gpu_span *)item)->end.cycles;
    return (wanted > end) - (wanted < end);
}

static bool is_same_span(const auditor *a, const decoded_span *one, const gpu_span *truth) {
    const wclk_section *section = decoded_section(a->all, one);
    return !truth->is_moved && truth->start.cycles <= truth->end.cycles && start_of(a, one) == truth->start.cycles &&
           strcmp(section->name, gpu_site_names[truth->site]) == 0 &&
           section->kind == (truth->site == GPU_MARK ? WCLK_SECTION_MARK : WCLK_SECTION_SPAN) &&
           (one->span.flags & ~(uint32_t)WCLK_SPAN_SPLIT) == (truth->has_value ? WCLK_SPAN_HAS_VALUE : 0) &&
           one->span.value == truth->value;
}

static bool is_same_warp(const auditor *a, const wclk_track *track, const gpu_identity *who) {
    return track->block == who->block && track->warp == who->warp && track->sm == who->sm &&
           strcmp(a->all->catalog.kernels.items[track->kernel].name, gpu_kernel_names[who->kernel]) == 0;
}

static void audit_launch(auditor *a, const decoded_span *one, const gpu_identity *who) {
    const uint64_t launch = (uint64_t)who->launch * GPU_KERNELS + who->kernel;
    const uint64_t number = one->track.launch - a->all->launches.items->number;
    if (a->number_of[launch] == 0 && a->launch_of[number] == 0) {
        a->number_of[launch] = number + 1;
        a->launch_of[number] = launch + 1;
    }
    a->found.misgrouped += a->number_of[launch] != number + 1;
}

static uint64_t true_ns(const auditor *a, gpu_instant when) {
    return a->device->first_ns + (uint64_t)(when.fs / 1000000);
}

static void audit_times(auditor *a, const wclk_timed_span *span, const gpu_span *truth) {
    const uint64_t true_end_ns = true_ns(a, truth->end);
    const double true_ps = (double)(truth->end.fs - truth->start.fs) / 1e3;
    const double end_error_ns = (double)(int64_t)(span->start_ns - true_end_ns) + (double)span->ps / 1e3;
    a->found.summed_end_ns += fabs(end_error_ns);
    a->found.worst_end_ns = fmax(a->found.worst_end_ns, fabs(end_error_ns));
    a->found.worst_length = fmax(a->found.worst_length, (fabs((double)span->ps - true_ps) - 1) / (true_ps + 1));
}

static void audit_span(auditor *a, const decoded_span *one) {
    const gpu *device = a->device;
    const uint64_t end = start_of(a, one) + one->span.cycles;
    const gpu_span *truth = device->spans.count
                                ? bsearch(&end, device->spans.items, device->spans.count, sizeof *truth, compare_end)
                                : NULL;
    if (!truth || !is_same_span(a, one, truth) || a->is_seen[truth - device->spans.items]) {
        note(a, &a->found.invented, "invented", one);
        return;
    }
    const size_t index = (size_t)(truth - device->spans.items);
    const gpu_life *life = &device->lives.items[truth->life];
    const char *role = decoded_role(a->all, one);
    a->is_seen[index] = true;
    a->found.kept++;
    a->found.roleless += !*role && life->role != GPU_NO_SITE;
    if (!is_same_warp(a, &one->track, &life->who) || (*role && strcmp(role, gpu_site_names[life->role]) != 0) ||
        (one->track.slot != life->who.slot && !life->has_moved))
        note(a, &a->found.misassigned, "under the wrong warp", one);
    else
        audit_launch(a, one, &life->who);
    a->found.disordered += index < a->lives[truth->life].next_span || a->lives[truth->life].has_lifetime;
    a->lives[truth->life].next_span = index + 1;
    audit_times(a, &one->span, truth);
}

/* The last of that name to have entered by then. An entry's low bits are flags. */
static const gpu_life *find_life(const auditor *a, const wclk_track *track, uint64_t cycles) {
    const gpu_life *lives = a->device->lives.items;
    size_t low = 0;
    for (size_t high = a->device->lives.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (lives[middle].entry.cycles <= cycles)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0)
        if (is_same_warp(a, track, &lives[low].who))
            return &lives[low];
    return NULL;
}

static void audit_lifetime(auditor *a, const decoded_span *one) {
    const uint64_t start = start_of(a, one);
    const uint64_t end = start + one->span.cycles;
    const gpu_life *life = start <= a->device->now.cycles ? find_life(a, &one->track, start) : NULL;
    const bool is_partial = one->span.flags & WCLK_SPAN_PARTIAL;
    a->found.lifetimes++;
    a->found.partial_lifetimes += is_partial;
    if (!life || end > (life->lanes == 0 ? life->left_cycles : a->device->now.cycles) ||
        (!is_partial && (start > life->entered.cycles || life->left_cycles == 0 || life->has_moved ||
                         (life->lanes == 0 && end < life->exit.cycles)))) {
        note(a, &a->found.false_lifetimes, "a false lifetime", one);
        return;
    }
    a->found.whole_with_ptx_exit += !is_partial && life->lanes != 0;
    life_notes *notes = &a->lives[life - a->device->lives.items];
    if (notes->has_lifetime)
        note(a, &a->found.second_lifetimes, "a second lifetime", one);
    notes->has_lifetime = true;
    if (one > a->all->spans.items && decoded_section(a->all, one - 1)->kind == WCLK_SECTION_OVERHEAD &&
        is_same_warp(a, &one[-1].track, &life->who))
        a->found.disordered += start_of(a, one - 1) + one[-1].span.cycles > end;
    audit_launch(a, one, &life->who);
}

/* A warp that has run no exit left by a PTX one, at a time that nobody knows. */
static void audit_time_of_launch(auditor *a, const gpu_life *life) {
    const uint64_t number = a->number_of[(uint64_t)life->who.launch * GPU_KERNELS + life->who.kernel];
    const wclk_launch *launch = number != 0 ? &a->all->launches.items[number - 1] : NULL;
    const uint64_t error_ns = 2 * decoded_device(a->all)->timeline_error_ns;
    a->found.outlying_warps += launch && launch->end_ns != WCLK_UNKNOWN_64 &&
                               (life->left_cycles == 0 || true_ns(a, life->exit) > launch->end_ns + error_ns ||
                                true_ns(a, life->entered) + error_ns < launch->start_ns);
}

audit audit_spans(const gpu *device, const decoded *all) {
    const wclk_losses *losses = &decoded_device(all)->losses;
    size_t launches = 0;
    for (size_t i = 0; i < device->lives.count; i++)
        launches = device->lives.items[i].who.launch < launches ? launches : device->lives.items[i].who.launch + 1;
    auditor a = {
        device,
        all,
        {.emitted = device->spans.count, .lost = wclk_losses_dropped(losses) + losses->moved + losses->backwards},
        calloc(device->spans.count + 1, sizeof *a.is_seen),
        calloc(device->lives.count + 1, sizeof *a.lives),
        calloc(launches * GPU_KERNELS + 1, sizeof *a.number_of),
        calloc(all->launches.count + 1, sizeof *a.launch_of)};
    REQUIRE(a.is_seen && a.lives && a.number_of && a.launch_of);
    FOR_EACH_SPAN(one, all) {
        const uint32_t kind = decoded_section(all, one)->kind;
        if (kind == WCLK_SECTION_LIFETIME)
            audit_lifetime(&a, one);
        else if (kind != WCLK_SECTION_OVERHEAD)
            audit_span(&a, one);
        else if (start_of(&a, one) + one->span.cycles > device->now.cycles)
            note(&a, &a.found.invented, "invented", one);
    }
    for (size_t i = 0; i < device->lives.count && a.found.misgrouped == 0; i++)
        audit_time_of_launch(&a, &device->lives.items[i]);
    free(a.is_seen);
    free(a.lives);
    free(a.number_of);
    free(a.launch_of);
    return a.found;
}
