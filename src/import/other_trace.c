#include "import/other_trace.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

/* The last word outside brackets before the parameters: "scan" of "void (anonymous namespace)::scan<float>(float*)",
 * and of our own "scan<float> #2". */
static const char *find_bare_name(const char *name, size_t *length) {
    const char *word = name;
    int depth = 0;
    *length = 0;
    for (const char *at = name; *at && *at != '#'; at++) {
        if (depth == 0 && *at == '(' && at > name && (is_in_word(at[-1]) || at[-1] == '>'))
            break;
        depth += (*at == '<' || *at == '(' || *at == '[') - (*at == '>' || *at == ')' || *at == ']');
        if (depth != 0 || !is_in_word(*at))
            continue;
        word = at > name && is_in_word(at[-1]) ? word : at;
        *length = (size_t)(at + 1 - word);
    }
    return word;
}

wclk_status wclk_other_trace_name(wclk_other_trace *trace, const char *name, uint32_t *id) {
    size_t length = 0;
    const char *bare = find_bare_name(name, &length);
    *id = (uint32_t)trace->names.count;
    return wclk_map_get(&trace->names, bare, length, id) ? WCLK_OK : wclk_map_put(&trace->names, bare, length, *id);
}

bool wclk_other_trace_covers(const wclk_other_trace *trace, const wclk_catalog *catalog, uint32_t device) {
    if (device >= catalog->devices.count)
        return false;
    uint32_t rank = catalog->sources.items[catalog->devices.items[device].source].rank;
    return rank == trace->rank || rank == WCLK_UNKNOWN_32 || trace->rank == WCLK_UNKNOWN_32;
}

void wclk_other_trace_free(wclk_other_trace *trace) {
    free(trace->events.items);
    wclk_map_free(&trace->names);
}
