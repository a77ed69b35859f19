#include "arrow/feed.h"

#include "arrow/export.h"
#include "core/limits.h"
#include "table/escape.h"

#include <string.h>

/* With a slice to spare, a batch of spans fills three huge pages. */
enum { BATCH_ROWS = 58000 };

/* Names are told apart as they are written, since pandas refuses a dictionary that has one twice. */
wclk_status wclk_feed_intern(wclk_feed *feed, size_t column, const char *text, uint32_t *index) {
    wclk_feed_dictionary *dictionary = &feed->dictionaries[column];
    char *valid = wclk_escaped(text, WCLK_ESCAPE_INVALID);
    wclk_status status = valid ? WCLK_OK : wclk_out_of_memory();
    if (valid && !wclk_map_get(&dictionary->places, valid, strlen(valid) + 1, index)) {
        *index = (uint32_t)dictionary->texts->rows++;
        status = wclk_arrow_set_text(dictionary->texts->columns, *index, valid);
        if (status == WCLK_OK)
            status = wclk_map_put(&dictionary->places, valid, strlen(valid) + 1, *index);
    }
    free(valid);
    return status;
}

static wclk_status fill(wclk_feed *feed) {
    const wclk_feed_kind *kind = feed->kind;
    while (feed->batch->rows < BATCH_ROWS && !feed->is_scanned) {
        const wclk_status status = wclk_scanner_step(feed->scanner);
        feed->is_scanned = status == WCLK_DONE;
        WCLK_TRY(feed->is_scanned ? WCLK_OK : status);
    }
    while (feed->batch->rows < BATCH_ROWS)
        WCLK_TRY(kind->add_rest ? kind->add_rest(feed) : WCLK_DONE);
    return WCLK_OK;
}

/* Takes back the batch before last if the consumer has done with it, since fresh pages cost as much as filling them. */
static wclk_status begin_batch(wclk_feed *feed) {
    const wclk_feed_kind *kind = feed->kind;
    wclk_arrow_batch *old = feed->earlier_batch;
    feed->earlier_batch = feed->batch;
    feed->batch = NULL;
    if (old && old->references == 1) {
        wclk_arrow_batch_clear(feed->batch = old);
        return WCLK_OK;
    }
    wclk_arrow_batch_drop(old);
    WCLK_TRY(wclk_arrow_batch_new(&feed->batch, kind->fields, kind->field_count, BATCH_ROWS + WCLK_BATCH_SPANS,
                                  feed->earlier_batch && !feed->is_scanned));
    for (size_t i = 0; i < kind->field_count; i++)
        feed->batch->columns[i].dictionary = wclk_arrow_batch_share(feed->dictionaries[i].texts);
    return WCLK_OK;
}

static wclk_status next_batch(void *context, wclk_arrow_batch **batch) {
    wclk_feed *feed = context;
    WCLK_TRY(begin_batch(feed));
    *batch = wclk_arrow_batch_share(feed->batch);
    const wclk_status status = fill(feed);
    return status == WCLK_DONE && (*batch)->rows > 0 ? WCLK_OK : status;
}

static void close_feed(void *context) {
    wclk_feed *feed = context;
    wclk_scanner_close(feed->scanner);
    wclk_arrow_batch_drop(feed->batch);
    wclk_arrow_batch_drop(feed->earlier_batch);
    if (feed->state && feed->kind->free_state)
        feed->kind->free_state(feed->state);
    free(feed->state);
    for (size_t i = 0; i < WCLK_FEED_COLUMNS; i++) {
        wclk_arrow_batch_drop(feed->dictionaries[i].texts);
        wclk_map_free(&feed->dictionaries[i].places);
    }
    wclk_request_free(&feed->request);
    wclk_arrow_input_drop(feed->input);
    free(feed);
}

static wclk_status start(wclk_feed *feed) {
    static const wclk_arrow_field text = {"", WCLK_ARROW_TEXT};
    const wclk_feed_kind *kind = feed->kind;
    feed->options = (wclk_scan_options){.filter = &feed->request.filter, .timers = true};
    feed->visitor = (wclk_visitor){feed, kind->launch, kind->slice};
    WCLK_TRY(wclk_filter_check(&feed->request.filter, &feed->recording->catalog));
    WCLK_TRY(wclk_scanner_open(&feed->scanner, feed->recording, &feed->options, &feed->visitor));
    for (size_t i = 0; i < kind->field_count; i++)
        if (kind->fields[i].type == WCLK_ARROW_DICTIONARY)
            WCLK_TRY(wclk_arrow_batch_new(&feed->dictionaries[i].texts, &text, 1, WCLK_MAX_TABLE_ROWS, false));
    feed->state = calloc(1, kind->state_bytes);
    return feed->state ? kind->start(feed) : wclk_out_of_memory();
}

wclk_status wclk_feed_open(struct ArrowArrayStream *stream, const wclk_feed_kind *kind, wclk_arrow_input *input,
                           wclk_request *request) {
    wclk_feed *feed = malloc(sizeof *feed);
    if (!feed)
        return wclk_out_of_memory();
    *feed = (wclk_feed){.kind = kind,
                        .recording = input->dataset.recording,
                        .request = *request,
                        .input = wclk_arrow_input_share(input)};
    *request = (wclk_request){0};
    const wclk_status status = start(feed);
    if (status != WCLK_OK) {
        close_feed(feed);
        return status;
    }
    return wclk_arrow_export(&(wclk_arrow_source){kind->fields, kind->field_count, feed, next_batch, close_feed},
                             stream);
}
