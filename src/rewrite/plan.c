#include "rewrite/plan.h"

#include "rewrite/substring.h"

#include <stdio.h>
#include <stdlib.h>

wclk_status wclk_plan_add_list(wclk_plan *plan, const char *list) {
    for (const char *at = list;;) {
        const wclk_substring word = {at, strchrnul(at, ',')};
        if (wclk_substring_is(word, "loops"))
            plan->has_loops = true;
        else if (wclk_substring_is(word, "waits"))
            plan->has_waits = true;
        else if (!wclk_substring_is(word, "lifetime"))
            return wclk_fail(WCLK_ERR_ARGUMENT, "'%.*s' is not lifetime, loops or waits",
                             WCLK_SUBSTRING_ARGUMENTS(word));
        plan->has_lifetimes = true;
        if (!*word.end)
            return WCLK_OK;
        at = word.end + 1;
    }
}

/* 0 if there is none. */
static uint32_t take_line_number(const char **at) {
    const size_t digits = strspn(*at, "0123456789");
    const uint32_t number = digits > 0 && digits < 10 ? (uint32_t)strtoul(*at, NULL, 10) : 0;
    *at += digits;
    return number;
}

static bool read_range(wclk_line_range *range, const char *text) {
    const char *equals = strchr(text, '=');
    const char *colon = strrchr(text, ':');
    if (!equals || !colon || colon < equals || strchr(text, '\n'))
        return false;
    const wclk_substring name = {text, equals};
    wclk_substring file = {equals + 1, colon};
    while (wclk_substring_begins(file, "./") || wclk_substring_begins(file, "../"))
        file.start += strcspn(file.start, "/") + 1;
    const char *at = colon + 1;
    range->first = range->last = take_line_number(&at);
    if (*at == '-') {
        at++;
        range->last = take_line_number(&at);
    }
    (void)snprintf(range->name, sizeof range->name, "%.*s", WCLK_SUBSTRING_ARGUMENTS(name));
    (void)snprintf(range->file, sizeof range->file, "%.*s", WCLK_SUBSTRING_ARGUMENTS(file));
    return !*at && range->first > 0 && range->first <= range->last && *range->name && *range->file;
}

wclk_status wclk_plan_add_range(wclk_plan *plan, const char *text) {
    if (plan->range_count == WCLK_MOST_LINE_RANGES)
        return wclk_fail(WCLK_ERR_LIMIT, "there may be at most %d ranges of lines", WCLK_MOST_LINE_RANGES);
    wclk_line_range *range = &plan->ranges[plan->range_count];
    if (!read_range(range, text))
        return wclk_fail(WCLK_ERR_ARGUMENT, "'%s' is not NAME=FILE:A-B, such as softmax=attention.py:40-45", text);
    if (strcspn(text, "=") >= sizeof range->name || strlen(text) >= sizeof range->file)
        return wclk_fail(WCLK_ERR_LIMIT, "a range's name may take %d bytes, and the whole %d",
                         WCLK_RANGE_NAME_BYTES - 1, PATH_MAX - 1);
    for (const wclk_line_range *other = plan->ranges; other < range; other++)
        if (strcmp(other->name, range->name) == 0)
            return wclk_fail(WCLK_ERR_ARGUMENT, "two ranges of lines are named '%s'", range->name);
    plan->range_count++;
    return WCLK_OK;
}

char *wclk_plan_text(const wclk_plan *plan) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return NULL;
    (void)fprintf(out, "%s%s%s", plan->has_lifetimes ? "lifetime" : "", plan->has_loops ? ",loops" : "",
                  plan->has_waits ? ",waits" : "");
    for (const wclk_line_range *range = plan->ranges; range < plan->ranges + plan->range_count; range++)
        (void)fprintf(out, "\n%s=%s:%u-%u", range->name, range->file, range->first, range->last);
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}

wclk_status wclk_plan_read(wclk_plan *plan, const char *text) {
    char *copy = strdup(text);
    char *rest = copy;
    if (!copy)
        return wclk_out_of_memory();
    const char *list = strsep(&rest, "\n");
    wclk_status status = *list ? wclk_plan_add_list(plan, list) : WCLK_OK;
    while (rest && status == WCLK_OK)
        status = wclk_plan_add_range(plan, strsep(&rest, "\n"));
    free(copy);
    return status;
}

bool wclk_line_range_is_in(const wclk_line_range *range, const char *path) {
    const size_t bytes = strlen(range->file);
    const size_t path_bytes = strlen(path);
    return path_bytes >= bytes && strcmp(path + path_bytes - bytes, range->file) == 0 &&
           (path_bytes == bytes || path[path_bytes - bytes - 1] == '/');
}
