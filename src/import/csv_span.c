#include "import/csv_span.h"

#include "core/array.h"

#include <string.h>

static const wclk_sum ABSENT = ~(wclk_sum)0;

enum { NUMBER_BYTES = 128 };

/* Splits "2.5 µs" into its number and its unit. Gives the column's unit if the cell has none. */
static wclk_csv_unit split_unit(const wclk_csv_row *row, wclk_csv_column column, char number[NUMBER_BYTES]) {
    const char *cell = row->cells[column];
    size_t length = row->lengths[column];
    while (length > 0 && (unsigned)(cell[length - 1] - '0') >= 10)
        length--;
    bool has_suffix = column >= WCLK_CSV_COLUMN_START && length > 0 && cell[length];
    wclk_csv_unit unit = has_suffix ? wclk_csv_unit_named(cell + length) : WCLK_CSV_NO_UNIT;
    if (unit == WCLK_CSV_NO_UNIT)
        length = row->lengths[column];
    *(char *)mempcpy(number, cell, length < NUMBER_BYTES ? length : 0) = '\0';
    return unit == WCLK_CSV_NO_UNIT ? row->header->units[column] : unit;
}

/* Gives ABSENT for an empty cell. Out of line, so that the readers of plain digits are small enough to be inlined. */
__attribute__((noinline)) static wclk_status read_thousandths(wclk_csv_number_style *style, const wclk_csv_row *row,
                                                              wclk_csv_column column, int flags,
                                                              wclk_sum *thousandths) {
    *thousandths = ABSENT;
    if (row->lengths[column] == 0)
        return WCLK_OK;
    char number[NUMBER_BYTES];
    wclk_csv_unit unit = split_unit(row, column, number);
    bool is_time = column >= WCLK_CSV_COLUMN_START_NS;
    if (is_time && unit == WCLK_CSV_NO_UNIT)
        return wclk_csv_refuse(row, column,
                               "has no unit. Put one in the column's title, such as (ns), (us) or (cycles).");
    if (is_time != (unit >= WCLK_CSV_IN_NS))
        return wclk_csv_refuse(row, column,
                               is_time ? "is in cycles, and the column is of times"
                                       : "is a time, and the column is of cycles");
    wclk_csv_place place = {row->line, row->header->fields[column]};
    const char *problem = wclk_csv_read_number(style, number, is_time ? unit : 0, flags, place, thousandths);
    return problem ? wclk_csv_refuse(row, column, problem) : WCLK_OK;
}

/* Nearly every cell is a few plain digits. */
static inline bool read_plain(const wclk_csv_row *row, wclk_csv_column column, uint64_t *number) {
    *number = WCLK_UNKNOWN_64;
    if (row->lengths[column] == 0)
        return true;
    uint64_t plain = 0;
    const char *at = row->cells[column];
    for (; (unsigned)(*at - '0') < 10; at++)
        plain = plain * 10 + (unsigned)(*at - '0');
    *number = plain;
    return !*at && row->lengths[column] < 20;
}

static inline wclk_status read_whole(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_csv_column column,
                                     int flags, uint64_t *number) {
    if (read_plain(row, column, number))
        return WCLK_OK;
    wclk_sum thousandths = 0;
    WCLK_TRY(read_thousandths(style, row, column, flags | WCLK_CSV_NUMBER_WHOLE, &thousandths));
    *number = (uint64_t)(thousandths / 1000);
    return WCLK_OK;
}

static inline wclk_status read_id(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_csv_column column,
                                  uint32_t *id) {
    uint64_t number = 0;
    WCLK_TRY(read_whole(style, row, column, 0, &number));
    *id = (uint32_t)number;
    return number > UINT32_MAX && number != WCLK_UNKNOWN_64 ? wclk_csv_refuse(row, column, "does not fit 32 bits")
                                                            : WCLK_OK;
}

static wclk_status read_cycles(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_timed_span *span) {
    uint64_t end = 0;
    WCLK_TRY(read_whole(style, row, WCLK_CSV_COLUMN_START, WCLK_CSV_NUMBER_INSTANT, &span->start_cycles));
    WCLK_TRY(read_whole(style, row, WCLK_CSV_COLUMN_END, WCLK_CSV_NUMBER_INSTANT, &end));
    if (end == 0 && span->start_cycles != 0)
        return WCLK_DONE;
    WCLK_TRY(read_whole(style, row, WCLK_CSV_COLUMN_CYCLES, 0, &span->cycles));
    wclk_csv_column source = span->cycles == WCLK_UNKNOWN_64 ? WCLK_CSV_COLUMN_END : WCLK_CSV_COLUMN_CYCLES;
    if (span->start_cycles != WCLK_UNKNOWN_64 && end != WCLK_UNKNOWN_64) {
        if (end < span->start_cycles)
            return wclk_csv_refuse(row, WCLK_CSV_COLUMN_END,
                                   "is before the start. Did the counter wrap, or are they from two SMs?");
        if (source == WCLK_CSV_COLUMN_CYCLES && span->cycles != end - span->start_cycles)
            return wclk_csv_refuse(row, source, "is not end minus start. Remove the column that is wrong.");
        span->cycles = end - span->start_cycles;
    }
    if (span->cycles > INT64_MAX && span->cycles != WCLK_UNKNOWN_64)
        return wclk_csv_refuse(row, source, "gives a wrapped unsigned difference: the span's end was before its start");
    return WCLK_OK;
}

