/* A libFuzzer target for the decoder of -DWCLK_HISTOGRAM's tables. */
#include "bins.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static wclk_bins_head head;
static wclk_bin_row rows[2];

static void apply(change one) {
    wclk_bin_row *row = &rows[one.row % WCLK_COUNT(rows)];
    switch (one.kind % CHANGE_KINDS) {
    case CHANGE_KEY:
        head.keys[row - rows] = one.value;
        break;
    case CHANGE_COUNT:
        tables_count(row, one.sm, one.value % (UINT64_C(1) << WCLK_BIN_CYCLE_BITS), one.times);
        break;
    case CHANGE_NS:
        row->totals->sum_ns = one.value;
        break;
    case CHANGE_ENTRIES:
        row->totals[one.sm % 32].entries[0] = one.value;
        break;
    default:
        memcpy((char *)row + one.times % (sizeof *row / 8) * 8, &one.value, sizeof one.value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static gpu *device;
    device = device ? device : gpu_new(0);
    memset(&head, 0, sizeof head);
    memset(rows, 0, sizeof rows);
    for (change one; size >= sizeof one; data += sizeof one, size -= sizeof one) {
        memcpy(&one, data, sizeof one);
        apply(one);
    }
    drain *host = drain_new(device);
    wclk_status status = drain_bins(host, &(wclk_bins_image){.head = &head, .rows = rows});
    if (status != WCLK_OK && status != WCLK_ERR_FORMAT)
        abort();
    drain_free(host);
    return 0;
}
