#include "format/merge.h"

#include "core/file.h"
#include "format/writer.h"

#include <errno.h>
#include <string.h>

typedef struct copier {
    const wclk_recording *recording;
    const wclk_progress *progress;
    bool histograms_only;
    wclk_writer *writer;
    wclk_encoder *encoder;
    wclk_stream_position from;
    uint64_t other_batches;
} copier;

/* Whether the launch stays; if so it gets its new number. */
static bool renumber(const copier *copy, uint64_t *launch) {
    if (*launch < copy->from.launches)
        return false;
    *launch -= *launch == WCLK_UNKNOWN_64 ? 0 : copy->from.launches;
    return true;
}

static wclk_status copy_launch(void *context, const wclk_launch *launch) {
    const copier *copy = context;
    wclk_launch kept = *launch;
    return renumber(copy, &kept.number) ? wclk_writer_launch(copy->writer, &kept) : WCLK_OK;
}

static wclk_status copy_batch(void *context, const wclk_batch *batch) {
    copier *copy = context;
    if (batch->track.kind != WCLK_TRACK_WARP && copy->other_batches++ < copy->from.other_batches)
        return WCLK_OK;
    wclk_batch kept = *batch;
    return renumber(copy, &kept.track.launch) ? wclk_encoder_add(copy->encoder, &kept) : WCLK_OK;
}

static wclk_status copy_section_bins(void *context, uint32_t device, uint32_t section, const wclk_section_summary *part,
                                     const wclk_overlap *overlap) {
    const copier *copy = context;
    bool is_wanted = copy->histograms_only || part->binned == part->count;
    return is_wanted ? wclk_writer_checked_bins(copy->writer, device, section, part, overlap) : WCLK_OK;
}

static wclk_status copy_kernel_bins(void *context, uint32_t device, uint32_t kernel, const wclk_kernel_summary *part) {
    const copier *copy = context;
    bool is_wanted = copy->histograms_only || part->binned_calls == part->calls;
    return is_wanted ? wclk_writer_kernel_bins(copy->writer, device, kernel, part) : WCLK_OK;
}

static wclk_status copy_all(copier *copy) {
    const wclk_summary_sink bins = {copy, copy_section_bins, copy_kernel_bins};
    if (copy->histograms_only)
        wclk_writer_keep_histograms_only(copy->writer);
    WCLK_TRY(wclk_writer_sync(copy->writer));
    if (copy->histograms_only || !copy->recording->has_spans)
        WCLK_TRY(wclk_recording_scan_summaries(copy->recording, &bins, copy->progress));
    if (copy->histograms_only)
        return WCLK_OK;
    WCLK_TRY(wclk_writer_new_encoder(copy->writer, &copy->encoder));
    return wclk_recording_scan(copy->recording, &(wclk_sink){copy, copy_launch, copy_batch}, copy->progress);
}

static wclk_status cannot_write(const char *path) {
    return wclk_fail(WCLK_ERR_IO, "%s: cannot write the recording: %s", path, strerror(errno));
}

static bool is_all_binned(const wclk_recording *recording) {
    bool is_binned = !recording->has_spans;
    for (size_t i = 0; i < recording->sections.count; i++)
        is_binned &= recording->sections.items[i].binned == recording->sections.items[i].count;
    for (size_t i = 0; i < recording->kernels.count; i++)
        is_binned &= recording->kernels.items[i].binned_calls == recording->kernels.items[i].calls;
    return is_binned;
}

static wclk_status write_copy(copier copy, const char *path) {
    copy.histograms_only |= is_all_binned(copy.recording);
    WCLK_TRY(wclk_writer_open(&copy.writer, path, &copy.recording->catalog));
    wclk_status status = copy_all(&copy);
    if (status == WCLK_OK)
        return wclk_writer_close(copy.writer);
    wclk_writer_abandon(copy.writer);
    return status;
}

/* What is there may be an input, so it lasts until the copy is whole. */
static wclk_status replace_with_copy(copier copy, const char *out_path) {

    wclk_staged_file file;
    if (!wclk_staged_file_create(&file, out_path))
        return cannot_write(out_path);
    wclk_status status = write_copy(copy, file.path);
    if (status == WCLK_OK && !wclk_staged_file_commit(&file))
        status = cannot_write(out_path);
    wclk_staged_file_discard(&file);
    return status;
}

wclk_status wclk_merge_recording(const wclk_recording *recording, bool histograms_only, const char *out_path,
                                 const wclk_progress *progress) {
    return write_copy((copier){.recording = recording, .progress = progress, .histograms_only = histograms_only},
                      out_path);
}

wclk_status wclk_merge_files(const char *const *paths, size_t path_count, const wclk_stream_position *from,
                             bool unfinished_is_expected, const char *out_path) {
    wclk_recording *recording = NULL;
    WCLK_TRY(unfinished_is_expected ? wclk_recording_open_unfinished(&recording, paths, path_count)
                                    : wclk_recording_open(&recording, paths, path_count, NULL));
    wclk_status status = WCLK_OK;
    const wclk_stream_position start = from ? *from : (wclk_stream_position){0};
    if (start.launches + start.other_batches != 0 && !recording->has_spans)
        status =
            wclk_catalog_add_diagnostic(&recording->catalog, "earlier_launches",
                                        "Histograms cannot be split by launch, so these also hold what was binned "
                                        "before this recorder was opened. Run the program without `warpclock record`.");
    if (status == WCLK_OK)
        status = replace_with_copy((copier){.recording = recording, .from = start}, out_path);
    wclk_recording_close(recording);
    return status;
}
