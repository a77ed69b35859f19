#include "format/columns.h"

#include "core/clock.h"
#include "core/order.h"
#include "format/field.h"

#include <stdlib.h>

enum { FULL_WEIGHT = 1 << 17, ROW_WEIGHT = 4, PAIR_WEIGHT = 2 };

/* A span block's columns. From BATCH_FIELDS on they are those of batch_fields. */
enum { TAG, CYCLES, GAP, VALUE, START_NS, PS, PAIR_CYCLES, PAIR_NS, PAIR_FS, BATCH_FIELDS };

/* A tag is the section, above these bits. */
enum { TAG_FLAGS = WCLK_SPAN_HAS_VALUE | WCLK_SPAN_PARTIAL, TAG_GAP_TO_END = 4, TAG_BITS = 3 };

typedef struct batch_row {
    wclk_track track;
    uint64_t spans_and_last; /* the span count, doubled, plus `last` */
    uint64_t pair_count;
} batch_row;

static const wclk_field batch_fields[] = {
    WCLK_FIELD(batch_row, spans_and_last), WCLK_FIELD(batch_row, pair_count),   WCLK_FIELD(batch_row, track.kind),
    WCLK_FIELD(batch_row, track.device),   WCLK_FIELD(batch_row, track.launch), WCLK_FIELD(batch_row, track.kernel),
    WCLK_FIELD(batch_row, track.role),     WCLK_FIELD(batch_row, track.block),  WCLK_FIELD(batch_row, track.warp),
    WCLK_FIELD(batch_row, track.sm),       WCLK_FIELD(batch_row, track.slot)};

/* The last column lists the few spans that have these flags. */
enum { LANES = BATCH_FIELDS + WCLK_COUNT(batch_fields) };
enum { LANE_FLAGS = WCLK_SPAN_MIXED | WCLK_SPAN_SPLIT, LANE_FLAGS_SHIFT = 2, LANE_FLAG_BITS = 2 };

_Static_assert(LANES + 1 == WCLK_MAX_BLOCK_COLUMNS, "a span block has the most columns");

/* In the file end_ns is counted from start_ns. */
static const wclk_field launch_fields[] = {
    WCLK_FIELD(wclk_launch, device),   WCLK_FIELD(wclk_launch, number),   WCLK_FIELD(wclk_launch, kernel),
    WCLK_FIELD(wclk_launch, start_ns), WCLK_FIELD(wclk_launch, end_ns),   WCLK_FIELD(wclk_launch, warps),
    WCLK_FIELD(wclk_launch, grid[0]),  WCLK_FIELD(wclk_launch, grid[1]),  WCLK_FIELD(wclk_launch, grid[2]),
    WCLK_FIELD(wclk_launch, block[0]), WCLK_FIELD(wclk_launch, block[1]), WCLK_FIELD(wclk_launch, block[2]),
    WCLK_FIELD(wclk_launch, stage),    WCLK_FIELD(wclk_launch, is_lean)};

enum { FEWEST_LAUNCH_FIELDS = 12 };

static inline void put_change(wclk_buffer *column, uint64_t *previous, uint64_t value) {
    wclk_put(column, wclk_zigzag(value - *previous));
    *previous = value;
}

/* The same, into room that has been made. */
static inline uint8_t *write_change(uint8_t *at, uint64_t *previous, uint64_t value) {
    at = wclk_write_varint(at, wclk_zigzag(value - *previous));
    *previous = value;
    return at;
}

static inline uint64_t take_change(wclk_bytes *column, uint64_t *previous) {
    return *previous += wclk_unzigzag(wclk_take(column));
}

/* Unrolled, each field is one load, and a warp with one span costs half as much. */
static inline void put_row(wclk_column_writer *writer, size_t first, const wclk_field *fields, size_t count,
                           const void *row) {
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        put_change(&writer->pieces[1 + first + i], &writer->history.fields[first + i], wclk_field_get(&fields[i], row));
    writer->rows++;
    writer->weight += ROW_WEIGHT;
}

/* Most of a row's fields change little, and a branch on that is well predicted. */
static inline uint64_t take_small_change(wclk_bytes *column, uint64_t *previous) {
    if (column->at < column->end && *column->at < 0x80)
        return *previous += wclk_unzigzag(*column->at++);
    return take_change(column, previous);
}

