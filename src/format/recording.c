#include "format/recording.h"

#include "format/builds.h"
#include "format/load.h"
#include "format/warnings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Turns progress within one file into progress through all of them. */
typedef struct overall_progress {
    const wclk_progress *outer;
    uint64_t done_bytes;
    uint64_t total_bytes;
} overall_progress;

static void update_overall(void *context, uint64_t done_bytes, uint64_t file_bytes) {
    const overall_progress *overall = context;
    uint64_t known_bytes = overall->done_bytes + file_bytes; /* more than the total if a file has grown */
    overall->outer->update(overall->outer->context, overall->done_bytes + done_bytes,
                           known_bytes > overall->total_bytes ? known_bytes : overall->total_bytes);
}

static uint64_t total_bytes_of(const char *const *paths, size_t path_count) {
    uint64_t total = 0;
    struct stat about;
    for (size_t i = 0; i < path_count; i++)
        total += stat(paths[i], &about) == 0 ? (uint64_t)about.st_size : 0;
    return total;
}

static wclk_status add_input(wclk_recording *recording, const char *path, wclk_input **input) {
    WCLK_TRY(wclk_catalog_intern(&recording->catalog, &path));
    WCLK_TRY(WCLK_RESERVE(recording->inputs, recording->inputs.count + 1));
    *input = calloc(1, sizeof **input);
    if (!*input)
        return wclk_out_of_memory();
    (*input)->path = path;
    recording->inputs.items[recording->inputs.count++] = *input;
    return WCLK_OK;
}

static void add_up(wclk_recording *recording) {
    const wclk_catalog *catalog = &recording->catalog;
    for (size_t i = 0; i < catalog->devices.count; i++)
        wclk_losses_add(&recording->losses, &catalog->devices.items[i].losses);
    for (size_t i = 0; i < recording->kernels.count; i++)
        recording->launches += recording->kernels.items[i].calls;
    for (size_t i = 0; i < recording->sections.count; i++) {
        uint32_t kind = catalog->sections.items[i].kind;
        if (kind == WCLK_SECTION_SPAN || kind == WCLK_SECTION_MARK) {
            recording->spans += recording->sections.items[i].count;
            recording->binned += recording->sections.items[i].binned;
        }
    }
    recording->dropped = wclk_losses_dropped(&recording->losses);
    recording->set_aside = recording->losses.moved + recording->losses.backwards;
}

static wclk_status load_all(wclk_recording *recording, const char *const *paths, size_t path_count,
                            bool unfinished_is_expected, const wclk_progress *progress) {
    overall_progress overall = {progress, 0, progress ? total_bytes_of(paths, path_count) : 0};
    wclk_progress within_file = {&overall, update_overall};
    for (size_t i = 0; i < path_count; i++) {
        wclk_input *input = NULL;
        WCLK_TRY(add_input(recording, paths[i], &input));
        overall.done_bytes = recording->file_bytes;
        WCLK_TRY(wclk_load(recording, input, unfinished_is_expected, progress ? &within_file : NULL));
    }
    add_up(recording);
    WCLK_TRY(wclk_put_on_suffixes(&recording->catalog));
    return wclk_derive_warnings(recording);
}

typedef enum opening { WHOLE, COUNTS, UNFINISHED } opening;

static wclk_status open_files(wclk_recording **recording, const char *const *paths, size_t path_count, opening how,
                              const wclk_progress *progress) {
    *recording = calloc(1, sizeof **recording);
    if (!*recording)
        return wclk_out_of_memory();
    (*recording)->has_spans = true;
    (*recording)->has_only_counts = how == COUNTS;
    wclk_status status = load_all(*recording, paths, path_count, how == UNFINISHED, progress);
    if (status != WCLK_OK) {
        wclk_recording_close(*recording);
        *recording = NULL;
    }
    return status;
}

wclk_status wclk_recording_open(wclk_recording **recording, const char *const *paths, size_t path_count,
                                const wclk_progress *progress) {
    return open_files(recording, paths, path_count, WHOLE, progress);
}

wclk_status wclk_recording_open_counts(wclk_recording **recording, const char *const *paths, size_t path_count,
                                       const wclk_progress *progress) {
    return open_files(recording, paths, path_count, COUNTS, progress);
}

wclk_status wclk_recording_open_unfinished(wclk_recording **recording, const char *const *paths, size_t path_count) {
    return open_files(recording, paths, path_count, UNFINISHED, NULL);
}

wclk_status wclk_recording_scan_summaries(const wclk_recording *recording, const wclk_summary_sink *sink,
                                          const wclk_progress *progress) {
    overall_progress overall = {progress, 0, recording->file_bytes};
    wclk_progress within_file = {&overall, update_overall};
    for (size_t i = 0; i < recording->inputs.count; i++) {
        WCLK_TRY(wclk_reload_summaries(recording, recording->inputs.items[i], sink, progress ? &within_file : NULL));
        overall.done_bytes += recording->inputs.items[i]->summaries_end;
    }
    return WCLK_OK;
}

const char *wclk_recording_warning(const wclk_recording *recording, const char *code) {
    for (size_t i = 0; i < recording->warnings.count; i++)
        if (strcmp(recording->warnings.items[i].code, code) == 0)
            return recording->warnings.items[i].message;
    return NULL;
}

wclk_status wclk_recording_refuse_binned(const wclk_recording *recording, uint32_t section, const char *remedy) {
    const wclk_section *entry = &recording->catalog.sections.items[section];
    const wclk_section_summary *summary = &recording->sections.items[section];
    bool is_named = entry->kind != WCLK_SECTION_LIFETIME && entry->kind != WCLK_SECTION_OVERHEAD;
    return wclk_fail(WCLK_ERR_ARGUMENT,
                     "this needs single spans, and %s %s%.200s%s in %.200s are only in histograms, as -DWCLK_HISTOGRAM "
                     "and --histograms-only leave them. %s, or record again without those.",
                     summary->binned < summary->count ? "some" : "the", is_named ? "spans of '" : "warps' lifetimes",
                     is_named ? entry->name : "", is_named ? "'" : "",
                     recording->catalog.kernels.items[entry->kernel].name, remedy);
}

void wclk_recording_close(wclk_recording *recording) {
    if (!recording)
        return;
    for (size_t i = 0; i < recording->inputs.count; i++)
        wclk_input_free(recording->inputs.items[i]);
    for (size_t i = 0; i < recording->sections.count; i++)
        wclk_section_summary_free(&recording->sections.items[i]);
    free(recording->inputs.items);
    free(recording->sections.items);
    free(recording->overlaps.items);
    free(recording->kernels.items);
    free(recording->warnings.items);
    wclk_catalog_free(&recording->catalog);
    free(recording);
}
