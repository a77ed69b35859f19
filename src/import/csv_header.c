#include "import/csv_header.h"

#include "core/array.h"
#include "core/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CYCLES_TO_TIME = WCLK_CSV_COLUMN_START_NS - WCLK_CSV_COLUMN_START };

typedef struct column_name {
    const char *key;
    wclk_csv_column column;
    const char *role_prefix;
} column_name;

// clang-format off
#define OWN(key, column) {key, WCLK_CSV_COLUMN_##column, NULL}
static const column_name own_names[] = {
    OWN("kernel", KERNEL), OWN("section", SECTION), OWN("file", FILE), OWN("line", LINE), OWN("kind", KIND),
    OWN("rank", RANK), OWN("device", DEVICE), OWN("launch", LAUNCH), OWN("block", BLOCK), OWN("warp", WARP),
    OWN("sm", SM), OWN("slot", SLOT), OWN("role", ROLE), OWN("value", VALUE), OWN("mixed", MIXED),
    OWN("start", START), OWN("startcycles", START), OWN("end", END), OWN("endcycles", END), OWN("cycles", CYCLES),
    OWN("startns", START_NS), OWN("endns", END_NS), OWN("ns", NS)};
// clang-format on

/* Of two for one column, the earlier wins. A time's key is followed by its unit. "Time" is not among them: in both
 * profilers' summaries it is a sum over calls. */
static const column_name other_names[] = {
    {"name", WCLK_CSV_COLUMN_SECTION, NULL},
    {"kernelname", WCLK_CSV_COLUMN_SECTION, NULL},
    {"devid", WCLK_CSV_COLUMN_DEVICE, NULL},
    {"strm", WCLK_CSV_COLUMN_ROLE, "stream "},
    {"stream", WCLK_CSV_COLUMN_ROLE, "stream "},
    {"tid", WCLK_CSV_COLUMN_ROLE, "thread "},
    {"start", WCLK_CSV_COLUMN_START_NS, NULL},
    {"kernelstart", WCLK_CSV_COLUMN_START_NS, NULL},
    {"projectedstart", WCLK_CSV_COLUMN_START_NS, NULL},
    {"end", WCLK_CSV_COLUMN_END_NS, NULL},
    {"duration", WCLK_CSV_COLUMN_NS, NULL},
    {"kerneldur", WCLK_CSV_COLUMN_NS, NULL},
    {"projectedduration", WCLK_CSV_COLUMN_NS, NULL},
    {"", WCLK_CSV_COLUMN_NS, NULL},
};

/* "Start (ns)", "start-ns" and "startNs" have one key. */
static wclk_csv_title key_of(const char *title) {
    static const char mu[] = "\u03bc"; /* the micro sign folds to it */
    wclk_csv_title key = {""};
    char *folded = wclk_text_fold(title);
    size_t kept = 0;
    for (const char *at = folded ? folded : title; *at && kept + 1 < sizeof key.text; at++) {
        if (strncmp(at, mu, strlen(mu)) == 0)
            key.text[kept++] = 'u';
        else if (isalnum((unsigned char)*at) || *at == '%' || *at == '/')
            key.text[kept++] = (char)tolower((unsigned char)*at);
    }
    free(folded);
    return key;
}

static wclk_csv_unit unit_of_key(const char *key) {
    static const struct {
        wclk_csv_unit unit;
        const char *names[3];
    } units[] = {{WCLK_CSV_IN_CYCLES, {"cycles", "cyc", "clocks"}},
                 {WCLK_CSV_IN_NS, {"ns", "nsec", "nanoseconds"}},
                 {WCLK_CSV_IN_US, {"us", "usec", "microseconds"}},
                 {WCLK_CSV_IN_MS, {"ms", "msec", "milliseconds"}},
                 {WCLK_CSV_IN_S, {"s", "sec", "seconds"}}};
    for (size_t i = 0; i < WCLK_COUNT(units); i++)
        for (size_t j = 0; j < WCLK_COUNT(units[i].names); j++)
            if (strcmp(key, units[i].names[j]) == 0)
                return units[i].unit;
    return WCLK_CSV_NO_UNIT;
}

wclk_csv_unit wclk_csv_unit_named(const char *text) {
    return unit_of_key(key_of(text).text);
}

void wclk_csv_header_add(wclk_csv_header *header, const char *title, size_t length) {
    if (header->field_count == WCLK_CSV_MAX_FIELDS)
        return;
    size_t index = header->field_count++;
    wclk_text_trim(&title, &length);
    (void)snprintf(header->titles[index].text, WCLK_CSV_TITLE_BYTES, "%.*s", (int)length, length ? title : "");
    header->keys[index] = key_of(header->titles[index].text);
    header->column_of[index] = WCLK_CSV_COLUMN_COUNT;
}

static void assign(wclk_csv_header *header, size_t index, wclk_csv_column column, wclk_csv_unit unit) {
    if (header->column_of[index] != WCLK_CSV_COLUMN_COUNT)
        header->fields[header->column_of[index]] = 0;
    if (header->fields[column])
        header->repeated_field = index + 1;
    header->column_of[index] = (uint8_t)column;
    header->fields[column] = index + 1;
    header->units[column] = unit;
    header->needed_fields = index < header->needed_fields ? header->needed_fields : index + 1;
}

/* The start, end or duration that `column` is, in `unit`. */
static wclk_csv_column column_in(wclk_csv_column column, wclk_csv_unit unit) {
    wclk_csv_column in_cycles = column >= WCLK_CSV_COLUMN_START_NS ? column - CYCLES_TO_TIME : column;
    return unit == WCLK_CSV_IN_CYCLES ? in_cycles : in_cycles + CYCLES_TO_TIME;
}

