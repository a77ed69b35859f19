#include "import/csv.h"

#include "core/file.h"
#include "core/formula.h"
#include "core/kinds.h"
#include "core/limits.h"
#include "core/map.h"
#include "core/text.h"
#include "format/writer.h"
#include "import/csv_diagnostics.h"
#include "import/csv_span.h"
#include "import/csv_unwritten.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A 32-bit difference this close to 2^32 is far more often a small negative one than a span of two seconds. */
static const uint64_t NEAR_32_BIT_WRAP = (1ULL << 32) - (1 << 20);

typedef struct row_batch {
    size_t count;
    wclk_track tracks[WCLK_BATCH_SPANS];
    wclk_timed_span spans[WCLK_BATCH_SPANS];
    uint64_t lines[WCLK_BATCH_SPANS];
} row_batch;

typedef struct converter {
    wclk_catalog catalog;
    wclk_writer *writer;
    wclk_encoder *encoder;
    wclk_map sections; /* by the cells that name one, which spares the catalog's two look-ups */
    wclk_map roles;    /* likewise */
    char key[(WCLK_CSV_COLUMN_KIND + 1) * (WCLK_MAX_STRING_BYTES + 1)];
    size_t synced_entries;
    row_batch waiting; /* because a sync looks at the whole catalog, and so must not follow each new name */
    FILE *held;        /* earlier batches, whose starts cannot be judged yet; or NULL */
    /* The rest is of the current file. */
    wclk_map devices; /* by rank, ordinal and name */
    wclk_csv_unwritten unwritten;
    wclk_csv_number_style style;
    uint64_t rows;
    wclk_csv_sums sums;
    bool judges_starts;
    bool warned_of_wrap;
} converter;

static wclk_status with_place(const wclk_csv_row *row, wclk_status status) {
    return status == WCLK_OK
               ? status
               : wclk_fail(status, "%s: line %" PRIu64 ": %s", row->path, row->line, wclk_error_message());
}

/* Replaces *name with the catalog's copy of its composed form, so that two spellings of é are one name. */
static wclk_status intern_name(converter *convert, const wclk_csv_row *row, const char **name) {
    char *composed = wclk_text_compose(wclk_formula_unguard(*name));
    if (!composed)
        return wclk_out_of_memory();
    const char *interned = composed;
    wclk_status status = wclk_catalog_intern(&convert->catalog, &interned);
    *name = status == WCLK_OK ? interned : "";
    free(composed);
    return with_place(row, status);
}

