/* An explanation for a terminal. */
#ifndef WCLK_EXPLAIN_TEXT_H
#define WCLK_EXPLAIN_TEXT_H

#include "views/explain/explain.h"

#include <stdio.h>

void wclk_explain_write_text(FILE *out, const wclk_explanation *explanation, bool with_sass, bool colour);

#endif
