#include "import/csv_number.h"

#include "core/array.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 36 };

typedef struct numeral {
    wclk_sum digits;
    int digit_count;
    int exponent;
    bool has_exponent;
} numeral;

wclk_csv_number_style wclk_csv_number_style_for(char delimiter) {
    /* Programs that write decimal commas do not also put commas between fields. */
    return (wclk_csv_number_style){.point.is_decimal = delimiter == ','};
}

static size_t count_digits(const char *text) {
    size_t count = 0;
    while ((unsigned)(text[count] - '0') < 10)
        count++;
    return count;
}

static const char *take_digits(numeral *number, const char *text) {
    for (; (unsigned)(*text - '0') < 10; text++)
        if (number->digit_count++ < MOST_DIGITS)
            number->digits = number->digits * 10 + (unsigned)(*text - '0');
    return text;
}

static wclk_csv_separator_use *use_of(wclk_csv_number_style *style, char mark) {
    return mark == '.' ? &style->point : &style->comma;
}

static void prove(wclk_csv_number_style *style, char mark, bool is_decimal) {
    *(is_decimal ? &use_of(style, mark)->is_decimal : &use_of(style, mark)->is_grouping) = true;
}

/* For a number such as 1.234, with nothing after it. */
static bool guess_grouping(wclk_csv_number_style *style, const char *mark, int flags, wclk_csv_place place) {
    wclk_csv_separator_use *use = use_of(style, *mark);
    const wclk_csv_separator_use *other = use_of(style, *mark == '.' ? ',' : '.');
    bool grouping = !use->is_decimal && (use->is_grouping || other->is_decimal || flags & WCLK_CSV_NUMBER_WHOLE);
    if (grouping && (other->is_decimal || (flags & WCLK_CSV_NUMBER_WHOLE && strcmp(mark + 1, "000") != 0)))
        use->is_grouping = true;
    wclk_csv_place *first = grouping ? &use->taken_as_grouping : &use->taken_as_decimal;
    if (first->line == 0)
        *first = place;
    return grouping;
}

/* The bytes of the thousands separator at `at`, or 0. */
static size_t separator_bytes(const char *at) {
    static const char *const separators[] = {",", ".", " ", "'", "_", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < WCLK_COUNT(separators); i++) {
        size_t bytes = strlen(separators[i]);
        if (*at == separators[i][0] && strncmp(at, separators[i], bytes) == 0 && count_digits(at + bytes) == 3)
            return bytes;
    }
    return 0;
}

static const char *take_whole_part(wclk_csv_number_style *style, numeral *number, const char *text, int flags,
                                   wclk_csv_place place) {
    const char *at = take_digits(number, text);
    size_t bytes = at > text && at - text <= 3 && *text != '0' ? separator_bytes(at) : 0;
    const char *separator = at;
    if (bytes && (*at == '.' || *at == ',')) {
        if (toupper((unsigned char)at[4]) == 'E' || (!at[4] && !guess_grouping(style, at, flags, place)))
            return at;
        if (at[4])
            prove(style, *at, false);
    }
    while (bytes && strncmp(at, separator, bytes) == 0 && count_digits(at + bytes) == 3)
        at = take_digits(number, at + bytes);
    return at;
}

static bool parse(wclk_csv_number_style *style, numeral *number, const char *text, int flags, wclk_csv_place place) {
    const char *at = take_whole_part(style, number, text, flags, place);
    if (*at == '.' || *at == ',') {
        size_t decimals = count_digits(at + 1);
        if (decimals != 3 || at == text || at - text > 3 || *text == '0' || at[4])
            prove(style, *at, true);
        number->exponent = -(int)decimals;
        at = take_digits(number, at + 1);
    }
    if (toupper((unsigned char)*at) == 'E') {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-');
        size_t count = count_digits(digits);
        if (count == 0 || count > 3)
            return false;
        number->exponent += (int)strtol(at + 1, NULL, 10);
        number->has_exponent = true;
        at = digits + count;
    }
    return !*at && number->digit_count > 0 && number->digit_count <= MOST_DIGITS;
}

const char *wclk_csv_read_number(wclk_csv_number_style *style, const char *text, int scale, int flags,
                                 wclk_csv_place place, wclk_sum *thousandths) {
    const wclk_sum limit = (wclk_sum)UINT64_MAX * 1000;
    numeral number = {0};
    if (!parse(style, &number, text + (*text == '+' || *text == '-'), flags, place))
        return "is not a number";
    if (*text == '-' && number.digits)
        return "is negative";
    if (flags & WCLK_CSV_NUMBER_INSTANT && number.has_exponent && number.exponent > 0)
        return "has lost its last digits, as when a spreadsheet saves a long number. Use "
               "the original file.";
    int shift = number.exponent + scale + 3;
    for (; shift > 0 && number.digits < limit; shift--)
        number.digits *= 10;
    for (; shift < 0; shift++)
        number.digits = (number.digits + (shift == -1 ? 5 : 0)) / 10;
    if (number.digits >= limit)
        return "is too large: it may be a wrapped unsigned difference";
    if (flags & WCLK_CSV_NUMBER_WHOLE && number.exponent < 0 && number.digits % 1000 != 0)
        return "is not a whole number";
    *thousandths = number.digits;
    return NULL;
}

wclk_csv_place wclk_csv_ambiguous_number(const wclk_csv_number_style *style) {
    const wclk_csv_separator_use *uses[] = {&style->point, &style->comma};
    for (size_t i = 0; i < WCLK_COUNT(uses); i++) {
        if (uses[i]->taken_as_decimal.line && (!uses[i]->is_decimal || uses[i]->is_grouping))
            return uses[i]->taken_as_decimal;
        if (uses[i]->taken_as_grouping.line && (!uses[i]->is_grouping || uses[i]->is_decimal))
            return uses[i]->taken_as_grouping;
    }
    return (wclk_csv_place){0};
}
