/* The table of spans, with the columns of `export --format csv`. */
#include "arrow/feed.h"

#include "core/limits.h"

/* The first five follow from a span's section. */
enum { KERNEL, SECTION, FILE_NAME, LINE, KIND, SECTION_COLUMNS };
enum { RANK = SECTION_COLUMNS, DEVICE, LAUNCH, BLOCK, WARP, SM, SLOT, ROLE, START, CYCLES, START_NS, NS, VALUE, MIXED };

static const wclk_arrow_field fields[WCLK_FEED_COLUMNS] = {
    [KERNEL] = {"kernel", WCLK_ARROW_DICTIONARY},
    [SECTION] = {"section", WCLK_ARROW_DICTIONARY},
    [FILE_NAME] = {"file", WCLK_ARROW_DICTIONARY},
    [LINE] = {"line", WCLK_ARROW_UINT32},
    [KIND] = {"kind", WCLK_ARROW_DICTIONARY},
    [RANK] = {"rank", WCLK_ARROW_UINT32},
    [DEVICE] = {"device", WCLK_ARROW_UINT32},
    [LAUNCH] = {"launch", WCLK_ARROW_INT64},
    [BLOCK] = {"block", WCLK_ARROW_UINT32},
    [WARP] = {"warp", WCLK_ARROW_UINT32},
    [SM] = {"sm", WCLK_ARROW_UINT32},
    [SLOT] = {"slot", WCLK_ARROW_UINT32},
    [ROLE] = {"role", WCLK_ARROW_DICTIONARY},
    [START] = {"start", WCLK_ARROW_INT64},
    [CYCLES] = {"cycles", WCLK_ARROW_INT64},
    [START_NS] = {"start_ns", WCLK_ARROW_INT64},
    [NS] = {"ns", WCLK_ARROW_DOUBLE},
    [VALUE] = {"value", WCLK_ARROW_UINT32},
    [MIXED] = {"mixed", WCLK_ARROW_BOOL},
};

typedef struct span_cells {
    uint32_t of_section[WCLK_MAX_TABLE_ROWS][SECTION_COLUMNS];
    uint32_t of_role[WCLK_MAX_TABLE_ROWS];
} span_cells;

static wclk_status describe_section(wclk_feed *feed, const wclk_section *section, uint32_t *cells) {
    const wclk_kernel *kernel = &feed->recording->catalog.kernels.items[section->kernel];
    cells[LINE] = section->line == WCLK_UNKNOWN_32 ? 0 : section->line;
    WCLK_TRY(wclk_feed_intern(feed, KERNEL, kernel->name, &cells[KERNEL]));
    WCLK_TRY(wclk_feed_intern(feed, SECTION, section->name, &cells[SECTION]));
    WCLK_TRY(wclk_feed_intern(feed, FILE_NAME, section->file, &cells[FILE_NAME]));
    return wclk_feed_intern(feed, KIND, wclk_kind_name(section->kind), &cells[KIND]);
}

static wclk_status start(wclk_feed *feed) {
    const wclk_catalog *catalog = &feed->recording->catalog;
    span_cells *cells = feed->state;
    for (uint32_t i = 0; i < catalog->sections.count; i++)
        if (wclk_filter_passes_section(&feed->request.filter, catalog, i))
            WCLK_TRY(describe_section(feed, &catalog->sections.items[i], cells->of_section[i]));
    for (uint32_t i = 0; i < catalog->roles.count; i++)
        WCLK_TRY(wclk_feed_intern(feed, ROLE, catalog->roles.items[i], &cells->of_role[i]));
    return WCLK_OK;
}

static wclk_status add_track(const wclk_feed *feed, const wclk_track *track, size_t count) {
    const wclk_catalog *catalog = &feed->recording->catalog;
    const span_cells *cells = feed->state;
    wclk_arrow_column *columns = feed->batch->columns;
    const size_t row = feed->batch->rows;
    wclk_arrow_fill_32(&columns[RANK], row, count, wclk_rank_of_device(catalog, track->device));
    wclk_arrow_fill_32(&columns[DEVICE], row, count, track->device);
    wclk_arrow_fill_32(&columns[BLOCK], row, count, track->block);
    wclk_arrow_fill_32(&columns[WARP], row, count, track->warp);
    wclk_arrow_fill_32(&columns[SM], row, count, track->sm);
    wclk_arrow_fill_32(&columns[SLOT], row, count, track->slot);
    wclk_arrow_fill_32(&columns[ROLE], row, count,
                       track->role < catalog->roles.count ? cells->of_role[track->role] : WCLK_UNKNOWN_32);
    return wclk_arrow_fill_64(&columns[LAUNCH], row, count, track->launch);
}

