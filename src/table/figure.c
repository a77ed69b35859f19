#include "table/figure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const wclk_figure UNKNOWN = {"-"};

enum { DIGITS_BYTES = 28 }; /* with their commas and a unit, these fit a figure */

static wclk_figure group_thousands(const char *digits) {
    wclk_figure figure = {{0}};
    char *next = figure.text;
    size_t whole = strspn(digits, "0123456789");
    for (size_t i = 0; digits[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return figure;
}

static wclk_figure with_suffix(wclk_figure figure, const char *suffix) {
    size_t length = strlen(figure.text);
    (void)snprintf(figure.text + length, sizeof figure.text - length, "%s", suffix);
    return figure;
}

wclk_figure wclk_figure_decimal(long double number, int decimals) {
    char digits[DIGITS_BYTES];
    if (snprintf(digits, sizeof digits, "%.*Lf", decimals, number) >= (int)sizeof digits)
        (void)snprintf(digits, sizeof digits, "%.6Lg", number);
    return isnan(number) ? UNKNOWN : group_thousands(digits);
}

wclk_figure wclk_figure_count(uint64_t count) {
    return count == UINT64_MAX ? UNKNOWN : wclk_figure_decimal(count, 0);
}

wclk_figure wclk_figure_id(long double id) {
    wclk_figure figure;
    (void)snprintf(figure.text, sizeof figure.text, "%.0Lf", id);
    return isnan(id) ? UNKNOWN : figure;
}

wclk_figure wclk_figure_share(double fraction) {
    if (fraction > 0 && fraction < 0.0005)
        return (wclk_figure){"<0.1%"};
    return isnan(fraction) ? UNKNOWN : with_suffix(wclk_figure_decimal(fraction * 100, 1), "%");
}

wclk_figure wclk_figure_time(double ns, wclk_time_unit unit) {
    static const char *const suffixes[] = {" ns", " µs", " ms", " s"};
    if (isnan(ns))
        return UNKNOWN;
    int thousands = unit >= WCLK_UNIT_NS ? (int)(unit - WCLK_UNIT_NS) : 0;
    while (unit < WCLK_UNIT_NS && thousands < 3 && ns >= 999.5 * pow(1000, thousands))
        thousands++;
    double number = ns / pow(1000, thousands);
    int decimals = 0;
    while (number > 0 && decimals < 12 && number * pow(10, decimals) < 99.95)
        decimals++;
    return with_suffix(wclk_figure_decimal(number, decimals), suffixes[thousands]);
}

wclk_figure wclk_figure_duration(uint64_t value, bool in_cycles, wclk_time_unit unit) {
    return in_cycles ? wclk_figure_count(value) : wclk_figure_time((double)value / 1000, unit);
}

wclk_figure wclk_figure_quantity(uint64_t count, const char *noun) {
    wclk_figure figure = with_suffix(with_suffix(wclk_figure_count(count), " "), noun);
    return count == 1 ? figure : with_suffix(figure, noun[strlen(noun) - 1] == 'h' ? "es" : "s");
}

wclk_location wclk_location_of(const char *file, uint32_t line) {
    wclk_location location = {""};
    if (*file)
        (void)snprintf(location.text, sizeof location.text, line && line != UINT32_MAX ? "%.200s:%u" : "%.200s",
                       basename(file), line);
    return location;
}
