#include "views/export/selection.h"

#include "views/report/report.h"

typedef struct relay {
    const wclk_catalog *catalog;
    const wclk_visitor *visitor;
    bool has_spans;
    bool has_rows; /* lifetimes count too */
} relay;

static wclk_status pass_on(void *context, const wclk_slice *slice) {
    relay *to = context;
    to->has_rows |= slice->batch.span_count != 0;
    for (size_t i = 0; i < slice->batch.span_count && !to->has_spans; i++)
        to->has_spans = wclk_section_is_named(&to->catalog->sections.items[slice->batch.spans[i].section]);
    return slice->batch.span_count ? to->visitor->slice(to->visitor->context, slice) : WCLK_OK;
}

static wclk_status pass_launch_on(void *context, const wclk_launch *launch) {
    const wclk_visitor *visitor = ((const relay *)context)->visitor;
    return visitor->launch ? visitor->launch(visitor->context, launch) : WCLK_OK;
}

wclk_status wclk_selection_scan(wclk_selection *selection, bool nest, const wclk_visitor *visitor) {
    const wclk_filter *filter = selection->filter;
    relay to = {&selection->recording->catalog, visitor, false, false};
    WCLK_TRY(wclk_filter_check(filter, to.catalog));
    wclk_scan_options options = {.filter = filter, .progress = selection->progress, .nest = nest, .timers = !nest};
    WCLK_TRY(wclk_scan_spans(selection->recording, &options, &(wclk_visitor){&to, pass_launch_on, pass_on}));
    if (to.has_spans)
        return WCLK_OK;
    if (to.has_rows && !filter->sections.count && wclk_lifetimes_alone(selection->recording))
        return wclk_catalog_add_diagnostic(&selection->warnings, "no_spans",
                                           "the input holds warps' lifetimes and no section, so there are no other "
                                           "spans to export. `sched` shows where and when the warps ran.");
    if (filter->sections.count || wclk_filter_picks_tracks(filter))
        return wclk_fail(WCLK_ERR_ARGUMENT, "no span passes all the filters. `warpclock report --by launch`, sm, block "
                                            "or warp lists the numbers that the input has.");
    return wclk_catalog_add_diagnostic(&selection->warnings, "no_spans",
                                       "there are no spans to export: the input holds no section that a warp ended");
}
