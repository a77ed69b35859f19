#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fits(int length) {
    if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

static bool make_absolute(const char *path, char absolute[PATH_MAX]) {
    char folder[PATH_MAX] = "";
    if (realpath(path, absolute))
        return true;
    return (*path == '/' || getcwd(folder, sizeof folder)) &&
           fits(snprintf(absolute, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", path));
}

/* The name may be taken by a killed run, or by a process of another host or container. */
static int create_beside(const char *destination, char path[PATH_MAX]) {
    for (int id = gettid();; id++) {
        if (!fits(snprintf(path, PATH_MAX, "%s.%d-%d.part", destination, (int)getpid(), id)))
            return -1;
        int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

bool wclk_staged_file_create(wclk_staged_file *file, const char *destination) {
    char absolute[PATH_MAX];
    *file->path = *file->final_path = '\0';
    if (!make_absolute(destination, absolute))
        return false;
    struct stat old;
    bool exists = stat(absolute, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        memcpy(file->path, absolute, strlen(absolute) + 1);
        return true;
    }
    int descriptor = create_beside(absolute, file->path);
    if (descriptor < 0)
        return false;
    if (exists)
        (void)fchmod(descriptor, (old.st_mode & ACCESSPERMS) | S_IWUSR);
    (void)close(descriptor);
    memcpy(file->final_path, absolute, strlen(absolute) + 1);
    return true;
}

bool wclk_staged_file_commit(wclk_staged_file *file) {
    if (!*file->final_path)
        return true;
    if (rename(file->path, file->final_path) != 0)
        return false;
    (void)unlink(file->path); /* rename leaves both names where they are links to one file */
    memcpy(file->path, file->final_path, strlen(file->final_path) + 1);
    *file->final_path = '\0';
    return true;
}

void wclk_staged_file_discard(const wclk_staged_file *file) {
    if (*file->final_path)
        (void)unlink(file->path);
}

const char *wclk_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int wclk_temporary_file(void) {
    char path[PATH_MAX];
    if (!fits(snprintf(path, sizeof path, "%s/warpclock-XXXXXX", wclk_temporary_folder())))
        return -1;
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        (void)unlink(path);
    return descriptor;
}

FILE *wclk_temporary_stream(void) {
    const int descriptor = wclk_temporary_file();
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!stream && descriptor >= 0)
        (void)close(descriptor);
    return stream;
}
