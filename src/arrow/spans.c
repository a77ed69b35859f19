/* The table of spans, with the columns of `export --format csv`. */
#include "arrow/feed.h"

#include "core/limits.h"

/* The first five follow from a span's section, and the next eight from its track. */
enum { KERNEL, SECTION, FILE_NAME, LINE, KIND, SECTION_COLUMNS };
enum { RANK = SECTION_COLUMNS, DEVICE, LAUNCH, BLOCK, WARP, SM, SLOT, ROLE, START, CYCLES, START_NS, NS, VALUE, MIXED };
enum { TRACK_COLUMNS = START - RANK };

/* Spans are read once for each column, so they are taken in tiles that stay in the cache. */
enum { TILE_ROWS = 512 };

enum { FEW_ROWS = 4 };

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
    wclk_feed_constants of_all_sections;
} span_cells;

/* Rows that have one track. */
typedef struct track_rows {
    uint64_t cells[TRACK_COLUMNS];
    size_t count;
} track_rows;

typedef struct span_stage {
    WCLK_ARRAY(wclk_timed_span) spans;
    WCLK_ARRAY(track_rows) tracks;
    uint64_t changed_bits[TRACK_COLUMNS]; /* from the first track's cells */
    uint32_t flags;                       /* of any span */
} span_stage;

static wclk_status describe_section(wclk_feed *feed, const wclk_section *section, uint32_t *cells) {
    const wclk_kernel *kernel = &feed->recording->catalog.kernels.items[section->kernel];
    cells[LINE] = section->line ? section->line : WCLK_UNKNOWN_32;
    WCLK_TRY(wclk_feed_intern(feed, KERNEL, kernel->name, &cells[KERNEL]));
    WCLK_TRY(wclk_feed_intern(feed, SECTION, section->name, &cells[SECTION]));
    WCLK_TRY(wclk_feed_intern(feed, FILE_NAME, section->file, &cells[FILE_NAME]));
    return wclk_feed_intern(feed, KIND, wclk_kind_name(section->kind), &cells[KIND]);
}

static void narrow_constants(wclk_feed_constants *constants, const uint32_t *cells, bool is_first) {
    for (size_t i = 0; i < SECTION_COLUMNS; i++) {
        const uint64_t number = wclk_arrow_widen(cells[i]);
        constants->is_constant[i] = is_first || (constants->is_constant[i] && constants->numbers[i] == number);
        constants->numbers[i] = number;
    }
}

static wclk_status start(wclk_feed *feed) {
    const wclk_catalog *catalog = &feed->recording->catalog;
    span_cells *cells = feed->state;
    for (uint32_t i = 0, passed = 0; i < catalog->sections.count; i++) {
        if (wclk_filter_passes_section(&feed->request.filter, catalog, i)) {
            WCLK_TRY(describe_section(feed, &catalog->sections.items[i], cells->of_section[i]));
            narrow_constants(&cells->of_all_sections, cells->of_section[i], passed++ == 0);
        }
    }
    for (uint32_t i = 0; i < catalog->roles.count; i++)
        WCLK_TRY(wclk_feed_intern(feed, ROLE, catalog->roles.items[i], &cells->of_role[i]));
    return WCLK_OK;
}

static void stage_cell(span_stage *stage, track_rows *rows, size_t column, uint64_t number) {
    rows->cells[column - RANK] = number;
    stage->changed_bits[column - RANK] |= number ^ stage->tracks.items[0].cells[column - RANK];
}

static void stage_track(span_stage *stage, const wclk_feed *feed, const wclk_track *track, size_t count) {
    const wclk_catalog *catalog = &feed->recording->catalog;
    const span_cells *cells = feed->state;
    track_rows *rows = &stage->tracks.items[stage->tracks.count++];
    rows->count = count;
    stage_cell(stage, rows, RANK, wclk_arrow_widen(wclk_rank_of_device(catalog, track->device)));
    stage_cell(stage, rows, DEVICE, wclk_arrow_widen(track->device));
    stage_cell(stage, rows, LAUNCH, track->launch);
    stage_cell(stage, rows, BLOCK, wclk_arrow_widen(track->block));
    stage_cell(stage, rows, WARP, wclk_arrow_widen(track->warp));
    stage_cell(stage, rows, SM, wclk_arrow_widen(track->sm));
    stage_cell(stage, rows, SLOT, wclk_arrow_widen(track->slot));
    stage_cell(stage, rows, ROLE, track->role < catalog->roles.count ? cells->of_role[track->role] : WCLK_UNKNOWN_64);
}

static wclk_status stage_slice(void *context, const wclk_slice *slice) {
    const wclk_feed_worker *worker = context;
    const wclk_batch *batch = &slice->batch;
    span_stage *stage = worker->stage;
    if (batch->span_count == 0)
        return WCLK_OK;
    WCLK_TRY(WCLK_RESERVE(stage->tracks, stage->tracks.count + 1));
    WCLK_TRY(WCLK_RESERVE(stage->spans, stage->spans.count + batch->span_count));
    stage_track(stage, worker->feed, &batch->track, batch->span_count);
    wclk_timed_span *staged = stage->spans.items + stage->spans.count;
    uint32_t flags = 0;
    for (size_t i = 0, count = batch->span_count; i < count; i++) {
        staged[i] = batch->spans[i];
        flags |= batch->spans[i].flags;
    }
    stage->flags |= flags;
    stage->spans.count += batch->span_count;
    return WCLK_OK;
}

