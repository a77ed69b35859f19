/* Turns a scan into batches, one for each that the consumer asks for, so that memory does not grow. */
#ifndef WCLK_ARROW_FEED_H
#define WCLK_ARROW_FEED_H

#include "arrow/batch.h"
#include "arrow/input.h"
#include "arrow/request.h"

enum { WCLK_FEED_COLUMNS = 19 };

typedef struct wclk_feed wclk_feed;

/* The visitor's functions get the wclk_feed. Each call adds at most WCLK_BATCH_SPANS rows to its batch. */
typedef struct wclk_feed_kind {
    const wclk_arrow_field *fields;
    size_t field_count;
    size_t state_bytes;
    wclk_status (*start)(wclk_feed *feed);
    wclk_status (*launch)(void *feed, const wclk_launch *launch);
    wclk_status (*slice)(void *feed, const wclk_slice *slice);
    wclk_status (*add_rest)(wclk_feed *feed); /* after the scan, until it gives WCLK_DONE; may be NULL */
    void (*free_state)(void *state);          /* what it points to; may be NULL */
} wclk_feed_kind;

typedef struct wclk_feed_dictionary {
    wclk_arrow_batch *texts;
    wclk_map places;
} wclk_feed_dictionary;

struct wclk_feed {
    const wclk_feed_kind *kind;
    const wclk_recording *recording;
    wclk_request request;
    void *state; /* zeroed at the start */
    wclk_arrow_batch *batch;
    /* The rest is private. */
    wclk_arrow_batch *earlier_batch;
    wclk_arrow_input *input;
    wclk_feed_dictionary dictionaries[WCLK_FEED_COLUMNS];
    wclk_scan_options options;
    wclk_visitor visitor;
    wclk_scanner *scanner;
    bool is_scanned;
};

/* It takes the request over, and leaves it empty. The stream has read all the names that it needs when this returns. */
wclk_status wclk_feed_open(struct ArrowArrayStream *stream, const wclk_feed_kind *kind, wclk_arrow_input *input,
                           wclk_request *request);

/* For `start`: the index of `text` in a column's dictionary, to which it is added if it is new. */
wclk_status wclk_feed_intern(wclk_feed *feed, size_t column, const char *text, uint32_t *index);

extern const wclk_feed_kind wclk_span_feed;
extern const wclk_feed_kind wclk_launch_feed;

#endif
