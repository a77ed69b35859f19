/* An explanation as tables. They borrow it. */
#ifndef WCLK_EXPLAIN_TABLES_H
#define WCLK_EXPLAIN_TABLES_H

#include "table/table.h"
#include "views/explain/explain.h"

/* For people: "global load". */
const char *wclk_op_kind_name(wclk_op_kind kind);

/* `with_sass` adds each section's instructions. */
wclk_table wclk_explain_sections(const wclk_explanation *explanation, bool with_sass);
wclk_table wclk_explain_document(const wclk_explanation *explanation, bool with_sass);

#endif