/* Unrolled, so that each field's place and width are constants. Where warps are short, rows are most of the work. */
static inline void take_row(wclk_column_reader *reader, size_t first, const wclk_field *fields, size_t count,
                            void *row) {
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        wclk_field_set(&fields[i], row,
                       take_small_change(&reader->columns[first + i], &reader->history.fields[first + i]));
    reader->rows--;
}

static bool any_failed(const wclk_column_reader *reader) {
    bool failed = false;
#pragma GCC unroll 32
    for (size_t i = 0; i < WCLK_MAX_BLOCK_COLUMNS; i++)
        failed |= reader->columns[i].failed;
    return failed;
}

void wclk_columns_put_launch(wclk_column_writer *writer, const wclk_launch *launch) {
    wclk_launch row = *launch;
    row.end_ns -= row.start_ns;
    put_row(writer, 0, launch_fields, WCLK_COUNT(launch_fields), &row);
}

wclk_status wclk_columns_take_launch(wclk_column_reader *reader, wclk_launch *launch) {
    *launch = (wclk_launch){0};
    size_t count = WCLK_COUNT(launch_fields);
    while (count > FEWEST_LAUNCH_FIELDS && reader->columns[count - 1].at == reader->columns[count - 1].end)
        count--;
    take_row(reader, 0, launch_fields, count, launch);
    launch->end_ns += launch->start_ns;
    return any_failed(reader) ? wclk_malformed("launch") : WCLK_OK;
}

static void put_pairs(wclk_buffer *columns, wclk_clock_pair *previous, const wclk_batch *batch) {
    size_t most_bytes = batch->pair_count * WCLK_VARINT_BYTES;
    uint8_t *cycles = wclk_room(&columns[PAIR_CYCLES], most_bytes);
    uint8_t *ns = wclk_room(&columns[PAIR_NS], most_bytes);
    uint8_t *fs = wclk_room(&columns[PAIR_FS], most_bytes);
    if (!cycles || !ns || !fs)
        return;
    wclk_clock_pair last = *previous;
    for (size_t i = 0, count = batch->pair_count; i < count; i++) {
        wclk_clock_pair pair = batch->pairs[i];
        cycles = write_change(cycles, &last.cycles, pair.cycles);
        ns = write_change(ns, &last.ns, pair.ns);
        fs = write_change(fs, &last.cycle_fs, pair.cycle_fs);
    }
    *previous = last;
    wclk_filled_to(&columns[PAIR_CYCLES], cycles);
    wclk_filled_to(&columns[PAIR_NS], ns);
    wclk_filled_to(&columns[PAIR_FS], fs);
}

/* Through a copy, since reading a struct whose fields were just stored one by one stalls the processor. */
static void take_pairs(wclk_bytes *columns, wclk_clock_pair *previous, wclk_clock_pair *pairs, size_t count) {
    wclk_clock_pair last = *previous;
    for (size_t i = 0; i < count; i++) {
        pairs[i].cycles = take_change(&columns[PAIR_CYCLES], &last.cycles);
        pairs[i].ns = take_change(&columns[PAIR_NS], &last.ns);
        pairs[i].cycle_fs = take_change(&columns[PAIR_FS], &last.cycle_fs);
    }
    *previous = last;
}

/* A flagged span's entry is its flags, below the number of spans since the previous such one. A 0 ends the batch. */
static void put_lane_flags(wclk_buffer *column, const wclk_timed_span *spans, size_t count) {
    for (size_t i = 0, next = 0; i < count; i++) {
        if (spans[i].flags & LANE_FLAGS) {
            wclk_put(column, (i - next) << LANE_FLAG_BITS | (spans[i].flags & LANE_FLAGS) >> LANE_FLAGS_SHIFT);
            next = i + 1;
        }
    }
    wclk_put(column, 0);
}

static void take_lane_flags(wclk_bytes *column, wclk_timed_span *spans, size_t count) {
    if (column->at == column->end) /* a file from before this column */
        return;
    uint64_t next = 0;
    for (uint64_t entry = wclk_take(column); entry != 0; entry = wclk_take(column)) {
        next += entry >> LANE_FLAG_BITS;
        if (next >= count) {
            column->failed = true;
            return;
        }
        spans[next++].flags |= entry << LANE_FLAGS_SHIFT & LANE_FLAGS;
    }
}

