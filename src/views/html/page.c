#include "views/html/page.h"

#include "core/order.h"
#include "table/escape.h"
#include "views/html/data.h"

#include <stdlib.h>
#include <string.h>

/* The build makes these from styles/ and scripts/. */
extern const unsigned char wclk_page_style[];
extern const unsigned char wclk_page_script[];

/* The content security policy makes the browser refuse any request. */
static const char head[] = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                           "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                           "<meta name=\"generator\" content=\"warpclock " WCLK_VERSION "\">\n"
                           "<title>warpclock report</title>\n";

/* Each becomes a member of `data` in model.js. */
static const struct {
    const char *key;
    json_t *(*make)(const wclk_page *page);
} parts[] = {
    {"run", wclk_page_run},   {"query", wclk_page_query}, {"sections", wclk_page_sections},
    {"maps", wclk_page_maps}, {"sched", wclk_page_sched},
};

static int larger_first(const void *left, const void *right) {
    const wclk_section_row *a = *(const wclk_section_row *const *)left;
    const wclk_section_row *b = *(const wclk_section_row *const *)right;
    WCLK_ORDER_BY(b->all.summary.cycles.sum, a->all.summary.cycles.sum);
    WCLK_ORDER_BY(b->all.summary.ps.sum, a->all.summary.ps.sum);
    WCLK_ORDER_BY(a, b);
    return 0;
}

static wclk_status choose_rows(wclk_page *page) {
    for (size_t i = 0; i < page->report->rows.count; i++)
        WCLK_TRY(WCLK_PUSH(page->rows, &page->report->rows.items[i]));
    if (page->rows.count)
        qsort(page->rows.items, page->rows.count, sizeof(const wclk_section_row *), larger_first);
    page->rows.count = wclk_min(page->rows.count, WCLK_PAGE_SECTIONS);
    for (size_t i = 0; i < wclk_min(page->report->timers.count, WCLK_PAGE_TIMERS); i++)
        WCLK_TRY(WCLK_PUSH(page->rows, &page->report->timers.items[i]));
    return WCLK_OK;
}

/* Clips it, and escapes control characters, which would be invisible or reverse the text after them. */
static bool sanitise_string(json_t *string) {
    char *text = wclk_escaped(json_string_value(string), WCLK_ESCAPE_CONTROLS);
    if (text && strlen(text) > WCLK_PAGE_TEXT_BYTES) {
        size_t end = WCLK_PAGE_TEXT_BYTES - strlen("…");
        while ((text[end] & 0xc0) == 0x80)
            end--;
        memcpy(text + end, "…", sizeof "…");
    }
    bool done = json_string_set(string, text) == 0;
    free(text);
    return done;
}

static bool sanitise_strings(json_t *value) {
    bool done = !json_is_string(value) || sanitise_string(value);
    for (size_t i = 0; done && i < json_array_size(value); i++)
        done = sanitise_strings(json_array_get(value, i));
    for (void *member = json_object_iter(value); done && member; member = json_object_iter_next(value, member))
        done = sanitise_strings(json_object_iter_value(member));
    return done;
}

typedef struct data_sink {
    FILE *out; /* NULL only counts */
    size_t bytes;
} data_sink;

/* With no '<' in it, nothing in the data can end its element or open a comment. */
static int write_piece(const char *json, size_t bytes, void *context) {
    static const char escaped[] = "\\u003c";
    data_sink *sink = context;
    for (size_t i = 0; i < bytes; i++) {
        sink->bytes += json[i] == '<' ? strlen(escaped) : 1;
        if (sink->out)
            (void)(json[i] == '<' ? fputs_unlocked(escaped, sink->out) : fputc_unlocked(json[i], sink->out));
    }
    return 0;
}

static bool write_data(data_sink *sink, const json_t *data) {
    return json_dump_callback(data, write_piece, sink, JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0;
}

static bool add_part(json_t *data, const char *key, json_t *part) {
    return json_object_set_new(data, key, part) == 0 && sanitise_strings(part);
}

/* The timeline comes last, and takes the room that is left. */
static bool add_timeline(json_t *data, wclk_page *page) {
    wclk_excerpt *spans = &page->pictures.spans;
    wclk_excerpt *lifetimes = &page->pictures.lifetimes;
    for (;;) {
        data_sink size = {0};
        if (!add_part(data, "timeline", wclk_page_timeline(page)) || !write_data(&size, data))
            return false;
        if (size.bytes <= WCLK_PAGE_DATA_BYTES || spans->kept.count + lifetimes->kept.count == 0)
            return true;
        wclk_excerpt_trim(spans, spans->kept.count * 2 / 3);
        wclk_excerpt_trim(lifetimes, lifetimes->kept.count * 2 / 3);
    }
}

static wclk_status write_page(FILE *out, wclk_page *page) {
    json_t *data = json_object();
    bool done = true;
    for (size_t i = 0; done && i < WCLK_COUNT(parts); i++)
        done = add_part(data, parts[i].key, parts[i].make(page));
    done = done && add_timeline(data, page);
    if (done) {
        (void)fprintf(out,
                      "%s<style>\n%s</style>\n<body>\n<noscript>This report is drawn by JavaScript.</noscript>\n"
                      "<script id=\"data\" type=\"application/json\">",
                      head, (const char *)wclk_page_style);
        done = write_data(&(data_sink){.out = out}, data);
        (void)fprintf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", (const char *)wclk_page_script);
    }
    json_decref(data);
    return done ? WCLK_OK : wclk_out_of_memory();
}

wclk_status wclk_html_report(FILE *out, const wclk_report *report, const wclk_view *view,
                             const wclk_progress *progress) {
    wclk_page page = {.report = report,
                      .view = view,
                      .tables = wclk_report_tables_make(report, view, view->percentiles.count == 0),
                      .pictures = {.report = report, .prefers_time = view->unit >= WCLK_UNIT_TIME}};
    wclk_status status = choose_rows(&page);
    if (status == WCLK_OK)
        status = wclk_pictures_build(&page.pictures, page.rows.items, page.rows.count, progress);
    if (status == WCLK_OK)
        status = wclk_page_build_sched(&page, progress);
    if (status == WCLK_OK)
        status = write_page(out, &page);
    wclk_sched_free(&page.sched);
    wclk_pictures_free(&page.pictures);
    free(page.rows.items);
    return status;
}
