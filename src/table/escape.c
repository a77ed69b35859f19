#include "table/escape.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* These would reverse the columns that follow them. */
static bool changes_direction(utf8proc_int32_t letter) {
    return (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

static bool is_kept(utf8proc_int32_t letter, wclk_escape escape) {
    if (escape == WCLK_ESCAPE_INVALID ||
        (escape == WCLK_ESCAPE_CONTROLS_BUT_LINES && (letter == '\n' || letter == '\t')))
        return true;
    utf8proc_category_t category = utf8proc_category(letter);
    return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CN && category != UTF8PROC_CATEGORY_ZL &&
           category != UTF8PROC_CATEGORY_ZP && !changes_direction(letter);
}

size_t wclk_write_escaped(FILE *out, const char *text, wclk_escape escape) {
    size_t columns = 0;
    for (utf8proc_ssize_t left = (utf8proc_ssize_t)strlen(text); left > 0;) {
        utf8proc_int32_t letter = 0;
        utf8proc_ssize_t bytes = utf8proc_iterate((const utf8proc_uint8_t *)text, left, &letter);
        if (bytes > 0 && is_kept(letter, escape)) {
            if (out)
                (void)fwrite(text, 1, (size_t)bytes, out);
            columns += (size_t)utf8proc_charwidth(letter);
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
