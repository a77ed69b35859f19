#include "ring/sort.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 32 };

typedef struct entry {
    uint64_t key;
    uint32_t item;
    bool is_tied; /* with the one before, by all keys so far */
} entry;

static void insertion_sort(entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        entry moved = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].key > moved.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = moved;
    }
}

static void sort_by_digit(const entry *from, entry *to, size_t count, int shift) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

/* Skips the bits in which all keys agree. */
static void radix_sort(entry *entries, entry *spare, size_t count) {
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= entries[i].key ^ entries[0].key;
    entry *sorted = entries;
    while (varying != 0) {
        int shift = __builtin_ctzll(varying);
        entry *to = sorted == entries ? spare : entries;
        sort_by_digit(sorted, to, count, shift);
        sorted = to;
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
    }
    if (sorted != entries)
        memcpy(entries, sorted, count * sizeof *entries);
}

/* Orders entries that the keys before this one could not tell apart. */
static void break_tie(entry *entries, entry *spare, size_t count, const char *items, size_t item_bytes,
                      wclk_sort_key key) {
    for (size_t i = 0; i < count; i++)
        entries[i].key = key(items + entries[i].item * item_bytes);
    if (count <= FEW)
        insertion_sort(entries, count);
    else
        radix_sort(entries, spare, count);
    for (size_t i = 0; i < count; i++)
        entries[i].is_tied = i > 0 && entries[i].key == entries[i - 1].key;
}

wclk_status wclk_sort(void *items, size_t count, size_t item_bytes, const wclk_sort_key *keys, size_t key_count) {
    if (count < 2)
        return WCLK_OK;
    entry *entries =
        reallocarray(NULL, count, sizeof(entry) + (item_bytes > sizeof(entry) ? item_bytes : sizeof(entry)));
    if (!entries)
        return wclk_out_of_memory();
    entry *spare = entries + count;
    for (size_t i = 0; i < count; i++)
        entries[i] = (entry){.item = (uint32_t)i, .is_tied = true};
    for (const wclk_sort_key *key = keys; key < keys + key_count; key++) {
        for (size_t first = 0, end = 0; first < count; first = end) {
            for (end++; end < count && entries[end].is_tied;)
                end++;
            if (end - first > 1)
                break_tie(entries + first, spare, end - first, items, item_bytes, *key);
        }
    }
    const char *copy = memcpy(spare, items, count * item_bytes);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * item_bytes, copy + entries[i].item * item_bytes, item_bytes);
    free(entries);
    return WCLK_OK;
}
