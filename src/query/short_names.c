#include "query/short_names.h"

#include "core/hash.h"
#include "core/limits.h"
#include "core/map.h"
#include "core/order.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT_BYTES = 32, TAIL_BYTES = 32, MOST_DIFFERENCES = 16, HASH_BYTES = 10 };

typedef struct entry {
    wclk_catalog *catalog;
    const char **alias; /* where the result goes */
    const char *name;
    const char *label;
    const char *text; /* what is to be shortened; the catalog owns it */
    /* Once the entries are sorted by text: the bytes that it starts with in common with the one before, and the nearest
     * entries on either side at which that number is lower. */
    size_t common;
    size_t lower[2];
} entry;

typedef WCLK_ARRAY(entry) entries;

typedef struct part {
    size_t start;
    size_t end;
} part;

typedef struct parts {
    part items[MOST_DIFFERENCES + 3];
    size_t count;
} parts;

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || !isascii((unsigned char)letter);
}

/* Where the function's own name ends: at its template arguments, its parameters or its end. */
static size_t head_of(const char *text) {
    size_t at = 0;
    while (text[at] && !((text[at] == '<' || text[at] == '(') && at > 0 && is_in_word(text[at - 1])))
        at++;
    return at;
}

static int depth_change(char letter) {
    return (letter == '<' || letter == '(') - (letter == '>' || letter == ')');
}

static size_t closing_of(const char *text, size_t opening) {
    size_t at = opening;
    for (int depth = 0; text[at] && (depth += depth_change(text[at])) > 0;)
        at++;
    return at;
}

/* The word at or after `at`. With `context`, it begins at the name of the template around it, if that is near. */
static part word_at(const char *text, size_t at, bool context) {
    part word = {at, at};
    while (word.start > 0 && is_in_word(text[word.start - 1]))
        word.start--;
    while (word.start == at && text[word.end] && !is_in_word(text[word.end]) && word.end < at + 4)
        word.end++;
    while (is_in_word(text[word.end]))
        word.end++;
    size_t start = word.start;
    for (int depth = 0; start > 0 && depth <= 0 && word.start - start <= CONTEXT_BYTES;)
        depth += depth_change(text[--start]);
    while (start > 0 && is_in_word(text[start - 1]))
        start--;
    word.start = context && word.start - start <= CONTEXT_BYTES ? start : word.start;
    return word;
}

/* Keeps the function's name, its brackets, a short tail, and each word at which it parts from other names. */
static parts choose_parts(const entries *all, size_t index, bool context) {
    const char *text = all->items[index].text;
    const size_t bytes = strlen(text);
    const size_t head = head_of(text);
    const size_t closing = closing_of(text, head);
    size_t suffix = bytes;
    while (suffix > closing && depth_change(text[suffix - 1]) == 0)
        suffix--;
    const bool keeps_tail = bytes - closing <= TAIL_BYTES;
    parts kept = {{{0, head + (head < bytes)},
                   {closing, keeps_tail ? bytes : closing + 1 + (text[closing + 1] == '(')},
                   {keeps_tail ? bytes : suffix - (text[suffix - 1] == ')'), bytes}},
                  3};
    for (size_t side = 0; side < 2; side++)
        for (size_t at = index + side; at < all->count && all->items[at].common > head; at = all->items[at].lower[side])
            if (all->items[at].common < bytes && kept.count < WCLK_COUNT(kept.items))
                kept.items[kept.count++] = word_at(text, all->items[at].common, context);
    return kept;
}

static int by_start(const void *left, const void *right) {
    WCLK_ORDER_BY(((const part *)left)->start, ((const part *)right)->start);
    return 0;
}

