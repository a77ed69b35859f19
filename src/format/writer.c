#include "format/writer.h"

#include "core/file.h"
#include "format/columns.h"
#include "format/rows.h"
#include "format/summary_table.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROW_BLOCK_BYTES = 1 << 20, FAILURE_BYTES = 2048, COMPACTION_SLACK_BYTES = 1 << 18, MOST_SMS = 1024 };

struct wclk_encoder {
    wclk_writer *writer;
    wclk_encoder *next;
    wclk_column_writer batches;
    wclk_packer packer;
    bool is_packed;   /* `packer` has a block that is not in the file yet */
    bool has_spilled; /* a full block has been written since the caller last flushed */
    wclk_summary_table summaries;
};

struct wclk_writer {
    const wclk_catalog *catalog;
    char *path;
    wclk_buffer synced[WCLK_CATALOG_TABLE_COUNT]; /* each table's memory when it was last written */
    size_t synced_rows[WCLK_CATALOG_TABLE_COUNT];
    bool histograms_only;
    wclk_open_coverage *by_sm; /* MOST_SMS of them, or NULL if each encoder keeps its own warps */
    wclk_summary_table stored; /* launches; and spans, once the encoders have ended */

    pthread_mutex_t lock; /* guards the rest, while encoders work */
    wclk_encoder *encoders;
    wclk_buffer rows;
    wclk_buffer body;
    wclk_summary_table binned;  /* the bins that are in the file */
    wclk_summary_table waiting; /* and those that are not yet */
    bool bins_need_sync;        /* one that waits has an id that the file lacks */
    bool has_stream;            /* launches or spans are in the file */
    char *real_path;            /* where a compact copy goes; NULL if the file has no name */
    uint64_t compact_bytes;     /* the size of the last such copy */
    wclk_block_writer file;
    wclk_column_writer launches;
    wclk_packer packer;
    wclk_status failure; /* the first; nothing is written after it, so the file never looks finished */
    char failure_message[FAILURE_BYTES];
};

/* Records `status`, and gives the writer's first failure with its message, whichever thread met it. */
static wclk_status first_failure(wclk_writer *writer, wclk_status status) {
    pthread_mutex_lock(&writer->lock);
    if (writer->failure == WCLK_OK && status != WCLK_OK) {
        writer->failure = status;
        (void)snprintf(writer->failure_message, FAILURE_BYTES, "%s: %s", writer->path, wclk_error_message());
    }
    status = writer->failure == WCLK_OK ? WCLK_OK : wclk_fail(writer->failure, "%s", writer->failure_message);
    pthread_mutex_unlock(&writer->lock);
    return status;
}

static wclk_status write_packed(wclk_writer *writer, const wclk_packer *packer) {
    WCLK_TRY(writer->failure);
    writer->has_stream |= packer->block.kind == WCLK_BLOCK_LAUNCHES || packer->block.kind == WCLK_BLOCK_SPANS;
    return wclk_block_write(&writer->file, &packer->block, packer->packed.items);
}

static wclk_status flush_launches(wclk_writer *writer) {
    if (writer->launches.rows == 0)
        return WCLK_OK;
    WCLK_TRY(wclk_columns_pack(&writer->launches, WCLK_BLOCK_LAUNCHES, &writer->packer));
    return write_packed(writer, &writer->packer);
}

static wclk_status flush_rows(wclk_writer *writer, uint32_t kind) {
    if (writer->rows.count == 0 && !writer->rows.failed)
        return WCLK_OK;
    WCLK_TRY(wclk_pack(&writer->packer, kind, &writer->rows, 1));
    writer->rows.count = 0;
    return write_packed(writer, &writer->packer);
}

/* Makes a row of writer->body. */
static wclk_status add_row(wclk_writer *writer, uint32_t kind, uint32_t table, uint32_t id) {
    wclk_payload_put_row(&writer->rows, table, id, &writer->body);
    return writer->rows.count < ROW_BLOCK_BYTES ? WCLK_OK : flush_rows(writer, kind);
}

