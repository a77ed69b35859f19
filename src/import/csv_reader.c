#include "import/csv_reader.h"

#include "core/limits.h"
#include "core/text.h"
#include "format/recording.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The header must lie in the first chunk. */
enum { CHUNK_BYTES = 1 << 18, SHORT_FIELD_BYTES = 32 };

typedef struct table {
    wclk_csv_row row;
    const wclk_observer *observer;
    wclk_csv_row_taker *take;
    void *context;
    wclk_status status;
    struct csv_parser parser;
    size_t fields; /* of the current row so far */
    size_t last_filled;
    bool is_comment;
    bool is_profiler_line;
    bool after_return;
    bool has_rows;           /* of spans, so far */
    unsigned suspect_chunks; /* a bit each for this chunk and the last: it has a quote or a zero byte */
    uint64_t inner_lines;    /* line breaks inside the current row's quotes */
    uint64_t comments;
    wclk_csv_header header;
    char cells[WCLK_CSV_COLUMN_COUNT]
              [WCLK_MAX_STRING_BYTES + 64]; /* the spare keeps their starts in different cache sets */
    char chunk[CHUNK_BYTES];
} table;

wclk_csv_citation wclk_csv_cite(const wclk_csv_row *row, wclk_csv_column column) {
    wclk_csv_citation citation;
    size_t field = row->header->fields[column];
    (void)snprintf(citation.text, sizeof citation.text, "%.800s: line %" PRIu64 ", column %zu (%s): '%.60s'", row->path,
                   row->line, field, field ? row->header->titles[field - 1].text : "", row->cells[column]);
    return citation;
}

wclk_status wclk_csv_refuse(const wclk_csv_row *row, wclk_csv_column column, const char *why) {
    return wclk_fail(WCLK_ERR_FORMAT, "%s %s", wclk_csv_cite(row, column).text, why);
}

static void refuse_field(table *csv, size_t column, wclk_status status, const char *why) {
    if (csv->status == WCLK_OK)
        csv->status =
            wclk_fail(status, "%s: line %" PRIu64 ", column %zu: %s", csv->row.path, csv->row.line, column, why);
}

size_t wclk_csv_strip_number(const char *text, size_t length, const char brackets[2]) {
    if (length == 0 || text[length - 1] != brackets[1])
        return length;
    size_t first = length - 1;
    while (first > 0 && isdigit((unsigned char)text[first - 1]))
        first--;
    return first < length - 1 && first > 2 && text[first - 1] == brackets[0] && text[first - 2] == ' ' ? first - 2
                                                                                                       : length;
}

static void take_header_field(void *text, size_t length, void *header) {
    wclk_csv_header_add(header, text, length);
}

/* nvprof's "==4242== Profiling result:" and "======== Warning: ...". */
static bool is_profiler_line(const char *text, size_t length) {
    if (length < 5 || text[0] != '=' || text[1] != '=')
        return false;
    size_t end = 2;
    while (end < length && isdigit((unsigned char)text[end]))
        end++;
    return length - end >= 2 && text[end] == '=' && text[end + 1] == '=';
}

static int is_blank(unsigned char letter) {
    return letter == ' ';
}

/* libcsv would trim a tab even where it is the delimiter. */
static void start_parser(table *csv, unsigned char options) {
    (void)csv_init(&csv->parser, options);
    csv_set_delim(&csv->parser, (unsigned char)csv->row.delimiter);
    csv_set_blk_size(&csv->parser, WCLK_MAX_STRING_BYTES);
    if (csv->row.delimiter == '\t')
        csv_set_space_func(&csv->parser, is_blank);
}

/* Sets *names_section if the line does so under any delimiter. */
static bool is_header(table *csv, const char *line, size_t length, bool *names_section) {
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        csv->row.delimiter = *delimiter;
        csv->header.field_count = 0;
        start_parser(csv, 0);
        (void)csv_parse(&csv->parser, line, length, take_header_field, NULL, &csv->header);
        (void)csv_fini(&csv->parser, take_header_field, NULL, &csv->header);
        csv_free(&csv->parser);
        if (wclk_csv_header_resolve(&csv->header))
            return true;
        *names_section |= csv->header.fields[WCLK_CSV_COLUMN_SECTION] != 0;
    }
    return false;
}

