/* Reads binary input that is not trusted. A read past the end gives 0 or nothing, and sets `is_cut`. */
#ifndef WCLK_REWRITE_BYTES_H
#define WCLK_REWRITE_BYTES_H

#include "core/cubin.h"

#include <string.h>

typedef struct wclk_byte_reader {
    wclk_cubin_bytes rest;
    bool is_cut;
} wclk_byte_reader;

static inline wclk_cubin_bytes wclk_bytes_take(wclk_byte_reader *reader, uint64_t count) {
    const wclk_cubin_bytes rest = reader->rest;
    if (count > rest.count || !rest.start) {
        *reader = (wclk_byte_reader){.is_cut = true};
        return reader->rest;
    }
    reader->rest = (wclk_cubin_bytes){rest.start + count, rest.count - count};
    return (wclk_cubin_bytes){rest.start, count};
}

/* Little-endian, of at most 8 bytes. */
static inline uint64_t wclk_bytes_number(wclk_byte_reader *reader, size_t count) {
    const wclk_cubin_bytes bytes = wclk_bytes_take(reader, count);
    uint64_t number = 0;
    for (size_t i = bytes.count; i-- > 0;)
        number = number << 8 | bytes.start[i];
    return number;
}

static inline wclk_byte_reader wclk_bytes_from(wclk_cubin_bytes bytes, uint64_t offset) {
    wclk_byte_reader reader = {bytes, false};
    (void)wclk_bytes_take(&reader, offset);
    return reader;
}

static inline uint64_t wclk_bytes_number_at(wclk_cubin_bytes bytes, uint64_t offset, size_t count) {
    wclk_byte_reader reader = wclk_bytes_from(bytes, offset);
    return wclk_bytes_number(&reader, count);
}

static inline const char *wclk_bytes_string(wclk_byte_reader *reader) {
    const size_t length = reader->rest.start ? strnlen((const char *)reader->rest.start, reader->rest.count) : 0;
    const wclk_cubin_bytes string = wclk_bytes_take(reader, length + 1);
    return string.start ? (const char *)string.start : "";
}

#endif
