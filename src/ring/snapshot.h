/* Where the running warps stand, from the flight table of kernels built with WCLK_FLIGHT and from the others' rings.
 * docs/format.md describes a snapshot's batches. */
#ifndef WCLK_RING_SNAPSHOT_H
#define WCLK_RING_SNAPSHOT_H

#include "ring/decoder.h"

#include <warpclock/detail/flight_table.h>

typedef struct wclk_snapshot_request {
    const wclk_flight_entry *flight_table; /* NULL, or WCLK_FLIGHT_SLOTS of them, which warps may be writing to */
    bool has_rings;                        /* the last pass was made just now, or nothing has run since */
    const char *cause;
    uint64_t now_ns; /* on the device's timeline; 0 to take the latest that was seen for it */
} wclk_snapshot_request;

/* The catalog grows between batches. */
wclk_status wclk_decode_snapshot(wclk_decoder *decoder, const wclk_snapshot_request *request, const wclk_sink *sink);

#endif
