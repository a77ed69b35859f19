#include "views/explain/tables.h"

enum { SCHEMA = 1 };

static const struct {
    const char *key;
    const char *label;
} kinds[WCLK_OP_KINDS] = {
    {"tensor", "tensor"},
    {"float", "float"},
    {"global_load", "global load"},
    {"global_store", "global store"},
    {"shared", "shared"},
    {"async_copy", "async copy"},
    {"spill", "spill"},
    {"sync", "sync"},
    {"branch", "branch"},
    {"integer", "integer"},
    {"marker", "marker"},
};

const char *wclk_op_kind_name(wclk_op_kind kind) {
    return kinds[kind].label;
}

static void put_line(wclk_row *row, const void *item) {
    const wclk_source_line *it = item;
    WCLK_PUT(row, "file", NULL, WCLK_TYPE_TEXT, it->file);
    WCLK_PUT(row, "line", NULL, WCLK_TYPE_ID, it->line);
    WCLK_PUT(row, "instructions", NULL, WCLK_TYPE_COUNT, it->instructions);
}

static void put_instruction(wclk_row *row, const void *item) {
    const wclk_sass *sass = row->table->context;
    const uint32_t *at = item;
    WCLK_PUT(row, "address", NULL, WCLK_TYPE_ID, sass->code.items[*at].address);
    WCLK_PUT(row, "kind", NULL, WCLK_TYPE_WORD, kinds[sass->code.items[*at].kind].key);
    WCLK_PUT(row, "text", NULL, WCLK_TYPE_TEXT, sass->code.items[*at].text);
}

static void put_section(wclk_row *row, const void *item) {
    const wclk_catalog *catalog = ((const wclk_explanation *)row->table->context)->catalog;
    const wclk_section *sections = catalog->sections.items;
    const wclk_section_code *it = item;
    WCLK_PUT(row, "kernel", "kernel", WCLK_TYPE_KERNEL, catalog->kernels.items[sections[it->section].kernel].name);
    WCLK_PUT(row, "function", NULL, WCLK_TYPE_TEXT, it->sass->function);
    WCLK_PUT(row, "section", "section", WCLK_TYPE_TEXT, sections[it->section].name);
    WCLK_PUT(row, "file", NULL, WCLK_TYPE_TEXT, sections[it->section].file);
    WCLK_PUT(row, "line", "line", WCLK_TYPE_ID, sections[it->section].line);
    WCLK_PUT(row, "copies", "copies", WCLK_TYPE_COUNT, it->copies);
    WCLK_PUT(row, "instructions", "instructions", WCLK_TYPE_COUNT, wclk_own_instructions(it));
    wclk_open_struct(row, "kinds", NULL, WCLK_TYPE_STRUCT, it);
    for (size_t kind = 0; kind < WCLK_OP_KINDS; kind++)
        WCLK_PUT(row, kinds[kind].key, kinds[kind].label, WCLK_TYPE_COUNT, it->kinds[kind]);
    wclk_close_struct(row);
    WCLK_PUT(row, "has_loop", "loop", WCLK_TYPE_BOOL, it->has_loop);
    WCLK_PUT(row, "has_call", "call", WCLK_TYPE_BOOL, it->has_call);
    WCLK_PUT(row, "loads_in_flight", "loads in flight", WCLK_TYPE_COUNT, it->loads_in_flight);
    WCLK_PUT(row, "earlier_loads", "earlier loads", WCLK_TYPE_COUNT, it->earlier_loads);
    WCLK_PUT(row, "moved_out", "moved out", WCLK_TYPE_COUNT,
             wclk_known(it->has_line_range ? it->moved_out : WCLK_UNKNOWN_64));
    wclk_put_table(row, "lines", NULL, WCLK_TYPE_TABLE,
                   &(wclk_table){WCLK_ROWS(put_line, NULL, it->lines.items, it->lines.count)});
}

static void put_section_with_sass(wclk_row *row, const void *item) {
    const wclk_section_code *it = item;
    put_section(row, item);
    wclk_put_table(row, "sass", NULL, WCLK_TYPE_TABLE,
                   &(wclk_table){WCLK_ROWS(put_instruction, it->sass, it->body.items, it->body.count)});
}

wclk_table wclk_explain_sections(const wclk_explanation *explanation, bool with_sass) {
    return (wclk_table){WCLK_ROWS(with_sass ? put_section_with_sass : put_section, explanation,
                                  explanation->sections.items, explanation->sections.count)};
}

static void put_document(wclk_row *row, bool with_sass) {
    const wclk_explanation *explanation = row->table->context;
    const wclk_table sections = wclk_explain_sections(explanation, with_sass);
    WCLK_PUT(row, "schema", NULL, WCLK_TYPE_ID, SCHEMA);
    wclk_put_warnings(row, explanation->warnings.diagnostics.items, explanation->warnings.diagnostics.count);
    wclk_put_table(row, "sections", "Sections", WCLK_TYPE_TABLE, &sections);
}

static void put_whole_document(wclk_row *row, const void *item) {
    (void)item;
    put_document(row, true);
}

static void put_short_document(wclk_row *row, const void *item) {
    (void)item;
    put_document(row, false);
}

wclk_table wclk_explain_document(const wclk_explanation *explanation, bool with_sass) {
    return (wclk_table){.put = with_sass ? put_whole_document : put_short_document, .context = explanation, .count = 1};
}