static wclk_status sync_table(wclk_writer *writer, wclk_catalog_table table) {
    wclk_catalog_view view = wclk_catalog_view_of(writer->catalog, table);
    WCLK_TRY(WCLK_RESERVE(writer->synced[table], view.count * view.row_bytes));
    for (uint32_t id = 0; id < view.count; id++) {
        const uint8_t *row = (const uint8_t *)view.rows + id * view.row_bytes;
        uint8_t *synced = writer->synced[table].items + id * view.row_bytes;
        if (id < writer->synced_rows[table] && memcmp(synced, row, view.row_bytes) == 0)
            continue;
        memcpy(synced, row, view.row_bytes);
        wclk_catalog_row_put(&writer->body, table, row);
        WCLK_TRY(add_row(writer, WCLK_BLOCK_CATALOG, table, id));
    }
    writer->synced_rows[table] = view.count;
    return WCLK_OK;
}

static wclk_status sync_catalog(wclk_writer *writer) {
    for (wclk_catalog_table table = 0; table < WCLK_CATALOG_TABLE_COUNT; table++)
        WCLK_TRY(sync_table(writer, table));
    return flush_rows(writer, WCLK_BLOCK_CATALOG);
}

/* `table` is that of the sections; the kernels' follows it. */
static wclk_status write_summaries(wclk_writer *writer, uint32_t kind, uint32_t table,
                                   const wclk_summary_table *summaries) {
    for (size_t i = 0; i < summaries->sections.count; i++) {
        const wclk_section_entry *section = &summaries->sections.items[i];
        if (section->summary.count == 0)
            continue;
        wclk_section_summary_put(&writer->body, section->key.device, &section->summary, &section->overlap);
        WCLK_TRY(add_row(writer, kind, table, section->key.id));
    }
    for (size_t i = 0; i < summaries->kernels.count; i++) {
        const wclk_kernel_entry *kernel = &summaries->kernels.items[i];
        if (wclk_kernel_summary_is_empty(&kernel->summary))
            continue;
        wclk_kernel_summary_put(&writer->body, kernel->key.device, &kernel->summary);
        WCLK_TRY(add_row(writer, kind, table + 1, kernel->key.id));
    }
    return flush_rows(writer, kind);
}

/* The whole catalog as it was last synced, and all bins, so that a reader needs nothing before them. */
static wclk_status write_totals(wclk_writer *writer, uint32_t bins_kind) {
    for (wclk_catalog_table table = 0; table < WCLK_CATALOG_TABLE_COUNT; table++) {
        size_t row_bytes = wclk_catalog_row_bytes(table);
        for (uint32_t id = 0; id < writer->synced_rows[table]; id++) {
            wclk_catalog_row_put(&writer->body, table, writer->synced[table].items + id * row_bytes);
            WCLK_TRY(add_row(writer, WCLK_BLOCK_CATALOG, table, id));
        }
    }
    WCLK_TRY(flush_rows(writer, WCLK_BLOCK_CATALOG));
    return write_summaries(writer, bins_kind, WCLK_SUMMARY_BINNED_SECTIONS, &writer->binned);
}

/* Not if the file has been moved or replaced: its name is then another's. */
static bool can_compact(const wclk_writer *writer) {
    struct stat about;
    struct stat named;
    return !writer->has_stream && writer->binned.sections.count + writer->binned.kernels.count != 0 &&
           writer->real_path && fstat(writer->file.fd, &about) == 0 && S_ISREG(about.st_mode) &&
           stat(writer->real_path, &named) == 0 && named.st_dev == about.st_dev && named.st_ino == about.st_ino;
}

/* Replaces a file that has only bins by their sum. The copy is renamed into place, so a reader or a kill always finds
 * one of the two whole. Where no copy can be made the file is still right, only larger, so that is no failure. */
static bool compact(wclk_writer *writer) {
    wclk_staged_file copy;
    if (!can_compact(writer) || !wclk_staged_file_create(&copy, writer->real_path))
        return false;
    wclk_block_writer old = writer->file;
    bool replaced = wclk_block_writer_open(&writer->file, copy.path) == WCLK_OK &&
                    write_totals(writer, WCLK_BLOCK_BINS) == WCLK_OK && wclk_staged_file_commit(&copy);
    (void)wclk_block_writer_close(replaced ? &old : &writer->file);
    if (!replaced) {
        wclk_staged_file_discard(&copy);
        writer->file = old;
        writer->rows.count = 0;
    }
    writer->compact_bytes = writer->file.offset;
    return replaced;
}

