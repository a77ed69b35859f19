#include "ring/snapshot.h"

#include "ring/sort.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(offsetof(wclk_flight_entry, recent) == WCLK_OFFSET_OF_RECENT, "");
_Static_assert(offsetof(wclk_flight_entry, owner) == WCLK_OFFSET_OF_OWNER, "");
_Static_assert(offsetof(wclk_flight_entry, role) == WCLK_OFFSET_OF_ROLE, "");
_Static_assert(sizeof(wclk_flight_entry) % 256 == 0, "a row is whole cache lines");

typedef struct seen_warp {
    wclk_flight_entry entry;
    uint32_t place; /* in the flight table */
} seen_warp;

typedef struct snapshot {
    wclk_decoder *decoder;
    const wclk_snapshot_request *request;
    WCLK_ARRAY(seen_warp) warps;
    uint32_t left_out;
    uint64_t now_ns;
    /* Of the warp at hand: */
    const wclk_flight_entry *entry;
    const wclk_kernel_sites *kernel;
    WCLK_ARRAY(wclk_timed_span) spans;
} snapshot;

static uint32_t owner_of(uint64_t event) {
    return (event >> WCLK_EVENT_OWNER_SHIFT) % (1U << WCLK_EVENT_OWNER_BITS);
}

static uint64_t ns_of(const snapshot *s, uint64_t event) {
    return time_near(s->decoder->decoded_near_ns, event >> WCLK_EVENT_TIME_SHIFT << WCLK_EVENT_STEP_SHIFT, 48);
}

static bool is_open(const wclk_flight_entry *entry, uint64_t event) {
    return (event & WCLK_EVENT_OPEN) && owner_of(event) == entry->owner;
}

/* Gives the lanes that are alive, and when the first of them came. */
static uint32_t living_lanes(const snapshot *s, const wclk_flight_entry *entry, uint64_t *entered_ns) {
    uint32_t lanes = 0;
    *entered_ns = UINT64_MAX;
    for (uint32_t lane = 0; lane < 32; lane++) {
        if (!is_open(entry, entry->rows[0][lane]))
            continue;
        lanes |= 1U << lane;
        *entered_ns = ns_of(s, entry->rows[0][lane]) < *entered_ns ? ns_of(s, entry->rows[0][lane]) : *entered_ns;
    }
    return lanes;
}

/* Also brings now_ns up to the entry's latest event. */
static bool is_shared(snapshot *s, const wclk_flight_entry *entry, uint64_t entered_ns) {
    bool has_intruder = false;
    for (size_t i = 0; i < WCLK_FLIGHT_ROWS * 32 + WCLK_FLIGHT_RECENT; i++) {
        uint64_t event = i < WCLK_FLIGHT_RECENT
                             ? entry->recent[i].end
                             : entry->rows[(i - WCLK_FLIGHT_RECENT) / 32][(i - WCLK_FLIGHT_RECENT) % 32];
        if (event == 0)
            continue;
        has_intruder |= owner_of(event) != entry->owner && ns_of(s, event) > entered_ns;
        s->now_ns = ns_of(s, event) > s->now_ns ? ns_of(s, event) : s->now_ns;
    }
    return has_intruder;
}

static const wclk_site *site_of(const snapshot *s, uint64_t event) {
    uint32_t offset = (event >> WCLK_EVENT_SITE_SHIFT) % WCLK_SITES * 8;
    return wclk_sites_find(&s->decoder->sites, s->kernel->module, offset);
}

/* A kernel that runs wild may write to the flight table too, so what names no marker is passed over. */
static wclk_status add_span(snapshot *s, uint32_t kind, uint64_t event, wclk_timed_span span) {
    const wclk_site *site = site_of(s, event);
    if (!site)
        return WCLK_OK;
    const wclk_section section = {s->kernel->kernel, kind, site->name, site->file, site->line};
    WCLK_TRY(wclk_catalog_add_section(s->decoder->sites.catalog, &section, &span.section));
    return WCLK_PUSH(s->spans, span);
}

static uint64_t end_key(const void *item) {
    const wclk_timed_span *span = item;
    return span->start_ns + (span->ps == WCLK_UNKNOWN_64 ? 0 : span->ps / 1000);
}

