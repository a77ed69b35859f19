/* Pieces of PTX text, and the identifiers in them. */
#ifndef WCLK_REWRITE_SLICE_H
#define WCLK_REWRITE_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct wclk_slice {
    const char *start;
    const char *end;
} wclk_slice;

static inline size_t wclk_slice_bytes(wclk_slice slice) {
    return (size_t)(slice.end - slice.start);
}

/* The arguments of a "%.*s". */
#define WCLK_SLICE_ARGUMENTS(slice) (int)wclk_slice_bytes(slice), (slice).start

static inline bool wclk_slice_begins(wclk_slice slice, const char *text) {
    return wclk_slice_bytes(slice) >= strlen(text) && memcmp(slice.start, text, strlen(text)) == 0;
}

static inline bool wclk_slice_is(wclk_slice slice, const char *text) {
    return wclk_slice_bytes(slice) == strlen(text) && wclk_slice_begins(slice, text);
}

/* Not by the locale, which is the recorded program's. */
static inline bool wclk_is_identifier_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
           c == '%';
}

/* Where a directive or a modifier, such as ".entry", stands as a whole word; or NULL. */
const char *wclk_slice_find(wclk_slice slice, const char *word);

/* Whether an opcode is this one, with or without more modifiers. */
bool wclk_opcode_is(wclk_slice opcode, const char *name);

/* Takes the next identifier off `rest`, passing over numbers, modifiers and strings. False if there is none. */
bool wclk_slice_next_identifier(wclk_slice *rest, wclk_slice *identifier);

#endif
