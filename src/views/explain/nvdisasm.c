#include "views/explain/nvdisasm.h"

#include "core/file.h"
#include "core/map.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

char *wclk_read_whole(int file, size_t *bytes) {
    struct stat about;
    char *text = fstat(file, &about) == 0 ? calloc((size_t)about.st_size + 1, 1) : NULL;
    if (text && pread(file, text, (size_t)about.st_size, 0) == about.st_size) {
        *bytes = (size_t)about.st_size;
        return text;
    }
    free(text);
    return NULL;
}

/* Looks on the PATH, and then in the toolkit. */
static bool start(wclk_nvdisasm_run *run, char *const *arguments) {
    const char *toolkit = getenv("CUDA_HOME");
    char in_toolkit[PATH_MAX];
    (void)snprintf(in_toolkit, sizeof in_toolkit, "%s/bin/nvdisasm", toolkit ? toolkit : "/usr/local/cuda");
    posix_spawn_file_actions_t actions;
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_adddup2(&actions, run->output, STDOUT_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, run->errors, STDERR_FILENO);
    pid_t child = 0;
    if (posix_spawnp(&child, "nvdisasm", &actions, NULL, arguments, environ) != 0 &&
        posix_spawn(&child, in_toolkit, &actions, NULL, arguments, environ) != 0)
        child = 0;
    (void)posix_spawn_file_actions_destroy(&actions);
    run->child = child;
    return child != 0;
}

static void close_files(const wclk_nvdisasm_run *run) {
    if (run->output >= 0)
        (void)close(run->output);
    if (run->errors >= 0)
        (void)close(run->errors);
}

/* -ndf would be a third faster, but loses the targets of a switch. */
wclk_status wclk_nvdisasm_start(wclk_nvdisasm_run *run, const char *cubin_path, const char *symbols) {
    const char *arguments[] = {"nvdisasm", "-c", "-gi", "-hex", "-fun", symbols, cubin_path, NULL};
    *run = (wclk_nvdisasm_run){.output = wclk_temporary_file(), .errors = wclk_temporary_file()};
    wclk_status status = WCLK_OK;
    if (run->output < 0 || run->errors < 0)
        status = wclk_fail(WCLK_ERR_IO, "cannot make a file in %s: %s", wclk_temporary_folder(), strerror(errno));
    else if (!start(run, (char *const *)arguments))
        status = wclk_fail(WCLK_ERR_IO, "nvdisasm, which comes with the CUDA Toolkit, is neither on the PATH nor in "
                                        "$CUDA_HOME/bin");
    if (status != WCLK_OK)
        close_files(run);
    return status;
}

wclk_status wclk_nvdisasm_wait(wclk_nvdisasm_run *run) {
    int ending = -1;
    while (waitpid(run->child, &ending, 0) < 0 && errno == EINTR)
        continue;
    run->child = 0;
    size_t bytes = 0;
    char *text = wclk_read_whole(ending == 0 ? run->output : run->errors, &bytes);
    close_files(run);
    if (!text)
        return wclk_out_of_memory();
    if (ending == 0) {
        run->printed = text;
        return WCLK_OK;
    }
    const wclk_status status = wclk_fail(WCLK_ERR_FORMAT, "nvdisasm failed: %.*s", (int)strcspn(text, "\n"), text);
    free(text);
    return status;
}

typedef struct translator {
    FILE *out;
    wclk_map files;
    char frames[1024];       /* those of the next instruction, so far */
    char instruction[16384]; /* a switch lists its targets */
} translator;

/* A line is `//## File "a.h", line 3`, perhaps with where that was inlined, which the next line says again. */
static wclk_status add_frame(translator *state, const char *path) {
    const char *end = strstr(path, "\", line ");
    if (!end)
        return WCLK_OK;
    uint32_t file = (uint32_t)state->files.count;
    if (!wclk_map_get(&state->files, path, (size_t)(end - path), &file)) {
        WCLK_TRY(wclk_map_put(&state->files, path, (size_t)(end - path), file));
        (void)fprintf(state->out, "F %.*s\n", (int)(end - path), path);
    }
    const size_t used = strlen(state->frames);
    (void)snprintf(state->frames + used, sizeof state->frames - used, " %u %lu", file,
                   strtoul(end + strlen("\", line "), NULL, 10));
    return WCLK_OK;
}

static void keep_instruction(translator *state, const char *text) {
    size_t bytes = 0;
    for (; *text && *text != ';' && bytes + 1 < sizeof state->instruction; text++)
        if (*text != ' ' || (bytes > 0 && text[1] != ' ' && text[1] != ';'))
            state->instruction[bytes++] = *text;
    state->instruction[bytes] = '\0';
}

/* The high word has the scoreboard that the result sets in bits 46 to 48, and those awaited in bits 52 to 57. */
static void write_instruction(translator *state, unsigned long long high_word) {
    if (*state->frames)
        (void)fprintf(state->out, "@%s\n", state->frames);
    (void)fprintf(state->out, "I %llx %llx %s\n", high_word >> 46 & 7, high_word >> 52 & 0x3f, state->instruction);
    *state->frames = *state->instruction = '\0';
}

static wclk_status translate(translator *state, const char *line) {
    static const char file_start[] = "//## File \"";
    line += strspn(line, " \t");
    if (strncmp(line, file_start, strlen(file_start)) == 0)
        return add_frame(state, line + strlen(file_start));
    if (strncmp(line, ".L_", 3) == 0)
        (void)fprintf(state->out, "L %.*s\n", (int)strcspn(line, ":"), line);
    else if (strncmp(line, "/* 0x", 5) == 0 && *state->instruction)
        write_instruction(state, strtoull(line + 3, NULL, 16));
    else if (strncmp(line, "/*", 2) == 0 && isxdigit((unsigned char)line[2]) && strstr(line, "*/"))
        keep_instruction(state, strstr(line, "*/") + 2);
    return WCLK_OK;
}

wclk_status wclk_write_instructions(FILE *out, const char *printed, const char *function) {
    char *heading = NULL;
    if (asprintf(&heading, "\n.text.%s:\n", function) < 0)
        return wclk_out_of_memory();
    const char *first = strstr(printed, heading);
    free(heading);
    if (!first)
        return wclk_fail(WCLK_ERR_FORMAT, "nvdisasm printed no code for %.200s", function);
    const char *end = strstr(first, "\n//-----");
    char *lines = end ? strndup(first, (size_t)(end - first)) : strdup(first);
    translator state = {.out = out};
    wclk_status status = lines ? WCLK_OK : wclk_out_of_memory();
    for (char *rest = lines; rest && status == WCLK_OK;)
        status = translate(&state, strsep(&rest, "\n"));
    wclk_map_free(&state.files);
    free(lines);
    return status;
}
