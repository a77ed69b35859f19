#include "import/csv.h"

#include "core/formula.h"
#include "core/kinds.h"
#include "core/limits.h"
#include "core/map.h"
#include "format/writer.h"
#include "import/csv_diagnostics.h"
#include "import/csv_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A 32-bit difference this close to 2^32 is far more often a small negative one than a span of two seconds. */
static const uint64_t NEAR_32_BIT_WRAP = (1ULL << 32) - (1 << 20);
static const wclk_sum ABSENT = ~(wclk_sum)0;

typedef struct converter {
    wclk_catalog catalog;
    wclk_writer *writer;
    wclk_encoder *encoder;
    wclk_map sections; /* by the cells that name one, which spares the catalog's two look-ups */
    char key[(WCLK_CSV_COLUMN_KIND + 1) * (WCLK_MAX_STRING_BYTES + 1)];
    /* Rows wait here, because a sync looks at the whole catalog and so must not follow each new name. */
    size_t waiting;
    size_t synced_entries;
    wclk_track tracks[WCLK_BATCH_SPANS];
    wclk_timed_span spans[WCLK_BATCH_SPANS];
    /* The rest is of the current file. */
    wclk_map devices; /* by rank and ordinal */
    wclk_csv_number_style style;
    uint64_t rows;
    wclk_csv_sums sums;
    bool warned_of_wrap;
} converter;

