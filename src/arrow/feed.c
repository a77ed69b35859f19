#include "arrow/feed.h"

#include "arrow/export.h"
#include "core/limits.h"
#include "table/escape.h"

#include <sched.h>
#include <string.h>

/* A full block of spans unpacks to more than a part's bytes, so it makes a batch of its own. */
enum { PART_BYTES = 256 << 10, MOST_WORKERS = 8 };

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

/* With rows to spare, since the next batch may be a little longer. */
static wclk_status find_constant(wclk_feed_worker *worker, size_t column, size_t rows, uint64_t number) {
    wclk_arrow_batch **constant = &worker->constants[column];
    if (*constant && (*constant)->most_rows >= rows && worker->constant_numbers[column] == number)
        return WCLK_OK;
    const wclk_arrow_layout layout = {&worker->feed->fields[column], 1, .most_rows = rows + rows / 8};
    wclk_arrow_batch_drop(*constant);
    *constant = NULL;
    WCLK_TRY(wclk_arrow_batch_new(constant, &layout, NULL));
    worker->constant_numbers[column] = number;
    const bool is_bool = layout.fields->type == WCLK_ARROW_BOOL;
    return is_bool ? WCLK_OK : wclk_arrow_fill((*constant)->columns, 0, layout.most_rows, number);
}

static bool is_released(const wclk_arrow_batch *batch) {
    return batch && batch->references == 1;
}

/* A consumer often holds one batch while it asks for the next, so a worker remembers two. */
static wclk_status replace_batch(wclk_feed_worker *worker, const wclk_arrow_layout *layout) {
    wclk_arrow_batch *old = worker->batch;
    if (!is_released(old)) {
        old = worker->earlier_batch;
        worker->earlier_batch = worker->batch;
    }
    worker->batch = NULL;
    const wclk_status status = wclk_arrow_batch_new(&worker->batch, layout, is_released(old) ? old : NULL);
    wclk_arrow_batch_drop(old);
    return status;
}

wclk_status wclk_feed_new_batch(wclk_feed_worker *worker, size_t rows, const wclk_feed_constants *constants,
                                wclk_arrow_column **columns) {
    const wclk_feed *feed = worker->feed;
    wclk_arrow_batch *lenders[WCLK_FEED_COLUMNS] = {0};
    for (size_t i = 0; i < feed->kind->field_count; i++) {
        if (constants->is_constant[i]) {
            WCLK_TRY(find_constant(worker, i, rows, constants->numbers[i]));
            lenders[i] = worker->constants[i];
        }
    }
    WCLK_TRY(replace_batch(worker, &(wclk_arrow_layout){feed->fields, feed->kind->field_count, rows, lenders}));
    for (size_t i = 0; i < feed->kind->field_count; i++)
        worker->batch->columns[i].dictionary = wclk_arrow_batch_share(feed->dictionaries[i].texts);
    worker->batch->rows = rows;
    worker->has_new_batch = true;
    *columns = worker->batch->columns;
    return WCLK_OK;
}

static wclk_status read_part(void *item) {
    wclk_feed_worker *worker = item;
    WCLK_TRY(wclk_scanner_read(worker->scanner, &worker->part));
    return worker->feed->kind->flush(worker, false);
}

static wclk_status read_parts(wclk_feed *feed) {
    size_t count = 0;
    for (; count < feed->worker_count; count++) {
        const wclk_status status = wclk_cursor_split(&feed->cursor, PART_BYTES, &feed->workers[count].part);
        if (status == WCLK_DONE)
            break;
        WCLK_TRY(status);
    }
    if (count > 0)
        return wclk_thread_pool_run(feed->threads, read_part, feed->workers, count, sizeof *feed->workers);
    feed->is_scanned = true;
    wclk_thread_pool_free(feed->threads); /* the consumer may keep the stream for long */
    feed->threads = NULL;
    return feed->kind->flush(feed->workers, true);
}

/* Reads on until a worker has a new batch. Gives WCLK_DONE if there are no more. */
static wclk_status find_batch(wclk_feed *feed, wclk_feed_worker **holder) {
    for (;;) {
        for (*holder = feed->workers; *holder < feed->workers + feed->worker_count; (*holder)++)
            if ((*holder)->has_new_batch)
                return WCLK_OK;
        WCLK_TRY(feed->is_scanned ? WCLK_DONE : read_parts(feed));
    }
}

static wclk_status next_batch(void *feed, wclk_arrow_batch **batch) {
    wclk_feed_worker *holder = NULL;
    WCLK_TRY(find_batch(feed, &holder));
    holder->has_new_batch = false;
    *batch = wclk_arrow_batch_share(holder->batch);
    return WCLK_OK;
}

/* At the opening, since a failure in the middle of a stream loses its status. */
static wclk_status check_filters_leave_rows(wclk_feed *feed) {
    const wclk_filter *filter = &feed->request.filter;
    wclk_feed_worker *holder = NULL;
    if (!filter->kernels.count && !filter->sections.count && !wclk_filter_picks_tracks(filter))
        return WCLK_OK;
    const wclk_status status = find_batch(feed, &holder);
    if (status != WCLK_DONE)
        return status;
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "no %s passes all the filters. The table of sections, by launch, sm, block or warp, lists the "
                     "numbers that the input has.",
                     feed->kind->row_name);
}

