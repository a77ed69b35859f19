#include "input.h"

#include "core/map.h"
#include "message.h"
#include "output_file.h"
#include "query/short_names.h"
#include "table/write.h"

#include <string.h>

enum { WARNINGS_OF_A_KIND = 5 };

static void show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes) {
    (void)context;
    cli_progress("the input", done_bytes < total_bytes ? (double)done_bytes / (double)total_bytes : 1);
}

const wclk_progress cli_scan_progress = {NULL, show_progress};

static void show_message(void *context, wclk_log_level level, const char *message) {
    (void)context;
    (level == WCLK_LOG_WARNING ? cli_warn : cli_say)("%s", message);
}

static void show_file_progress(void *context, const char *name, double done) {
    (void)context;
    cli_progress(name, done);
}

const wclk_observer cli_observer = {NULL, show_message, show_file_progress};

wclk_status cli_open_dataset(wclk_dataset *input, char *const *paths, int count) {
    return wclk_dataset_open(input, (const char *const *)paths, (size_t)count, &cli_observer);
}

wclk_status cli_write_view(const char *output_path, int format, char *const *paths, int count,
                           wclk_status (*write)(FILE *out, const wclk_recording *recording)) {
    cli_output output;
    WCLK_TRY(cli_output_open(&output, output_path, paths, count));
    wclk_dataset input;
    wclk_status status = cli_open_dataset(&input, paths, count);
    if (status == WCLK_OK && format != WCLK_OUTPUT_JSON)
        wclk_show_short_names(&input.recording->catalog);
    status = cli_output_close(&output, status == WCLK_OK ? write(output.stream, input.recording) : status);
    wclk_dataset_close(&input);
    return status;
}

void cli_warn_of(const char *verb, const wclk_diagnostic *warnings, size_t count) {
    wclk_map counts = {0};
    size_t unsaid = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t said = 0;
        (void)wclk_map_get(&counts, warnings[i].code, strlen(warnings[i].code), &said);
        (void)wclk_map_put(&counts, warnings[i].code, strlen(warnings[i].code), said + 1);
        if (said < WARNINGS_OF_A_KIND)
            cli_warn("%s", warnings[i].message);
        else
            unsaid++;
    }
    if (unsaid)
        cli_warn("%zu more like these; `warpclock %s --format json` lists them all", unsaid, verb);
    wclk_map_free(&counts);
}
