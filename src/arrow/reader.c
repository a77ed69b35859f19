/* The calls of <warpclock/arrow.h>. Between them a catalog has its kernels' whole names, which `diff` pairs by. */
#include "arrow/feed.h"
#include "arrow/table.h"
#include "query/parse.h"
#include "query/short_names.h"
#include "views/diff/names.h"
#include "views/diff/tables.h"
#include "views/html/page.h"
#include "views/report/bars.h"
#include "views/report/tables.h"
#include "views/sched/tables.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>

#define TABLE_NAMES "spans|launches|sched|sections|kernels|devices|outliers|totals|histograms"
enum { SPANS, LAUNCHES, SCHED, SECTIONS, KERNELS, DEVICES, OUTLIERS, TOTALS, HISTOGRAMS, PAGE };

struct wclk_arrow_reader {
    wclk_arrow_input *input;
    char *name;            /* its first file's */
    wclk_catalog warnings; /* its diagnostics */
};

/* Where a call's result goes. */
typedef union call_result {
    struct ArrowArrayStream *stream;
    char **page;
} call_result;

static locale_t own_locale;

static void make_locale(void) {
    own_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!own_locale)
        own_locale = newlocale(LC_CTYPE_MASK, "C", (locale_t)0);
}

/* As in the command line, a glob's ? matches a UTF-8 letter, and numbers keep their decimal point. Gives the caller's
 * locale, for `leave`. */
static locale_t enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, make_locale);
    return uselocale(own_locale);
}

static wclk_status leave(locale_t callers, wclk_status status) {
    (void)uselocale(callers);
    return status;
}

static wclk_status refuse_null(const char *function) {
    return wclk_fail(WCLK_ERR_ARGUMENT, "%s was given a null pointer", function);
}

static wclk_recording *recording_of(const wclk_arrow_reader *reader) {
    return reader->input->dataset.recording;
}

static wclk_status add_warnings(wclk_arrow_reader *reader, const wclk_diagnostic *warnings, size_t count) {
    for (size_t i = 0; i < count; i++)
        WCLK_TRY(wclk_catalog_add_diagnostic(&reader->warnings, warnings[i].code, "%s", warnings[i].message));
    return WCLK_OK;
}

static wclk_status add_view_warnings(wclk_arrow_reader *reader, const wclk_catalog *of_view) {
    return add_warnings(reader, of_view->diagnostics.items, of_view->diagnostics.count);
}

static wclk_status add_own_warnings(wclk_arrow_reader *reader) {
    return add_warnings(reader, recording_of(reader)->warnings.items, recording_of(reader)->warnings.count);
}

static void forget_warnings(wclk_arrow_reader *reader) {
    wclk_catalog_free(&reader->warnings);
    reader->warnings = (wclk_catalog){0};
}

static void add_remark(void *reader, wclk_log_level level, const char *message) {
    if (level == WCLK_LOG_WARNING)
        (void)add_warnings(reader, &(wclk_diagnostic){"", message}, 1);
}

static wclk_status open_files(wclk_arrow_reader *reader, const char *const *paths, size_t path_count) {
    reader->name = strdup(paths[0]);
    reader->input = reader->name ? malloc(sizeof *reader->input) : NULL;
    if (!reader->input)
        return wclk_out_of_memory();
    atomic_init(&reader->input->references, 1);
    WCLK_TRY(wclk_dataset_open(&reader->input->dataset, paths, path_count, &(wclk_observer){reader, add_remark, NULL}));
    return add_own_warnings(reader);
}

wclk_status wclk_arrow_open(wclk_arrow_reader **reader, const char *const *paths, size_t path_count) {
    if (!reader)
        return refuse_null(__func__);
    *reader = NULL;
    if (path_count == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "there is no file to read");
    for (size_t i = 0; i < path_count; i++)
        if (!paths || !paths[i])
            return refuse_null(__func__);
    wclk_arrow_reader *made = calloc(1, sizeof *made);
    if (!made)
        return wclk_out_of_memory();
    locale_t callers = enter();
    const wclk_status status = open_files(made, paths, path_count);
    if (status == WCLK_OK)
        *reader = made;
    else
        wclk_arrow_close(made);
    return leave(callers, status);
}