static wclk_status flush_bins(wclk_writer *writer) {
    if (writer->bins_need_sync)
        return WCLK_OK;
    if (writer->file.offset > 2 * writer->compact_bytes + COMPACTION_SLACK_BYTES)
        (void)compact(writer);
    WCLK_TRY(write_summaries(writer, WCLK_BLOCK_BINS, WCLK_SUMMARY_BINNED_SECTIONS, &writer->waiting));
    return wclk_summary_table_move(&writer->binned, &writer->waiting);
}

static wclk_status sync_all(wclk_writer *writer) {
    WCLK_TRY(sync_catalog(writer));
    writer->bins_need_sync = false;
    return flush_bins(writer);
}

static wclk_status admit_bins(wclk_writer *writer, wclk_catalog_table table, wclk_summary_key key) {
    bool has_device = key.device != WCLK_UNKNOWN_32;
    if (key.id >= wclk_catalog_view_of(writer->catalog, table).count ||
        (has_device && key.device >= writer->catalog->devices.count))
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "bins were given for id %u of table %d on device %u, which is not in the catalog", key.id,
                         (int)table, key.device);
    writer->bins_need_sync |=
        key.id >= writer->synced_rows[table] || (has_device && key.device >= writer->synced_rows[WCLK_CATALOG_DEVICES]);
    return WCLK_OK;
}

static wclk_status check_id(const wclk_writer *writer, wclk_catalog_table table, uint32_t id) {
    if (id == WCLK_UNKNOWN_32 || id < writer->synced_rows[table])
        return WCLK_OK;
    return wclk_fail(WCLK_ERR_ARGUMENT, "id %u of table %d was used before it was synced", id, (int)table);
}

static wclk_status add_launch(wclk_writer *writer, const wclk_launch *launch) {
    WCLK_TRY(check_id(writer, WCLK_CATALOG_DEVICES, launch->device));
    if (launch->kernel >= writer->synced_rows[WCLK_CATALOG_KERNELS])
        return wclk_fail(WCLK_ERR_ARGUMENT, "a launch's kernel, %u, is not in the catalog", launch->kernel);
    if (writer->histograms_only)
        return wclk_summary_table_add_launch(&writer->waiting, launch);
    WCLK_TRY(wclk_summary_table_add_launch(&writer->stored, launch));
    wclk_columns_put_launch(&writer->launches, launch);
    return wclk_columns_full(&writer->launches) ? flush_launches(writer) : WCLK_OK;
}

static wclk_status pack_batches(wclk_encoder *encoder) {
    if (encoder->batches.rows == 0)
        return WCLK_OK;
    WCLK_TRY(wclk_columns_pack(&encoder->batches, WCLK_BLOCK_SPANS, &encoder->packer));
    encoder->is_packed = true;
    return WCLK_OK;
}

static wclk_status flush_encoder(wclk_encoder *encoder) {
    wclk_writer *writer = encoder->writer;
    WCLK_TRY(pack_batches(encoder));
    pthread_mutex_lock(&writer->lock);
    wclk_status status = flush_launches(writer);
    if (status == WCLK_OK && encoder->is_packed)
        status = write_packed(writer, &encoder->packer);
    encoder->is_packed = false;
    if (status == WCLK_OK && writer->histograms_only)
        status = wclk_summary_table_move(&writer->waiting, &encoder->summaries);
    if (status == WCLK_OK)
        status = flush_bins(writer);
    pthread_mutex_unlock(&writer->lock);
    return status;
}

