/* Files that appear whole or not at all, and scratch files. On failure these set errno and leave the message to the
 * caller, who knows what the file is for. */
#ifndef WCLK_CORE_FILE_H
#define WCLK_CORE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

/* Written beside its destination and renamed once whole, so that an older file lasts until then. Both paths are
 * absolute, since the program may change its folder. */
typedef struct wclk_staged_file {
    char path[PATH_MAX];       /* where the contents are now */
    char final_path[PATH_MAX]; /* "" if `path` is the destination: a device, a pipe, or a file that was committed */
} wclk_staged_file;

/* Makes an empty DESTINATION.PID-TID.part, with the permissions of the file that it will replace. Follows links. */
bool wclk_staged_file_create(wclk_staged_file *file, const char *destination);

/* Gives it the destination's name. Descriptors stay valid, and a second call does nothing. */
bool wclk_staged_file_commit(wclk_staged_file *file);

/* Removes it unless it was committed. Safe in a signal handler, and on a zeroed one. */
void wclk_staged_file_discard(const wclk_staged_file *file);

/* TMPDIR, or /tmp. */
const char *wclk_temporary_folder(void);

/* The descriptor of a file there that has no name, so that no exit can leave it behind; or -1. */
int wclk_temporary_file(void);

/* The same as a stream to write and read, or NULL with errno set. */
FILE *wclk_temporary_stream(void);

#endif
