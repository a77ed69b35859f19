#include "rewrite/rewrite.h"

#include "rewrite/abutting.h"
#include "rewrite/body.h"
#include "rewrite/filling.h"
#include "rewrite/needs.h"
#include "rewrite/paste.h"
#include "rewrite/ranges.h"
#include "rewrite/waits.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct rewriter {
    const wclk_ptx *ptx;
    const wclk_rewrite_request *request;
    wclk_needs needs;
    wclk_graph graph;
    wclk_regions regions;
    wclk_placement placement;
} rewriter;

static wclk_status check_module(const wclk_ptx *ptx, const wclk_declaration *kernel) {
    if (!kernel || kernel->kind != WCLK_DECLARES_KERNEL || kernel->count == 0)
        return wclk_fail(WCLK_ERR_EMPTY, "its module's PTX does not hold it");
    if (ptx->architecture < WCLK_LEAST_ARCHITECTURE)
        return wclk_fail(WCLK_ERR_ARGUMENT, "it was compiled for sm_%u, and markers need sm_%d", ptx->architecture,
                         WCLK_LEAST_ARCHITECTURE);
    if (wclk_substring_find(ptx->target, "debug"))
        return wclk_fail(WCLK_ERR_ARGUMENT, "it was built with -G");
    return WCLK_OK;
}

static wclk_status find_loops_and_waits(rewriter *r) {
    const wclk_plan *plan = r->request->plan;
    wclk_nest *nests = calloc(r->graph.nodes.count, sizeof *nests);
    wclk_status status = nests ? wclk_loops_find(&r->regions, plan->has_loops, nests) : wclk_out_of_memory();
    if (status == WCLK_OK && plan->has_waits)
        status = wclk_waits_find(&r->regions, nests);
    free(nests);
    return status;
}

/* Gives `status`, unless the stream ran out of memory. */
static wclk_status close_text(FILE *out, wclk_status status) {
    const bool has_failed = ferror(out) != 0;
    return fclose(out) != 0 || has_failed ? wclk_out_of_memory() : status;
}

static wclk_status take_placeholders(rewriter *r, wclk_twin_text *twin) {
    WCLK_TRY(wclk_placeholders_find(&r->regions.placeholders, &r->graph, r->needs.is_needed));
    size_t bytes = 0;
    FILE *notes = open_memstream(&twin->notes, &bytes);
    return notes ? close_text(notes, wclk_placeholders_fill(&r->regions, notes)) : wclk_out_of_memory();
}

static wclk_status find_regions(rewriter *r, wclk_twin_text *twin) {
    const wclk_plan *plan = r->request->plan;
    WCLK_TRY(take_placeholders(r, twin));
    for (size_t i = 0; i < plan->range_count; i++) {
        const size_t earlier = r->regions.all.count;
        bool is_unsure = false;
        WCLK_TRY(wclk_range_find(&r->regions, &plan->ranges[i], &is_unsure));
        twin->found_ranges |= (uint32_t)(r->regions.all.count > earlier) << i;
        twin->unsure_ranges |= twin->found_ranges & (uint32_t)is_unsure << i;
    }
    if (plan->has_loops || plan->has_waits)
        WCLK_TRY(find_loops_and_waits(r));
    if (plan->has_lifetimes || r->regions.all.count > 0 || r->regions.placeholders.markers.count > 0)
        return WCLK_OK;
    (void)wclk_fail(WCLK_ERR_EMPTY, r->graph.kernel->place ? "it has no work from the lines that were asked for"
                                                           : "it has no line information, which -lineinfo would add");
    return WCLK_DONE;
}

static wclk_status write_address(FILE *out, const rewriter *r, const wclk_declaration *variable) {
    char *name = strndup(variable->name.start, wclk_substring_bytes(variable->name));
    if (!name)
        return wclk_out_of_memory();
    const uint64_t address = r->request->locate(r->request->context, name);
    free(name);
    if (address == 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "the driver gives no address for its variable %.*s",
                         WCLK_SUBSTRING_ARGUMENTS(variable->name));
    (void)fprintf(out, ".const .align 8 .u64 " WCLK_ADDRESS_SYMBOL "%td = %" PRIu64 ";\n",
                  variable - r->ptx->declarations.items, address);
    return WCLK_OK;
}

/* The lower of its own limit and the request's holds. */
static wclk_status write_kernel(FILE *out, const rewriter *r) {
    static const char directive[] = ".maxnreg";
    const wclk_substring head = r->graph.kernel->head;
    const char *own = wclk_substring_find(head, directive);
    char *after_own = NULL;
    const unsigned long own_most = own ? strtoul(own + strlen(directive), &after_own, 0) : ULONG_MAX;
    const uint32_t most = r->request->most_registers;
    if (most == 0 || most >= own_most || r->needs.sets_registers)
        (void)fprintf(out, "%.*s\n", WCLK_SUBSTRING_ARGUMENTS(head));
    else if (own)
        (void)fprintf(out, "%.*s%s %u%.*s\n", (int)(own - head.start), head.start, directive, most,
                      (int)(head.end - after_own), after_own);
    else
        (void)fprintf(out, "%.*s\n%s %u\n", WCLK_SUBSTRING_ARGUMENTS(head), directive, most);
    return wclk_body_write_marked(out, &r->regions, &r->placement);
}

