/* The grammar of a run of one ring's records: checks each, learns the sites that they name, and cuts them into pieces.
 */
#ifndef WCLK_RING_PARSE_H
#define WCLK_RING_PARSE_H

#include "ring/scan.h"

#include <pthread.h>

/* One thread's. Zeroed but for the first three fields; the caller frees scan.pieces. */
typedef struct wclk_parser {
    wclk_sites *sites;
    pthread_mutex_t *sites_lock;
    uint64_t near_ns;

    /* The run, which the caller sets. */
    const wclk_record *at;
    const wclk_record *end;
    const wclk_record *markers_end; /* a chunk's last record is for a closing pair: a marker there was taken back */
    uint32_t tag;
    const wclk_record *last_pair; /* before `at`, or NULL */
    uint64_t last_ns;             /* its time */

    wclk_scan scan;
    /* The latest heading's: */
    const wclk_record *heading; /* its pair */
    uint32_t epoch;
    uint64_t kernel_key;
    uint32_t kernel_index;
    wclk_kernel_sites *kernel;
} wclk_parser;

/* Moves `at` past the records that make sense. In a chunk that its ring has not left, what follows them `may_be_stale`.
 */
wclk_status wclk_parse(wclk_parser *parser, bool may_be_stale);

#endif
