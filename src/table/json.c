#include "table/json.h"

#include "table/escape.h"
#include "table/write.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ASCII, because a terminal would obey the C1 controls that JSON leaves unescaped. */
enum { DUMP_FLAGS = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15) };

json_t *wclk_json_text(const char *text) {
    if (!text)
        return json_null();
    char *valid = wclk_escaped(text, WCLK_ESCAPE_INVALID);
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

json_t *wclk_json_real(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *integer_json(long double number) {
    return number >= 0 && number <= INT64_MAX ? json_integer((json_int_t)number) : wclk_json_real((double)number);
}

json_t *wclk_json_count(uint64_t count) {
    return integer_json(wclk_known(count));
}

json_t *wclk_json_append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *lines_json(const char *lines) {
    char *copy = strdup(lines);
    json_t *array = copy ? json_array() : NULL;
    char *rest = NULL;
    for (char *line = copy ? strtok_r(copy, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest))
        array = wclk_json_append(array, wclk_json_text(line));
    free(copy);
    return array;
}

static json_t *bits_json(uint32_t bits) {
    json_t *array = json_array();
    for (; bits != 0; bits &= bits - 1)
        array = wclk_json_append(array, json_integer(__builtin_ctz(bits)));
    return array;
}

static bool is_struct(const wclk_cell *cell) {
    return !cell->is_null && (cell->type == WCLK_TYPE_STRUCT || cell->type == WCLK_TYPE_UNIT);
}

static bool is_table(const wclk_cell *cell) {
    return !cell->is_null && cell->type >= WCLK_TYPE_TABLE && cell->type <= WCLK_TYPE_GROUPS;
}

/* `parent` is NULL for the row's own object. */
static bool is_member(const wclk_cell *cell, const wclk_cell *parent) {
    return cell->parent == parent && !(cell->flags & WCLK_NO_JSON) &&
           (cell->type != WCLK_TYPE_GROUPS || cell->table.count > 0);
}

/* Any cell but a struct, a table or buckets. */
static json_t *value_json(const wclk_cell *cell) {
    if (cell->is_null)
        return json_null();
    if (cell->type == WCLK_TYPE_BOOL)
        return json_boolean(cell->number != 0);
    if (cell->type == WCLK_TYPE_LINES)
        return lines_json(cell->text);
    if (cell->type == WCLK_TYPE_BITS)
        return bits_json((uint32_t)cell->number);
    if (wclk_type_is_string(cell->type))
        return wclk_json_text(cell->text);
    return wclk_type_is_integer(cell->type) ? integer_json(cell->number) : wclk_json_real((double)cell->number);
}

static json_t *object_json(const wclk_row *row, const wclk_cell *parent) {
    json_t *object = json_object();
    for (const wclk_cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (!is_member(cell, parent) || cell->type == WCLK_TYPE_BUCKETS)
            continue;
        json_t *value = is_struct(cell)  ? object_json(row, cell)
                        : is_table(cell) ? wclk_json_table(&cell->table)
                                         : value_json(cell);
        if (json_object_set_new(object, cell->key, value) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

json_t *wclk_json_row(const wclk_table *table, size_t index) {
    wclk_row row;
    return wclk_row_read(&row, table, index) ? object_json(&row, NULL) : json_null();
}

json_t *wclk_json_table(const wclk_table *table) {
    json_t *array = json_array();
    wclk_row row;
    for (size_t i = 0; i < table->count && array; i++)
        if (wclk_row_read(&row, table, i))
            array = wclk_json_append(array, object_json(&row, NULL));
    return array;
}

/* The writer holds one row of each level at a time, however large the document is. */

typedef struct list_layout {
    const char *before_first;
    const char *between;
    const char *after_last;
} list_layout;

static const list_layout INLINE = {"", ", ", ""};
static const list_layout DOCUMENT = {"\n  ", ",\n  ", "\n"};
static const list_layout ROWS = {"\n    ", ",\n    ", "\n  "};
static const list_layout GROUPS = {"\n      ", ",\n      ", ""};

/* Takes the reference. */
static wclk_status write_value(FILE *out, json_t *value) {
    if (!value)
        return wclk_out_of_memory();
    (void)json_dumpf(value, out, DUMP_FLAGS);
    json_decref(value);
    return WCLK_OK;
}

static wclk_status write_buckets(FILE *out, const wclk_histogram *histogram, bool in_ps) {
    const char *separator = "";
    wclk_bucket bucket;
    (void)fputc('[', out);
    for (uint32_t cursor = 0; histogram && wclk_histogram_next(histogram, &cursor, &bucket); separator = ", ") {
        (void)fputs(separator, out);
        if (in_ps)
            WCLK_TRY(write_value(out, json_pack("[ffo]", (double)bucket.low / 1000, (double)bucket.high / 1000,
                                                wclk_json_count(bucket.count))));
        else /* past INT64_MAX a number needs a fraction, or Jansson would refuse to read it */
            (void)fprintf(out,
                          bucket.high <= INT64_MAX && bucket.count <= INT64_MAX
                              ? "[%" PRIu64 ", %" PRIu64 ", %" PRIu64 "]"
                              : "[%" PRIu64 ".0, %" PRIu64 ".0, %" PRIu64 ".0]",
                          bucket.low, bucket.high, bucket.count);
    }
    (void)fputc(']', out);
    return WCLK_OK;
}

static wclk_status write_object(FILE *out, const wclk_row *row, const wclk_cell *parent, const list_layout *layout);

static wclk_status write_rows(FILE *out, const wclk_table *table, const list_layout *layout) {
    size_t written = 0;
    wclk_row row;
    (void)fputc('[', out);
    for (size_t i = 0; i < table->count; i++)
        if (wclk_row_read(&row, table, i)) {
            (void)fputs(written++ ? layout->between : layout->before_first, out);
            WCLK_TRY(write_object(out, &row, NULL, &INLINE));
        }
    (void)fprintf(out, "%s]", written ? layout->after_last : "");
    return WCLK_OK;
}

static wclk_status write_object(FILE *out, const wclk_row *row, const wclk_cell *parent, const list_layout *layout) {
    size_t written = 0;
    const list_layout *tables = layout == &DOCUMENT ? &ROWS : &INLINE;
    (void)fputc('{', out);
    for (const wclk_cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (!is_member(cell, parent))
            continue;
        (void)fprintf(out, "%s\"%s\": ", written++ ? layout->between : layout->before_first, cell->key);
        if (is_struct(cell))
            WCLK_TRY(write_object(out, row, cell, &INLINE));
        else if (is_table(cell))
            WCLK_TRY(write_rows(out, &cell->table, cell->type == WCLK_TYPE_GROUPS ? &GROUPS : tables));
        else if (cell->type == WCLK_TYPE_BUCKETS)
            WCLK_TRY(write_buckets(out, cell->buckets.histogram, cell->buckets.in_ps));
        else
            WCLK_TRY(write_value(out, value_json(cell)));
    }
    (void)fprintf(out, "%s}", layout->after_last);
    return WCLK_OK;
}

wclk_status wclk_write_json(FILE *out, const wclk_table *document) {
    wclk_row row;
    (void)wclk_row_read(&row, document, 0);
    WCLK_TRY(write_object(out, &row, NULL, &DOCUMENT));
    (void)fputc('\n', out);
    return WCLK_OK;
}