static wclk_status refuse_headerless(const table *csv, size_t bytes, uint64_t section_line) {
    const char *path = csv->row.path;
    if (bytes == 0)
        return wclk_fail(WCLK_ERR_FORMAT, "%s is empty", path);
    if (wclk_is_recording(csv->chunk, bytes))
        return wclk_fail(WCLK_ERR_FORMAT,
                         "%s is a recording, which cannot be read from a pipe. Give the name of its file.", path);
    if (memchr(csv->chunk, 0, bytes))
        return wclk_fail(WCLK_ERR_FORMAT,
                         "%s is neither a warpclock recording nor a CSV: it holds binary data. If it "
                         "is compressed or a workbook, unpack it or save it as CSV.",
                         path);
    if (section_line)
        return wclk_fail(WCLK_ERR_FORMAT,
                         "%s: line %" PRIu64 ": the header has no column of times. Name one `cycles` or "
                         "`ns`, or two `start` and `end`, or `start_ns` and `end_ns`. A profiler's summary has no "
                         "single calls: use `nsys stats --report cuda_gpu_trace` or `nvprof --print-gpu-trace`.",
                         path, section_line);
    return wclk_fail(WCLK_ERR_FORMAT,
                     "%s is neither a warpclock recording nor a CSV of spans: no line near its top "
                     "names a `section` or `Name` column",
                     path);
}

static wclk_status check_header(table *csv) {
    if (csv->header.repeated_field)
        refuse_field(csv, csv->header.repeated_field, WCLK_ERR_FORMAT,
                     "an earlier column has the same name. Rename one.");
    return csv->status;
}

/* Leaves *start at the line break that ends the header. */
static wclk_status find_header(table *csv, size_t bytes, size_t *start) {
    uint64_t section_line = 0;
    uint64_t titles = 0;
    for (size_t at = 0; at < bytes; csv->row.line++) {
        size_t end = at;
        while (end < bytes && csv->chunk[end] != '\n' && csv->chunk[end] != '\r')
            end++;
        size_t mark = end - at >= 3 && memcmp(csv->chunk + at, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        bool names_section = false;
        if (end < CHUNK_BYTES && is_header(csv, csv->chunk + at + mark, end - at - mark, &names_section)) {
            *start = end;
            if (titles)
                wclk_observer_log(csv->observer, WCLK_LOG_INFO,
                                  "%s: the header is on line %" PRIu64 "; the text above it is not read", csv->row.path,
                                  csv->row.line);
            return check_header(csv);
        }
        section_line = section_line || !names_section ? section_line : csv->row.line;
        titles += end > at + mark;
        at = end + 1 + (end + 1 < bytes && csv->chunk[end] == '\r' && csv->chunk[end + 1] == '\n');
    }
    return refuse_headerless(csv, bytes, section_line);
}

static void look_at_controls(table *csv, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] >= ' ')
            continue;
        csv->inner_lines += text[i] == '\n' || (text[i] == '\r' && (i + 1 == length || text[i + 1] != '\n'));
        if (text[i] == '\0')
            refuse_field(csv, csv->fields, WCLK_ERR_FORMAT, "a zero byte: the file is damaged, or is not UTF-8 text");
    }
}

static void refuse_long_field(table *csv, size_t column) {
    refuse_field(csv, column, WCLK_ERR_LIMIT, "the field is longer than 65,536 bytes. Is a closing quote missing?");
}

