/* A consumer may move any child out of its parent and release it later, so each node owns what it points to. */
#include "arrow/export.h"

#include "table/escape.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A dictionary takes the place of a column's one child. */
typedef struct schema_node {
    char name[sizeof(((wclk_arrow_field *)NULL)->name)];
    size_t count;
    struct ArrowSchema children[]; /* then a pointer to each */
} schema_node;

typedef struct array_node {
    wclk_arrow_batch *batch;
    const void *buffers[3];
    size_t count;
    struct ArrowArray children[]; /* likewise */
} array_node;

typedef struct stream_state {
    wclk_arrow_source source;
    wclk_status status; /* once it is not WCLK_OK, every later call gives it again */
    char *message;
} stream_state;

static void release_schema(struct ArrowSchema *schema) {
    schema_node *node = schema->private_data;
    for (size_t i = 0; i < node->count; i++)
        if (node->children[i].release)
            node->children[i].release(&node->children[i]);
    free(node);
    schema->release = NULL;
}

static schema_node *start_schema(struct ArrowSchema *schema, const char *format, const char *name, size_t count) {
    schema_node *node = calloc(1, sizeof *node + count * (sizeof *schema + sizeof(void *)));
    if (!node)
        return NULL;
    (void)snprintf(node->name, sizeof node->name, "%s", name);
    node->count = count;
    *schema = (struct ArrowSchema){.format = format,
                                   .name = node->name,
                                   .flags = ARROW_FLAG_NULLABLE,
                                   .release = release_schema,
                                   .private_data = node};
    return node;
}

static bool export_field(const wclk_arrow_field *field, struct ArrowSchema *schema) {
    static const char *const formats[] = {
        [WCLK_ARROW_BOOL] = "b",           [WCLK_ARROW_UINT32] = "I", [WCLK_ARROW_INT64] = "l",
        [WCLK_ARROW_DOUBLE] = "g",         [WCLK_ARROW_TEXT] = "u",   [WCLK_ARROW_DICTIONARY] = "s",
        [WCLK_ARROW_LONG_DICTIONARY] = "i"};
    const bool has_dictionary = field->type == WCLK_ARROW_DICTIONARY || field->type == WCLK_ARROW_LONG_DICTIONARY;
    schema_node *node = start_schema(schema, formats[field->type], field->name, has_dictionary);
    if (!node || !has_dictionary)
        return node != NULL;
    schema->dictionary = node->children;
    return start_schema(schema->dictionary, formats[WCLK_ARROW_TEXT], "", 0) != NULL;
}

static wclk_status export_schema(const wclk_arrow_source *source, struct ArrowSchema *schema) {
    schema_node *node = start_schema(schema, "+s", "", source->field_count);
    if (!node)
        return wclk_out_of_memory();
    schema->n_children = (int64_t)node->count;
    schema->children = (struct ArrowSchema **)(node->children + node->count);
    for (size_t i = 0; i < node->count; i++) {
        schema->children[i] = &node->children[i];
        if (!export_field(&source->fields[i], &node->children[i])) {
            release_schema(schema);
            return wclk_out_of_memory();
        }
    }
    return WCLK_OK;
}

static void release_array(struct ArrowArray *array) {
    array_node *node = array->private_data;
    for (size_t i = 0; i < node->count; i++)
        if (node->children[i].release)
            node->children[i].release(&node->children[i]);
    wclk_arrow_batch_drop(node->batch);
    free(node);
    array->release = NULL;
}

static array_node *start_array(struct ArrowArray *array, wclk_arrow_batch *batch, size_t count) {
    array_node *node = calloc(1, sizeof *node + count * (sizeof *array + sizeof(void *)));
    if (!node)
        return NULL;
    node->batch = wclk_arrow_batch_share(batch);
    node->count = count;
    *array = (struct ArrowArray){.length = (int64_t)batch->rows,
                                 .n_buffers = 1,
                                 .buffers = node->buffers,
                                 .release = release_array,
                                 .private_data = node};
    return node;
}

/* A bitmap has whole words. One that is borrowed may have nulls past the last row. */
static int64_t count_nulls(const uint8_t *validity, size_t rows) {
    int64_t nulls = 0;
    for (size_t row = 0; row < rows; row += 64) {
        uint64_t word = 0;
        memcpy(&word, validity + row / 8, sizeof word);
        word |= rows - row < 64 ? UINT64_MAX << (rows - row) : 0;
        nulls += word == 0 ? 64 : word == UINT64_MAX ? 0 : __builtin_popcountll(~word);
    }
    return nulls;
}

static bool export_column(wclk_arrow_batch *batch, const wclk_arrow_column *column, struct ArrowArray *array) {
    array_node *node = start_array(array, batch, column->dictionary != NULL);
    if (!node)
        return false;
    array->null_count = count_nulls(column->validity, batch->rows);
    array->n_buffers = column->type == WCLK_ARROW_TEXT ? 3 : 2;
    node->buffers[0] = array->null_count ? column->validity : NULL;
    node->buffers[1] = column->values;
    node->buffers[2] = column->text.items ? column->text.items : "";
    if (!column->dictionary)
        return true;
    array->dictionary = node->children;
    return export_column(column->dictionary, column->dictionary->columns, array->dictionary);
}

static wclk_status export_batch(wclk_arrow_batch *batch, struct ArrowArray *array) {
    array_node *node = start_array(array, batch, batch->column_count);
    if (!node)
        return wclk_out_of_memory();
    array->n_children = (int64_t)node->count;
    array->children = (struct ArrowArray **)(node->children + node->count);
    for (size_t i = 0; i < node->count; i++) {
        array->children[i] = &node->children[i];
        if (!export_column(batch, &batch->columns[i], &node->children[i])) {
            release_array(array);
            return wclk_out_of_memory();
        }
    }
    return WCLK_OK;
}

static int errno_of(stream_state *state, wclk_status status) {
    if (status == WCLK_OK || status == WCLK_DONE)
        return 0;
    if (!state->message)
        state->message = wclk_escaped(wclk_error_message(), WCLK_ESCAPE_INVALID);
    return status == WCLK_ERR_MEMORY ? ENOMEM : EIO;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    stream_state *state = stream->private_data;
    return errno_of(state, export_schema(&state->source, schema));
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array) {
    stream_state *state = stream->private_data;
    wclk_arrow_batch *batch = NULL;
    *array = (struct ArrowArray){0};
    if (state->status == WCLK_OK)
        state->status = state->source.next(state->source.context, &batch);
    if (state->status == WCLK_OK)
        state->status = export_batch(batch, array);
    wclk_arrow_batch_drop(batch);
    return errno_of(state, state->status);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return ((const stream_state *)stream->private_data)->message;
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream_state *state = stream->private_data;
    state->source.close(state->source.context);
    free(state->message);
    free(state);
    stream->release = NULL;
}

wclk_status wclk_arrow_export(const wclk_arrow_source *source, struct ArrowArrayStream *stream) {
    stream_state *state = malloc(sizeof *state);
    if (!state) {
        source->close(source->context);
        return wclk_out_of_memory();
    }
    *state = (stream_state){.source = *source};
    *stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, state};
    return WCLK_OK;
}