static wclk_status add_batch(wclk_encoder *encoder, const wclk_batch *batch) {
    const wclk_writer *writer = encoder->writer;
    if (batch->span_count > WCLK_BATCH_SPANS || batch->pair_count > WCLK_MAX_BATCH_PAIRS)
        return wclk_fail(WCLK_ERR_ARGUMENT, "a batch of %zu spans and %zu clock pairs is too large", batch->span_count,
                         batch->pair_count);
    WCLK_TRY(check_id(writer, WCLK_CATALOG_DEVICES, batch->track.device));
    WCLK_TRY(check_id(writer, WCLK_CATALOG_KERNELS, batch->track.kernel));
    WCLK_TRY(check_id(writer, WCLK_CATALOG_ROLES, batch->track.role));
    encoder->summaries.coverage.shared =
        writer->by_sm && batch->track.sm < MOST_SMS ? &writer->by_sm[batch->track.sm] : NULL;
    WCLK_TRY(wclk_summary_table_add_batch(&encoder->summaries, batch, writer->synced_rows[WCLK_CATALOG_SECTIONS]));
    if (writer->histograms_only)
        return WCLK_OK;
    if (encoder->is_packed)
        WCLK_TRY(flush_encoder(encoder));
    wclk_columns_put_batch(&encoder->batches, batch);
    if (!wclk_columns_full(&encoder->batches))
        return WCLK_OK;
    encoder->has_spilled = true;
    return flush_encoder(encoder);
}

static wclk_status finish(wclk_writer *writer) {
    WCLK_TRY(writer->failure);
    WCLK_TRY(flush_launches(writer));
    WCLK_TRY(sync_all(writer));
    for (wclk_encoder *encoder = writer->encoders; encoder; encoder = encoder->next) {
        WCLK_TRY(flush_encoder(encoder));
        WCLK_TRY(wclk_summary_table_move(&writer->stored, &encoder->summaries));
        wclk_summary_table_free(&encoder->summaries);
    }
    wclk_block end = {.kind = WCLK_BLOCK_END, .flags = WCLK_BLOCK_REQUIRED, .link = WCLK_FILE_HEADER_BYTES};
    /* A compact copy is its own closing blocks. */
    if (!compact(writer)) {
        end.link = writer->file.offset;
        WCLK_TRY(write_totals(writer, WCLK_BLOCK_SUMMARY));
        WCLK_TRY(write_summaries(writer, WCLK_BLOCK_SUMMARY, WCLK_SUMMARY_SECTIONS, &writer->stored));
    }
    return wclk_block_write(&writer->file, &end, NULL);
}

static void free_writer(wclk_writer *writer) {
    while (writer->encoders) {
        wclk_encoder *encoder = writer->encoders;
        writer->encoders = encoder->next;
        wclk_column_writer_free(&encoder->batches);
        wclk_packer_free(&encoder->packer);
        wclk_summary_table_free(&encoder->summaries);
        free(encoder);
    }
    for (size_t table = 0; table < WCLK_CATALOG_TABLE_COUNT; table++)
        free(writer->synced[table].items);
    for (size_t sm = 0; writer->by_sm && sm < MOST_SMS; sm++)
        wclk_open_coverage_free(&writer->by_sm[sm]);
    free(writer->by_sm);
    free(writer->rows.items);
    free(writer->body.items);
    wclk_summary_table_free(&writer->stored);
    wclk_summary_table_free(&writer->binned);
    wclk_summary_table_free(&writer->waiting);
    free(writer->real_path);
    wclk_column_writer_free(&writer->launches);
    wclk_packer_free(&writer->packer);
    pthread_mutex_destroy(&writer->lock);
    free(writer->path);
    free(writer);
}

wclk_status wclk_writer_open(wclk_writer **writer, const char *path, const wclk_catalog *catalog) {
    *writer = NULL;
    wclk_writer *made = calloc(1, sizeof *made);
    if (!made)
        return wclk_out_of_memory();
    pthread_mutex_init(&made->lock, NULL);
    made->catalog = catalog;
    made->path = strdup(path);
    if (!made->path) {
        free_writer(made);
        return wclk_out_of_memory();
    }
    if (first_failure(made, wclk_block_writer_open(&made->file, path)) != WCLK_OK)
        return wclk_writer_close(made);
    made->real_path = realpath(path, NULL);
    *writer = made;
    return WCLK_OK;
}

void wclk_writer_keep_histograms_only(wclk_writer *writer) {
    writer->histograms_only = true;
}

