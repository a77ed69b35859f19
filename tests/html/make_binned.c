/* Writes a synthetic recording of a sample of 1 in 16 that holds one histogram, of 1 to 100 cycles, and no single span.
 */
#include "format/writer.h"

#include <stdio.h>

static wclk_catalog catalog;
static wclk_section_summary summary;

static wclk_status make(const char *path) {
    wclk_section section = {.kind = WCLK_SECTION_SPAN, .name = "binned"};
    uint32_t id = 0;
    wclk_device device = {.name = "Synthetic"};
    uint32_t device_id = 0;
    WCLK_TRY(wclk_catalog_add_source(&catalog, &(wclk_source){.capture_filter.one_in = 16}, &device.source));
    WCLK_TRY(wclk_catalog_add_device(&catalog, &device, &device_id));
    WCLK_TRY(wclk_catalog_add_kernel(&catalog, &(wclk_kernel){.name = "synthetic"}, &section.kernel));
    WCLK_TRY(wclk_catalog_add_section(&catalog, &section, &id));
    for (uint64_t cycles = 1; cycles <= 100; cycles++)
        WCLK_TRY(wclk_section_summary_add(&summary, &(wclk_timed_span){.cycles = cycles, .ps = WCLK_UNKNOWN_64}));
    wclk_writer *writer = NULL;
    WCLK_TRY(wclk_writer_open(&writer, path, &catalog));
    WCLK_TRY(wclk_writer_section_bins(writer, device_id, id, &summary));
    return wclk_writer_close(writer);
}

int main(int argc, char **argv) {
    if (argc == 2 && make(argv[1]) == WCLK_OK)
        return 0;
    (void)fprintf(stderr, "make_binned FILE: %s\n", wclk_error_message());
    return 1;
}
