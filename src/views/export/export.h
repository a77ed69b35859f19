/* The formats that other tools read. Each is one file; docs/export.md describes them. */
#ifndef WCLK_VIEWS_EXPORT_EXPORT_H
#define WCLK_VIEWS_EXPORT_EXPORT_H

#include "views/export/selection.h"

#include <stdio.h>

wclk_status wclk_export_perfetto(FILE *out, wclk_selection *selection);
wclk_status wclk_export_chrome(FILE *out, wclk_selection *selection);

/* Writes a trace of PyTorch's profiler as it is, with the spans among its events. */
wclk_status wclk_export_chrome_into(FILE *out, wclk_selection *selection, const char *torch_path);

wclk_status wclk_export_hgrm(FILE *out, wclk_selection *selection);
wclk_status wclk_export_folded(FILE *out, wclk_selection *selection);

#endif