/* Joins the parts, with an ellipsis for each gap. False if they had to be clipped. */
static bool join_parts(char into[WCLK_SHORT_NAME_BYTES + 1], const char *text, parts kept) {
    static const char ellipsis[] = "…";
    qsort(kept.items, kept.count, sizeof *kept.items, by_start);
    size_t used = 0;
    size_t done = 0;
    for (const part *next = kept.items; next < kept.items + kept.count && used <= WCLK_SHORT_NAME_BYTES; next++) {
        const bool has_gap = next->start > done + 2;
        const size_t start = has_gap ? next->start : done;
        done = next->end > start ? next->end : start;
        used += (size_t)snprintf(into + used, WCLK_SHORT_NAME_BYTES + 1 - used, "%s%.*s", has_gap ? ellipsis : "",
                                 (int)(done - start), text + start);
    }
    if (used <= WCLK_SHORT_NAME_BYTES)
        return true;
    used = WCLK_SHORT_NAME_BYTES - HASH_BYTES - strlen(ellipsis);
    while (used > 0 && ((unsigned char)into[used] & 0xc0) == 0x80) /* not inside a character */
        used--;
    memcpy(into + used, ellipsis, sizeof ellipsis);
    return false;
}

static int by_text(const void *left, const void *right) {
    return strcmp(((const entry *)left)->text, ((const entry *)right)->text);
}

static void compare_neighbours(entries *all) {
    WCLK_SORT(*all, by_text);
    entry *items = all->items;
    for (size_t i = 1; i < all->count; i++)
        while (items[i].text[items[i].common] && items[i].text[items[i].common] == items[i - 1].text[items[i].common])
            items[i].common++;
    for (size_t side = 0; side < 2; side++) {
        for (size_t step = 0; step < all->count; step++) {
            const size_t i = side ? all->count - 1 - step : step;
            size_t at = side ? i + 1 : i - 1;
            while (at < all->count && items[at].common >= items[i].common)
                at = items[at].lower[side];
            items[i].lower[side] = at;
        }
    }
}

static wclk_status set_text(entry *it, const char *text) {
    it->text = text;
    return wclk_catalog_intern(it->catalog, &it->text);
}

static wclk_status shorten_texts(entries *all) {
    compare_neighbours(all);
    for (size_t i = 0; i < all->count; i++) {
        entry *it = &all->items[i];
        char text[WCLK_SHORT_NAME_BYTES + 1];
        if (strlen(it->text) <= WCLK_SHORT_NAME_BYTES)
            continue;
        if (!join_parts(text, it->text, choose_parts(all, i, true)))
            (void)join_parts(text, it->text, choose_parts(all, i, false));
        WCLK_TRY(set_text(it, text));
    }
    return WCLK_OK;
}

/* Calls `mend` on each entry that has another's text without having its name, unless that text is its own name. */
static wclk_status mend_clashes(entries *all, wclk_status (*mend)(entry *)) {
    WCLK_SORT(*all, by_text);
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        bool clashes = false;
        for (end = first + 1; end < all->count && by_text(&all->items[first], &all->items[end]) == 0; end++)
            clashes |= strcmp(all->items[first].name, all->items[end].name) != 0;
        for (entry *it = all->items + first; clashes && it < all->items + end; it++)
            if (strcmp(it->text, it->name) != 0)
                WCLK_TRY(mend(it));
    }
    return WCLK_OK;
}

/* Kernels that share a label keep what follows their function's name: template arguments, or a number. */
static wclk_status add_arguments(entry *it) {
    const char *rest = it->name + head_of(it->name);
    rest = *rest ? rest : strchr(it->name, ' ');
    char *text = NULL;
    if ((rest ? asprintf(&text, "%s%s", it->label, rest) : asprintf(&text, "%s (%s)", it->label, it->name)) < 0)
        return wclk_out_of_memory();
    text[strnlen(text, WCLK_MAX_STRING_BYTES)] = '\0';
    wclk_status status = set_text(it, text);
    free(text);
    return status;
}

static wclk_status add_hash(entry *it) {
    const uint32_t hash = wclk_hash_more(WCLK_HASH_START, it->name, strlen(it->name));
    char text[WCLK_SHORT_NAME_BYTES + HASH_BYTES + 1];
    (void)snprintf(text, sizeof text, "%s ~%08x", it->text, hash);
    return set_text(it, text);
}