static wclk_status add_recent(snapshot *s, uint64_t entered_ns) {
    for (const wclk_recent_span *recent = s->entry->recent; recent < s->entry->recent + WCLK_FLIGHT_RECENT; recent++) {
        if (recent->end == 0 || owner_of(recent->end) != s->entry->owner || ns_of(s, recent->end) < entered_ns)
            continue;
        bool is_timed = recent->cycles != UINT32_MAX;
        bool has_value = recent->end & WCLK_EVENT_VALUED;
        uint64_t ps = is_timed ? recent->cycles * s->decoder->timers.cycle_fs / 1000 : 0;
        WCLK_TRY(add_span(s, WCLK_SECTION_RECENT, recent->end,
                          (wclk_timed_span){.start_cycles = WCLK_UNKNOWN_64,
                                            .cycles = is_timed ? recent->cycles : WCLK_UNKNOWN_64,
                                            .start_ns = ns_of(s, recent->end) - ps / 1000,
                                            .ps = is_timed ? ps : WCLK_UNKNOWN_64,
                                            .value = has_value ? recent->value : 0,
                                            .flags = has_value ? WCLK_SPAN_HAS_VALUE : 0}));
    }
    return wclk_sort(s->spans.items, s->spans.count, sizeof *s->spans.items, (wclk_sort_key[]){end_key}, 1);
}

static wclk_timed_span open_span(const snapshot *s, uint64_t start_ns, uint32_t lanes) {
    return (wclk_timed_span){WCLK_UNKNOWN_64, WCLK_UNKNOWN_64,    start_ns, (s->now_ns - start_ns) * 1000, 0,
                             lanes,           WCLK_SPAN_HAS_VALUE};
}

static uint64_t age_key(const void *item) {
    return ((const wclk_timed_span *)item)->ps;
}

/* Lanes that began a section together have the same event. */
static wclk_status add_open(snapshot *s, uint32_t alive) {
    const size_t first = s->spans.count;
    for (size_t row = WCLK_FLIGHT_ROWS - 1; row > 0; row--) {
        const wclk_u64 *events = s->entry->rows[row];
        for (uint32_t rest = alive; rest != 0;) {
            const int leader = __builtin_ctz(rest);
            uint32_t lanes = 0;
            for (int lane = leader; lane < 32; lane++)
                lanes |= (uint32_t)(events[lane] == events[leader]) << lane;
            lanes &= rest;
            rest &= ~lanes;
            uint64_t start_ns = ns_of(s, events[leader]);
            if (is_open(s->entry, events[leader]) && start_ns >= ns_of(s, s->entry->rows[0][leader]))
                WCLK_TRY(add_span(s, WCLK_SECTION_OPEN, events[leader], open_span(s, start_ns, lanes)));
        }
    }
    return wclk_sort(s->spans.items + first, s->spans.count - first, sizeof *s->spans.items, (wclk_sort_key[]){age_key},
                     1);
}

/* With no `lanes` it has no value, which says that the warp's open sections are not known. */
static wclk_status add_lifetime(snapshot *s, uint64_t entered_ns, uint32_t lanes) {
    wclk_catalog *catalog = s->decoder->sites.catalog;
    wclk_section lifetime = catalog->sections.items[s->kernel->lifetime];
    wclk_timed_span span = open_span(s, entered_ns, lanes);
    span.flags = lanes != 0 ? span.flags : 0;
    lifetime.kind = WCLK_SECTION_OPEN;
    WCLK_TRY(wclk_catalog_add_section(catalog, &lifetime, &span.section));
    return WCLK_PUSH(s->spans, span);
}

static wclk_status send_warp(snapshot *s, const seen_warp *warp, const wclk_sink *sink) {
    wclk_sites *sites = &s->decoder->sites;
    wclk_kernel_sites *kernel = NULL;
    WCLK_TRY(wclk_sites_kernel(sites, warp->entry.kernel, &kernel));
    s->entry = &warp->entry;
    s->kernel = kernel;
    s->spans.count = 0;
    uint64_t entered_ns = 0;
    const uint32_t alive = living_lanes(s, s->entry, &entered_ns);
    WCLK_TRY(WCLK_RESERVE(s->spans, 1U));
    WCLK_TRY(add_recent(s, entered_ns));
    WCLK_TRY(add_open(s, alive));
    WCLK_TRY(add_lifetime(s, entered_ns, alive));
    wclk_track track = {WCLK_UNKNOWN_64, WCLK_TRACK_SNAPSHOT,   s->decoder->device, s->kernel->kernel, WCLK_UNKNOWN_32,
                        s->entry->block, s->entry->thread / 32, warp->place / 64,   warp->place % 64};
    const wclk_site *role = site_of(s, s->entry->role);
    if (role && is_open(s->entry, s->entry->role) && ns_of(s, s->entry->role) >= entered_ns)
        WCLK_TRY(wclk_catalog_add_role(sites->catalog, role->name, &track.role));
    return sink->batch(sink->context, &(wclk_batch){track, true, s->spans.items, s->spans.count, NULL, 0});
}

