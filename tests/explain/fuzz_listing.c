/* A listing comes from a file, so any text must be safe to analyse and to print. */
#include "views/explain/text.h"

#include <stdlib.h>

/* Gives each line "S OFFSET LINE FILE\tNAME" its section. */
static wclk_status add_sections(wclk_catalog *catalog, const char *listing) {
    for (const char *at = strstr(listing, "\nS "); at; at = strstr(at + 1, "\nS ")) {
        char *rest = NULL;
        char file[256];
        char name[256];
        (void)strtoul(at + 3, &rest, 16);
        const uint32_t line = (uint32_t)strtoul(rest, &rest, 10);
        uint32_t id = 0;
        if (sscanf(rest, " %255[^\t]\t%255[^\n]", file, name) == 2)
            WCLK_TRY(wclk_catalog_add_section(catalog, &(wclk_section){0, WCLK_SECTION_SPAN, name, file, line}, &id));
    }
    return WCLK_OK;
}

static wclk_status explain(FILE *out, wclk_catalog *catalog, const char *listing, wclk_explanation *explanation) {
    uint32_t id = 0;
    WCLK_TRY(wclk_catalog_add_kernel(catalog, &(wclk_kernel){.name = "k", .file = "", .label = ""}, &id));
    catalog->kernels.items[id].alias = "k";
    WCLK_TRY(add_sections(catalog, listing));
    WCLK_TRY(wclk_catalog_add_listing_piece(catalog, &(wclk_listing_piece){.text = listing}, &id));
    WCLK_TRY(wclk_explain(explanation, catalog));
    for (uint32_t section = 0; section < catalog->sections.count; section++)
        WCLK_TRY(wclk_warn_of_code(explanation, section, false, &explanation->warnings));
    wclk_explain_write_text(out, explanation, true, false);
    return WCLK_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *listing = strndup((const char *)data, size);
    FILE *out = fopen("/dev/null", "we");
    if (!listing || !out)
        abort();
    wclk_catalog catalog = {0};
    wclk_explanation explanation = {0};
    (void)explain(out, &catalog, listing, &explanation);
    wclk_explanation_free(&explanation);
    wclk_catalog_free(&catalog);
    (void)fclose(out);
    free(listing);
    return 0;
}
