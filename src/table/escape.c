#include "table/escape.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { LAST_CODE_POINT = 0x10ffff };

/* The C library calls these printable, but they reverse the columns that follow them. */
static bool changes_direction(wchar_t letter) {
    return (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

static bool is_kept(wchar_t letter, wclk_escape escape) {
    if (escape == WCLK_ESCAPE_INVALID ||
        (escape == WCLK_ESCAPE_CONTROLS_BUT_LINES && (letter == '\n' || letter == '\t')))
        return true;
    return iswprint((wint_t)letter) && !changes_direction(letter);
}

size_t wclk_write_escaped(FILE *out, const char *text, wclk_escape escape) {
    size_t columns = 0;
    for (size_t left = strlen(text); left > 0;) {
        mbstate_t state = {0};
        wchar_t letter = 0;
        size_t bytes = mbrtowc(&letter, text, left, &state);
        bool valid = bytes <= left && letter <= LAST_CODE_POINT;
        if (valid && is_kept(letter, escape)) {
            if (out)
                (void)fwrite(text, 1, bytes, out);
            columns += wcwidth(letter) > 0 ? (size_t)wcwidth(letter) : 0;
        } else {
            if (out)
                (void)fprintf(out, "\\x%02x", (unsigned char)*text);
            bytes = 1;
            columns += strlen("\\x00");
        }
        text += bytes;
        left -= bytes;
    }
    return columns;
}

char *wclk_escaped(const char *text, wclk_escape escape) {
    char *escaped = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&escaped, &bytes);
    if (!out)
        return NULL;
    (void)wclk_write_escaped(out, text, escape);
    if (fclose(out) == 0)
        return escaped;
    free(escaped);
    return NULL;
}
