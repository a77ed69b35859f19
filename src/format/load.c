#include "format/load.h"

#include "format/cursor.h"
#include "format/summaries.h"
#include "format/summary_table.h"

#include <inttypes.h>

/* Turns a run of a file's blocks into summaries. */
typedef struct summarizer {
    const wclk_catalog *catalog;
    const wclk_input *input;
    const wclk_summary_sink *sink;
    const wclk_progress *progress;
    wclk_block_reader file;
    /* For a file with no sound summary. */
    wclk_column_reader columns;
    wclk_summary_table summaries;
    bool met_end;
} summarizer;

typedef struct loader {
    wclk_recording *recording;
    wclk_input *input;
    summarizer sum;
} loader;

static wclk_status add_catalog(loader *load, wclk_bytes payload) {
    wclk_recording *recording = load->recording;
    WCLK_TRY(wclk_input_add_catalog(load->input, &recording->catalog, payload));
    while (recording->sections.count < recording->catalog.sections.count)
        WCLK_TRY(WCLK_PUSH(recording->sections, (wclk_section_summary){0}));
    while (recording->overlaps.count < recording->catalog.sections.count)
        WCLK_TRY(WCLK_PUSH(recording->overlaps, (wclk_overlap){0}));
    while (recording->kernels.count < recording->catalog.kernels.count)
        WCLK_TRY(WCLK_PUSH(recording->kernels, (wclk_kernel_summary){0}));
    return WCLK_OK;
}

static wclk_status add_section(void *context, uint32_t device, uint32_t section, const wclk_section_summary *part,
                               const wclk_overlap *overlap) {
    (void)device;
    wclk_recording *recording = context;
    recording->has_spans &= part->binned == 0;
    wclk_overlap_add(&recording->overlaps.items[section], overlap);
    if (!recording->has_only_counts)
        return wclk_section_summary_merge(&recording->sections.items[section], part);
    wclk_section_summary counts = *part;
    counts.cycles = counts.ps = (wclk_histogram){0};
    recording->sections.items[section].cycles.count += part->cycles.count;
    recording->sections.items[section].ps.count += part->ps.count;
    return wclk_section_summary_merge(&recording->sections.items[section], &counts);
}

static wclk_status add_kernel(void *context, uint32_t device, uint32_t kernel, const wclk_kernel_summary *part) {
    (void)device;
    wclk_recording *recording = context;
    recording->has_spans &= part->binned_calls == 0;
    wclk_kernel_summary_merge(&recording->kernels.items[kernel], part);
    return WCLK_OK;
}

/* Gives where the closing blocks start, or WCLK_DONE. They are all checked before any is used, because a summary
 * cannot be taken back out. */
static wclk_status find_closing(wclk_block_reader *file, uint64_t *offset) {
    wclk_block block;
    wclk_bytes payload;
    WCLK_TRY(wclk_block_read_last(file, &block));
    if (block.link < WCLK_FILE_HEADER_BYTES || block.link >= file->end)
        return WCLK_DONE;
    *offset = file->offset = block.link;
    while (file->offset < file->end)
        WCLK_TRY(wclk_block_read(file, &block, &payload));
    return WCLK_OK;
}

static wclk_status summarize_block(summarizer *sum, uint32_t kind, wclk_bytes payload) {
    WCLK_TRY(wclk_columns_open(&sum->columns, payload));
    while (sum->columns.rows != 0) {
        wclk_item item;
        WCLK_TRY(wclk_item_take(&sum->columns, kind, sum->input, &item));
        WCLK_TRY(item.is_launch
                     ? wclk_summary_table_add_launch(&sum->summaries, &item.launch)
                     : wclk_summary_table_add_batch(&sum->summaries, &item.batch, sum->catalog->sections.count));
    }
    return WCLK_OK;
}

/* The closing summary repeats the stream, so a file gives one or the other. */
static wclk_status sum_block(summarizer *sum, uint32_t kind, wclk_bytes payload) {
    bool is_finished = sum->input->is_finished;
    if (kind == WCLK_BLOCK_BINS || (kind == WCLK_BLOCK_SUMMARY && is_finished))
        return wclk_summaries_take(sum->catalog, sum->input, payload, sum->sink);
    if ((kind == WCLK_BLOCK_LAUNCHES || kind == WCLK_BLOCK_SPANS) && !is_finished)
        return summarize_block(sum, kind, payload);
    return WCLK_OK;
}

static wclk_status send_summaries(summarizer *sum) {
    for (size_t i = 0; i < sum->summaries.sections.count; i++) {
        wclk_section_entry *row = &sum->summaries.sections.items[i];
        wclk_summary_set_floor(&row->summary, sum->catalog, row->key.device, row->key.id);
        WCLK_TRY(sum->sink->section(sum->sink->context, row->key.device, row->key.id, &row->summary, &row->overlap));
    }
    for (size_t i = 0; sum->sink->kernel && i < sum->summaries.kernels.count; i++) {
        const wclk_kernel_entry *row = &sum->summaries.kernels.items[i];
        WCLK_TRY(sum->sink->kernel(sum->sink->context, row->key.device, row->key.id, &row->summary));
    }
    return WCLK_OK;
}

