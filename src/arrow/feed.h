/* Turns a scan into batches, a few at a time as the consumer asks, so that memory does not grow. Each worker takes a
 * part of the recording, stages its rows, and makes a batch of just their size. Their threads sleep between the
 * consumer's calls. */
#ifndef WCLK_ARROW_FEED_H
#define WCLK_ARROW_FEED_H

#include "arrow/batch.h"
#include "arrow/input.h"
#include "arrow/request.h"
#include "core/parallel.h"

enum { WCLK_FEED_COLUMNS = 19 };

typedef struct wclk_feed wclk_feed;

typedef struct wclk_feed_worker {
    const wclk_feed *feed;
    void *stage; /* zeroed at the start */
    /* The rest is private. */
    wclk_visitor visitor;
    wclk_scanner *scanner;
    wclk_cursor part;
    wclk_arrow_batch *batch;
    wclk_arrow_batch *earlier_batch;
    bool has_new_batch;
    wclk_arrow_batch *constants[WCLK_FEED_COLUMNS]; /* columns of one number, which its batches share */
    uint64_t constant_numbers[WCLK_FEED_COLUMNS];
} wclk_feed_worker;

/* The visitor's functions get the wclk_feed_worker. */
typedef struct wclk_feed_kind {
    const wclk_arrow_field *fields;
    size_t field_count;
    const char *row_name; /* for messages */
    size_t state_bytes;
    size_t stage_bytes;
    bool needs_one_worker;
    wclk_status (*start)(wclk_feed *feed);
    wclk_status (*launch)(void *worker, const wclk_launch *launch);
    wclk_status (*slice)(void *worker, const wclk_slice *slice);
    /* After each part, and once more at the end. It may make one batch; only a lone worker may keep rows back. */
    wclk_status (*flush)(wclk_feed_worker *worker, bool is_end);
    void (*free_stage)(void *stage); /* what it points to */
} wclk_feed_kind;

/* The columns that have one number, or null, in all of a batch's rows. A bool can only be 0. */
typedef struct wclk_feed_constants {
    bool is_constant[WCLK_FEED_COLUMNS];
    uint64_t numbers[WCLK_FEED_COLUMNS]; /* as wclk_arrow_fill takes them */
} wclk_feed_constants;

typedef struct wclk_feed_dictionary {
    wclk_arrow_batch *texts;
    wclk_map places;
} wclk_feed_dictionary;

struct wclk_feed {
    const wclk_feed_kind *kind;
    const wclk_recording *recording;
    wclk_request request;
    void *state; /* zeroed for `start`, and only read after it */
    /* The rest is private. */
    wclk_arrow_input *input;
    wclk_arrow_field fields[WCLK_FEED_COLUMNS];
    wclk_feed_dictionary dictionaries[WCLK_FEED_COLUMNS];
    wclk_scan_options options;
    wclk_cursor cursor;
    bool is_scanned;
    wclk_thread_pool *threads; /* NULL after the scan */
    size_t worker_count;
    wclk_feed_worker workers[];
};

/* It takes the request over, and leaves it empty. The stream has read all the names that it needs when this returns.
 * Filters that leave no row are a failure, so with filters it reads as far as the first. */
wclk_status wclk_feed_open(struct ArrowArrayStream *stream, const wclk_feed_kind *kind, wclk_arrow_input *input,
                           wclk_request *request);

/* For `start`: the index of `text` in a column's dictionary, to which it is added if it is new. */
wclk_status wclk_feed_intern(wclk_feed *feed, size_t column, const char *text, uint32_t *index);

/* For `flush`: the worker's next batch, for the caller to fill but for its constant columns. The worker holds it. */
wclk_status wclk_feed_new_batch(wclk_feed_worker *worker, size_t rows, const wclk_feed_constants *constants,
                                wclk_arrow_column **columns);

extern const wclk_feed_kind wclk_span_feed;
extern const wclk_feed_kind wclk_launch_feed;

#endif