static wclk_csv_column own_column(const char *key) {
    for (size_t i = 0; i < WCLK_COUNT(own_names); i++)
        if (strcmp(key, own_names[i].key) == 0)
            return own_names[i].column;
    return WCLK_CSV_COLUMN_COUNT;
}

static bool is_complete(const wclk_csv_header *header) {
    const size_t *fields = header->fields;
    return fields[WCLK_CSV_COLUMN_SECTION] && (fields[WCLK_CSV_COLUMN_CYCLES] || fields[WCLK_CSV_COLUMN_NS] ||
                                               (fields[WCLK_CSV_COLUMN_START] && fields[WCLK_CSV_COLUMN_END]) ||
                                               (fields[WCLK_CSV_COLUMN_START_NS] && fields[WCLK_CSV_COLUMN_END_NS]));
}

static void assign_other(wclk_csv_header *header, const column_name *name, size_t index) {
    const char *key = header->keys[index].text;
    if (header->column_of[index] != WCLK_CSV_COLUMN_COUNT || !*key || strncmp(key, name->key, strlen(name->key)) != 0)
        return;
    const char *rest = key + strlen(name->key);
    bool is_time = name->column >= WCLK_CSV_COLUMN_START;
    wclk_csv_unit unit = is_time ? unit_of_key(rest) : WCLK_CSV_NO_UNIT;
    if (*rest && unit == WCLK_CSV_NO_UNIT)
        return;
    wclk_csv_column column = is_time ? column_in(name->column, unit) : name->column;
    size_t taken = header->fields[column];
    if (taken && strcmp(header->keys[taken - 1].text, key) != 0)
        return;
    assign(header, index, column, unit);
    header->role_prefix = name->role_prefix ? name->role_prefix : header->role_prefix;
    header->has_duration_title |= column == WCLK_CSV_COLUMN_NS && *name->key;
}

static void assign_others(wclk_csv_header *header) {
    for (size_t i = 0; i < WCLK_COUNT(other_names); i++)
        for (size_t index = 0; index < header->field_count; index++)
            assign_other(header, &other_names[i], index);
    /* Beside a duration in time, a bare "Start" is a time too, whose unit is still to come. */
    for (size_t index = 0; index < header->field_count; index++) {
        const char *key = header->keys[index].text;
        if (header->has_duration_title && !header->fields[WCLK_CSV_COLUMN_CYCLES] &&
            (strcmp(key, "start") == 0 || strcmp(key, "end") == 0))
            assign(header, index, column_in(own_column(key), WCLK_CSV_NO_UNIT), WCLK_CSV_NO_UNIT);
        header->is_nvprof_gpu_trace |= strcmp(key, "registersperthread") == 0;
    }
}

/* Other titles count only where our own are not enough, so an extra column can have any name. */
bool wclk_csv_header_resolve(wclk_csv_header *header) {
    memset(header->fields, 0, sizeof header->fields);
    header->needed_fields = header->repeated_field = 0;
    header->has_duration_title = header->is_nvprof_gpu_trace = false;
    header->role_prefix = "";
    for (size_t index = 0; index < header->field_count; index++) {
        wclk_csv_column column = own_column(header->keys[index].text);
        if (column != WCLK_CSV_COLUMN_COUNT)
            assign(header, index, column, column >= WCLK_CSV_COLUMN_START_NS ? WCLK_CSV_IN_NS : WCLK_CSV_IN_CYCLES);
    }
    if (!is_complete(header))
        assign_others(header);
    return is_complete(header);
}

/* Times come first, and their first digit settles nearly every row. */
bool wclk_csv_header_is_repeated(const wclk_csv_header *header, char *const *cells) {
    for (size_t column = WCLK_CSV_COLUMN_COUNT; column-- > 0;) {
        if (!header->fields[column])
            continue;
        if (!*cells[column] || isdigit((unsigned char)*cells[column]))
            return false;
        wclk_csv_title key = key_of(cells[column]);
        if (strcmp(key.text, header->keys[header->fields[column] - 1].text) != 0 && own_column(key.text) != column)
            return false;
    }
    return true;
}

static bool is_placeholder(const char *cell) {
    return !*cell || (*cell == '-' && !cell[1]);
}

bool wclk_csv_header_take_units(wclk_csv_header *header, char *const *cells, bool is_first_row) {
    if (!is_placeholder(cells[WCLK_CSV_COLUMN_SECTION]))
        return false;
    for (size_t column = 0; column < WCLK_CSV_COLUMN_START; column++)
        if (isdigit((unsigned char)*cells[column]))
            return false;
    wclk_csv_unit units[WCLK_CSV_COLUMN_COUNT];
    size_t fields[WCLK_CSV_COLUMN_COUNT] = {0};
    bool has_unit = false;
    for (size_t column = WCLK_CSV_COLUMN_START; column < WCLK_CSV_COLUMN_COUNT; column++) {
        if (is_placeholder(cells[column]))
            continue;
        units[column] = wclk_csv_unit_named(cells[column]);
        if (units[column] == WCLK_CSV_NO_UNIT)
            return false;
        fields[column] = header->fields[column];
        has_unit = true;
    }
    for (wclk_csv_column column = WCLK_CSV_COLUMN_START; column < WCLK_CSV_COLUMN_COUNT; column++)
        if (fields[column])
            assign(header, fields[column] - 1, column_in(column, units[column]), units[column]);
    return has_unit || is_first_row;
}