static wclk_status list_kernels(entries *all, wclk_catalog *catalog) {
    for (size_t i = 0; i < catalog->kernels.count; i++) {
        wclk_kernel *it = &catalog->kernels.items[i];
        WCLK_TRY(WCLK_PUSH(
            *all, (entry){catalog, &it->alias, it->name, it->label, .text = *it->label ? it->label : it->name}));
    }
    return WCLK_OK;
}

static wclk_status list_timers(entries *all, wclk_catalog *catalog) {
    for (size_t i = catalog->section_aliases.count; i < catalog->sections.count; i++)
        WCLK_TRY(WCLK_PUSH(catalog->section_aliases, catalog->sections.items[i].name));
    for (size_t i = 0; i < catalog->sections.count; i++) {
        const wclk_section *it = &catalog->sections.items[i];
        if (it->kind == WCLK_SECTION_KERNEL)
            WCLK_TRY(
                WCLK_PUSH(*all, (entry){catalog, &catalog->section_aliases.items[i], it->name, "", .text = it->name}));
    }
    return WCLK_OK;
}

static wclk_status shorten(entries *all, wclk_catalog *const *catalogs, size_t count,
                           wclk_status (*list)(entries *, wclk_catalog *)) {
    all->count = 0;
    for (size_t i = 0; i < count; i++)
        WCLK_TRY(list(all, catalogs[i]));
    WCLK_TRY(mend_clashes(all, add_arguments));
    WCLK_TRY(shorten_texts(all));
    WCLK_TRY(mend_clashes(all, add_hash));
    for (size_t i = 0; i < all->count; i++)
        *all->items[i].alias = all->items[i].text;
    return WCLK_OK;
}

wclk_status wclk_shorten_names(wclk_catalog *const *catalogs, size_t count) {
    entries all = {0};
    wclk_status status = shorten(&all, catalogs, count, list_kernels);
    if (status == WCLK_OK)
        status = shorten(&all, catalogs, count, list_timers);
    free(all.items);
    return status;
}

static void swap(const char **a, const char **b) {
    const char *was = *a;
    *a = *b;
    *b = was;
}

void wclk_show_short_names(wclk_catalog *catalog) {
    for (size_t i = 0; i < catalog->kernels.count; i++)
        swap(&catalog->kernels.items[i].name, &catalog->kernels.items[i].alias);
    for (size_t i = 0; i < catalog->section_aliases.count; i++)
        swap(&catalog->sections.items[i].name, &catalog->section_aliases.items[i]);
}

/* Kernels, then sections. */
static size_t count_names(const wclk_catalog *catalog) {
    return catalog->kernels.count + catalog->section_aliases.count;
}

static const char *name_at(const wclk_catalog *catalog, size_t index, bool alias) {
    if (index < catalog->kernels.count)
        return alias ? catalog->kernels.items[index].alias : catalog->kernels.items[index].name;
    index -= catalog->kernels.count;
    return alias ? catalog->section_aliases.items[index] : catalog->sections.items[index].name;
}

const char *wclk_whole_name(const wclk_catalog *catalog, const char *text) {
    for (size_t i = 0; i < count_names(catalog); i++)
        if (strcmp(name_at(catalog, i, true), text) == 0 && strcmp(name_at(catalog, i, false), text) != 0)
            return name_at(catalog, i, false);
    return text;
}

/* The catalog keeps one copy of equal names, so an address stands for one. */
wclk_status wclk_show_short_names_in(wclk_catalog *catalog, const char **const *copies, size_t count) {
    wclk_map places = {0};
    wclk_status status = WCLK_OK;
    for (uint32_t i = 0; i < count_names(catalog) && status == WCLK_OK; i++) {
        const char *name = name_at(catalog, i, false);
        if (name != name_at(catalog, i, true))
            status = wclk_map_put(&places, &name, sizeof name, i);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t place = 0;
        if (wclk_map_get(&places, copies[i], sizeof *copies[i], &place))
            *copies[i] = name_at(catalog, place, true);
    }
    wclk_map_free(&places);
    wclk_show_short_names(catalog);
    return status;
}