wclk_status wclk_writer_keep_warps_by_sm(wclk_writer *writer) {
    writer->by_sm = calloc(MOST_SMS, sizeof *writer->by_sm);
    return writer->by_sm ? WCLK_OK : wclk_out_of_memory();
}

wclk_status wclk_writer_sync(wclk_writer *writer) {
    return first_failure(writer, sync_all(writer));
}

bool wclk_writer_knows_all_ids(const wclk_writer *writer) {
    for (wclk_catalog_table table = 0; table < WCLK_CATALOG_TABLE_COUNT; table++)
        if (writer->synced_rows[table] != wclk_catalog_view_of(writer->catalog, table).count)
            return false;
    return true;
}

wclk_status wclk_writer_section_bins(wclk_writer *writer, uint32_t device, uint32_t section,
                                     const wclk_section_summary *summary) {
    return wclk_writer_checked_bins(writer, device, section, summary, &(wclk_overlap){0});
}

wclk_status wclk_writer_checked_bins(wclk_writer *writer, uint32_t device, uint32_t section,
                                     const wclk_section_summary *summary, const wclk_overlap *overlap) {
    if (!wclk_section_summary_is_sound(summary))
        return first_failure(
            writer,
            wclk_fail(WCLK_ERR_ARGUMENT, "the bins of section %u disagree with their count, sum, min or max", section));
    wclk_summary_key key = {device, section};
    pthread_mutex_lock(&writer->lock);
    wclk_status status = admit_bins(writer, WCLK_CATALOG_SECTIONS, key);
    if (status == WCLK_OK)
        status = wclk_summary_table_add_section(&writer->waiting, key, summary, overlap);
    pthread_mutex_unlock(&writer->lock);
    return first_failure(writer, status);
}

wclk_status wclk_writer_kernel_bins(wclk_writer *writer, uint32_t device, uint32_t kernel,
                                    const wclk_kernel_summary *summary) {
    wclk_summary_key key = {device, kernel};
    pthread_mutex_lock(&writer->lock);
    wclk_status status = admit_bins(writer, WCLK_CATALOG_KERNELS, key);
    if (status == WCLK_OK)
        status = wclk_summary_table_add_kernel(&writer->waiting, key, summary);
    pthread_mutex_unlock(&writer->lock);
    return first_failure(writer, status);
}

wclk_status wclk_writer_launch(wclk_writer *writer, const wclk_launch *launch) {
    return first_failure(writer, add_launch(writer, launch));
}

wclk_status wclk_writer_close(wclk_writer *writer) {
    if (!writer)
        return WCLK_OK;
    (void)first_failure(writer, finish(writer));
    wclk_status status = first_failure(writer, wclk_block_writer_close(&writer->file));
    free_writer(writer);
    return status;
}

void wclk_writer_abandon(wclk_writer *writer) {
    if (!writer)
        return;
    (void)close(writer->file.fd);
    free_writer(writer);
}

wclk_status wclk_writer_new_encoder(wclk_writer *writer, wclk_encoder **encoder) {
    *encoder = calloc(1, sizeof **encoder);
    if (!*encoder)
        return wclk_out_of_memory();
    pthread_mutex_lock(&writer->lock);
    (*encoder)->writer = writer;
    (*encoder)->next = writer->encoders;
    writer->encoders = *encoder;
    pthread_mutex_unlock(&writer->lock);
    return WCLK_OK;
}

/* Success takes no lock: threads that add millions of small batches would queue on it. */
wclk_status wclk_encoder_add(wclk_encoder *encoder, const wclk_batch *batch) {
    wclk_status status = add_batch(encoder, batch);
    return status == WCLK_OK ? WCLK_OK : first_failure(encoder->writer, status);
}

wclk_status wclk_encoder_pack(wclk_encoder *encoder) {
    return first_failure(encoder->writer, encoder->has_spilled ? flush_encoder(encoder) : pack_batches(encoder));
}

wclk_status wclk_encoder_flush(wclk_encoder *encoder) {
    encoder->has_spilled = false;
    return first_failure(encoder->writer, flush_encoder(encoder));
}
