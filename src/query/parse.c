#include "query/parse.h"

#include "query/suggest.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

wclk_status wclk_parse_count(uint64_t *count, const char *text) {
    char *end = NULL;
    errno = 0;
    const uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not a whole number", text);
    *count = number;
    return WCLK_OK;
}

static wclk_status refuse_choice(const char *choices, const char *text) {
    char *names = strdup(choices);
    wclk_suggestion suggestion = {.typed = text};
    for (char *rest = names; rest;)
        wclk_suggestion_offer(&suggestion, strsep(&rest, "|"));
    if (suggestion.best)
        (void)wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not one of %s. Did you mean %s?", text, choices, suggestion.best);
    else
        (void)wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not one of %s", text, choices);
    free(names);
    return WCLK_ERR_ARGUMENT;
}

wclk_status wclk_parse_choice(int *place, const char *choices, const char *text) {
    const char *choice = choices;
    for (int i = 0; *choice; i++) {
        const size_t length = strcspn(choice, "|");
        if (length == strlen(text) && strncasecmp(choice, text, length) == 0) {
            *place = i;
            return WCLK_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return refuse_choice(choices, text);
}
