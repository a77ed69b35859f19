/* The spans that an export is to write, and what its user should be told. */
#ifndef WCLK_VIEWS_EXPORT_SELECTION_H
#define WCLK_VIEWS_EXPORT_SELECTION_H

#include "query/scan.h"

/* Zero the warnings, and free them afterwards. */
typedef struct wclk_selection {
    const wclk_recording *recording;
    const wclk_filter *filter;
    const wclk_progress *progress; /* may be NULL */
    wclk_catalog warnings;         /* its diagnostics: an export adds those that the recording does not have */
} wclk_selection;

/* Fails if a glob matches no name, or if filters leave no span. Timers come too unless it nests, which takes cycles. */
wclk_status wclk_selection_scan(wclk_selection *selection, bool nest, const wclk_visitor *visitor);

#endif
