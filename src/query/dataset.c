#include "query/dataset.h"

#include "core/file.h"
#include "core/map.h"
#include "import/csv.h"
#include "query/demangle.h"
#include "query/short_names.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct opener {
    const wclk_observer *observer;
    __typeof__(wclk_recording_open) *open;
    WCLK_ARRAY(const char *) recordings;
    WCLK_ARRAY(const char *) csvs;
    wclk_map seen; /* by device and inode */
    char converted_path[32];
} opener;

static wclk_status cannot_open(const char *path) {
    return wclk_fail(WCLK_ERR_IO, "cannot open %s: %s", path, strerror(errno));
}

/* A pipe cannot be looked at and then read, nor can a recording come through one, so it is taken for a CSV. */
static wclk_status classify(opener *files, const char *path) {
    struct stat about = {0};
    if (strcmp(path, "-") != 0 && stat(path, &about) != 0)
        return cannot_open(path);
    if (!S_ISREG(about.st_mode))
        return WCLK_PUSH(files->csvs, path);
    const uint64_t identity[] = {about.st_dev, about.st_ino};
    uint32_t unused = 0;
    if (wclk_map_get(&files->seen, identity, sizeof identity, &unused))
        wclk_observer_log(files->observer, WCLK_LOG_WARNING, "%s is given more than once, and counts each time", path);
    WCLK_TRY(wclk_map_put(&files->seen, identity, sizeof identity, 0));
    FILE *file = fopen(path, "re");
    if (!file)
        return cannot_open(path);
    char start[WCLK_MAGIC_BYTES];
    size_t bytes = fread(start, 1, sizeof start, file);
    (void)fclose(file);
    if (bytes > 0 && wclk_is_recording(start, bytes))
        return WCLK_PUSH(files->recordings, path);
    return WCLK_PUSH(files->csvs, path);
}

static wclk_status convert_csvs(opener *files, int *descriptor) {
    *descriptor = wclk_temporary_file();
    if (*descriptor < 0)
        return wclk_fail(WCLK_ERR_IO, "reading %s needs a temporary file in %s: %s. Set TMPDIR to another folder.",
                         files->csvs.items[0], wclk_temporary_folder(), strerror(errno));
    (void)snprintf(files->converted_path, sizeof files->converted_path, "/proc/self/fd/%d", *descriptor);
    WCLK_TRY(wclk_csv_convert(files->csvs.items, files->csvs.count, files->converted_path, files->observer));
    return WCLK_PUSH(files->recordings, files->converted_path);
}

static void report_progress(void *context, uint64_t done_bytes, uint64_t total_bytes) {
    const opener *files = context;
    wclk_observer_progress(files->observer, "the input", (double)done_bytes, (double)total_bytes);
}

static wclk_status name_kernels(wclk_recording *recording) {
    wclk_catalog *catalog = &recording->catalog;
    bool failed = false;
    WCLK_TRY(wclk_demangle_timers(catalog, &failed));
    if (failed) {
        WCLK_TRY(wclk_catalog_add_diagnostic(catalog, "mangled",
                                             "some kernels' names stay mangled: they are too long for libstdc++, and "
                                             "c++filt gave no answer. Install binutils."));
        WCLK_TRY(WCLK_PUSH(recording->warnings, catalog->diagnostics.items[catalog->diagnostics.count - 1]));
    }
    return wclk_shorten_names(&catalog, 1);
}

static wclk_status open_all(opener *files, wclk_dataset *dataset, const char *const *paths, size_t path_count) {
    for (size_t i = 0; i < path_count; i++)
        WCLK_TRY(classify(files, paths[i]));
    if (files->csvs.count)
        WCLK_TRY(convert_csvs(files, &dataset->converted_descriptor));
    WCLK_TRY(files->open(&dataset->recording, files->recordings.items, files->recordings.count,
                         &(wclk_progress){files, report_progress}));
    return name_kernels(dataset->recording);
}

static wclk_status open_with(opener files, wclk_dataset *dataset, const char *const *paths, size_t path_count) {
    *dataset = (wclk_dataset){.converted_descriptor = -1};
    wclk_status status = open_all(&files, dataset, paths, path_count);
    free(files.recordings.items);
    free(files.csvs.items);
    wclk_map_free(&files.seen);
    return status;
}

wclk_status wclk_dataset_open(wclk_dataset *dataset, const char *const *paths, size_t path_count,
                              const wclk_observer *observer) {
    return open_with((opener){observer, .open = wclk_recording_open}, dataset, paths, path_count);
}

wclk_status wclk_dataset_open_counts(wclk_dataset *dataset, const char *const *paths, size_t path_count,
                                     const wclk_observer *observer) {
    return open_with((opener){observer, .open = wclk_recording_open_counts}, dataset, paths, path_count);
}

void wclk_dataset_close(wclk_dataset *dataset) {
    wclk_recording_close(dataset->recording);
    if (dataset->converted_descriptor >= 0)
        (void)close(dataset->converted_descriptor);
    *dataset = (wclk_dataset){.converted_descriptor = -1};
}