/* A prototype is needed if its function is. Shared memory is all kept, since it bears on the layout. */
static wclk_status write_declaration(FILE *out, const rewriter *r, const wclk_declaration *declaration) {
    const wclk_declaration *named = wclk_ptx_find(r->ptx, declaration->name);
    if (declaration->kind != WCLK_DECLARES_OTHER && (!named || !r->needs.is_needed[named - r->ptx->declarations.items]))
        return WCLK_OK;
    if (declaration->kind == WCLK_DECLARES_GLOBAL)
        return declaration == named ? write_address(out, r, declaration) : WCLK_OK;
    if (declaration == r->graph.kernel)
        return write_kernel(out, r);
    if (declaration->kind != WCLK_DECLARES_KERNEL) {
        (void)fprintf(out, "%.*s%s\n", WCLK_SUBSTRING_ARGUMENTS(declaration->head), declaration->count ? "" : ";");
        wclk_body_write_plain(out, r->ptx, declaration);
    }
    return WCLK_OK;
}

/* CUDA 12.4 brought PTX 8.4, and 13.0 brought 9.0. Only 12.6 brought none. */
static uint32_t newest_ptx_of(uint32_t driver_version) {
    const uint32_t major = driver_version / 1000;
    const uint32_t minor = driver_version % 1000 / 10;
    return driver_version ? (major - 4) * 10 + minor - (major == 12 && minor >= 6) : UINT32_MAX;
}

/* A compiler writes its own version, which an older driver refuses, though few kernels use what is new in it. */
static uint32_t version_of_twin(const rewriter *r) {
    const uint32_t newest = newest_ptx_of(r->request->driver_version);
    const uint32_t version = r->ptx->version < newest ? r->ptx->version : newest;
    return version > WCLK_LEAST_PTX_VERSION ? version : WCLK_LEAST_PTX_VERSION;
}

static wclk_status write_module(FILE *out, const rewriter *r) {
    const wclk_ptx *ptx = r->ptx;
    const uint32_t version = version_of_twin(r);
    const wclk_place top = wclk_places_outermost(&ptx->places, r->graph.kernel->place);
    const wclk_auto_section own = {.file = top.line ? wclk_places_path(&ptx->places, top.file) : WCLK_PTX_FILE,
                                   .line = top.line ? top.line : ptx->statements.items[r->graph.kernel->first].line};
    (void)fprintf(out, ".version %u.%u\n.target %.*s\n.address_size 64\n", version / 10, version % 10,
                  WCLK_SUBSTRING_ARGUMENTS(ptx->target));
    wclk_paste_symbols(out, &r->regions, r->request->signature, &own);
    for (size_t i = 0; i < ptx->declarations.count; i++)
        WCLK_TRY(write_declaration(out, r, &ptx->declarations.items[i]));
    return WCLK_OK;
}

static wclk_status rewrite(rewriter *r, wclk_twin_text *twin) {
    const char *symbol = r->request->symbol;
    const wclk_declaration *kernel = wclk_ptx_find(r->ptx, (wclk_substring){symbol, symbol + strlen(symbol)});
    WCLK_TRY(check_module(r->ptx, kernel));
    WCLK_TRY(wclk_needs_find(&r->needs, r->ptx, kernel));
    WCLK_TRY(wclk_graph_build(&r->graph, r->ptx, kernel));
    WCLK_TRY(find_regions(r, twin));
    wclk_abutting_find(&r->regions);
    WCLK_TRY(wclk_place_markers(&r->regions, &r->placement));
    WCLK_TRY(wclk_steering_find(&twin->steering, &r->graph));
    twin->has_sections = r->regions.sections.count > 0;
    twin->sets_registers = r->needs.sets_registers;
    twin->lowered_from = version_of_twin(r) < r->ptx->version ? r->ptx->version : 0;
    size_t bytes = 0;
    FILE *out = open_memstream(&twin->ptx, &bytes);
    return out ? close_text(out, write_module(out, r)) : wclk_out_of_memory();
}

void wclk_twin_text_free(wclk_twin_text *twin) {
    free(twin->ptx);
    free(twin->notes);
    twin->ptx = twin->notes = NULL;
}

wclk_status wclk_rewrite(const wclk_ptx *ptx, const wclk_rewrite_request *request, wclk_twin_text *twin) {
    rewriter r = {.ptx = ptx, .request = request, .regions = {.graph = &r.graph, .lean_for = request->lean_for}};
    *twin = (wclk_twin_text){0};
    const wclk_status status = rewrite(&r, twin);
    if (status != WCLK_OK) {
        wclk_twin_text_free(twin);
        *twin = (wclk_twin_text){0};
    }
    free(r.needs.is_needed);
    free(r.placement.items);
    wclk_regions_free(&r.regions);
    wclk_graph_free(&r.graph);
    return status;
}

wclk_status wclk_rewrite_refused(const wclk_twin_text *twin, uint32_t driver_version, const char *log) {
    const int line_bytes = (int)strcspn(log, "\n");
    const uint32_t newest = newest_ptx_of(driver_version);
    if (!twin->lowered_from)
        return wclk_fail(WCLK_ERR_CUDA, "the driver could not load it with markers (%.*s)", line_bytes, log);
    return wclk_fail(WCLK_ERR_VERSION,
                     "its PTX is of version %u.%u, and the driver, for CUDA %u.%u, could not load it as %u.%u, the "
                     "newest that it knows (%.*s)",
                     twin->lowered_from / 10, twin->lowered_from % 10, driver_version / 1000,
                     driver_version % 1000 / 10, newest / 10, newest % 10, line_bytes, log);
}
