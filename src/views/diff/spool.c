/* A record is the chain before it, and then histograms. Each has its key, its totals, and the distance to and the count
 * of each bucket that is not empty. */
#include "views/diff/spool.h"

#include "core/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static wclk_status file_failed(void) {
    return wclk_fail(WCLK_ERR_IO,
                     "comparing this many sections needs a temporary file in %s: %s. Set TMPDIR to a folder with room, "
                     "or narrow the input with --kernel or --section.",
                     wclk_temporary_folder(), strerror(errno));
}

static wclk_status file_records(wclk_spool *spool) {
    if (!spool->file && !(spool->file = wclk_temporary_stream()))
        return file_failed();
    if (fwrite(spool->unfiled.items, spool->unfiled.count, 1, spool->file) != 1 || fflush(spool->file) != 0)
        return file_failed();
    spool->filed_bytes += spool->unfiled.count;
    spool->unfiled.count = 0;
    return WCLK_OK;
}

static void pack(wclk_buffer *record, uint64_t key, const wclk_histogram *histogram) {
    const uint64_t totals[] = {
        key, histogram->count, histogram->min, histogram->max, (uint64_t)histogram->sum, histogram->sum >> 64};
    for (size_t i = 0; i < WCLK_COUNT(totals); i++)
        wclk_put(record, totals[i]);
    wclk_bucket bucket;
    for (uint32_t cursor = 0, at = 0; wclk_histogram_next(histogram, &cursor, &bucket); at = bucket.index) {
        wclk_put(record, bucket.index - at);
        wclk_put(record, bucket.count);
    }
}

wclk_status wclk_spool_put(wclk_spool *spool, wclk_spool_chain *chain, const wclk_histogram *histograms, size_t count,
                           uint64_t first_key, uint64_t key_step) {
    const size_t start = spool->unfiled.count;
    wclk_put(&spool->unfiled, chain->offset);
    wclk_put(&spool->unfiled, chain->bytes);
    for (size_t i = 0; i < count; i++)
        if (histograms[i].count != 0)
            pack(&spool->unfiled, first_key + i * key_step, &histograms[i]);
    if (spool->unfiled.failed)
        return wclk_out_of_memory();
    *chain = (wclk_spool_chain){spool->filed_bytes + start, spool->unfiled.count - start};
    return spool->unfiled.count > spool->memory_bytes ? file_records(spool) : WCLK_OK;
}

static wclk_status read_record(wclk_spool *spool, wclk_spool_chain chain, wclk_bytes *record) {
    const uint8_t *start = NULL;
    if (chain.offset >= spool->filed_bytes) {
        start = spool->unfiled.items + (chain.offset - spool->filed_bytes);
    } else {
        WCLK_TRY(WCLK_RESERVE(spool->read, chain.bytes));
        start = spool->read.items;
        if (pread(fileno(spool->file), spool->read.items, chain.bytes, (off_t)chain.offset) != (ssize_t)chain.bytes)
            return file_failed();
    }
    *record = (wclk_bytes){start, start + chain.bytes, false};
    return WCLK_OK;
}

static wclk_status unpack_into(wclk_bytes *record, wclk_histogram *into) {
    const uint64_t count = wclk_take(record);
    const uint64_t min = wclk_take(record);
    const uint64_t max = wclk_take(record);
    into->sum += wclk_take(record);
    into->sum += (wclk_sum)wclk_take(record) << 64;
    WCLK_TRY(wclk_histogram_reserve(into, wclk_bucket_of(min), wclk_bucket_of(max), count));
    into->min = into->count == 0 || min < into->min ? min : into->min;
    into->max = max > into->max ? max : into->max;
    const uint64_t total = into->count + count;
    for (uint32_t bucket = 0; into->count < total && !record->failed;) {
        bucket += (uint32_t)wclk_take(record);
        WCLK_TRY(wclk_histogram_count_in(into, bucket, wclk_take(record)));
    }
    return WCLK_OK;
}

wclk_status wclk_spool_take(wclk_spool *spool, wclk_spool_chain chain, wclk_histogram *into, uint64_t key_step) {
    while (chain.bytes != 0) {
        wclk_bytes record = {0};
        WCLK_TRY(read_record(spool, chain, &record));
        chain.offset = wclk_take(&record);
        chain.bytes = wclk_take(&record);
        while (record.at < record.end)
            WCLK_TRY(unpack_into(&record, &into[wclk_take(&record) / key_step]));
    }
    return WCLK_OK;
}

void wclk_spool_free(wclk_spool *spool) {
    if (spool->file)
        (void)fclose(spool->file);
    free(spool->unfiled.items);
    free(spool->read.items);
    *spool = (wclk_spool){0};
}