static wclk_status send_instant(const snapshot *s, const wclk_sink *sink) {
    wclk_catalog *catalog = s->decoder->sites.catalog;
    wclk_track track;
    memset(&track, 0xff, sizeof track);
    track.kind = WCLK_TRACK_SNAPSHOT;
    track.device = s->decoder->device;
    wclk_timed_span span = open_span(s, s->now_ns, s->left_out);
    WCLK_TRY(wclk_catalog_add_kernel(catalog, &(wclk_kernel){.name = "(snapshot)"}, &track.kernel));
    WCLK_TRY(wclk_catalog_add_section(
        catalog, &(wclk_section){track.kernel, WCLK_SECTION_SNAPSHOT, s->request->cause, "", 0}, &span.section));
    return sink->batch(sink->context, &(wclk_batch){track, true, &span, 1, NULL, 0});
}

static bool is_in_flight_table(const wclk_sites *sites, uint32_t kernel) {
    return wclk_sites_has_number(sites, kernel) &&
           sites->described.items[sites->numbered.items[kernel - 1].site].use == WCLK_SITE_FLIGHT_KERNEL;
}

/* Its ring shows what it last ended, but neither what it has begun since nor which of its lanes are left. */
static bool is_running(const snapshot *s, const wclk_warp_run *warp) {
    return !warp->is_over && !warp->has_no_lane_inside && !is_in_flight_table(&s->decoder->sites, warp->id.kernel);
}

static wclk_status send_running(snapshot *s, uint32_t sm, const wclk_warp_run *warp, const wclk_sink *sink) {
    wclk_catalog *catalog = s->decoder->sites.catalog;
    const uint64_t count = warp->recent ? warp->recent->count : 0;
    s->kernel = warp->kernel;
    s->spans.count = 0;
    for (uint64_t i = count > WCLK_RECENT_SPANS ? count - WCLK_RECENT_SPANS : 0; i < count; i++) {
        wclk_timed_span span = warp->recent->spans[i % WCLK_RECENT_SPANS];
        wclk_section section = catalog->sections.items[span.section];
        section.kind = WCLK_SECTION_RECENT;
        span.start_cycles = WCLK_UNKNOWN_64;
        WCLK_TRY(wclk_catalog_add_section(catalog, &section, &span.section));
        WCLK_TRY(WCLK_PUSH(s->spans, span));
    }
    WCLK_TRY(add_lifetime(s, warp->start_ns, 0));
    const wclk_track track = {WCLK_UNKNOWN_64, WCLK_TRACK_SNAPSHOT, s->decoder->device, warp->kernel->kernel,
                              warp->role,      warp->id.block,      warp->id.warp,      sm,
                              warp->slot};
    return sink->batch(sink->context, &(wclk_batch){track, true, s->spans.items, s->spans.count, NULL, 0});
}

static wclk_status send_all_running(snapshot *s, const wclk_sink *sink) {
    for (uint32_t number = 0; number < s->decoder->sm_count; number++) {
        const wclk_sm *sm = &s->decoder->sms[number];
        for (size_t i = 0; i < sm->warps.count; i++)
            if (is_running(s, &sm->warps.items[i]))
                WCLK_TRY(send_running(s, number, &sm->warps.items[i], sink));
    }
    return WCLK_OK;
}

static wclk_status look(snapshot *s) {
    for (uint32_t place = 0; s->request->flight_table && place < WCLK_FLIGHT_SLOTS; place++) {
        if (s->request->flight_table[place].kernel == 0)
            continue;
        const seen_warp warp = {s->request->flight_table[place], place};
        if (!is_in_flight_table(&s->decoder->sites, warp.entry.kernel))
            continue;
        uint64_t entered_ns = 0;
        bool is_alive = living_lanes(s, &warp.entry, &entered_ns) != 0;
        if (is_shared(s, &warp.entry, entered_ns))
            s->left_out += is_alive;
        else if (is_alive)
            WCLK_TRY(WCLK_PUSH(s->warps, warp));
    }
    return WCLK_OK;
}

wclk_status wclk_decode_snapshot(wclk_decoder *decoder, const wclk_snapshot_request *request, const wclk_sink *sink) {
    snapshot s = {decoder, request, .now_ns = request->now_ns > decoder->seen_ns ? request->now_ns : decoder->seen_ns};
    wclk_status status = look(&s);
    if (status == WCLK_OK)
        status = send_instant(&s, sink);
    for (size_t i = 0; i < s.warps.count && status == WCLK_OK; i++)
        status = send_warp(&s, &s.warps.items[i], sink);
    if (status == WCLK_OK && request->has_rings)
        status = send_all_running(&s, sink);
    free(s.warps.items);
    free(s.spans.items);
    return status;
}