/* A span is placed by the gap from the end of the one before: to its start if it follows that one, to its end if it
 * encloses it. All sums wrap, so unknown values need no case of their own. */
static void put_spans(wclk_column_writer *writer, const wclk_batch *batch) {
    wclk_buffer *columns = writer->pieces + 1;
    size_t most_bytes = batch->span_count * WCLK_VARINT_BYTES;
    uint8_t *tags = wclk_room(&columns[TAG], most_bytes);
    uint8_t *cycles = wclk_room(&columns[CYCLES], most_bytes);
    uint8_t *gaps = wclk_room(&columns[GAP], most_bytes);
    uint8_t *values = wclk_room(&columns[VALUE], most_bytes);
    if (!tags || !cycles || !gaps || !values)
        return;
    uint64_t value = writer->history.fields[VALUE];
    uint64_t end = batch->pair_count ? batch->pairs[0].cycles : 0;
    uint32_t all_flags = 0;
    for (const wclk_timed_span *span = batch->spans, *last = span + batch->span_count; span < last; span++) {
        const uint64_t span_cycles = span->cycles;
        const uint64_t to_start = span->start_cycles - end;
        uint64_t tag = (uint64_t)span->section << TAG_BITS;
        uint64_t gap = 2 * to_start;
        end = span->start_cycles + span_cycles;
        if (__builtin_expect((to_start | span_cycles) > INT32_MAX, 0)) {
            gap = wclk_min(wclk_zigzag(to_start), wclk_zigzag(to_start + span_cycles));
            tag |= gap < wclk_zigzag(to_start) ? TAG_GAP_TO_END : 0;
        }
        if (span->flags != 0) {
            all_flags |= span->flags;
            tag |= span->flags & (span->flags & WCLK_SPAN_MIXED ? WCLK_SPAN_PARTIAL : TAG_FLAGS);
            if (tag & WCLK_SPAN_HAS_VALUE)
                values = write_change(values, &value, span->value);
        }
        if (__builtin_expect(tag < 0x80, 1))
            *tags++ = (uint8_t)tag;
        else
            tags = wclk_write_varint(tags, tag);
        cycles = wclk_write_varint(cycles, span_cycles + 1);
        gaps = wclk_write_varint(gaps, gap);
    }
    writer->history.fields[VALUE] = value;
    wclk_filled_to(&columns[TAG], tags);
    wclk_filled_to(&columns[CYCLES], cycles);
    wclk_filled_to(&columns[GAP], gaps);
    wclk_filled_to(&columns[VALUE], values);
    put_lane_flags(&columns[LANES], batch->spans, all_flags & LANE_FLAGS ? batch->span_count : 0);
}

static void take_spans(wclk_column_reader *reader, uint64_t end, size_t count) {
    /* Copies, so that they stay in registers. */
    wclk_bytes tags = reader->columns[TAG];
    wclk_bytes cycles = reader->columns[CYCLES];
    wclk_bytes gaps = reader->columns[GAP];
    for (size_t i = 0; i < count; i++) {
        wclk_timed_span *span = &reader->spans.items[i];
        uint64_t tag = wclk_take(&tags);
        span->section = (uint32_t)(tag >> TAG_BITS);
        span->flags = tag & TAG_FLAGS;
        span->cycles = wclk_take(&cycles) - 1;
        end += wclk_unzigzag(wclk_take(&gaps)) + (tag & TAG_GAP_TO_END ? 0 : span->cycles);
        span->start_cycles = end - span->cycles;
        span->value = 0;
        if (tag & WCLK_SPAN_HAS_VALUE)
            span->value = (uint32_t)take_change(&reader->columns[VALUE], &reader->history.fields[VALUE]);
    }
    reader->columns[TAG] = tags;
    reader->columns[CYCLES] = cycles;
    reader->columns[GAP] = gaps;
    take_lane_flags(&reader->columns[LANES], reader->spans.items, count);
}

static void put_times(wclk_column_writer *writer, const wclk_batch *batch) {
    for (size_t i = 0; i < batch->span_count; i++) {
        put_change(&writer->pieces[1 + START_NS], &writer->history.fields[START_NS], batch->spans[i].start_ns);
        wclk_put(&writer->pieces[1 + PS], batch->spans[i].ps + 1);
    }
}

