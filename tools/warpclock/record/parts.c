#include "record/parts.h"

#include "core/map.h"
#include "format/merge.h"
#include "message.h"
#include "record/processes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

wclk_status cli_parts_open(cli_parts *parts, const cli_output *output) {
    *parts = (cli_parts){0};
    char folder[PATH_MAX + 32];

    if (*output->file.final_path)
        (void)snprintf(folder, sizeof folder, "%s.parts-XXXXXX", output->file.final_path);
    else
        (void)snprintf(folder, sizeof folder, "%s/warpclock-XXXXXX", wclk_temporary_folder());
    if (!mkdtemp(folder) || !realpath(folder, parts->folder))
        return wclk_fail(WCLK_ERR_IO, "cannot make the folder %s: %s", folder, strerror(errno));
    return WCLK_OK;
}

static bool ends_with(const char *name, const char *ending) {
    return strlen(name) > strlen(ending) && strcmp(name + strlen(name) - strlen(ending), ending) == 0;
}

static wclk_status list_file(cli_parts *parts, const char *name) {
    cli_paths *list = ends_with(name, ".wclk")  ? &parts->recordings
                      : ends_with(name, ".txt") ? &parts->diagnostics
                                                : NULL;
    if (!list)
        return WCLK_OK;
    WCLK_TRY(WCLK_RESERVE(*list, list->count + 1));
    if (asprintf(&list->items[list->count], "%s/%s", parts->folder, name) < 0)
        return wclk_out_of_memory();
    /* A process that has only just made its part, or was killed then, must not make the others unreadable. */
    struct stat about;
    if (stat(list->items[list->count], &about) == 0 && about.st_size == 0)
        free(list->items[list->count]);
    else
        list->count++;
    return WCLK_OK;
}

bool cli_parts_are_being_written(const cli_parts *parts) {
    int folder = open(parts->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    bool is_held = flock(folder, LOCK_EX | LOCK_NB) != 0;
    (void)close(folder);
    return is_held;
}

wclk_status cli_parts_collect(cli_parts *parts) {
    struct dirent **entries = NULL;
    int count = scandir(parts->folder, &entries, NULL, alphasort);
    wclk_status status =
        count < 0 ? wclk_fail(WCLK_ERR_IO, "cannot read %s: %s", parts->folder, strerror(errno)) : WCLK_OK;
    for (int i = 0; i < count; i++) {
        if (status == WCLK_OK)
            status = list_file(parts, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return status;
}

bool cli_parts_print_diagnostics(const cli_parts *parts, char kind, const char *preface) {
    wclk_map told = {0};
    char *line = NULL;
    size_t room = 0;
    for (size_t i = 0; i < parts->diagnostics.count; i++) {
        FILE *file = fopen(parts->diagnostics.items[i], "re");
        for (uint32_t seen = 0; file && getline(&line, &room, file) > 0;) {
            line[strcspn(line, "\n")] = '\0';
            if (*line == kind && !wclk_map_get(&told, line, strlen(line), &seen)) {
                cli_say("%s%s%s", preface, line + 1, ends_with(line, ".") ? "" : ".");
                (void)wclk_map_put(&told, line, strlen(line), 1);
            }
        }
        if (file)
            (void)fclose(file);
    }
    bool has_told = told.count > 0;
    free(line);
    wclk_map_free(&told);
    return has_told;
}

wclk_status cli_parts_join(const cli_parts *parts, const cli_output *output) {
    struct stat about;
    const char *first = parts->recordings.items[0];
    if (parts->recordings.count == 1 && *output->file.final_path && stat(output->file.path, &about) == 0 &&
        chmod(first, about.st_mode) == 0 && rename(first, output->file.path) == 0)
        return WCLK_OK;
    return wclk_merge_files((const char *const *)parts->recordings.items, parts->recordings.count, NULL, false,
                            output->file.path);
}

static void free_paths(cli_paths *paths) {
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
}

/* With the recordings that are there so far, whose paths the caller frees. */
static cli_parts look_at(const cli_parts *parts) {
    cli_parts now = {0};
    memcpy(now.folder, parts->folder, sizeof now.folder);
    (void)cli_parts_collect(&now);
    free_paths(&now.diagnostics);
    return now;
}

/* A part of histograms alone is replaced as it grows, so the link is looked at each time. */
bool cli_parts_show_first(const cli_parts *parts, const cli_output *output, size_t *count) {
    cli_parts now = look_at(parts);
    char link_path[PATH_MAX + 8];
    struct stat about;
    (void)snprintf(link_path, sizeof link_path, "%s/link", parts->folder);
    const bool is_shown = *output->file.final_path && now.recordings.count > 0 &&
                          stat(now.recordings.items[0], &about) == 0 && about.st_nlink == 1 &&
                          link(now.recordings.items[0], link_path) == 0 &&
                          rename(link_path, output->file.final_path) == 0;
    (void)unlink(link_path);
    *count = now.recordings.count;
    free_paths(&now.recordings);
    return is_shown;
}

pid_t cli_part_process(const char *path) {
    const char *dash = strrchr(path, '-');
    return dash ? (pid_t)strtol(dash + 1, NULL, 10) : 0;
}

/* An id may have passed to another process since, or be of another machine. */
size_t cli_parts_signal(const cli_parts *parts, int number) {
    cli_parts now = look_at(parts);
    size_t sent = 0;
    for (size_t i = 0; i < now.recordings.count; i++) {
        const pid_t id = cli_part_process(now.recordings.items[i]);
        if (cli_process_holds(id, parts->folder) && (number != SIGUSR1 || cli_process_catches(id, number)))
            sent += kill(id, number) == 0;
    }
    free_paths(&now.recordings);
    return sent;
}

void cli_parts_close(cli_parts *parts, bool keep_recordings) {
    free_paths(&parts->recordings);
    free_paths(&parts->diagnostics);
    DIR *folder = opendir(parts->folder);
    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (!keep_recordings || !ends_with(entry->d_name, ".wclk"))
            (void)unlinkat(dirfd(folder), entry->d_name, 0);
    (void)closedir(folder);
    (void)rmdir(parts->folder);
}