static void add_sections(wclk_arrow_column *columns, size_t row, const wclk_batch *batch, const span_cells *cells) {
    uint32_t *values[SECTION_COLUMNS];
    for (size_t column = 0; column < SECTION_COLUMNS; column++)
        values[column] = (uint32_t *)columns[column].values + row;
    for (size_t i = 0; i < batch->span_count; i++) {
        const uint32_t *of_section = cells->of_section[batch->spans[i].section];
        for (size_t column = 0; column < SECTION_COLUMNS; column++)
            values[column][i] = of_section[column];
        if (of_section[LINE] == 0)
            wclk_arrow_set_null(&columns[LINE], row + i);
    }
}

/* Takes every time for known, and gives whether that was right. */
static bool add_times(wclk_arrow_column *columns, size_t row, const wclk_timed_span *spans, size_t count) {
    uint64_t *starts = (uint64_t *)columns[START].values + row;
    uint64_t *cycles = (uint64_t *)columns[CYCLES].values + row;
    uint64_t *starts_ns = (uint64_t *)columns[START_NS].values + row;
    double *ns = (double *)columns[NS].values + row;
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        const wclk_timed_span span = spans[i];
        starts[i] = span.start_cycles;
        cycles[i] = span.cycles;
        starts_ns[i] = span.start_ns;
        ns[i] = wclk_ns_of_ps(span.ps);
        bits |= span.start_cycles | span.cycles | span.start_ns | span.ps;
    }
    return bits <= INT64_MAX;
}

static wclk_status mend_times(wclk_arrow_column *columns, size_t row, const wclk_timed_span *span) {
    if (span->ps == WCLK_UNKNOWN_64)
        wclk_arrow_set_null(&columns[NS], row);
    WCLK_TRY(wclk_arrow_fill_64(&columns[START], row, 1, span->start_cycles));
    WCLK_TRY(wclk_arrow_fill_64(&columns[CYCLES], row, 1, span->cycles));
    return wclk_arrow_fill_64(&columns[START_NS], row, 1, span->start_ns);
}

static void add_values(wclk_arrow_column *columns, size_t row, const wclk_timed_span *spans, size_t count) {
    uint32_t flags = 0;
    for (size_t i = 0; i < count; i++)
        flags |= spans[i].flags;
    if (!(flags & (WCLK_SPAN_HAS_VALUE | WCLK_SPAN_MIXED))) {
        wclk_arrow_fill_32(&columns[VALUE], row, count, WCLK_UNKNOWN_32);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = wclk_value_of(&spans[i]);
        ((uint32_t *)columns[VALUE].values)[row + i] = spans[i].value;
        if (value > UINT32_MAX)
            wclk_arrow_set_null(&columns[VALUE], row + i);
        if (value == WCLK_MIXED_VALUE)
            wclk_arrow_set_true(&columns[MIXED], row + i);
    }
}

static wclk_status add_slice(void *context, const wclk_slice *slice) {
    const wclk_feed *feed = context;
    const wclk_batch *batch = &slice->batch;
    const size_t row = feed->batch->rows;
    wclk_arrow_column *columns = feed->batch->columns;
    WCLK_TRY(add_track(feed, &batch->track, batch->span_count));
    add_sections(columns, row, batch, feed->state);
    add_values(columns, row, batch->spans, batch->span_count);
    const bool knows_times = add_times(columns, row, batch->spans, batch->span_count);
    for (size_t i = 0; i < batch->span_count && !knows_times; i++)
        WCLK_TRY(mend_times(columns, row + i, &batch->spans[i]));
    feed->batch->rows += batch->span_count;
    return WCLK_OK;
}

const wclk_feed_kind wclk_span_feed = {fields, WCLK_COUNT(fields), sizeof(span_cells), start, .slice = add_slice};