static wclk_status add_section(converter *convert, const wclk_csv_row *row, uint32_t *id) {
    wclk_kernel kernel = {.name = row->cells[WCLK_CSV_COLUMN_KERNEL], .file = ""};
    wclk_section section = {.name = row->cells[WCLK_CSV_COLUMN_SECTION],
                            .file = wclk_formula_unguard(row->cells[WCLK_CSV_COLUMN_FILE])};
    WCLK_TRY(intern_name(convert, row, &kernel.name));
    WCLK_TRY(intern_name(convert, row, &section.name));
    const char *kind = *row->cells[WCLK_CSV_COLUMN_KIND] ? row->cells[WCLK_CSV_COLUMN_KIND] : "span";
    while (wclk_kind_name(section.kind) && strcasecmp(kind, wclk_kind_name(section.kind)) != 0)
        section.kind++;
    if (!wclk_kind_name(section.kind))
        return wclk_csv_refuse(row, WCLK_CSV_COLUMN_KIND,
                               "is not span, mark, lifetime, overhead, host, stream or kernel. Rename the column if it "
                               "means something else.");
    if (!*section.name && wclk_section_is_named(&section))
        return wclk_csv_refuse(row, WCLK_CSV_COLUMN_SECTION,
                               "is empty. Every row needs its section's name. If this one is a total, remove it.");
    if (row->lengths[WCLK_CSV_COLUMN_LINE])
        WCLK_TRY(wclk_csv_read_id(&convert->style, row, WCLK_CSV_COLUMN_LINE, &section.line));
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

/* Profilers give "NVIDIA H100 (0)" where we give 0. Sets the ordinal and the name's length. */
static wclk_status read_device(converter *convert, const wclk_csv_row *row, uint32_t *ordinal, size_t *name_bytes) {
    const char *cell = row->cells[WCLK_CSV_COLUMN_DEVICE];
    *name_bytes = 0;
    if (!isalpha((unsigned char)*cell))
        return wclk_csv_read_id(&convert->style, row, WCLK_CSV_COLUMN_DEVICE, ordinal);
    *name_bytes = wclk_csv_strip_number(cell, row->lengths[WCLK_CSV_COLUMN_DEVICE], "()");
    *ordinal = cell[*name_bytes] ? (uint32_t)strtoul(cell + *name_bytes + strlen(" ("), NULL, 10) : WCLK_UNKNOWN_32;
    return WCLK_OK;
}

static wclk_status find_device(converter *convert, const wclk_csv_row *row, uint32_t *id) {
    uint32_t numbers[2]; /* the rank and the ordinal */
    size_t name_bytes = 0;
    WCLK_TRY(wclk_csv_read_id(&convert->style, row, WCLK_CSV_COLUMN_RANK, &numbers[0]));
    WCLK_TRY(read_device(convert, row, &numbers[1], &name_bytes));
    const wclk_catalog *catalog = &convert->catalog;
    /* Nearly always it is the file's newest, which spares a look-up. */
    *id = (uint32_t)catalog->devices.count - 1;
    if (convert->devices.count && name_bytes == 0 && !*catalog->devices.items[*id].name &&
        catalog->sources.items[catalog->devices.items[*id].source].rank == numbers[0] &&
        catalog->devices.items[*id].ordinal == numbers[1])
        return WCLK_OK;
    char *name = mempcpy(convert->key, numbers, sizeof numbers);
    *(char *)mempcpy(name, row->cells[WCLK_CSV_COLUMN_DEVICE], name_bytes) = '\0';
    if (wclk_map_get(&convert->devices, convert->key, sizeof numbers + name_bytes, id))
        return WCLK_OK;
    wclk_source source = {.command = "", .host = "", .rank = numbers[0]};
    wclk_device device = {.ordinal = numbers[1], .name = name, .uuid = ""};
    WCLK_TRY(with_place(row, wclk_catalog_add_source(&convert->catalog, &source, &device.source)));
    WCLK_TRY(with_place(row, wclk_catalog_add_device(&convert->catalog, &device, id)));
    return wclk_map_put(&convert->devices, convert->key, sizeof numbers + name_bytes, *id);
}

static wclk_status find_role(converter *convert, const wclk_csv_row *row, uint32_t *id) {
    *id = WCLK_UNKNOWN_32;
    if (row->lengths[WCLK_CSV_COLUMN_ROLE] == 0)
        return WCLK_OK;
    const char *end = stpcpy(stpcpy(convert->key, row->header->role_prefix), row->cells[WCLK_CSV_COLUMN_ROLE]);
    size_t key_bytes = (size_t)(end - convert->key);
    if (wclk_map_get(&convert->roles, convert->key, key_bytes, id))
        return WCLK_OK;
    const char *role = convert->key;
    WCLK_TRY(intern_name(convert, row, &role));
    WCLK_TRY(with_place(row, wclk_catalog_add_role(&convert->catalog, role, id)));
    return convert->roles.count == WCLK_MAX_TABLE_ROWS ? WCLK_OK
                                                       : wclk_map_put(&convert->roles, convert->key, key_bytes, *id);
}

static wclk_status warn_of_wrap(converter *convert, const wclk_csv_row *row, const wclk_timed_span *span) {
    if (span->cycles < NEAR_32_BIT_WRAP || span->cycles > UINT32_MAX || convert->warned_of_wrap)
        return WCLK_OK;
    convert->warned_of_wrap = true;
    wclk_csv_column source = row->lengths[WCLK_CSV_COLUMN_CYCLES] ? WCLK_CSV_COLUMN_CYCLES : WCLK_CSV_COLUMN_END;
    return wclk_catalog_add_diagnostic(
        &convert->catalog, "maybe_wrapped",
        "%s gives nearly 2^32 cycles, as a wrapped 32-bit difference would. It is counted.",
        wclk_csv_cite(row, source).text);
}

/* The rows that wait are judged only now, when the most is known of the others. */
static void drop_unwritten_starts(converter *convert) {
    size_t kept = 0;
    for (size_t i = 0; i < convert->waiting.count; i++) {
        const wclk_timed_span *span = &convert->waiting.spans[i];
        if ((span->start_cycles == 0 || span->start_ns == 0) &&
            wclk_csv_unwritten_judge(&convert->unwritten, span,
                                     convert->catalog.sections.items[span->section].kind == WCLK_SECTION_MARK,
                                     convert->waiting.lines[i]))
            continue;
        convert->waiting.tracks[kept] = convert->waiting.tracks[i];
        convert->waiting.spans[kept++] = *span;
    }
    convert->waiting.count = kept;
}

static wclk_status write_rows(converter *convert) {
    const wclk_catalog *catalog = &convert->catalog;
    size_t entries = catalog->sections.count + catalog->devices.count + catalog->roles.count;
    if (entries > convert->synced_entries)
        WCLK_TRY(wclk_writer_sync(convert->writer));
    convert->synced_entries = entries;
    if (convert->judges_starts)
        drop_unwritten_starts(convert);
    for (size_t first = 0, end = 0; first < convert->waiting.count; first = end) {
        const wclk_track *track = &convert->waiting.tracks[first];
        while (end < convert->waiting.count && memcmp(track, &convert->waiting.tracks[end], sizeof *track) == 0)
            end++;
        wclk_batch batch = {.track = *track, .spans = &convert->waiting.spans[first], .span_count = end - first};
        WCLK_TRY(wclk_encoder_add(convert->encoder, &batch));
    }
    convert->waiting.count = 0;
    return WCLK_OK;
}

static wclk_status fail_to_hold(void) {
    return wclk_fail(WCLK_ERR_IO, "cannot keep a CSV's rows in %s: %s. Set TMPDIR to a folder with room.",
                     wclk_temporary_folder(), strerror(errno));
}

static wclk_status hold_rows(converter *convert) {
    if ((!convert->held && !(convert->held = wclk_temporary_stream())) ||
        fwrite(&convert->waiting, sizeof convert->waiting, 1, convert->held) != 1)
        return fail_to_hold();
    convert->waiting.count = 0;
    return WCLK_OK;
}

/* Those that were held come first, since self time depends on the rows' order. */
static wclk_status flush_rows(converter *convert) {
    if (!convert->held)
        return write_rows(convert);
    WCLK_TRY(hold_rows(convert));
    if (fseek(convert->held, 0, SEEK_SET) != 0)
        return fail_to_hold();
    while (fread(&convert->waiting, sizeof convert->waiting, 1, convert->held) == 1)
        WCLK_TRY(write_rows(convert));
    if (ferror(convert->held))
        return fail_to_hold();
    (void)fclose(convert->held);
    convert->held = NULL;
    return WCLK_OK;
}

static wclk_status take_row(void *context, const wclk_csv_row *row) {
    converter *convert = context;
    if (convert->rows++ == 0) {
        convert->style = wclk_csv_number_style_for(row->delimiter);
        convert->judges_starts = !row->header->has_duration_title; /* a profiler's first call starts at 0 */
    }
    wclk_timed_span span = {0};
    wclk_track track = {0};
    wclk_status status = wclk_csv_read_span(&convert->style, row, &span);
    if (status == WCLK_DONE) {
        wclk_csv_unwritten_count(&convert->unwritten, row->line);
        return WCLK_OK;
    }
    WCLK_TRY(status);
    WCLK_TRY(warn_of_wrap(convert, row, &span));
    WCLK_TRY(find_section(convert, row, &span.section));
    WCLK_TRY(find_device(convert, row, &track.device));
    WCLK_TRY(wclk_csv_read_track(&convert->style, row, &track));
    WCLK_TRY(find_role(convert, row, &track.role));
    const wclk_section *section = &convert->catalog.sections.items[span.section];
    track.kernel = section->kernel;
    track.kind = wclk_track_kind_of(section);
    if (wclk_section_is_timer(section) && span.cycles != WCLK_UNKNOWN_64)
        return wclk_csv_refuse(row, WCLK_CSV_COLUMN_KIND,
                               "is a timer, which has a time and no cycles. Give it only ns.");
    wclk_csv_sums_add(&convert->sums, &span);
    WCLK_TRY(wclk_csv_unwritten_observe(&convert->unwritten, &span));
    convert->waiting.lines[convert->waiting.count] = row->line;
    convert->waiting.tracks[convert->waiting.count] = track;
    convert->waiting.spans[convert->waiting.count++] = span;
    if (convert->waiting.count < WCLK_BATCH_SPANS)
        return WCLK_OK;
    return convert->judges_starts && wclk_csv_unwritten_needs_more(&convert->unwritten, &span) ? hold_rows(convert)
                                                                                               : flush_rows(convert);
}

static wclk_status convert_file(converter *convert, const char *path, const wclk_observer *observer) {
    wclk_map_free(&convert->devices);
    wclk_csv_unwritten_free(&convert->unwritten);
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
    if (convert->rows == convert->unwritten.rows)
        return wclk_fail(WCLK_ERR_FORMAT,
                         "%s has no spans: every row has a start or an end of 0, as a slot that was never written has. "
                         "Was the buffer copied back after the kernel had ended?",
                         path);
    wclk_csv_place ambiguous = wclk_csv_ambiguous_number(&convert->style);
    if (ambiguous.line)
        return wclk_fail(WCLK_ERR_FORMAT,
                         "%s: line %" PRIu64 ", column %zu: the mark in this number may be a decimal point "
                         "or a thousands separator, and the file does not settle which. Save it with commas between "
                         "fields and no thousands separators.",
                         path, ambiguous.line, ambiguous.column);
    WCLK_TRY(wclk_csv_warn_of_total(&convert->catalog, &convert->sums, path));
    WCLK_TRY(flush_rows(convert));
    return wclk_csv_unwritten_warn(&convert->unwritten, &convert->catalog, path);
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
    if (convert->held)
        (void)fclose(convert->held);
    wclk_map_free(&convert->sections);
    wclk_map_free(&convert->roles);
    wclk_csv_unwritten_free(&convert->unwritten);
    wclk_map_free(&convert->devices);
    wclk_catalog_free(&convert->catalog);
    free(convert);
    return status == WCLK_OK ? closed : status;
}
