/* Varints in and out of memory. Failures stick, so a run of calls needs one check at its end. */
#ifndef WCLK_FORMAT_WIRE_H
#define WCLK_FORMAT_WIRE_H

#include "core/array.h"

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { WCLK_VARINT_BYTES = 10 };

/* A zeroed one is empty; free(items) ends it. */
typedef struct wclk_buffer {
    uint8_t *items;
    size_t count;
    size_t capacity;
    bool failed; /* memory ran out */
} wclk_buffer;

typedef struct wclk_bytes {
    const uint8_t *at;
    const uint8_t *end;
    bool failed; /* a read went past the end, or met a value that cannot be */
} wclk_bytes;

/* By a value's bits from 7 to 13: what to add to it to get its varint, and above that the varint's length. */
#define WCLK_ADDEND(high) ((high) == 0 ? 0x10000 : 0x20080 + ((high) << 7))
#define WCLK_ADDENDS_4(high)                                                                                           \
    WCLK_ADDEND(high), WCLK_ADDEND((high) + 1), WCLK_ADDEND((high) + 2), WCLK_ADDEND((high) + 3)
#define WCLK_ADDENDS_16(high)                                                                                          \
    WCLK_ADDENDS_4(high), WCLK_ADDENDS_4((high) + 4), WCLK_ADDENDS_4((high) + 8), WCLK_ADDENDS_4((high) + 12)
#define WCLK_ADDENDS_64(high)                                                                                          \
    WCLK_ADDENDS_16(high), WCLK_ADDENDS_16((high) + 16), WCLK_ADDENDS_16((high) + 32), WCLK_ADDENDS_16((high) + 48)

/* Needs room for WCLK_VARINT_BYTES. Returns the next free byte. */
static inline uint8_t *wclk_write_varint(uint8_t *at, uint64_t value) {
    static const uint32_t addends[128] = {WCLK_ADDENDS_64(0), WCLK_ADDENDS_64(64)};
    if (__builtin_expect(value < 1 << 14, 1)) { /* noisy durations would mispredict a branch between one byte and two */
        const uint32_t sum = (uint32_t)value + addends[value >> 7];
        const uint16_t bytes = htole16((uint16_t)sum);
        memcpy(at, &bytes, sizeof bytes);
        return at + (sum >> 16);
    }
    if (value < 1 << 21) {
        at[0] = (uint8_t)(value | 0x80);
        at[1] = (uint8_t)(value >> 7 | 0x80);
        at[2] = (uint8_t)(value >> 14);
        return at + 3;
    }
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

/* Where `bytes` more may be written, or NULL. */
static inline uint8_t *wclk_room(wclk_buffer *buffer, size_t bytes) {
    if (WCLK_RESERVE(*buffer, buffer->count + bytes + 1) == WCLK_OK)
        return buffer->items + buffer->count;
    buffer->failed = true;
    return NULL;
}

static inline void wclk_filled_to(wclk_buffer *buffer, const uint8_t *end) {
    buffer->count = (size_t)(end - buffer->items);
}

static inline void wclk_put(wclk_buffer *buffer, uint64_t value) {
    uint8_t *at = wclk_room(buffer, WCLK_VARINT_BYTES);
    if (at)
        wclk_filled_to(buffer, wclk_write_varint(at, value));
}

/* Its length, then the bytes. */
static inline void wclk_put_bytes(wclk_buffer *buffer, const void *bytes, size_t count) {
    wclk_put(buffer, count);
    uint8_t *at = wclk_room(buffer, count);
    if (at && count != 0) {
        memcpy(at, bytes, count);
        buffer->count += count;
    }
}

static inline uint64_t wclk_take(wclk_bytes *view) {
    const uint8_t *at = view->at;
    if (view->end - at >= 2 && (at[0] & at[1]) < 0x80) {
        uint64_t more = at[0] >> 7;
        view->at += 1 + more;
        return (at[0] & 0x7fU) | ((uint64_t)at[1] << 7 & -more);
    }
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && at < view->end; shift += 7) {
        value |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80) {
            view->at = at;
            return value;
        }
    }
    view->failed = true;
    return 0;
}

/* The next `bytes`, or an empty view. */
static inline wclk_bytes wclk_take_view(wclk_bytes *view, uint64_t bytes) {
    if (bytes > (uint64_t)(view->end - view->at)) {
        view->failed = true;
        bytes = 0;
    }
    view->at += bytes;
    return (wclk_bytes){view->at - bytes, view->at, false};
}

static inline wclk_bytes wclk_take_bytes(wclk_bytes *view) {
    uint64_t bytes = wclk_take(view);
    return wclk_take_view(view, bytes);
}

/* Folds a difference, which wraps, so that a small one of either sign is a small number. */
static inline uint64_t wclk_zigzag(uint64_t difference) {
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t wclk_unzigzag(uint64_t folded) {
    return folded >> 1 ^ -(folded & 1);
}

/* For contents that passed their checksum and still make no sense. */
static inline wclk_status wclk_malformed(const char *what) {
    (void)wclk_fail(WCLK_ERR_FORMAT, "the recording is damaged: it holds a malformed %s. Record it again.", what);
    return WCLK_ERR_FORMAT;
}

#endif