static void take_field(void *field, size_t length, void *context) {
    table *csv = context;
    const char *text = field;
    size_t index = csv->fields++;
    if (length && ((signed char)*text <= ' ' || (signed char)text[length - 1] <= ' '))
        wclk_text_trim(&text, &length);
    if (length == 0)
        return;
    if (length > WCLK_MAX_STRING_BYTES) {
        refuse_long_field(csv, csv->fields);
        return;
    }
    csv->last_filled = csv->fields;
    csv->is_comment = index == 0 && (*text == '#' || (length >= 3 && memcmp(text, "```", 3) == 0));
    if (index == 0)
        csv->is_profiler_line = is_profiler_line(text, length);
    size_t column = index < csv->header.field_count ? csv->header.column_of[index] : WCLK_CSV_COLUMN_COUNT;
    if (csv->suspect_chunks)
        look_at_controls(csv, text, length);
    if (column == WCLK_CSV_COLUMN_COUNT)
        return;
    /* A copy of fixed size needs no call. libcsv's buffer, where an untrimmed field starts, is far longer. */
    if (length <= SHORT_FIELD_BYTES && text == field)
        memcpy(csv->cells[column], text, SHORT_FIELD_BYTES);
    else
        memcpy(csv->cells[column], text, length);
    csv->cells[column][length] = '\0';
    csv->row.lengths[column] = length;
}

static void clear_cell(table *csv, size_t column) {
    csv->cells[column][0] = '\0';
    csv->row.lengths[column] = 0;
}

static bool take_units(table *csv) {
    if (!wclk_csv_header_take_units(&csv->header, csv->row.cells, !csv->has_rows))
        return false;
    /* A unit may have moved a field to another column. */
    for (size_t column = 0; column < WCLK_CSV_COLUMN_COUNT; column++)
        clear_cell(csv, column);
    (void)check_header(csv);
    return true;
}

static void set_cell(table *csv, size_t column, const char *text) {
    csv->row.lengths[column] = (size_t)(stpcpy(csv->cells[column], text) - csv->cells[column]);
}

/* nvprof numbers each launch: "k(int) [12]" in a GPU trace, and "cudaLaunchKernel (k(int) [12])" in one of calls. */
static void drop_launch_number(table *csv) {
    char *name = csv->cells[WCLK_CSV_COLUMN_SECTION];
    size_t *length = &csv->row.lengths[WCLK_CSV_COLUMN_SECTION];
    const bool is_call = strncmp(name, "cu", 2) == 0 && name[*length - 1] == ')';
    if (is_call || csv->header.is_nvprof_gpu_trace)
        *length =
            (size_t)(stpcpy(name + wclk_csv_strip_number(name, *length - is_call, "[]"), is_call ? ")" : "") - name);
}

/* nvprof gives no duration to an event such as "[Unified Memory CPU page faults]". */
static void take_profilers_row(table *csv) {
    const bool is_instant = csv->header.is_nvprof_gpu_trace && *csv->cells[WCLK_CSV_COLUMN_SECTION] == '[' &&
                            !csv->row.lengths[WCLK_CSV_COLUMN_NS];
    drop_launch_number(csv);
    if (is_instant) {
        set_cell(csv, WCLK_CSV_COLUMN_KIND, "mark");
        set_cell(csv, WCLK_CSV_COLUMN_NS, "0");
    }
    csv->status = csv->take(csv->context, &csv->row);
    clear_cell(csv, WCLK_CSV_COLUMN_KIND);
}

/* A section may have such a name, but no time can. */
static bool is_profilers_remark(const table *csv) {
    const size_t first = csv->header.column_of[0];
    return csv->is_profiler_line && (csv->fields < csv->header.needed_fields ||
                                     (first >= WCLK_CSV_COLUMN_START && first < WCLK_CSV_COLUMN_COUNT));
}

static void finish_row(table *csv) {
    if (csv->is_comment || is_profilers_remark(csv))
        csv->comments++;
    else if (csv->last_filled > csv->header.field_count)
        refuse_field(csv, csv->last_filled, WCLK_ERR_FORMAT,
                     "the row has more fields than the header. A field that holds the delimiter needs quotes.");
    else if (take_units(csv))
        return;
    else if (csv->fields < csv->header.needed_fields)
        refuse_field(csv, csv->fields + 1, WCLK_ERR_FORMAT,
                     "the row has fewer fields than the header. Complete it or remove it.");
    else if (!wclk_csv_header_is_repeated(&csv->header, csv->row.cells)) {
        csv->has_rows = true;
        if (csv->header.has_duration_title)
            take_profilers_row(csv);
        else
            csv->status = csv->take(csv->context, &csv->row);
    }
}