void wclk_arrow_close(wclk_arrow_reader *reader) {
    if (!reader)
        return;
    wclk_arrow_input_drop(reader->input);
    wclk_catalog_free(&reader->warnings);
    free(reader->name);
    free(reader);
}

static wclk_status write_page(char **page, const wclk_report *report, const wclk_view *view) {
    size_t bytes = 0;
    FILE *out = open_memstream(page, &bytes);
    if (!out)
        return wclk_out_of_memory();
    wclk_status status = wclk_html_report(out, report, view, NULL);
    const bool failed = ferror(out);
    if ((fclose(out) != 0 || failed) && status == WCLK_OK)
        status = wclk_out_of_memory();
    if (status != WCLK_OK) {
        free(*page);
        *page = NULL;
    }
    return status;
}

static wclk_status write_bars(struct ArrowArrayStream *stream, const wclk_report_tables *tables,
                              const wclk_view *view) {
    wclk_bars bars = {0};
    wclk_status status = wclk_bars_build(&bars, tables->report, view->unit);
    if (status == WCLK_OK)
        status = wclk_arrow_write_table(stream, wclk_report_bars(tables, &bars));
    free(bars.items);
    return status;
}

static wclk_status write_report(call_result result, int table, const wclk_report *report, const wclk_view *view) {
    static wclk_table (*const table_of[])(const wclk_report_tables *) = {[SECTIONS] = wclk_report_timers_and_sections,
                                                                         [KERNELS] = wclk_report_kernels,
                                                                         [DEVICES] = wclk_report_devices,
                                                                         [OUTLIERS] = wclk_report_outliers,
                                                                         [TOTALS] = wclk_report_document};
    if (table == PAGE)
        return write_page(result.page, report, view);
    const wclk_report_tables tables = wclk_report_tables_make(report, view, true);
    return table == HISTOGRAMS ? write_bars(result.stream, &tables, view)
                               : wclk_arrow_write_table(result.stream, table_of[table](&tables));
}

static wclk_status read_report(wclk_arrow_reader *reader, int table, const wclk_request *request, call_result result) {
    wclk_report report;
    wclk_status status = wclk_report_build(&report, recording_of(reader), &request->report, NULL);
    if (status == WCLK_OK)
        status = add_view_warnings(reader, &report.warnings);
    if (status == WCLK_OK)
        status = write_report(result, table, &report, &request->view);
    wclk_report_free(&report);
    return status;
}

static wclk_status read_sched(wclk_arrow_reader *reader, wclk_request *request, struct ArrowArrayStream *stream) {
    if (!wclk_sched_choose_table(&request->sched))
        return wclk_fail(WCLK_ERR_ARGUMENT, "sched gives one table at a time, and `overlap` is one of them");
    wclk_sched sched;
    wclk_status status = wclk_sched_build(&sched, recording_of(reader), &request->sched, NULL);
    if (status == WCLK_OK)
        status = add_view_warnings(reader, &sched.warnings);
    if (status == WCLK_OK)
        status = wclk_arrow_write_table(stream, wclk_sched_main_table(&sched));
    wclk_sched_free(&sched);
    return status;
}

static wclk_status read_requested(wclk_arrow_reader *reader, int table, wclk_request *request, call_result result) {
    if (table == SCHED)
        return read_sched(reader, request, result.stream);
    if (table != SPANS && table != LAUNCHES)
        return read_report(reader, table, request, result);
    WCLK_TRY(add_own_warnings(reader));
    return wclk_feed_open(result.stream, table == SPANS ? &wclk_span_feed : &wclk_launch_feed, reader->input, request);
}

static unsigned options_of(int table) {
    if (table == LAUNCHES)
        return WCLK_TAKES_LAUNCH_FILTERS;
    return WCLK_TAKES_FILTERS | (table == SPANS ? 0 : table == SCHED ? WCLK_TAKES_SCHED : WCLK_TAKES_REPORT);
}

