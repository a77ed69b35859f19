/* The source lines around a section.
 *
 * The path comes from the input, which may be someone else's, and the page may be passed on. So lines are taken only
 * from a regular C, C++ or CUDA file that has the section's marker on the recorded line. */
#include "views/html/data.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LINES_BEFORE = 3, LINES_AFTER = 7, LINE_BYTES = 160, TAB_COLUMNS = 4, FILE_BYTES = 1 << 22, PATHS_TRIED = 32 };

static bool is_named_as_source(const char *path) {
    static const char *const endings[] = {".cu", ".cuh", ".h",   ".hh",  ".hpp", ".hxx",
                                          ".c",  ".cc",  ".cpp", ".cxx", ".inl", ".inc"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < WCLK_COUNT(endings); i++)
        if (strcmp(dot, endings[i]) == 0)
            return true;
    return false;
}

/* Checks the target of any symlink, and before opening it, because opening a pipe or a device may block. */
static FILE *open_source(const char *name) {
    char path[PATH_MAX];
    struct stat facts;
    if (!realpath(name, path) || !is_named_as_source(path) || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        facts.st_size > FILE_BYTES)
        return NULL;
    return fopen(path, "re");
}

/* True if the line has the name in quotes. A line with no quotes may have a marker with a computed name, or clock64. */
static bool has_marker(const char *line, const char *name) {
    static const char *const markers[] = {"WCLK_BEGIN", "WCLK_SCOPE", "WCLK_MARK", "clock64"};
    size_t name_bytes = strlen(name);
    for (const char *quote = strchr(line, '"'); quote; quote = strchr(quote + 1, '"'))
        if (strncmp(quote + 1, name, name_bytes) == 0 && quote[name_bytes + 1] == '"')
            return true;
    for (size_t i = 0; i < WCLK_COUNT(markers); i++)
        if (strstr(line, markers[i]))
            return !strchr(line, '"');
    return false;
}

static json_t *line_json(const char *line) {
    char text[LINE_BYTES + TAB_COLUMNS + sizeof "…"];
    size_t bytes = 0;
    for (; !strchr("\r\n", *line) && bytes < LINE_BYTES; line++) {
        do
            text[bytes++] = (char)(*line == '\t' ? ' ' : *line);
        while (*line == '\t' && bytes % TAB_COLUMNS);
    }
    (void)snprintf(text + bytes, sizeof text - bytes, "%s", strchr("\r\n", *line) ? "" : "…");
    return wclk_json_text(text);
}

/* JSON's null unless the section's line has its marker. */
static json_t *read_lines(FILE *file, const wclk_section *section) {
    uint64_t first = section->line > LINES_BEFORE ? section->line - LINES_BEFORE : 1;
    json_t *lines = json_array();
    char *line = NULL;
    size_t capacity = 0;
    bool is_marked = false;
    for (uint64_t number = 1; number <= (uint64_t)section->line + LINES_AFTER && getline(&line, &capacity, file) > 0;
         number++) {
        is_marked |= number == section->line && has_marker(line, section->name);
        if (number >= first)
            lines = wclk_json_append(lines, line_json(line));
    }
    free(line);
    if (is_marked)
        return json_pack("{so so}", "first", wclk_json_count(first), "lines", lines);
    json_decref(lines);
    return json_null();
}

/* The program may have been built elsewhere, so ever shorter tails of the path are tried in the current folder. */
json_t *wclk_page_source(const wclk_section *section) {
    const char *absence = "missing";
    const char *tail = section->file;
    for (int tried = 0; tail && tried < PATHS_TRIED; tried++) {
        FILE *file = open_source(tail);
        tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL;
        if (!file)
            continue;
        json_t *source = read_lines(file, section);
        (void)fclose(file);
        if (!json_is_null(source))
            return source;
        absence = "changed";
    }
    return json_pack("{ss}", "absence", absence);
}
