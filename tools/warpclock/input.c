#include "input.h"

#include "core/map.h"
#include "import/csv.h"
#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WARNINGS_OF_A_KIND = 5 };

typedef WCLK_ARRAY(const char *) path_list;

static void show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes) {
    (void)context;
    cli_progress("the input", done_bytes < total_bytes ? (double)done_bytes / (double)total_bytes : 1);
}

const wclk_progress cli_scan_progress = {NULL, show_progress};

/* A pipe cannot be looked at and then read, nor can a recording come through one, so it is taken for a CSV. */
static wclk_status look_at(const char *path, wclk_map *seen, bool *is_recording) {
    struct stat about;
    *is_recording = false;
    if (strcmp(path, "-") == 0)
        return WCLK_OK;
    if (stat(path, &about) != 0)
        return wclk_fail(WCLK_ERR_IO, "cannot open %s: %s", path, strerror(errno));
    if (!S_ISREG(about.st_mode))
        return WCLK_OK;
    const uint64_t identity[] = {about.st_dev, about.st_ino};
    uint32_t unused = 0;
    if (wclk_map_get(seen, identity, sizeof identity, &unused))
        cli_warn("%s is given more than once, and counts each time", path);
    FILE *file = fopen(path, "re");
    if (!file)
        return wclk_fail(WCLK_ERR_IO, "cannot open %s: %s", path, strerror(errno));
    char start[WCLK_MAGIC_BYTES];
    size_t bytes = fread(start, 1, sizeof start, file);
    (void)fclose(file);
    *is_recording = bytes > 0 && wclk_is_recording(start, bytes);
    return wclk_map_put(seen, identity, sizeof identity, 0);
}

static wclk_status pack(cli_input *input, const path_list *csvs) {
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%s/warpclock-XXXXXX", folder);
    input->packed_descriptor = mkostemp(name, O_CLOEXEC);
    if (input->packed_descriptor < 0)
        return wclk_fail(WCLK_ERR_IO, "reading %s needs a temporary file in %s: %s. Set TMPDIR to another folder.",
                         csvs->items[0], folder, strerror(errno));
    (void)unlink(name);
    (void)snprintf(input->packed_path, sizeof input->packed_path, "/proc/self/fd/%d", input->packed_descriptor);
    WCLK_TRY(wclk_csv_convert(csvs->items, csvs->count, input->packed_path));
    return WCLK_PUSH(input->paths, input->packed_path);
}

wclk_status cli_input_open(cli_input *input, char *const *paths, int count) {
    *input = (cli_input){.packed_descriptor = -1};
    path_list csvs = {0};
    wclk_map seen = {0};
    wclk_status status = WCLK_OK;
    for (int i = 0; i < count && status == WCLK_OK; i++) {
        bool is_recording = false;
        status = look_at(paths[i], &seen, &is_recording);
        if (status == WCLK_OK)
            status = is_recording ? WCLK_PUSH(input->paths, paths[i]) : WCLK_PUSH(csvs, paths[i]);
    }
    if (status == WCLK_OK && csvs.count)
        status = pack(input, &csvs);
    wclk_map_free(&seen);
    free(csvs.items);
    WCLK_TRY(status);
    return wclk_recording_open(&input->recording, input->paths.items, input->paths.count, &cli_scan_progress);
}

void cli_input_close(cli_input *input) {
    wclk_recording_close(input->recording);
    free(input->paths.items);
    if (input->packed_descriptor >= 0)
        (void)close(input->packed_descriptor);
    *input = (cli_input){.packed_descriptor = -1};
}

void cli_warn_of(const wclk_diagnostic *warnings, size_t count) {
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
        cli_warn("%zu more like these; `warpclock report --format json` lists them all", unsaid);
    wclk_map_free(&counts);
}