/* Stops at the first block that is not whole and sound: what follows it may rest on it. `load` takes the catalog, and
 * is NULL where that is already known. */
static wclk_status sum_blocks(summarizer *sum, loader *load) {
    sum->file.offset = sum->input->summaries_start;
    while (!sum->met_end) {
        wclk_block block;
        wclk_bytes payload;
        wclk_status status = wclk_block_read(&sum->file, &block, &payload);
        if (status == WCLK_DONE)
            break;
        WCLK_TRY(status);
        WCLK_TRY(block.kind == WCLK_BLOCK_CATALOG && load ? add_catalog(load, payload)
                                                          : sum_block(sum, block.kind, payload));
        sum->met_end = block.kind == WCLK_BLOCK_END;
        if (sum->progress)
            sum->progress->update(sum->progress->context, sum->file.offset, sum->file.end);
    }
    return send_summaries(sum);
}

static wclk_status expect_end(const summarizer *sum) {
    if (sum->file.offset == sum->file.end)
        return WCLK_OK;
    if (sum->met_end)
        return wclk_malformed("end block");
    return wclk_fail(WCLK_ERR_IO, "the file changed while it was being read. Try again.");
}

static wclk_status end_summarizer(summarizer *sum, wclk_status status) {
    wclk_block_reader_close(&sum->file);
    wclk_column_reader_free(&sum->columns);
    wclk_summary_table_free(&sum->summaries);
    return wclk_input_prefix_error(sum->input, status);
}

static wclk_status warn_of_ending(const loader *load, bool unfinished_is_expected) {
    wclk_catalog *catalog = &load->recording->catalog;
    const char *path = load->input->path;
    const wclk_block_reader *file = &load->sum.file;
    if (load->sum.met_end && file->offset == file->end)
        return wclk_malformed("end block");
    if (load->sum.met_end)
        return wclk_catalog_add_diagnostic(catalog, "damaged",
                                           "%s has %" PRIu64
                                           " bytes after the end of the recording, which were not read. "
                                           "To join recordings, use `warpclock merge`.",
                                           path, file->end - file->offset);
    if (file->stop == WCLK_STOP_DAMAGED)
        return wclk_catalog_add_diagnostic(catalog, "damaged",
                                           "%s is damaged: the block at byte %" PRIu64 " of %" PRIu64
                                           " fails its checksum, "
                                           "so these numbers cover only what comes before it. Copy or record it again.",
                                           path, file->offset, file->end);
    if (file->stop == WCLK_STOP_CUT)
        return wclk_catalog_add_diagnostic(
            catalog, "cut",
            "%s is cut short, so these numbers cover only its whole blocks, the first %" PRIu64 " of its %" PRIu64
            " bytes. Copy or record it again.",
            path, file->offset, file->end);
    if (unfinished_is_expected)
        return WCLK_OK;
    return wclk_catalog_add_diagnostic(
        catalog, "unfinished",
        "%s is unfinished: its program is still running or was killed, or the file was cut "
        "short. These numbers cover only what it holds so far.",
        path);
}

static wclk_status read_file(loader *load, bool unfinished_is_expected) {
    wclk_input *input = load->input;
    wclk_block_reader *file = &load->sum.file;
    WCLK_TRY(wclk_block_reader_open(file, input->path));
    input->salt = file->salt;
    load->recording->file_bytes += file->end;
    uint64_t closing_offset = 0;
    wclk_status status = find_closing(file, &closing_offset);
    if (status != WCLK_DONE)
        WCLK_TRY(status);
    input->is_finished = status == WCLK_OK;
    input->summaries_start = input->is_finished ? closing_offset : WCLK_FILE_HEADER_BYTES;
    WCLK_TRY(sum_blocks(&load->sum, load));
    input->summaries_end = file->offset;
    input->stream_end = input->is_finished ? closing_offset : file->offset;
    return input->is_finished ? expect_end(&load->sum) : warn_of_ending(load, unfinished_is_expected);
}

wclk_status wclk_load(wclk_recording *recording, wclk_input *input, bool unfinished_is_expected,
                      const wclk_progress *progress) {
    const wclk_summary_sink sink = {recording, add_section, add_kernel};
    loader load = {
        recording, input, {.catalog = &recording->catalog, .input = input, .sink = &sink, .progress = progress}};
    return end_summarizer(&load.sum, read_file(&load, unfinished_is_expected));
}

wclk_status wclk_reload_summaries(const wclk_recording *recording, const wclk_input *input,
                                  const wclk_summary_sink *sink, const wclk_progress *progress) {
    summarizer sum = {.catalog = &recording->catalog, .input = input, .sink = sink, .progress = progress};
    wclk_status status = wclk_input_reopen(input, input->summaries_end, &sum.file);
    if (status == WCLK_OK)
        status = sum_blocks(&sum, NULL);
    return end_summarizer(&sum, status == WCLK_OK ? expect_end(&sum) : status);
}