static wclk_status read_table(wclk_arrow_reader *reader, int table, const char *name, const char *const *options,
                              call_result result) {
    wclk_catalog *catalog = &recording_of(reader)->catalog;
    wclk_request request;
    locale_t callers = enter();
    forget_warnings(reader);
    wclk_status status = wclk_request_parse(&request, name, options_of(table), options);
    if (status == WCLK_OK) {
        wclk_show_short_names(catalog);
        status = read_requested(reader, table, &request, result);
        wclk_show_short_names(catalog);
    }
    wclk_request_free(&request);
    return leave(callers, status);
}

wclk_status wclk_arrow_read(wclk_arrow_reader *reader, const char *table, const char *const *options,
                            struct ArrowArrayStream *stream) {
    int id = 0;
    if (!reader || !table || !stream)
        return refuse_null(__func__);
    *stream = (struct ArrowArrayStream){0};
    WCLK_TRY(wclk_parse_choice(&id, TABLE_NAMES, table));
    return read_table(reader, id, table, options, (call_result){.stream = stream});
}

wclk_status wclk_arrow_html(wclk_arrow_reader *reader, const char *const *options, char **page) {
    if (!reader || !page)
        return refuse_null(__func__);
    *page = NULL;
    return read_table(reader, PAGE, "html", options, (call_result){.page = page});
}

static wclk_status write_diff(wclk_diff *diff, wclk_catalog *const *catalogs, struct ArrowArrayStream *stream) {
    WCLK_TRY(wclk_diff_show_short_names(diff, catalogs));
    const wclk_status status = wclk_arrow_write_table(stream, wclk_diff_rows(diff));
    for (int side = 0; side < (wclk_diff_is_of_one_run(diff) ? 1 : WCLK_SIDES); side++)
        wclk_show_short_names(catalogs[side]);
    return status;
}

static wclk_status read_diff(wclk_arrow_reader *before, wclk_arrow_reader *after, wclk_request *request,
                             struct ArrowArrayStream *stream) {
    wclk_catalog *const catalogs[] = {&recording_of(before)->catalog, &recording_of(after)->catalog};
    wclk_diff diff = {.files = {before->name, after->name},
                      .recordings = {recording_of(before), recording_of(after)},
                      .filter = &request->filter,
                      .measures = &request->measures,
                      .requests = &request->pairs};
    if (before == after && request->pairs.count == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "diff needs a second run, or a pair A=B to compare two kernels of this one");
    wclk_status status = wclk_diff_prepare_names(catalogs, &request->pairs, &request->filter);
    if (status == WCLK_OK)
        status = wclk_diff_build(&diff);
    if (status == WCLK_OK)
        status = add_view_warnings(after, &diff.warnings);
    if (status == WCLK_OK)
        status = write_diff(&diff, catalogs, stream);
    wclk_diff_free(&diff);
    /* A short name depends on the names beside it, and each run is alone again. */
    for (int side = 0; side < WCLK_SIDES; side++)
        (void)wclk_shorten_names(&catalogs[side], 1);
    return status;
}

wclk_status wclk_arrow_diff(wclk_arrow_reader *before, wclk_arrow_reader *after, const char *const *options,
                            struct ArrowArrayStream *stream) {
    if (!before || !after || !stream)
        return refuse_null(__func__);
    *stream = (struct ArrowArrayStream){0};
    wclk_request request;
    locale_t callers = enter();
    forget_warnings(after);
    wclk_status status = wclk_request_parse(&request, "diff", WCLK_TAKES_FILTERS | WCLK_TAKES_DIFF, options);
    if (status == WCLK_OK)
        status = read_diff(before, after, &request, stream);
    wclk_request_free(&request);
    return leave(callers, status);
}

wclk_status wclk_arrow_warning(wclk_arrow_reader *reader, uint32_t index, const char **code, const char **message) {
    if (!reader || !code || !message)
        return refuse_null(__func__);
    if (index >= reader->warnings.diagnostics.count)
        return WCLK_DONE;
    *code = reader->warnings.diagnostics.items[index].code;
    *message = reader->warnings.diagnostics.items[index].message;
    return WCLK_OK;
}

const char *wclk_arrow_error_message(void) {
    return wclk_error_message();
}
