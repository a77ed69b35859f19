#include "views/explain/explain.h"

#include "core/map.h"
#include "views/explain/analysis.h"

#include <stdlib.h>
#include <string.h>
#include <warpclock/detail/ring.h>

static int ascending(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static wclk_status find_body(wclk_flow *flow, const wclk_marker *marker, wclk_sass_indexes *body) {
    for (uint32_t i = 0; i < marker->begins.count; i++)
        WCLK_TRY(wclk_flow_between(flow, marker->begins.at[i], marker->end, body));
    if (body->count)
        qsort(body->items, body->count, sizeof *body->items, ascending);
    size_t kept = 0;
    for (size_t i = 0; i < body->count; i++)
        if (kept == 0 || body->items[i] != body->items[kept - 1])
            body->items[kept++] = body->items[i];
    body->count = kept;
    return WCLK_OK;
}

/* Maps each site's offset to its section, if the kernel has recorded one. */
static wclk_status map_sites(const wclk_analysis *analysis, uint32_t kernel, wclk_map *sections) {
    wclk_map by_key = {0};
    wclk_status status = WCLK_OK;
    for (uint32_t id = 0; id < analysis->catalog->sections.count && status == WCLK_OK; id++) {
        const wclk_section *section = &analysis->catalog->sections.items[id];
        if (section->kernel != kernel || section->kind != WCLK_SECTION_SPAN)
            continue;
        char *key = wclk_site_key(section->name, section->file, section->line);
        status = key ? wclk_map_put(&by_key, key, strlen(key), id) : wclk_out_of_memory();
        free(key);
    }
    for (size_t i = 0; i < analysis->sass->sites.count && status == WCLK_OK; i++) {
        const wclk_sass_site *site = &analysis->sass->sites.items[i];
        uint32_t id = 0;
        if (wclk_map_get(&by_key, site->key, strlen(site->key), &id))
            status = wclk_map_put(sections, &site->offset, sizeof site->offset, id);
    }
    wclk_map_free(&by_key);
    return status;
}

/* The caller has made room for every section, so that pointers to them last. */
static wclk_status add_copy(wclk_analysis *analysis, wclk_explanation *explanation, const wclk_marker *marker,
                            uint32_t section) {
    wclk_section_code *code = NULL;
    for (size_t i = explanation->sections.count; i-- > 0 && explanation->sections.items[i].sass == analysis->sass;)
        code = explanation->sections.items[i].section == section ? &explanation->sections.items[i] : code;
    if (!code) {
        code = &explanation->sections.items[explanation->sections.count++];
        *code = (wclk_section_code){.section = section, .sass = analysis->sass};
    }
    code->copies++;
    WCLK_TRY(WCLK_PUSH(analysis->copies, (wclk_section_copy){.marker = marker, .code = code}));
    return find_body(&analysis->flow, marker, &analysis->copies.items[analysis->copies.count - 1].body);
}

static wclk_status find_copies(wclk_analysis *analysis, wclk_explanation *explanation, uint32_t kernel) {
    WCLK_TRY(WCLK_RESERVE(explanation->sections, explanation->sections.count + analysis->markers.count));
    wclk_map sections = {0};
    wclk_status status = map_sites(analysis, kernel, &sections);
    for (size_t i = 0; i < analysis->markers.count && status == WCLK_OK; i++) {
        const wclk_marker *marker = &analysis->markers.items[i];
        const uint32_t site = marker->head & ~(uint32_t)WCLK_KIND_MASK;
        uint32_t section = 0;
        if (wclk_map_get(&sections, &site, sizeof site, &section))
            status = add_copy(analysis, explanation, marker, section);
    }
    wclk_map_free(&sections);
    return status;
}

static int longest_first(const void *left, const void *right) {
    const wclk_section_copy *a = left;
    const wclk_section_copy *b = right;
    if (a->body.count != b->body.count)
        return a->body.count < b->body.count ? 1 : -1;
    return ascending(&a->marker->end, &b->marker->end);
}

/* Code that ptxas has put out of line also branches backwards. */
static bool closes_loop(wclk_analysis *analysis, uint32_t branch) {
    wclk_flow *flow = &analysis->flow;
    uint32_t at = 0;
    if (!wclk_flow_jumps_back(flow, branch))
        return false;
    for (wclk_walk_start(flow, branch, WCLK_FORWARD); wclk_walk_next(flow, &at);) {
        if (at == branch)
            return true;
        if (analysis->is_inside[at])
            wclk_walk_pass(flow, at);
    }
    return false;
}

static wclk_status describe(wclk_analysis *analysis, const wclk_section_copy *copy) {
    const wclk_flow *flow = &analysis->flow;
    wclk_section_code *code = copy->code;
    wclk_set_inside(analysis, &copy->body, true);
    for (size_t i = 0; i < copy->body.count; i++) {
        const uint32_t at = copy->body.items[i];
        code->kinds[flow->code[at].kind]++;
        code->has_loop = code->has_loop || closes_loop(analysis, at);
        code->has_call |= wclk_op_calls(&flow->code[at]);
        code->has_pin |= wclk_op_is_pin(&flow->code[at]);
    }
    wclk_set_inside(analysis, &copy->body, false);
    wclk_follow_loads(analysis, copy);
    wclk_find_moved_work(analysis, copy);
    wclk_find_guarded_work(analysis, copy);
    for (size_t i = 0; i < copy->body.count; i++)
        WCLK_TRY(WCLK_PUSH(code->body, copy->body.items[i]));
    return wclk_count_lines(analysis, copy);
}

static wclk_status analyse(wclk_analysis *analysis, wclk_explanation *explanation, uint32_t kernel) {
    WCLK_TRY(wclk_find_markers(&analysis->flow, &analysis->markers));
    wclk_claim_header_lines(analysis);
    WCLK_TRY(find_copies(analysis, explanation, kernel));
    wclk_section_copy *copies = analysis->copies.items;
    if (!copies)
        return WCLK_OK;
    qsort(copies, analysis->copies.count, sizeof *copies, longest_first);
    for (size_t i = 0; i < analysis->copies.count; i++)
        for (size_t j = 0; j < copies[i].body.count; j++)
            analysis->innermost[copies[i].body.items[j]] = &copies[i];
    for (size_t i = 0; i < analysis->copies.count && !wclk_flow_is_spent(&analysis->flow); i++)
        if (copies[i].code->body.count == 0)
            WCLK_TRY(describe(analysis, &copies[i]));
    wclk_find_split_wgmma(analysis);
    wclk_find_gaps(analysis, kernel, explanation->gaps);
    return wclk_flow_is_spent(&analysis->flow) ? wclk_fail(WCLK_ERR_LIMIT, "it has too many markers for its length")
                                               : WCLK_OK;
}

static void drop_sections(wclk_explanation *explanation, size_t kept) {
    while (explanation->sections.count > kept) {
        const wclk_section_code *code = &explanation->sections.items[--explanation->sections.count];
        free(code->body.items);
        free(code->lines.items);
    }
}

static wclk_status explain_function(wclk_explanation *explanation, wclk_sass *sass, uint32_t kernel) {
    wclk_analysis analysis = {.catalog = explanation->catalog,
                              .sass = sass,
                              .innermost = calloc(sass->code.count + 1, sizeof(void *)),
                              .is_inside = calloc(sass->code.count + 1, sizeof(bool))};
    wclk_status status = wclk_flow_open(&analysis.flow, sass);
    if (status == WCLK_OK)
        status =
            analysis.innermost && analysis.is_inside ? analyse(&analysis, explanation, kernel) : wclk_out_of_memory();
    for (size_t i = 0; i < analysis.copies.count; i++)
        free(analysis.copies.items[i].body.items);
    free(analysis.copies.items);
    free(analysis.markers.items);
    free(analysis.innermost);
    free(analysis.is_inside);
    wclk_flow_close(&analysis.flow);
    return status;
}

static char *join_pieces(const wclk_listing_piece *pieces, size_t count) {
    size_t bytes = 1;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(pieces[i].text);
    char *listing = calloc(bytes, 1);
    char *end = listing;
    for (size_t i = 0; listing && i < count; i++)
        end = stpcpy(end, pieces[i].text);
    return listing;
}

static int by_line(const void *left, const void *right, void *catalog) {
    const wclk_section *sections = ((const wclk_catalog *)catalog)->sections.items;
    const uint32_t a = ((const wclk_section_code *)left)->section;
    const uint32_t b = ((const wclk_section_code *)right)->section;
    const int by_file = strcmp(sections[a].file, sections[b].file);
    const int order = by_file ? by_file : ascending(&sections[a].line, &sections[b].line);
    return order ? order : ascending(&a, &b);
}

static wclk_status add_function(wclk_explanation *explanation, const wclk_listing_piece *pieces, size_t count) {
    WCLK_TRY(WCLK_RESERVE(explanation->functions, explanation->functions.count + 1));
    wclk_sass *sass = calloc(1, sizeof *sass);
    if (!sass)
        return wclk_out_of_memory();
    explanation->functions.items[explanation->functions.count++] = sass;
    char *listing = join_pieces(pieces, count);
    const size_t earlier = explanation->sections.count;
    wclk_status status = listing ? wclk_sass_parse(sass, listing) : wclk_out_of_memory();
    if (status == WCLK_OK)
        status = explain_function(explanation, sass, pieces->kernel);
    if (explanation->sections.count > earlier)
        qsort_r(explanation->sections.items + earlier, explanation->sections.count - earlier,
                sizeof *explanation->sections.items, by_line, (void *)explanation->catalog);
    if (status != WCLK_ERR_LIMIT)
        return status;
    drop_sections(explanation, earlier);
    return wclk_catalog_add_diagnostic(&explanation->warnings, "unexplained",
                                       "%.200s: its machine code was not analysed: %s.",
                                       explanation->catalog->kernels.items[pieces->kernel].name, wclk_error_message());
}

wclk_status wclk_explain(wclk_explanation *explanation, const wclk_catalog *catalog) {
    *explanation =
        (wclk_explanation){.catalog = catalog, .gaps = calloc(catalog->sections.count + 1, sizeof(wclk_gap))};
    if (!explanation->gaps)
        return wclk_out_of_memory();
    const wclk_listing_piece *pieces = catalog->listings.items;
    for (size_t first = 0, end = 1; first < catalog->listings.count; first = end++) {
        while (end < catalog->listings.count && pieces[end].number > 0)
            end++;
        WCLK_TRY(add_function(explanation, &pieces[first], end - first));
    }
    return WCLK_OK;
}

const wclk_section_code *wclk_explanation_find(const wclk_explanation *explanation, uint32_t section) {
    for (size_t i = 0; i < explanation->sections.count; i++)
        if (explanation->sections.items[i].section == section)
            return &explanation->sections.items[i];
    return NULL;
}

void wclk_explanation_drop(wclk_explanation *explanation, uint32_t section) {
    wclk_section_code *codes = explanation->sections.items;
    size_t kept = 0;
    for (size_t i = 0; i < explanation->sections.count; i++) {
        const wclk_section_code code = codes[i];
        if (code.section == section)
            continue;
        codes[i] = codes[kept];
        codes[kept++] = code;
    }
    drop_sections(explanation, kept);
}

void wclk_explanation_free(wclk_explanation *explanation) {
    drop_sections(explanation, 0);
    for (size_t i = 0; i < explanation->functions.count; i++) {
        wclk_sass_free(explanation->functions.items[i]);
        free(explanation->functions.items[i]);
    }
    free(explanation->functions.items);
    free(explanation->gaps);
    free(explanation->sections.items);
    wclk_catalog_free(&explanation->warnings);
    *explanation = (wclk_explanation){0};
}
