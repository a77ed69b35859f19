#include "ring/survey.h"

#include <stdatomic.h>

wclk_status wclk_survey_kernel(const wclk_scan *scan, uint32_t number, wclk_kernel_sites **kernel) {
    if (!wclk_sites_has_number(scan->sites, number) || (*kernel = scan->sites->numbered.items[number - 1].sites))
        return WCLK_OK;
    (void)pthread_mutex_lock(scan->sites_lock);
    const wclk_status status = wclk_sites_kernel(scan->sites, number, kernel);
    (void)pthread_mutex_unlock(scan->sites_lock);
    return status;
}

static wclk_status learn(const wclk_scan *scan, wclk_kernel_sites *kernel, const wclk_record *record) {
    (void)pthread_mutex_lock(scan->sites_lock);
    const wclk_status status =
        (record_is_marker(record) ? wclk_sites_add_section : wclk_sites_add_role)(scan->sites, kernel, record->word[3]);
    (void)pthread_mutex_unlock(scan->sites_lock);
    return status == WCLK_ERR_FORMAT ? WCLK_OK : status;
}

static inline wclk_status add_reading(wclk_readings *readings, uint64_t cycles, uint64_t ns) {
    return wclk_readings_add(readings, cycles, ns & ~(uint64_t)WCLK_LAG_MASK, lag_cycles_in(ns));
}

wclk_status wclk_survey_pair(const wclk_scan *scan, const wclk_record *pair, wclk_readings *readings) {
    return add_reading(readings, record_a(pair), time_near(scan->time->near_ns, record_b(pair), 48));
}

/* It has 24 bits of globaltimer, which only a pair shortly before it can complete. */
static wclk_status survey_valued_mark(const wclk_scan *scan, wclk_record mark, const wclk_record *pair,
                                      wclk_readings *readings) {
    const uint64_t cycles = time_near(record_a(pair), record_a(&mark), 48);
    const uint64_t pair_ns = time_near(scan->time->near_ns, record_b(pair), 48);
    return cycles - record_a(pair) < 1U << 20 ? add_reading(readings, cycles, time_near(pair_ns, valued_b(&mark), 24))
                                              : WCLK_OK;
}

static bool is_known(const _Atomic uint32_t *ids, const wclk_record *record) {
    return atomic_load_explicit(&ids[site_in(record->word[3])], memory_order_relaxed) != WCLK_UNKNOWN_32;
}

wclk_status wclk_survey_segment(const wclk_scan *scan, wclk_kernel_sites *kernel, const wclk_lane_segment *segment,
                                wclk_readings *readings) {
    const _Atomic uint32_t *section_of = kernel->section_of;
    const wclk_record *pair = NULL;
    wclk_record mark; /* the last with no value, which serves as a pair */
    const wclk_record *end = segment->records + (segment->is_moved ? 0 : segment->count);
    for (const wclk_record *record = segment->records; record < end; record++) {
        if (__builtin_expect(record_is_span(record) && is_known(section_of, record), 1))
            continue;
        const uint32_t kind = record_kind(record);
        if (kind == WCLK_KIND_PAIR && wclk_readings_surround(readings, record_a(pair = record)))
            continue;
        if (kind != WCLK_KIND_PAIR && !is_known(kind == WCLK_KIND_ROLE ? kernel->role_of : section_of, record))
            WCLK_TRY(learn(scan, kernel, record));
        if (kind == WCLK_KIND_MARK) {
            mark = record_less_sm(record, segment->sm);
            pair = &mark;
        }
        if (kind == WCLK_KIND_PAIR || kind == WCLK_KIND_MARK)
            WCLK_TRY(wclk_survey_pair(scan, pair, readings));
        else if (kind == WCLK_KIND_MARK + WCLK_KIND_VALUED && pair)
            WCLK_TRY(survey_valued_mark(scan, record_less_sm(record, segment->sm), pair, readings));
    }
    return WCLK_OK;
}

uint64_t wclk_segment_first_end(const wclk_lane_segment *segment) {
    return record_kind(segment->records) == WCLK_KIND_PAIR
               ? record_a(segment->records)
               : record_cycles(segment->records, segment->sm, segment->near_cycles, false).end;
}
