#include "query/sorter.h"

#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW_RECORDS = 256 };

/* A window on one run in the file. */
typedef struct cursor {
    uint64_t next_record; /* the first that has not been read */
    uint64_t end_record;
    char *window;
    const char *at;
    const char *end;
} cursor;

static wclk_status file_failed(void) {
    return wclk_fail(WCLK_ERR_IO,
                     "sorting this many spans needs a temporary file in %s: %s. Set TMPDIR to a folder with room, or "
                     "narrow the input with --launch or --sm.",
                     wclk_temporary_folder(), strerror(errno));
}

static wclk_status open_file(wclk_sorter *sorter) {
    sorter->file = wclk_temporary_stream();
    return sorter->file ? WCLK_OK : file_failed();
}

static size_t sort_run(wclk_sorter *sorter) {
    size_t records = sorter->run.count / sorter->record_bytes;
    if (records)
        qsort(sorter->run.items, records, sorter->record_bytes, sorter->order);
    return records;
}

static wclk_status file_run(wclk_sorter *sorter) {
    if (!sorter->file)
        WCLK_TRY(open_file(sorter));
    size_t records = sort_run(sorter);
    if (fwrite(sorter->run.items, sorter->record_bytes, records, sorter->file) != records || fflush(sorter->file) != 0)
        return file_failed();
    sorter->filed_records += records;
    sorter->run.count = 0;
    return WCLK_OK;
}

wclk_status wclk_sorter_add(wclk_sorter *sorter, const void *record) {
    if (sorter->run.count == sorter->run_records * sorter->record_bytes)
        WCLK_TRY(file_run(sorter));
    WCLK_TRY(WCLK_RESERVE(sorter->run, sorter->run.count + sorter->record_bytes));
    memcpy(sorter->run.items + sorter->run.count, record, sorter->record_bytes);
    sorter->run.count += sorter->record_bytes;
    return WCLK_OK;
}

/* Leaves the window empty at the run's end. */
static wclk_status refill(const wclk_sorter *sorter, cursor *run) {
    uint64_t left = run->end_record - run->next_record;
    size_t records = left < WINDOW_RECORDS ? left : WINDOW_RECORDS;
    size_t bytes = records * sorter->record_bytes;
    errno = EIO; /* a short read sets none */
    if (pread(fileno(sorter->file), run->window, bytes, (off_t)(run->next_record * sorter->record_bytes)) !=
        (ssize_t)bytes)
        return file_failed();
    run->next_record += records;
    run->at = run->window;
    run->end = run->window + bytes;
    return WCLK_OK;
}

static void sift_down(const wclk_sorter *sorter, cursor *heap, size_t count, size_t at) {
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && sorter->order(heap[child + 1].at, heap[child].at) < 0;
        if (sorter->order(heap[at].at, heap[child].at) <= 0)
            return;
        cursor parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static wclk_status merge(wclk_sorter *sorter, cursor *heap, size_t count, wclk_status (*take)(void *, const void *),
                         void *context) {
    size_t window_bytes = WINDOW_RECORDS * sorter->record_bytes;
    WCLK_TRY(WCLK_RESERVE(sorter->run, count * window_bytes));
    for (size_t i = count; i-- > 0;) {
        uint64_t end_record = i + 1 == count ? sorter->filed_records : (i + 1) * sorter->run_records;
        heap[i] = (cursor){i * sorter->run_records, end_record, .window = sorter->run.items + i * window_bytes};
        WCLK_TRY(refill(sorter, &heap[i]));
        sift_down(sorter, heap, count, i);
    }
    while (count > 0) {
        WCLK_TRY(take(context, heap->at));
        heap->at += sorter->record_bytes;
        if (heap->at == heap->end)
            WCLK_TRY(refill(sorter, heap));
        if (heap->at == heap->end)
            *heap = heap[--count];
        sift_down(sorter, heap, count, 0);
    }
    return WCLK_OK;
}

wclk_status wclk_sorter_drain(wclk_sorter *sorter, wclk_status (*take)(void *context, const void *record),
                              void *context) {
    if (!sorter->file) {
        for (size_t i = 0, records = sort_run(sorter); i < records; i++)
            WCLK_TRY(take(context, sorter->run.items + i * sorter->record_bytes));
        return WCLK_OK;
    }
    size_t runs = sorter->filed_records / sorter->run_records + 1;
    WCLK_TRY(file_run(sorter));
    cursor *heap = calloc(runs, sizeof *heap);
    wclk_status status = heap ? merge(sorter, heap, runs, take, context) : wclk_out_of_memory();
    free(heap);
    return status;
}

void wclk_sorter_free(wclk_sorter *sorter) {
    if (sorter->file)
        (void)fclose(sorter->file);
    free(sorter->run.items);
}
