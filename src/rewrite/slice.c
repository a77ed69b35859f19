#include "rewrite/slice.h"

const char *wclk_slice_find(wclk_slice slice, const char *word) {
    const size_t bytes = strlen(word);
    for (const char *at = slice.start; (at = memmem(at, (size_t)(slice.end - at), word, bytes)); at++)
        if (at + bytes == slice.end || !wclk_is_identifier_character(at[bytes]))
            return at;
    return NULL;
}

bool wclk_opcode_is(wclk_slice opcode, const char *name) {
    return wclk_slice_begins(opcode, name) &&
           (wclk_slice_bytes(opcode) == strlen(name) || opcode.start[strlen(name)] == '.');
}

bool wclk_slice_next_identifier(wclk_slice *rest, wclk_slice *identifier) {
    while (rest->start < rest->end) {
        const char *start = rest->start++;
        if (*start == '"') {
            const char *closing = memchr(rest->start, '"', wclk_slice_bytes(*rest));
            rest->start = closing ? closing + 1 : rest->end;
        } else if (*start == '.' || wclk_is_identifier_character(*start)) {
            while (rest->start < rest->end && wclk_is_identifier_character(*rest->start))
                rest->start++;
            *identifier = (wclk_slice){start, rest->start};
            if (*start != '.' && (*start < '0' || *start > '9'))
                return true;
        }
    }
    return false;
}
