#include "output_file.h"

#include "core/array.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const wclk_staged_file *volatile unfinished;

static void remove_unfinished(int number) {
    if (unfinished)
        wclk_staged_file_discard(unfinished);
    (void)raise(number);
}

/* A signal that the verb handles or that the user ignores is left alone. */
static void remove_on_signal(const wclk_staged_file *file) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    unfinished = file;
    for (size_t i = 0; i < WCLK_COUNT(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action = (struct sigaction){.sa_handler = remove_unfinished, .sa_flags = SA_RESETHAND};
            (void)sigaction(numbers[i], &action, NULL);
        }
    }
}

static wclk_status cannot_write(const cli_output *output) {
    return wclk_fail(WCLK_ERR_IO, "cannot write %s: %s", output->name, strerror(errno ? errno : EIO));
}

static bool is_among(const struct stat *file, char *const *paths, int count) {
    struct stat other;
    for (int i = 0; i < count; i++)
        if (stat(paths[i], &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
            return true;
    return false;
}

wclk_status cli_output_open(cli_output *output, const char *path, char *const *inputs, int input_count) {
    if (!path || strcmp(path, "-") == 0) {
        *output = (cli_output){.stream = stdout, .name = "standard output", .file.path = "/dev/stdout"};
        return WCLK_OK;
    }
    *output = (cli_output){.name = path};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && is_among(&old, inputs, input_count))
        return wclk_fail(WCLK_ERR_ARGUMENT, "%s is an input, and writing to it would destroy it. Give -o another name.",
                         path);
    if ((exists && access(path, W_OK) != 0) || !wclk_staged_file_create(&output->file, path))
        return cannot_write(output);
    output->stream = fopen(output->file.path, "we");
    if (!output->stream) {
        wclk_status status = cannot_write(output);
        wclk_staged_file_discard(&output->file);
        return status;
    }
    remove_on_signal(&output->file);
    return WCLK_OK;
}

wclk_status cli_output_close(cli_output *output, wclk_status status) {
    bool failed = fflush(output->stream) != 0 || ferror(output->stream);
    if (output->stream != stdout)
        failed |= fclose(output->stream) != 0;
    output->stream = NULL;
    if (status == WCLK_OK && (failed || !wclk_staged_file_commit(&output->file)))
        status = cannot_write(output);
    wclk_staged_file_discard(&output->file);
    unfinished = NULL;
    return status;
}

bool cli_wants_colour(FILE *out) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(fileno(out)) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}