static void take_row_end(int ending, void *context) {
    table *csv = context;
    if (csv->last_filled && csv->status == WCLK_OK)
        finish_row(csv);
    csv->row.line += csv->inner_lines + !(ending == '\n' && csv->after_return && csv->fields == 0);
    csv->after_return = ending == '\r';
    csv->fields = csv->last_filled = csv->inner_lines = 0;
    csv->is_profiler_line = false;
    for (size_t field = 0; field < csv->header.needed_fields; field++)
        if (csv->header.column_of[field] != WCLK_CSV_COLUMN_COUNT)
            clear_cell(csv, csv->header.column_of[field]);
}

static wclk_status read_chunk(table *csv, FILE *file, size_t *bytes) {
    *bytes = fread(csv->chunk, 1, CHUNK_BYTES, file);
    return ferror(file) ? wclk_fail(WCLK_ERR_IO, "cannot read %s: %s", csv->row.path, strerror(errno)) : WCLK_OK;
}

static wclk_status read_body(table *csv, FILE *file, size_t start, size_t bytes) {
    struct stat about = {0};
    (void)fstat(fileno(file), &about);
    for (double done_bytes = 0; bytes > 0; start = 0) {
        /* Only then can a field hold a line break or a zero. One within the limit lies in at most two chunks. */
        bool is_suspect = memchr(csv->chunk, '"', bytes) || memchr(csv->chunk, 0, bytes);
        csv->suspect_chunks = (csv->suspect_chunks << 1 | is_suspect) & 3;
        if (csv_parse(&csv->parser, csv->chunk + start, bytes - start, take_field, take_row_end, csv) != bytes - start)
            refuse_field(csv, csv->fields + 1, WCLK_ERR_FORMAT,
                         "a stray quote. Put the whole field in quotes, and double each quote inside it.");
        if (csv_get_buffer_size(&csv->parser) > 2UL * WCLK_MAX_STRING_BYTES)
            refuse_long_field(csv, csv->fields + 1);
        WCLK_TRY(csv->status);
        done_bytes += (double)bytes;
        wclk_observer_progress(csv->observer, csv->row.path, done_bytes, (double)about.st_size);
        WCLK_TRY(read_chunk(csv, file, &bytes));
    }
    if (csv_fini(&csv->parser, take_field, take_row_end, csv) != 0)
        refuse_field(csv, csv->fields + 1, WCLK_ERR_FORMAT, "the quote that opens here is never closed");
    if (csv->comments && csv->status == WCLK_OK)
        wclk_observer_log(csv->observer, WCLK_LOG_INFO, "%s: %" PRIu64 " comment %s with #, == or ``` %s not read",
                          csv->row.path, csv->comments, csv->comments == 1 ? "line that starts" : "lines that start",
                          csv->comments == 1 ? "is" : "are");
    return csv->status;
}

static wclk_status read_table(table *csv, FILE *file) {
    size_t bytes = 0;
    size_t start = 0;
    WCLK_TRY(read_chunk(csv, file, &bytes));
    if (bytes >= 2 && (memcmp(csv->chunk, "\xff\xfe", 2) == 0 || memcmp(csv->chunk, "\xfe\xff", 2) == 0))
        return wclk_fail(WCLK_ERR_FORMAT, "%s is UTF-16 text. Save it as UTF-8.", csv->row.path);
    WCLK_TRY(find_header(csv, bytes, &start));
    /* Strict, because after a stray quote libcsv would otherwise take the next rows for part of one field. */
    start_parser(csv, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    wclk_status status = read_body(csv, file, start, bytes);
    csv_free(&csv->parser);
    return status;
}

wclk_status wclk_csv_read_rows(FILE *file, const char *path, const wclk_observer *observer, wclk_csv_row_taker *take,
                               void *context) {
    table *csv = calloc(1, sizeof *csv);
    if (!csv)
        return wclk_out_of_memory();
    csv->row = (wclk_csv_row){.path = path, .line = 1, .header = &csv->header};
    csv->observer = observer;
    csv->take = take;
    csv->context = context;
    for (size_t column = 0; column < WCLK_CSV_COLUMN_COUNT; column++)
        csv->row.cells[column] = csv->cells[column];
    wclk_status status = read_table(csv, file);
    free(csv);
    return status;
}