static wclk_feed_constants find_constants(const span_stage *stage, const span_cells *cells) {
    wclk_feed_constants constants = cells->of_all_sections;
    for (size_t i = 0; i < TRACK_COLUMNS; i++) {
        constants.is_constant[RANK + i] = stage->changed_bits[i] == 0;
        constants.numbers[RANK + i] = stage->tracks.items[0].cells[i];
    }
    constants.is_constant[VALUE] = !(stage->flags & WCLK_SPAN_HAS_VALUE);
    constants.numbers[VALUE] = WCLK_UNKNOWN_64;
    constants.is_constant[MIXED] = !(stage->flags & WCLK_SPAN_MIXED);
    return constants;
}

/* Where warps are short a call for each cell would cost more than its stores, so a few known rows take none. */
static wclk_status add_tracks(const wclk_arrow_column *column, size_t cell, const span_stage *stage) {
    const wclk_arrow_column copy = *column;
    size_t row = 0;
    for (const track_rows *rows = stage->tracks.items; rows < stage->tracks.items + stage->tracks.count; rows++) {
        const uint64_t number = rows->cells[cell];
        if (number > INT64_MAX || rows->count > FEW_ROWS)
            WCLK_TRY(wclk_arrow_fill(column, row, rows->count, number));
        else
            for (size_t i = 0; i < rows->count; i++)
                wclk_arrow_set(&copy, row + i, number);
        row += rows->count;
    }
    return WCLK_OK;
}

static void add_sections(wclk_arrow_column column, size_t cell, size_t row, const wclk_timed_span *spans, size_t count,
                         const span_cells *cells) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t number = cells->of_section[spans[i].section][cell];
        wclk_arrow_set(&column, row + i, number);
        if (number == WCLK_UNKNOWN_32)
            wclk_arrow_set_null(&column, row + i);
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
    WCLK_TRY(wclk_arrow_fill(&columns[START], row, 1, span->start_cycles));
    WCLK_TRY(wclk_arrow_fill(&columns[CYCLES], row, 1, span->cycles));
    return wclk_arrow_fill(&columns[START_NS], row, 1, span->start_ns);
}

static void add_values(wclk_arrow_column column, size_t row, const wclk_timed_span *spans, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ((uint32_t *)column.values)[row + i] = spans[i].value;
        if (wclk_value_of(&spans[i]) > UINT32_MAX)
            wclk_arrow_set_null(&column, row + i);
    }
}

static wclk_status add_tile(wclk_arrow_column *columns, size_t row, const wclk_timed_span *spans, size_t count,
                            const span_cells *cells) {
    const bool knows_times = add_times(columns, row, spans, count);
    for (size_t i = 0; i < count && !knows_times; i++)
        WCLK_TRY(mend_times(columns, row + i, &spans[i]));
    for (size_t i = 0; i < SECTION_COLUMNS; i++)
        if (!columns[i].lender)
            add_sections(columns[i], i, row, spans, count, cells);
    if (!columns[VALUE].lender)
        add_values(columns[VALUE], row, spans, count);
    for (size_t i = 0; i < count && !columns[MIXED].lender; i++)
        if (spans[i].flags & WCLK_SPAN_MIXED)
            wclk_arrow_set_true(&columns[MIXED], row + i);
    return WCLK_OK;
}

static wclk_status flush(wclk_feed_worker *worker, bool is_end) {
    const span_cells *cells = worker->feed->state;
    span_stage *stage = worker->stage;
    const size_t rows = stage->spans.count;
    wclk_arrow_column *columns = NULL;
    (void)is_end;
    if (rows == 0)
        return WCLK_OK;
    const wclk_feed_constants constants = find_constants(stage, cells);
    WCLK_TRY(wclk_feed_new_batch(worker, rows, &constants, &columns));
    for (size_t i = 0; i < TRACK_COLUMNS; i++)
        if (!columns[RANK + i].lender)
            WCLK_TRY(add_tracks(&columns[RANK + i], i, stage));
    for (size_t row = 0; row < rows; row += TILE_ROWS)
        WCLK_TRY(
            add_tile(columns, row, stage->spans.items + row, rows - row < TILE_ROWS ? rows - row : TILE_ROWS, cells));
    *stage = (span_stage){.spans = stage->spans, .tracks = stage->tracks};
    stage->spans.count = stage->tracks.count = 0;
    return WCLK_OK;
}

static void free_stage(void *context) {
    span_stage *stage = context;
    free(stage->spans.items);
    free(stage->tracks.items);
}

const wclk_feed_kind wclk_span_feed = {
    .fields = fields,
    .field_count = WCLK_COUNT(fields),
    .row_name = "span",
    .state_bytes = sizeof(span_cells),
    .stage_bytes = sizeof(span_stage),
    .start = start,
    .slice = stage_slice,
    .flush = flush,
    .free_stage = free_stage,
};