static wclk_status read_time(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_timed_span *span) {
    span->start_ns = span->ps = WCLK_UNKNOWN_64;
    if (!(row->lengths[WCLK_CSV_COLUMN_START_NS] | row->lengths[WCLK_CSV_COLUMN_END_NS] |
          row->lengths[WCLK_CSV_COLUMN_NS]))
        return WCLK_OK;
    wclk_sum start_ps = 0;
    wclk_sum end_ps = 0;
    wclk_sum ps = 0;
    WCLK_TRY(read_thousandths(style, row, WCLK_CSV_COLUMN_START_NS, WCLK_CSV_NUMBER_INSTANT, &start_ps));
    WCLK_TRY(read_thousandths(style, row, WCLK_CSV_COLUMN_END_NS, WCLK_CSV_NUMBER_INSTANT, &end_ps));
    if (end_ps == 0 && start_ps != 0)
        return WCLK_DONE;
    WCLK_TRY(read_thousandths(style, row, WCLK_CSV_COLUMN_NS, 0, &ps));
    wclk_csv_column source = ps == ABSENT ? WCLK_CSV_COLUMN_END_NS : WCLK_CSV_COLUMN_NS;
    if (start_ps != ABSENT && end_ps < start_ps)
        return wclk_csv_refuse(row, WCLK_CSV_COLUMN_END_NS, "is before the start");
    if (ps == ABSENT && start_ps != ABSENT && end_ps != ABSENT)
        ps = end_ps - start_ps;
    if (ps != ABSENT && ps > INT64_MAX && start_ps == 0)
        return WCLK_DONE; /* its end is a reading of globaltimer, which counts from 1970 */
    if (ps != ABSENT && ps > INT64_MAX)
        return wclk_csv_refuse(row, source, "gives a span of over 100 days: a wrapped difference, or a start of 0");
    span->start_ns = start_ps == ABSENT ? WCLK_UNKNOWN_64 : (uint64_t)(start_ps / 1000);
    span->ps = (uint64_t)ps;
    return WCLK_OK;
}

static wclk_status refuse_timeless(const wclk_csv_row *row) {
    static const wclk_csv_column columns[] = {WCLK_CSV_COLUMN_CYCLES, WCLK_CSV_COLUMN_NS,       WCLK_CSV_COLUMN_START,
                                              WCLK_CSV_COLUMN_END,    WCLK_CSV_COLUMN_START_NS, WCLK_CSV_COLUMN_END_NS};
    size_t i = 0;
    while (i + 1 < WCLK_COUNT(columns) && (!row->header->fields[columns[i]] || row->lengths[columns[i]]))
        i++;
    return wclk_csv_refuse(row, columns[i], "leaves the row with no duration. Fill it in or remove the row.");
}

static bool is_zero_or_unknown(uint64_t number) {
    return number == 0 || number == WCLK_UNKNOWN_64;
}

/* A duration of 0 alone can be real, as on a coarse timer, and so can a mark at time 0. */
static bool is_all_zeros(const wclk_csv_row *row, const wclk_timed_span *span) {
    return (span->start_cycles == 0 || span->start_ns == 0) && is_zero_or_unknown(span->start_cycles) &&
           is_zero_or_unknown(span->start_ns) && is_zero_or_unknown(span->cycles) && is_zero_or_unknown(span->ps) &&
           strcasecmp(row->cells[WCLK_CSV_COLUMN_KIND], "mark") != 0;
}

/* As `export` writes it, or as pandas and spreadsheets save that. A column of this name may also be the user's own. */
static bool is_mixed(const wclk_csv_row *row) {
    const char *cell = row->cells[WCLK_CSV_COLUMN_MIXED];
    return *cell && (strcmp(cell, "1") == 0 || strcmp(cell, "1.0") == 0 || strcasecmp(cell, "true") == 0);
}

wclk_status wclk_csv_read_span(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_timed_span *span) {
    WCLK_TRY(read_cycles(style, row, span));
    WCLK_TRY(read_time(style, row, span));
    if (span->cycles == WCLK_UNKNOWN_64 && span->ps == WCLK_UNKNOWN_64)
        return refuse_timeless(row);
    if (is_all_zeros(row, span))
        return WCLK_DONE;
    span->flags = row->lengths[WCLK_CSV_COLUMN_VALUE] ? WCLK_SPAN_HAS_VALUE : is_mixed(row) ? WCLK_SPAN_MIXED : 0;
    return span->flags == WCLK_SPAN_HAS_VALUE ? read_id(style, row, WCLK_CSV_COLUMN_VALUE, &span->value) : WCLK_OK;
}

wclk_status wclk_csv_read_track(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_track *track) {
    WCLK_TRY(read_whole(style, row, WCLK_CSV_COLUMN_LAUNCH, 0, &track->launch));
    WCLK_TRY(read_id(style, row, WCLK_CSV_COLUMN_BLOCK, &track->block));
    WCLK_TRY(read_id(style, row, WCLK_CSV_COLUMN_WARP, &track->warp));
    WCLK_TRY(read_id(style, row, WCLK_CSV_COLUMN_SM, &track->sm));
    return read_id(style, row, WCLK_CSV_COLUMN_SLOT, &track->slot);
}

wclk_status wclk_csv_read_id(wclk_csv_number_style *style, const wclk_csv_row *row, wclk_csv_column column,
                             uint32_t *id) {
    return read_id(style, row, column, id);
}
