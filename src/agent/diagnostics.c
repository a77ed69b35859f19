#include "agent/diagnostics.h"

#include "capture/host_clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_CAUSES = 32, ENDING_BYTES = 24 };

static char stem[PATH_MAX - ENDING_BYTES];
static char kept[8192];
static int held_folder = -1;
static _Atomic uint64_t *expected_launches;

bool agent_diagnostics_open(void) {
    const char *folder = getenv(WCLK_PARTS_VARIABLE);
    /* The time puts parts in order of start, and keeps apart processes that reuse an id. */
    return folder && snprintf(stem, sizeof stem, "%s/%020" PRIu64 "-%d", folder, wclk_host_ns(), (int)getpid()) <
                         (int)sizeof stem;
}

void agent_diagnostics_keep(void) {
    *kept = '\0';
}

const char *agent_diagnostics_kept(void) {
    return kept;
}

void agent_part_path(char path[PATH_MAX], const char *ending) {
    (void)snprintf(path, PATH_MAX, "%s%.*s", stem, *stem ? ENDING_BYTES - 1 : 0, ending);
}

static void map_count(void) {
    char path[PATH_MAX];
    agent_part_path(path, ".count");
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return;
    void *memory = write(file, &(uint64_t){0}, sizeof(uint64_t)) == sizeof(uint64_t)
                       ? mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                       : MAP_FAILED;
    expected_launches = memory == MAP_FAILED ? NULL : memory;
    (void)close(file);
}

void agent_diagnostics_expect_launches(uint64_t count) {
    if (expected_launches)
        atomic_store_explicit(expected_launches, count, memory_order_relaxed);
}

void agent_diagnostics_hold_folder(void) {
    char path[PATH_MAX];
    map_count();
    agent_part_path(path, "");
    held_folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    (void)flock(held_folder, LOCK_SH);
}

void agent_diagnostics_let_go_of_folder(void) {
    if (held_folder >= 0)
        (void)close(held_folder);
    held_folder = -1;
}

static void append(char kind, const char *message) {
    char path[PATH_MAX];
    agent_part_path(path, ".txt");
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return;
    (void)dprintf(file, "%c%.*s\n", kind, (int)strcspn(message, "\n"), message);
    (void)close(file);
}

void agent_report(char kind) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char last[2048];
    static int causes;
    (void)pthread_mutex_lock(&lock);
    if (!*stem && !strstr(kept, wclk_error_message()))
        (void)snprintf(kept + strlen(kept), sizeof kept - strlen(kept), "%s\n", wclk_error_message());
    else if (strcmp(last, wclk_error_message()) != 0 && (kind == WCLK_DIAGNOSTIC_FAILURE || causes++ < MOST_CAUSES))
        append(kind, wclk_error_message());
    (void)snprintf(last, sizeof last, "%s", wclk_error_message());
    (void)pthread_mutex_unlock(&lock);
}
