#include "views/diff/diff.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_number(const char **at, double *number) {
    char *end = NULL;
    *number = strtod(*at, &end);
    bool good = isdigit((unsigned char)**at) && isfinite(*number);
    *at = end;
    return good;
}

static bool read_word(const char **at, const char *word) {
    bool found = strncasecmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

/* The percent sign is required, because 0.05 could mean 5%. */
static bool read_gate(const char **at, wclk_measure *gate) {
    *gate = (wclk_measure){"mean", NAN, NAN};
    if (!read_word(at, "mean")) {
        if (!read_word(at, "p") || !read_number(at, &gate->percent) || gate->percent < 1e-4 || gate->percent > 100)
            return false;
        (void)snprintf(gate->name, sizeof gate->name, "p%.9g", gate->percent);
    }
    bool good = read_word(at, "=") && read_number(at, &gate->limit) && read_word(at, "%");
    gate->limit /= 100;
    return good && (**at == ',' || !**at);
}

wclk_status wclk_gates_parse(wclk_measures *measures, const char *text) {
    for (const char *at = text;; at++) {
        wclk_measure gate;
        at += strspn(at, " ");
        if (!read_gate(&at, &gate))
            return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not a list of limits such as p50=5%%,p99.9=20%%,mean=10%%",
                             text);
        size_t i = 0;
        while (i < measures->count && strcmp(measures->items[i].name, gate.name) != 0)
            i++;
        if (i == WCLK_MAX_MEASURES)
            return wclk_fail(WCLK_ERR_LIMIT, "at most %d statistics are compared, with p50, p99 and mean",
                             WCLK_MAX_MEASURES);
        if (i < measures->count && !isnan(measures->items[i].limit))
            return wclk_fail(WCLK_ERR_ARGUMENT, "%s has two limits. Give it one.", gate.name);
        measures->items[i] = gate;
        measures->count += i == measures->count;
        if (!*at)
            return WCLK_OK;
    }
}