static void close_worker(wclk_feed_worker *worker) {
    wclk_scanner_close(worker->scanner);
    wclk_cursor_close(&worker->part);
    wclk_arrow_batch_drop(worker->batch);
    wclk_arrow_batch_drop(worker->earlier_batch);
    for (size_t i = 0; i < WCLK_FEED_COLUMNS; i++)
        wclk_arrow_batch_drop(worker->constants[i]);
    if (worker->stage)
        worker->feed->kind->free_stage(worker->stage);
    free(worker->stage);
}

static void close_feed(void *context) {
    wclk_feed *feed = context;
    wclk_thread_pool_free(feed->threads);
    for (size_t i = 0; i < feed->worker_count; i++)
        close_worker(&feed->workers[i]);
    wclk_cursor_close(&feed->cursor);
    free(feed->state);
    for (size_t i = 0; i < WCLK_FEED_COLUMNS; i++) {
        wclk_arrow_batch_drop(feed->dictionaries[i].texts);
        wclk_map_free(&feed->dictionaries[i].places);
    }
    wclk_request_free(&feed->request);
    wclk_arrow_input_drop(feed->input);
    free(feed);
}

static wclk_status open_worker(const wclk_feed *feed, wclk_feed_worker *worker) {
    worker->feed = feed;
    worker->visitor = (wclk_visitor){worker, feed->kind->launch, feed->kind->slice};
    WCLK_TRY(wclk_scanner_open(&worker->scanner, feed->recording, &feed->options, &worker->visitor));
    worker->stage = calloc(1, feed->kind->stage_bytes);
    return worker->stage ? WCLK_OK : wclk_out_of_memory();
}

/* Indices are no narrower than 16 bits even for a few names, so that the tables of different runs can be joined. */
static wclk_status make_dictionaries(wclk_feed *feed) {
    static const wclk_arrow_field text = {"", WCLK_ARROW_TEXT};
    static const wclk_arrow_layout texts = {&text, 1, .most_rows = WCLK_MAX_TABLE_ROWS};
    const wclk_feed_kind *kind = feed->kind;
    memcpy(feed->fields, kind->fields, kind->field_count * sizeof *kind->fields);
    for (size_t i = 0; i < kind->field_count; i++)
        if (kind->fields[i].type == WCLK_ARROW_DICTIONARY)
            WCLK_TRY(wclk_arrow_batch_new(&feed->dictionaries[i].texts, &texts, NULL));
    feed->state = calloc(1, kind->state_bytes);
    WCLK_TRY(feed->state ? kind->start(feed) : wclk_out_of_memory());
    for (size_t i = 0; i < kind->field_count; i++)
        if (feed->dictionaries[i].texts && feed->dictionaries[i].texts->rows > INT16_MAX)
            feed->fields[i].type = WCLK_ARROW_LONG_DICTIONARY;
    return WCLK_OK;
}

static wclk_status start(wclk_feed *feed) {
    feed->options = (wclk_scan_options){.filter = &feed->request.filter, .timers = true};
    if (feed->kind->needs_one_worker || wclk_scan_follows_warps(&feed->options))
        feed->worker_count = 1;
    WCLK_TRY(wclk_filter_check(&feed->request.filter, &feed->recording->catalog));
    for (size_t i = 0; i < feed->worker_count; i++)
        WCLK_TRY(open_worker(feed, &feed->workers[i]));
    if (!(feed->threads = wclk_thread_pool_new()))
        return wclk_out_of_memory();
    feed->cursor.recording = feed->recording;
    WCLK_TRY(wclk_cursor_start(&feed->cursor));
    WCLK_TRY(make_dictionaries(feed));
    return check_filters_leave_rows(feed);
}

static size_t most_workers(void) {
    cpu_set_t cores;
    const bool is_few = sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) < MOST_WORKERS;
    return is_few ? (size_t)CPU_COUNT(&cores) : MOST_WORKERS;
}

wclk_status wclk_feed_open(struct ArrowArrayStream *stream, const wclk_feed_kind *kind, wclk_arrow_input *input,
                           wclk_request *request) {
    const size_t worker_count = most_workers();
    wclk_feed *feed = calloc(1, sizeof *feed + worker_count * sizeof *feed->workers);
    if (!feed)
        return wclk_out_of_memory();
    feed->kind = kind;
    feed->recording = input->dataset.recording;
    feed->request = *request;
    feed->input = wclk_arrow_input_share(input);
    feed->worker_count = worker_count;
    *request = (wclk_request){0};
    const wclk_status status = start(feed);
    if (status != WCLK_OK) {
        close_feed(feed);
        return status;
    }
    return wclk_arrow_export(&(wclk_arrow_source){feed->fields, kind->field_count, feed, next_batch, close_feed},
                             stream);
}
