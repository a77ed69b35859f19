/* Typed tables: what every verb gives and every format writes.
 *
 * A table stores no cells. It points at an array of an analysis's own structs, and a function turns one of them into a
 * row when a writer asks. One WCLK_PUT in that function gives a column's key, heading, type and value, for all formats:
 *
 *     static void put_warp(wclk_row *row, const void *item) {
 *         const warp *it = item;
 *         WCLK_PUT(row, "sm", "SM", WCLK_TYPE_ID, wclk_known_32(it->sm));
 *     }
 *
 * The function puts the same columns in every row. To learn the columns, even of an empty table, a writer asks for a
 * blank row: `item` is then zeroed, and no value is evaluated. */
#ifndef WCLK_TABLE_TABLE_H
#define WCLK_TABLE_TABLE_H

#include "core/catalog.h"
#include "core/histogram.h"
#include "core/span.h"

#include <math.h>

typedef enum wclk_type {
    /* Integers. */
    WCLK_TYPE_ID, /* shown without commas, so that it can be typed into a filter */
    WCLK_TYPE_COUNT,
    WCLK_TYPE_WHOLE_NS,
    /* Doubles. */
    WCLK_TYPE_REAL,
    WCLK_TYPE_FINE, /* shown with a third decimal */
    WCLK_TYPE_SHARE,
    WCLK_TYPE_NS,
    WCLK_TYPE_BOOL,
    /* Strings. */
    WCLK_TYPE_WORD,   /* one of our own, which needs no quoting */
    WCLK_TYPE_TEXT,   /* a user's */
    WCLK_TYPE_KERNEL, /* a user's that can fill a line, so people see it last */
    /* The rest have no column of their own in a flat table (flat.h). */
    WCLK_TYPE_STRUCT,   /* flat, member `count` of `before` is `before_count` */
    WCLK_TYPE_UNIT,     /* a struct too, but flat, member `p50` of `cycles` is `p50_cycles` */
    WCLK_TYPE_TABLE,    /* a list of rows */
    WCLK_TYPE_WARNINGS, /* the table that wclk_put_warnings makes */
    WCLK_TYPE_SUBROWS,  /* likewise, but a flat table has a row for each; at most one in a row */
    WCLK_TYPE_GROUPS,   /* subrows that JSON puts on a line each, and leaves out if there are none */
    WCLK_TYPE_BUCKETS,  /* a histogram, as a list of [lowest, highest, count] */
    WCLK_TYPE_LINES,    /* a string, as a list of its lines */
    WCLK_TYPE_BITS      /* a 32-bit mask, as a list of the bits that are set */
} wclk_type;

/* Flags to add to a type. Those of a struct hold for its members. */
enum {
    WCLK_TYPE_MASK = 0xff,
    WCLK_NO_JSON = 1 << 8,
    WCLK_NO_CSV = 1 << 9,
    WCLK_FOR_PEOPLE = WCLK_NO_JSON | WCLK_NO_CSV,
    WCLK_FAINT = 1 << 10 /* dim in a terminal */
};

enum { WCLK_MAX_COLUMNS = 192, WCLK_MAX_ITEM_BYTES = 2048 };

typedef struct wclk_row wclk_row;

/* It borrows everything that it points to. Threads may share it. */
typedef struct wclk_table {
    void (*put)(wclk_row *row, const void *item);
    const void *context;
    const void *items; /* may be NULL if `put` goes by the row's index */
    size_t item_bytes;
    size_t count;
    const void *parent; /* of a nested table: the item that holds it */
    /* The flat names or structs that come first, as "kernel|count|cycles". NULL keeps the order of `put`. */
    const char *csv_order;
    const char *text_order; /* for Markdown too */
    size_t shown_rows;      /* unless 0, the most that text and Markdown show */
} wclk_table;

/* A table's first five members, for its initializer. */
#define WCLK_ROWS(function, with, first, how_many)                                                                     \
    .put = (function), .context = (with), .items = (first), .item_bytes = sizeof *(first), .count = (how_many)

typedef struct wclk_cell {
    const char *key;
    const char *label; /* the heading for people; NULL keeps the column out of text and Markdown */
    wclk_type type;
    unsigned flags;
    bool is_null;
    const char *if_null;            /* what people see then; NULL for "-" */
    const struct wclk_cell *parent; /* the struct that it is a member of, or NULL */
    union {
        long double number; /* holds every 64-bit integer and every double exactly */
        const char *text;
        wclk_table table;
        struct {
            const wclk_histogram *histogram; /* NULL for no buckets */
            bool in_ps;                      /* then its bounds are written in nanoseconds */
        } buckets;
    };
} wclk_cell;

/* Its cells point at each other, so do not copy it. */
struct wclk_row {
    const wclk_table *table;
    size_t index;
    bool is_blank;
    bool is_null;    /* it is blank, or the open struct is null */
    bool is_skipped; /* `put` may set this to leave the item out */
    const wclk_cell *open;
    size_t count;
    wclk_cell cells[WCLK_MAX_COLUMNS];
};

#define WCLK_BLANK_ROW SIZE_MAX

/* Fills `row` from the item at `index`, or as a blank row. Returns false if the table skips that item. */
bool wclk_row_read(wclk_row *row, const wclk_table *table, size_t index);

/* Appends a number or a string, and gives its cell. NaN and NULL are null. `value` is not evaluated in a blank row or
 * a null struct. */
#define WCLK_PUT(row, key, label, type, value)                                                                         \
    _Generic((value), const char *: wclk_put_text, char *: wclk_put_text, default: wclk_put_number)(                   \
        row, key, label, type, (row)->is_null ? 0 : (value))

wclk_cell *wclk_put_number(wclk_row *row, const char *key, const char *label, unsigned type, long double number);
wclk_cell *wclk_put_text(wclk_row *row, const char *key, const char *label, unsigned type, const char *text);
void wclk_put_table(wclk_row *row, const char *key, const char *label, unsigned type, const wclk_table *table);
void wclk_put_buckets(wclk_row *row, const wclk_histogram *histogram, bool in_ps);
void wclk_put_warnings(wclk_row *row, const wclk_diagnostic *warnings, size_t count);

/* The cells between these two are a struct's members. The struct is null if `value` is NULL. Its label, if it has one,
 * follows each member's. */
void wclk_open_struct(wclk_row *row, const char *key, const char *label, unsigned type, const void *value);
void wclk_close_struct(wclk_row *row);

static inline bool wclk_type_is_integer(wclk_type type) {
    return type <= WCLK_TYPE_WHOLE_NS;
}

static inline bool wclk_type_is_string(wclk_type type) {
    return type >= WCLK_TYPE_WORD && type <= WCLK_TYPE_KERNEL;
}

/* These turn each way of saying "unknown" into null. */
static inline long double wclk_known(uint64_t number) {
    return number == WCLK_UNKNOWN_64 ? (long double)NAN : (long double)number;
}

static inline long double wclk_known_32(uint32_t number) {
    return wclk_known(number == WCLK_UNKNOWN_32 ? WCLK_UNKNOWN_64 : number);
}

static inline long double wclk_nonzero(uint64_t number) {
    return wclk_known(number ? number : WCLK_UNKNOWN_64);
}

static inline const char *wclk_nonempty(const char *text) {
    return text && *text ? text : NULL;
}

#endif
