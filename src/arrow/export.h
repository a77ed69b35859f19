/* Hands batches over through Arrow's C interfaces. */
#ifndef WCLK_ARROW_EXPORT_H
#define WCLK_ARROW_EXPORT_H

#include "arrow/batch.h"

typedef struct wclk_arrow_source {
    const wclk_arrow_field *fields;
    size_t field_count;
    void *context;
    wclk_status (*next)(void *context, wclk_arrow_batch **batch); /* gives a reference away, or WCLK_DONE */
    void (*close)(void *context);
} wclk_arrow_source;

/* The stream closes the source, and so does a failure. */
wclk_status wclk_arrow_export(const wclk_arrow_source *source, struct ArrowArrayStream *stream);

#endif
