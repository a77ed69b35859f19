#include "record/processes.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *value_of(const char *line, const char *key) {
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

/* Zeroed but for its id, if it has gone. */
static cli_process look_up(pid_t id) {
    cli_process process = {.id = id};
    char line[256];
    (void)snprintf(line, sizeof line, "/proc/%d/status", (int)id);
    FILE *file = fopen(line, "re");
    if (!file)
        return process;
    while (fgets(line, sizeof line, file)) {
        const char *name = value_of(line, "Name:\t");
        const char *parent = value_of(line, "PPid:");
        const char *caught = value_of(line, "SigCgt:");
        if (name)
            (void)snprintf(process.name, sizeof process.name, "%.*s", (int)strcspn(name, "\n"), name);
        if (parent)
            process.parent = (pid_t)strtol(parent, NULL, 10);
        if (caught)
            process.caught_signals = strtoull(caught, NULL, 16);
    }
    (void)fclose(file);
    return process;
}

bool cli_process_catches(pid_t id, int number) {
    return look_up(id).caught_signals >> (number - 1) & 1;
}

bool cli_process_holds(pid_t id, const char *path) {
    char pattern[64];
    glob_t open_files = {0};
    struct stat wanted;
    struct stat about;
    bool holds = false;
    (void)snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", (int)id);
    if (stat(path, &wanted) == 0 && glob(pattern, GLOB_NOSORT, NULL, &open_files) == 0)
        for (size_t i = 0; i < open_files.gl_pathc; i++)
            holds |= stat(open_files.gl_pathv[i], &about) == 0 && about.st_dev == wanted.st_dev &&
                     about.st_ino == wanted.st_ino;
    globfree(&open_files);
    return holds;
}

bool cli_is_among(pid_t id, const cli_processes *processes) {
    for (size_t i = 0; i < processes->count; i++)
        if (processes->items[i].id == id)
            return true;
    return false;
}

cli_processes cli_list_children(const cli_processes *except) {
    cli_processes children = {0};
    glob_t folders = {0};
    siginfo_t ended;
    const bool has_any = waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (has_any && glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &folders) == 0)
        for (size_t i = 0; i < folders.gl_pathc; i++) {
            const cli_process process = look_up((pid_t)strtol(folders.gl_pathv[i] + strlen("/proc/"), NULL, 10));
            if (process.parent == getpid() && !cli_is_among(process.id, except))
                (void)WCLK_PUSH(children, process);
        }
    globfree(&folders);
    return children;
}
