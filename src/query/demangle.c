#include "query/demangle.h"

#include "core/file.h"
#include "core/limits.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_DEMANGLED_SYMBOL = 1024, LINE_BYTES = 1 << 22 };

static bool is_mangled(const wclk_section *section) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.";
    if (section->kind != WCLK_SECTION_KERNEL || strncmp(section->name, "_Z", 2) != 0)
        return false;
    const size_t bytes = strspn(section->name, letters);
    return bytes > LONGEST_DEMANGLED_SYMBOL && !section->name[bytes];
}

/* A file with a line for each, or -1. */
static int list_symbols(const wclk_catalog *catalog) {
    int file = wclk_temporary_file();
    for (size_t i = 0; i < catalog->sections.count && file >= 0; i++)
        if (is_mangled(&catalog->sections.items[i]))
            (void)dprintf(file, "%s\n", catalog->sections.items[i].name);
    if (file >= 0)
        (void)lseek(file, 0, SEEK_SET);
    return file;
}

/* Gives its output, or NULL. *child stays 0 unless it started. */
static FILE *start_filter(int symbols, pid_t *child) {
    char *const arguments[] = {"c++filt", "--no-recurse-limit", "--no-verbose", NULL};
    int ends[2];
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, symbols, STDIN_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ) != 0)
        *child = 0;
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)close(ends[1]);
    return fdopen(ends[0], "r");
}

static wclk_status read_names(wclk_catalog *catalog, FILE *names, char *line, bool *failed) {
    for (size_t i = 0; i < catalog->sections.count; i++) {
        if (!is_mangled(&catalog->sections.items[i]))
            continue;
        *failed = !fgets(line, LINE_BYTES, names) || !strchr(line, '\n');
        if (*failed)
            break;
        const size_t bytes = strcspn(line, "\n");
        if (bytes > WCLK_MAX_STRING_BYTES) /* clipped, it could be another kernel's */
            continue;
        line[bytes] = '\0';
        const char *name = line;
        WCLK_TRY(wclk_catalog_intern(catalog, &name));
        catalog->sections.items[i].name = name;
    }
    return WCLK_OK;
}

wclk_status wclk_demangle_timers(wclk_catalog *catalog, bool *failed) {
    *failed = false;
    for (size_t i = 0; i < catalog->sections.count; i++)
        *failed |= is_mangled(&catalog->sections.items[i]);
    const int symbols = *failed ? list_symbols(catalog) : -1;
    if (symbols < 0)
        return WCLK_OK;
    pid_t child = 0;
    FILE *names = start_filter(symbols, &child);
    char *line = malloc(LINE_BYTES);
    wclk_status status = names && line ? read_names(catalog, names, line, failed) : WCLK_OK;
    free(line);
    (void)close(symbols);
    if (child > 0 && kill(child, SIGKILL) == 0)
        (void)waitpid(child, NULL, 0);
    if (names)
        (void)fclose(names);
    return status;
}