/* Gives ABSENT for an empty cell. Out of line, so that the readers of plain digits are small enough to be inlined. */
__attribute__((noinline)) static wclk_status read_thousandths(converter *convert, const wclk_csv_row *row,
                                                              wclk_csv_column column, int flags,
                                                              wclk_sum *thousandths) {
    *thousandths = ABSENT;
    if (row->lengths[column] == 0)
        return WCLK_OK;
    wclk_csv_place place = {row->line, row->columns[column]};
    const char *problem = wclk_csv_read_number(&convert->style, row->cells[column], flags, place, thousandths);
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

static inline wclk_status read_whole(converter *convert, const wclk_csv_row *row, wclk_csv_column column, int flags,
                                     uint64_t *number) {
    if (read_plain(row, column, number))
        return WCLK_OK;
    wclk_sum thousandths = 0;
    WCLK_TRY(read_thousandths(convert, row, column, flags | WCLK_CSV_NUMBER_WHOLE, &thousandths));
    *number = (uint64_t)(thousandths / 1000);
    return WCLK_OK;
}

static inline wclk_status read_id(converter *convert, const wclk_csv_row *row, wclk_csv_column column, uint32_t *id) {
    uint64_t number = 0;
    WCLK_TRY(read_whole(convert, row, column, 0, &number));
    *id = (uint32_t)number;
    return number > UINT32_MAX && number != WCLK_UNKNOWN_64 ? wclk_csv_refuse(row, column, "does not fit 32 bits")
                                                            : WCLK_OK;
}

static wclk_status read_cycles(converter *convert, const wclk_csv_row *row, wclk_timed_span *span) {
    uint64_t end = 0;
    WCLK_TRY(read_whole(convert, row, WCLK_CSV_COLUMN_START, WCLK_CSV_NUMBER_INSTANT, &span->start_cycles));
    WCLK_TRY(read_whole(convert, row, WCLK_CSV_COLUMN_END, WCLK_CSV_NUMBER_INSTANT, &end));
    WCLK_TRY(read_whole(convert, row, WCLK_CSV_COLUMN_CYCLES, 0, &span->cycles));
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
    if (span->cycles < NEAR_32_BIT_WRAP || span->cycles > UINT32_MAX || convert->warned_of_wrap)
        return WCLK_OK;
    convert->warned_of_wrap = true;
    return wclk_catalog_add_diagnostic(
        &convert->catalog, "maybe_wrapped",
        "%s gives nearly 2^32 cycles, as a wrapped 32-bit difference would. It is counted.",
        wclk_csv_cite(row, source).text);
}

static wclk_status read_time(converter *convert, const wclk_csv_row *row, wclk_timed_span *span) {
    span->start_ns = span->ps = WCLK_UNKNOWN_64;
    if (!(row->lengths[WCLK_CSV_COLUMN_START_NS] | row->lengths[WCLK_CSV_COLUMN_END_NS] |
          row->lengths[WCLK_CSV_COLUMN_NS]))
        return WCLK_OK;
    wclk_sum start_ps = 0;
    wclk_sum end_ps = 0;
    wclk_sum ps = 0;
    WCLK_TRY(read_thousandths(convert, row, WCLK_CSV_COLUMN_START_NS, WCLK_CSV_NUMBER_INSTANT, &start_ps));
    WCLK_TRY(read_thousandths(convert, row, WCLK_CSV_COLUMN_END_NS, WCLK_CSV_NUMBER_INSTANT, &end_ps));
    WCLK_TRY(read_thousandths(convert, row, WCLK_CSV_COLUMN_NS, 0, &ps));
    wclk_csv_column source = ps == ABSENT ? WCLK_CSV_COLUMN_END_NS : WCLK_CSV_COLUMN_NS;
    if (start_ps != ABSENT && end_ps < start_ps)
        return wclk_csv_refuse(row, WCLK_CSV_COLUMN_END_NS, "is before the start");
    if (ps == ABSENT && start_ps != ABSENT && end_ps != ABSENT)
        ps = end_ps - start_ps;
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
    while (i + 1 < WCLK_COUNT(columns) && (!row->columns[columns[i]] || row->lengths[columns[i]]))
        i++;
    return wclk_csv_refuse(row, columns[i], "leaves the row with no duration. Fill it in or remove the row.");
}

static wclk_status read_span(converter *convert, const wclk_csv_row *row, wclk_timed_span *span) {
    WCLK_TRY(read_cycles(convert, row, span));
    WCLK_TRY(read_time(convert, row, span));
    if (span->cycles == WCLK_UNKNOWN_64 && span->ps == WCLK_UNKNOWN_64)
        return refuse_timeless(row);
    span->flags = row->lengths[WCLK_CSV_COLUMN_VALUE] ? WCLK_SPAN_HAS_VALUE : 0;
    return span->flags ? read_id(convert, row, WCLK_CSV_COLUMN_VALUE, &span->value) : WCLK_OK;
}

static wclk_status with_place(const wclk_csv_row *row, wclk_status status) {
    return status == WCLK_OK
               ? status
               : wclk_fail(status, "%s: line %" PRIu64 ": %s", row->path, row->line, wclk_error_message());
}

static wclk_status add_section(converter *convert, const wclk_csv_row *row, uint32_t *id) {
    wclk_kernel kernel = {.name = wclk_formula_unguard(row->cells[WCLK_CSV_COLUMN_KERNEL]), .file = ""};
    wclk_section section = {.name = wclk_formula_unguard(row->cells[WCLK_CSV_COLUMN_SECTION]),
                            .file = wclk_formula_unguard(row->cells[WCLK_CSV_COLUMN_FILE])};
    const char *kind = *row->cells[WCLK_CSV_COLUMN_KIND] ? row->cells[WCLK_CSV_COLUMN_KIND] : "span";
    while (wclk_kind_name(section.kind) && strcasecmp(kind, wclk_kind_name(section.kind)) != 0)
        section.kind++;
    if (!wclk_kind_name(section.kind))
        return wclk_csv_refuse(row, WCLK_CSV_COLUMN_KIND,
                               "is not span, mark, lifetime, overhead, host, stream or kernel. Rename the column if it "
                               "means something else.");
    if (!*section.name && wclk_section_is_named(&section))
        return wclk_csv_refuse(row, WCLK_CSV_COLUMN_SECTION, "is empty. Every row needs its section's name.");
    if (row->lengths[WCLK_CSV_COLUMN_LINE])
        WCLK_TRY(read_id(convert, row, WCLK_CSV_COLUMN_LINE, &section.line));
    WCLK_TRY(with_place(row, wclk_catalog_add_kernel(&convert->catalog, &kernel, &section.kernel)));
    return with_place(row, wclk_catalog_add_section(&convert->catalog, &section, id));
}

static wclk_status find_section(converter *convert, const wclk_csv_row *row, uint32_t *id) {
    char *end = convert->key;
    for (wclk_csv_column column = WCLK_CSV_COLUMN_KERNEL; column <= WCLK_CSV_COLUMN_KIND; column++) {
        if (row->lengths[column])
            end = mempcpy(end, row->cells[column], row->lengths[column]);
        *end++ = '\0';
    }
    size_t key_bytes = (size_t)(end - convert->key);
    if (wclk_map_get(&convert->sections, convert->key, key_bytes, id))
        return WCLK_OK;
    WCLK_TRY(add_section(convert, row, id));
    if (convert->sections.count == WCLK_MAX_TABLE_ROWS) /* one section has many spellings */
        return WCLK_OK;
    return wclk_map_put(&convert->sections, convert->key, key_bytes, *id);
}

static wclk_status find_device(converter *convert, const wclk_csv_row *row, uint32_t *id) {
    uint32_t key[2];
    WCLK_TRY(read_id(convert, row, WCLK_CSV_COLUMN_RANK, &key[0]));
    WCLK_TRY(read_id(convert, row, WCLK_CSV_COLUMN_DEVICE, &key[1]));
    const wclk_catalog *catalog = &convert->catalog;
    /* Nearly always it is the file's newest, which spares a look-up. */
    *id = (uint32_t)catalog->devices.count - 1;
    if (convert->devices.count && catalog->sources.items[catalog->devices.items[*id].source].rank == key[0] &&
        catalog->devices.items[*id].ordinal == key[1])
        return WCLK_OK;
    if (wclk_map_get(&convert->devices, key, sizeof key, id))
        return WCLK_OK;
    wclk_source source = {.command = "", .host = "", .rank = key[0]};
    wclk_device device = {.ordinal = key[1], .name = "", .uuid = ""};
    WCLK_TRY(with_place(row, wclk_catalog_add_source(&convert->catalog, &source, &device.source)));
    WCLK_TRY(with_place(row, wclk_catalog_add_device(&convert->catalog, &device, id)));
    return wclk_map_put(&convert->devices, key, sizeof key, *id);
}

static wclk_status read_track(converter *convert, const wclk_csv_row *row, wclk_track *track) {
    WCLK_TRY(find_device(convert, row, &track->device));
    WCLK_TRY(read_whole(convert, row, WCLK_CSV_COLUMN_LAUNCH, 0, &track->launch));
    WCLK_TRY(read_id(convert, row, WCLK_CSV_COLUMN_BLOCK, &track->block));
    WCLK_TRY(read_id(convert, row, WCLK_CSV_COLUMN_WARP, &track->warp));
    WCLK_TRY(read_id(convert, row, WCLK_CSV_COLUMN_SM, &track->sm));
    WCLK_TRY(read_id(convert, row, WCLK_CSV_COLUMN_SLOT, &track->slot));
    if (row->lengths[WCLK_CSV_COLUMN_ROLE] == 0)
        return WCLK_OK;
    const char *role = wclk_formula_unguard(row->cells[WCLK_CSV_COLUMN_ROLE]);
    return with_place(row, wclk_catalog_add_role(&convert->catalog, role, &track->role));
}

static wclk_status flush_rows(converter *convert) {
    const wclk_catalog *catalog = &convert->catalog;
    size_t entries = catalog->sections.count + catalog->devices.count + catalog->roles.count;
    if (entries > convert->synced_entries)
        WCLK_TRY(wclk_writer_sync(convert->writer));
    convert->synced_entries = entries;
    for (size_t first = 0, end = 0; first < convert->waiting; first = end) {
        const wclk_track *track = &convert->tracks[first];
        while (end < convert->waiting && memcmp(track, &convert->tracks[end], sizeof *track) == 0)
            end++;
        wclk_batch batch = {.track = *track, .spans = &convert->spans[first], .span_count = end - first};
        WCLK_TRY(wclk_encoder_add(convert->encoder, &batch));
    }
    convert->waiting = 0;
    return WCLK_OK;
}

static wclk_status take_row(void *context, const wclk_csv_row *row) {
    converter *convert = context;
    if (convert->rows++ == 0)
        convert->style = wclk_csv_number_style_for(row->delimiter);
    wclk_timed_span span = {0};
    wclk_track track = {.role = WCLK_UNKNOWN_32};
    WCLK_TRY(read_span(convert, row, &span));
    WCLK_TRY(find_section(convert, row, &span.section));
    WCLK_TRY(read_track(convert, row, &track));
    const wclk_section *section = &convert->catalog.sections.items[span.section];
    track.kernel = section->kernel;
    track.kind = wclk_track_kind_of(section);
    if (wclk_section_is_timer(section) && span.cycles != WCLK_UNKNOWN_64)
        return wclk_csv_refuse(row, WCLK_CSV_COLUMN_KIND,
                               "is a timer, which has a time and no cycles. Give it only ns.");
    wclk_csv_sums_add(&convert->sums, &span);
    convert->tracks[convert->waiting] = track;
    convert->spans[convert->waiting++] = span;
    return convert->waiting == WCLK_BATCH_SPANS ? flush_rows(convert) : WCLK_OK;
}

static wclk_status convert_file(converter *convert, const char *path, const wclk_observer *observer) {
    wclk_map_free(&convert->devices);
    convert->rows = 0;
    convert->sums = (wclk_csv_sums){0};
    convert->warned_of_wrap = false;
    FILE *file = fopen(strcmp(path, "-") == 0 ? "/dev/stdin" : path, "re");
    if (!file)
        return wclk_fail(WCLK_ERR_IO, "cannot open %s: %s", path, strerror(errno));
    wclk_status status = wclk_csv_read_rows(file, path, observer, take_row, convert);
    (void)fclose(file);
    WCLK_TRY(status);
    if (convert->rows == 0)
        return wclk_fail(WCLK_ERR_FORMAT, "%s has a header but no rows", path);
    wclk_csv_place ambiguous = wclk_csv_ambiguous_number(&convert->style);
    if (ambiguous.line)
        return wclk_fail(WCLK_ERR_FORMAT,
                         "%s: line %" PRIu64 ", column %zu: the mark in this number may be a decimal point "
                         "or a thousands separator, and the file does not settle which. Save it with commas between "
                         "fields and no thousands separators.",
                         path, ambiguous.line, ambiguous.column);
    WCLK_TRY(wclk_csv_warn_of_total(&convert->catalog, &convert->sums, path));
    return flush_rows(convert);
}

wclk_status wclk_csv_convert(const char *const *paths, size_t path_count, const char *recording_path,
                             const wclk_observer *observer) {
    converter *convert = calloc(1, sizeof *convert);
    if (!convert)
        return wclk_out_of_memory();
    wclk_status status = wclk_writer_open(&convert->writer, recording_path, &convert->catalog);
    if (status == WCLK_OK)
        status = wclk_writer_new_encoder(convert->writer, &convert->encoder);
    for (size_t i = 0; i < path_count && status == WCLK_OK; i++)
        status = convert_file(convert, paths[i], observer);
    if (status == WCLK_OK)
        status = wclk_csv_warn_of_lookalikes(&convert->catalog);
    wclk_status closed = wclk_writer_close(convert->writer);
    if (closed == WCLK_ERR_IO)
        status = wclk_fail(closed,
                           "a CSV is packed into a temporary file first, and that failed: %s. Set TMPDIR to a "
                           "folder with room.",
                           wclk_error_message());
    wclk_map_free(&convert->sections);
    wclk_map_free(&convert->devices);
    wclk_catalog_free(&convert->catalog);
    free(convert);
    return status == WCLK_OK ? closed : status;
}
