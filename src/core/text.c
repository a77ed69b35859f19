#include "core/text.h"

#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>

enum { ZERO_WIDTH_SPACE = 0x200b, BYTE_ORDER_MARK = 0xfeff };

static char *normalize(const char *text, utf8proc_option_t options) {
    utf8proc_uint8_t *normal = NULL;
    utf8proc_ssize_t length = utf8proc_map((const utf8proc_uint8_t *)text, 0, &normal,
                                           options | UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    return length == UTF8PROC_ERROR_INVALIDUTF8 ? strdup(text) : (char *)normal;
}

char *wclk_text_compose(const char *text) {
    return normalize(text, 0);
}

char *wclk_text_fold(const char *text) {
    return normalize(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

static bool is_space(utf8proc_int32_t letter) {
    return utf8proc_category(letter) == UTF8PROC_CATEGORY_ZS || letter == ZERO_WIDTH_SPACE || letter == BYTE_ORDER_MARK;
}

void wclk_text_trim(const char **text, size_t *length) {
    size_t first = 0;
    size_t end = 0;
    for (size_t at = 0; at < *length;) {
        utf8proc_int32_t letter = 0;
        utf8proc_ssize_t bytes =
            utf8proc_iterate((const utf8proc_uint8_t *)*text + at, (utf8proc_ssize_t)(*length - at), &letter);
        size_t next = at + (bytes > 0 ? (size_t)bytes : 1);
        if (bytes <= 0 || !is_space(letter)) {
            first = end ? first : at;
            end = next;
        }
        at = next;
    }
    *text += first;
    *length = end - first;
}
