/* Pieces of PTX text, and the identifiers in them. */
#ifndef WCLK_REWRITE_SUBSTRING_H
#define WCLK_REWRITE_SUBSTRING_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct wclk_substring {
    const char *start;
    const char *end;
} wclk_substring;

static inline size_t wclk_substring_bytes(wclk_substring piece) {
    return (size_t)(piece.end - piece.start);
}

/* The arguments of a "%.*s". */
#define WCLK_SUBSTRING_ARGUMENTS(piece) (int)wclk_substring_bytes(piece), (piece).start

static inline bool wclk_substring_begins(wclk_substring piece, const char *text) {
    return wclk_substring_bytes(piece) >= strlen(text) && memcmp(piece.start, text, strlen(text)) == 0;
}

static inline bool wclk_substring_is(wclk_substring piece, const char *text) {
    return wclk_substring_bytes(piece) == strlen(text) && wclk_substring_begins(piece, text);
}

/* Not by the locale, which is the recorded program's. */
static inline bool wclk_is_identifier_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
           c == '%';
}

/* Where a directive or a modifier, such as ".entry", stands as a whole word; or NULL. */
const char *wclk_substring_find(wclk_substring piece, const char *word);

/* Whether an opcode is this one, with or without more modifiers. */
bool wclk_opcode_is(wclk_substring opcode, const char *name);
bool wclk_opcode_is_among(wclk_substring opcode, const char *const *names, size_t count);

/* Whether one of its types is a floating-point one. */
bool wclk_opcode_is_real(wclk_substring opcode);

/* Takes the next identifier off `rest`, passing over numbers, modifiers and strings. False if there is none. */
bool wclk_substring_next_identifier(wclk_substring *rest, wclk_substring *identifier);

#endif
