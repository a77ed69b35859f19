#include "arrow/request.h"

#include "query/parse.h"
#include "query/suggest.h"

#include <stdlib.h>
#include <string.h>

typedef struct request_option {
    const char *name;
    unsigned group;
    wclk_status (*take)(void *target, const char *value); /* NULL for a switch */
    size_t offset;
} request_option;

static wclk_status take_glob(void *target, const char *value) {
    return WCLK_PUSH(*(wclk_globs *)target, value);
}

static wclk_status take_ranges(void *target, const char *value) {
    return wclk_ranges_parse(target, value);
}

static wclk_status take_keys(void *target, const char *value) {
    return wclk_keys_parse(target, value);
}

static wclk_status take_text(void *target, const char *value) {
    *(const char **)target = value;
    return WCLK_OK;
}

static wclk_status take_mark(void *target, const char *value) {
    return wclk_between_add_mark(target, value);
}

static wclk_status take_count(void *target, const char *value) {
    return wclk_parse_count(target, value);
}

static wclk_status take_sort(void *target, const char *value) {
    return wclk_parse_choice(target, WCLK_SORT_NAMES, value);
}

static wclk_status take_unit(void *target, const char *value) {
    return wclk_parse_choice(target, WCLK_UNIT_NAMES, value);
}

static wclk_status take_percentiles(void *target, const char *value) {
    return wclk_percentiles_parse(target, value);
}

static wclk_status take_table(void *target, const char *value) {
    int id = 0;
    WCLK_TRY(wclk_parse_choice(&id, WCLK_SCHED_TABLE_NAMES, value));
    *(unsigned *)target |= 1U << id;
    return WCLK_OK;
}

static wclk_status take_gates(void *target, const char *value) {
    return wclk_gates_parse(target, value);
}

static wclk_status take_pair(void *target, const char *value) {
    return wclk_pair_requests_parse(target, value);
}

#define AT(member) offsetof(wclk_request, member)

static const request_option known_options[] = {
    {"kernel", WCLK_TAKES_LAUNCH_FILTERS, take_glob, AT(filter.kernels)},
    {"launch", WCLK_TAKES_LAUNCH_FILTERS, take_ranges, AT(filter.launches)},
    {"section", WCLK_TAKES_SPAN_FILTERS, take_glob, AT(filter.sections)},
    {"role", WCLK_TAKES_SPAN_FILTERS, take_glob, AT(filter.roles)},
    {"sm", WCLK_TAKES_SPAN_FILTERS, take_ranges, AT(filter.sms)},
    {"block", WCLK_TAKES_SPAN_FILTERS, take_ranges, AT(filter.blocks)},
    {"warp", WCLK_TAKES_SPAN_FILTERS, take_ranges, AT(filter.warps)},
    {"by", WCLK_TAKES_REPORT, take_keys, AT(report.by)},
    {"within", WCLK_TAKES_REPORT, take_text, AT(report.within)},
    {"between", WCLK_TAKES_REPORT, take_mark, AT(report.between)},
    {"across-blocks", WCLK_TAKES_REPORT, NULL, AT(report.between.across_blocks)},
    {"outliers", WCLK_TAKES_REPORT, take_count, AT(report.outliers)},
    {"self", WCLK_TAKES_REPORT, NULL, AT(report.self)},
    {"subtract-overhead", WCLK_TAKES_REPORT, NULL, AT(report.subtract_overhead)},
    {"sort", WCLK_TAKES_REPORT, take_sort, AT(report.sort)},
    {"unit", WCLK_TAKES_REPORT, take_unit, AT(view.unit)},
    {"percentiles", WCLK_TAKES_REPORT, take_percentiles, AT(view.percentiles)},
    {"table", WCLK_TAKES_SCHED, take_table, AT(sched.tables)},
    {"per-sm", WCLK_TAKES_SCHED, NULL, AT(sched.per_sm)},
    {"barrier", WCLK_TAKES_SCHED, take_glob, AT(sched.barriers)},
    {"overlap", WCLK_TAKES_SCHED, take_glob, AT(sched.overlap)},
    {"fail-above", WCLK_TAKES_DIFF, take_gates, AT(measures)},
    {"pair", WCLK_TAKES_DIFF, take_pair, AT(pairs)},
};

static wclk_status store(wclk_request *request, const request_option *option, const char *value) {
    void *target = (char *)request + option->offset;
    if (!option->take) {
        *(bool *)target = true;
        return value ? wclk_fail(WCLK_ERR_ARGUMENT, "%s takes no value", option->name) : WCLK_OK;
    }
    if (!value || !*value)
        return wclk_fail(WCLK_ERR_ARGUMENT, "%s needs a value", option->name);
    const wclk_status status = option->take(target, value);
    return status == WCLK_OK ? status : wclk_fail(status, "%s: %s", option->name, wclk_error_message());
}

static wclk_status parse_option(wclk_request *request, const char *table, unsigned takes, char *text) {
    const char *name = strsep(&text, "=");
    wclk_suggestion suggestion = {.typed = name};
    for (const request_option *it = known_options; it < known_options + WCLK_COUNT(known_options); it++) {
        if (!(it->group & takes))
            continue;
        if (strcmp(it->name, name) == 0)
            return store(request, it, text);
        wclk_suggestion_offer(&suggestion, it->name);
    }
    if (suggestion.best)
        return wclk_fail(WCLK_ERR_ARGUMENT, "%s has no option '%s'. Did you mean '%s'?", table, name, suggestion.best);
    return wclk_fail(WCLK_ERR_ARGUMENT, "%s has no option '%s'", table, name);
}

wclk_status wclk_request_parse(wclk_request *request, const char *table, unsigned takes, const char *const *options) {
    *request = (wclk_request){.measures = WCLK_USUAL_MEASURES};
    for (; options && *options; options++) {
        WCLK_TRY(WCLK_RESERVE(request->texts, request->texts.count + 1));
        char *text = request->texts.items[request->texts.count++] = strdup(*options);
        WCLK_TRY(text ? parse_option(request, table, takes, text) : wclk_out_of_memory());
    }
    if (request->report.between.from && !request->report.between.to)
        return wclk_fail(WCLK_ERR_ARGUMENT, "between needs two marks");
    if (request->sched.overlap.count != 0 && request->sched.overlap.count != 2)
        return wclk_fail(WCLK_ERR_ARGUMENT, "overlap needs two sections");
    request->report.filter = request->sched.filter = request->filter;
    return WCLK_OK;
}

void wclk_request_free(wclk_request *request) {
    wclk_filter_free(&request->filter);
    free((void *)request->sched.barriers.items);
    free((void *)request->sched.overlap.items);
    wclk_pair_requests_free(&request->pairs);
    for (size_t i = 0; i < request->texts.count; i++)
        free(request->texts.items[i]);
    free((void *)request->texts.items);
    *request = (wclk_request){0};
}
