#include "rewrite/substring.h"

#include "core/array.h"

const char *wclk_substring_find(wclk_substring piece, const char *word) {
    const size_t bytes = strlen(word);
    for (const char *at = piece.start; (at = memmem(at, (size_t)(piece.end - at), word, bytes)); at++)
        if (at + bytes == piece.end || !wclk_is_identifier_character(at[bytes]))
            return at;
    return NULL;
}

bool wclk_opcode_is(wclk_substring opcode, const char *name) {
    return wclk_substring_begins(opcode, name) &&
           (wclk_substring_bytes(opcode) == strlen(name) || opcode.start[strlen(name)] == '.');
}

bool wclk_opcode_is_among(wclk_substring opcode, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (wclk_opcode_is(opcode, names[i]))
            return true;
    return false;
}

bool wclk_opcode_is_real(wclk_substring opcode) {
    static const char *const types[] = {".f16", ".f16x2", ".bf16", ".bf16x2", ".f32", ".f32x2", ".f64"};
    for (size_t i = 0; i < WCLK_COUNT(types); i++)
        if (wclk_substring_find(opcode, types[i]))
            return true;
    return false;
}

bool wclk_substring_next_identifier(wclk_substring *rest, wclk_substring *identifier) {
    while (rest->start < rest->end) {
        const char *start = rest->start++;
        if (*start == '"') {
            const char *closing = memchr(rest->start, '"', wclk_substring_bytes(*rest));
            rest->start = closing ? closing + 1 : rest->end;
        } else if (*start == '.' || wclk_is_identifier_character(*start)) {
            while (rest->start < rest->end && wclk_is_identifier_character(*rest->start))
                rest->start++;
            *identifier = (wclk_substring){start, rest->start};
            if (*start != '.' && (*start < '0' || *start > '9'))
                return true;
        }
    }
    return false;
}