static void take_times(wclk_column_reader *reader, size_t count) {
    for (size_t i = 0; i < count; i++) {
        reader->spans.items[i].start_ns = take_change(&reader->columns[START_NS], &reader->history.fields[START_NS]);
        reader->spans.items[i].ps = wclk_take(&reader->columns[PS]) - 1;
    }
}

void wclk_columns_put_batch(wclk_column_writer *writer, const wclk_batch *batch) {
    batch_row row = {batch->track, batch->span_count * 2 + batch->last, batch->pair_count};
    put_row(writer, BATCH_FIELDS, batch_fields, WCLK_COUNT(batch_fields), &row);
    put_pairs(writer->pieces + 1, &writer->history.clocks[batch->track.sm % WCLK_CLOCK_HISTORIES], batch);
    put_spans(writer, batch);
    if (batch->pair_count == 0)
        put_times(writer, batch);
    writer->weight += batch->span_count + PAIR_WEIGHT * batch->pair_count;
}

wclk_status wclk_columns_take_batch(wclk_column_reader *reader, wclk_batch *batch) {
    batch_row row = {0};
    take_row(reader, BATCH_FIELDS, batch_fields, WCLK_COUNT(batch_fields), &row);
    uint64_t span_count = row.spans_and_last / 2;
    if (span_count > WCLK_BATCH_SPANS || row.pair_count > WCLK_MAX_BATCH_PAIRS)
        return wclk_malformed("batch of spans");
    WCLK_TRY(WCLK_RESERVE(reader->spans, span_count + 1));
    WCLK_TRY(WCLK_RESERVE(reader->pairs, row.pair_count + 1));
    wclk_clock_pair *pairs = reader->pairs.items;
    take_pairs(reader->columns, &reader->history.clocks[row.track.sm % WCLK_CLOCK_HISTORIES], pairs, row.pair_count);
    take_spans(reader, row.pair_count ? pairs[0].cycles : 0, span_count);
    if (row.pair_count == 0)
        take_times(reader, span_count);
    else
        wclk_clock_apply(pairs, row.pair_count, reader->spans.items, span_count);
    *batch = (wclk_batch){row.track, row.spans_and_last & 1, reader->spans.items, span_count, pairs, row.pair_count};
    return any_failed(reader) ? wclk_malformed("batch of spans") : WCLK_OK;
}

bool wclk_columns_full(const wclk_column_writer *writer) {
    return writer->weight >= FULL_WEIGHT;
}

wclk_status wclk_columns_pack(wclk_column_writer *writer, uint32_t kind, wclk_packer *packer) {
    size_t columns = kind == WCLK_BLOCK_LAUNCHES ? WCLK_COUNT(launch_fields) : WCLK_MAX_BLOCK_COLUMNS;
    wclk_put(&writer->pieces[0], writer->rows);
    wclk_put(&writer->pieces[0], columns);
    for (size_t i = 1; i <= columns; i++)
        wclk_put(&writer->pieces[0], writer->pieces[i].count);
    wclk_status status = wclk_pack(packer, kind, writer->pieces, 1 + columns);
    for (size_t i = 0; i <= columns; i++)
        writer->pieces[i].count = 0;
    writer->rows = 0;
    writer->weight = 0;
    memset(&writer->history, 0, sizeof writer->history);
    return status;
}

/* Columns past those that this version knows are skipped. */
wclk_status wclk_columns_open(wclk_column_reader *reader, wclk_bytes payload) {
    reader->rows = wclk_take(&payload);
    uint64_t columns = wclk_take(&payload);
    wclk_bytes lengths = payload;
    for (uint64_t i = 0; i < columns && !payload.failed; i++)
        (void)wclk_take(&payload);
    for (size_t i = 0; i < WCLK_MAX_BLOCK_COLUMNS; i++)
        reader->columns[i] = wclk_take_view(&payload, i < columns ? wclk_take(&lengths) : 0);
    memset(&reader->history, 0, sizeof reader->history);
    return payload.failed ? wclk_malformed("list of columns") : WCLK_OK;
}

void wclk_column_writer_free(wclk_column_writer *writer) {
    for (size_t i = 0; i < WCLK_COUNT(writer->pieces); i++)
        free(writer->pieces[i].items);
}

void wclk_column_reader_free(wclk_column_reader *reader) {
    free(reader->spans.items);
    free(reader->pairs.items);
}
