/* As Jansson's values a trace would take ten times its size, so the outer object and the list of events are walked
 * here, and Jansson reads one member or event at a time. */
#include "import/torch_trace.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { READ_BYTES = 1 << 20, LARGEST_ID = 1 << 30 };

/* Microseconds. Past 2^43 a double no longer holds the nanoseconds; PyTorch's base keeps its times below that. */
static const double LATEST_US = 0x1p43;

typedef struct parser {
    wclk_torch_trace *torch;
    size_t at;
    bool has_base;
} parser;

typedef wclk_status item_reader(parser *from);

static wclk_status refuse(const parser *from, const char *why) {
    (void)wclk_fail(WCLK_ERR_FORMAT, "%s is not a whole JSON trace: at byte %zu, %s", from->torch->trace.path, from->at,
                    why);
    return WCLK_ERR_FORMAT;
}

/* Passes white space, and the symbol if that comes next. */
static bool take_symbol(parser *from, char symbol) {
    const char *text = from->torch->text.items;
    from->at += strspn(text + from->at, " \t\r\n");
    bool is_there = text[from->at] == symbol;
    from->at += is_there && symbol;
    return is_there;
}

static wclk_status take_value(parser *from, size_t flags, json_t **value) {
    json_error_t error;
    size_t left = from->torch->text.count - from->at;
    *value = json_loadb(from->torch->text.items + from->at, left < INT_MAX ? left : INT_MAX,
                        flags | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
    from->at += (size_t)error.position;
    return *value ? WCLK_OK : refuse(from, error.text);
}

/* Reads what follows an opening bracket or brace. */
static wclk_status take_items(parser *from, item_reader *take_item, char closing) {
    if (take_symbol(from, closing))
        return WCLK_OK;
    do
        WCLK_TRY(take_item(from));
    while (take_symbol(from, ','));
    return take_symbol(from, closing) ? WCLK_OK : refuse(from, "a comma or a closing bracket is missing");
}

/* WCLK_UNKNOWN_32 unless it is a number that fits. */
static uint32_t whole_number(const json_t *value) {
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < WCLK_UNKNOWN_32 ? (uint32_t)number : WCLK_UNKNOWN_32;
}

static bool read_time(const json_t *event, const char *key, int64_t *ns) {
    const json_t *value = json_object_get(event, key);
    double us = json_is_number(value) ? json_number_value(value) : -1;
    *ns = us >= 0 && us < LATEST_US ? llround(us * 1000) : -1;
    return *ns >= 0;
}

static void update_last_id(wclk_torch_trace *torch, const json_t *value) {
    uint32_t id = whole_number(value);
    torch->last_id = id < LARGEST_ID && id > torch->last_id ? id : torch->last_id;
}

static wclk_status add_event(wclk_torch_trace *torch, const json_t *event) {
    wclk_other_trace *trace = &torch->trace;
    const char *category = json_string_value(json_object_get(event, "cat"));
    const char *name = json_string_value(json_object_get(event, "name"));
    const json_t *arguments = json_object_get(event, "args");
    update_last_id(torch, json_object_get(event, "pid"));
    update_last_id(torch, json_object_get(event, "tid"));
    wclk_kernel_run run = {.ordinal = whole_number(json_object_get(event, "pid"))};
    if (!read_time(event, "ts", &run.start_ns) || !read_time(event, "dur", &run.end_ns))
        return WCLK_OK;
    run.end_ns += run.start_ns;
    trace->start_ns = run.start_ns < trace->start_ns ? run.start_ns : trace->start_ns;
    trace->end_ns = run.end_ns > trace->end_ns ? run.end_ns : trace->end_ns;
    if (!category || strcmp(category, "kernel") != 0 || !name || run.ordinal == WCLK_UNKNOWN_32)
        return WCLK_OK;
    uint32_t correlation = whole_number(json_object_get(arguments, "correlation"));
    run.number = correlation == WCLK_UNKNOWN_32 ? WCLK_UNKNOWN_64 : correlation;
    const json_t *grid = json_object_get(arguments, "grid");
    for (size_t i = 0; i < WCLK_COUNT(run.grid) && json_array_size(grid) == WCLK_COUNT(run.grid); i++)
        run.grid[i] = whole_number(json_array_get(grid, i));
    WCLK_TRY(wclk_other_trace_name(trace, name, &run.name));
    return WCLK_PUSH(trace->events, run);
}

/* Integers are read as reals because an address may not fit Jansson's. */
static wclk_status take_event(parser *from) {
    json_t *event = NULL;
    WCLK_TRY(take_value(from, JSON_DECODE_INT_AS_REAL, &event));
    wclk_status status = add_event(from->torch, event);
    json_decref(event);
    return status;
}

static wclk_status take_member_value(parser *from, const char *key) {
    wclk_other_trace *trace = &from->torch->trace;
    if (strcmp(key, "traceEvents") == 0) {
        WCLK_TRY(take_symbol(from, '[') ? take_items(from, take_event, ']')
                                        : refuse(from, "traceEvents is not a list"));
        from->torch->events_end = from->at - 1;
        return WCLK_OK;
    }
    json_t *value = NULL;
    bool is_base = strcmp(key, "baseTimeNanoseconds") == 0;
    WCLK_TRY(take_value(from, is_base ? 0 : JSON_DECODE_INT_AS_REAL, &value));
    if (is_base) {
        from->has_base = json_is_integer(value) && json_integer_value(value) >= 0;
        trace->base_unix_ns = (uint64_t)json_integer_value(value);
    }
    if (strcmp(key, "distributedInfo") == 0)
        trace->rank = whole_number(json_object_get(value, "rank"));
    json_decref(value);
    return WCLK_OK;
}

static wclk_status take_member(parser *from) {
    json_t *key = NULL;
    WCLK_TRY(take_value(from, 0, &key));
    wclk_status status = json_is_string(key) && take_symbol(from, ':') ? take_member_value(from, json_string_value(key))
                                                                       : refuse(from, "a key or a colon is missing");
    json_decref(key);
    return status;
}

/* The text ends in a NUL that is not counted. */
static wclk_status read_text(wclk_torch_trace *torch, FILE *file) {
    for (size_t got = 1; got > 0; torch->text.count += got) {
        WCLK_TRY(WCLK_RESERVE(torch->text, torch->text.count + READ_BYTES));
        got = fread(torch->text.items + torch->text.count, 1, READ_BYTES, file);
    }
    torch->text.items[torch->text.count] = '\0';
    return ferror(file) ? wclk_fail(WCLK_ERR_IO, "cannot read %s: %s", torch->trace.path, strerror(errno)) : WCLK_OK;
}

static wclk_status parse(wclk_torch_trace *torch) {
    const char *path = torch->trace.path;
    parser from = {.torch = torch};
    if (strncmp(torch->text.items, "\x1f\x8b", 2) == 0)
        return wclk_fail(WCLK_ERR_FORMAT, "%s is compressed. Unpack it with gunzip first.", path);
    if (!take_symbol(&from, '{'))
        return wclk_fail(WCLK_ERR_FORMAT, "%s is not the JSON object that export_chrome_trace writes in PyTorch", path);
    WCLK_TRY(take_items(&from, take_member, '}'));
    if (!take_symbol(&from, '\0') || from.at < torch->text.count)
        return refuse(&from, "more follows the trace");
    if (!from.has_base)
        return wclk_fail(WCLK_ERR_FORMAT,
                         "%s has no baseTimeNanoseconds, so its times cannot be placed to the nanosecond. It needs to "
                         "come from a PyTorch that writes that key.",
                         path);
    if (torch->trace.events.count == 0)
        return wclk_fail(WCLK_ERR_FORMAT,
                         "%s has no kernel events. Profile with ProfilerActivity.CUDA, and not under `warpclock "
                         "record`, which takes CUPTI: use the host API.",
                         path);
    return WCLK_OK;
}

wclk_status wclk_torch_trace_read(wclk_torch_trace *torch, const char *path) {
    *torch = (wclk_torch_trace){.trace = {.path = path, .start_ns = INT64_MAX, .rank = WCLK_UNKNOWN_32}};
    FILE *file = fopen(path, "re");
    if (!file)
        return wclk_fail(WCLK_ERR_IO, "cannot open %s: %s", path, strerror(errno));
    wclk_status status = read_text(torch, file);
    (void)fclose(file);
    WCLK_TRY(status);
    return parse(torch);
}

void wclk_torch_trace_free(wclk_torch_trace *torch) {
    wclk_other_trace_free(&torch->trace);
    free(torch->text.items);
}
