#include "record/baseline.h"

#include "capture/agent_link.h"
#include "message.h"
#include "record/supervisor.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Standard input and output are the marked run's. The baseline reads a file from the same place, and a pipe not at all;
 * what it prints goes to standard error. */
static wclk_status supervise_aside(cli_supervisor *supervisor, char **command, int *exit_status) {
    const off_t position = lseek(STDIN_FILENO, 0, SEEK_CUR);
    const int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    const int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    const int nothing = position < 0 && !isatty(STDIN_FILENO) ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    if (nothing >= 0) {
        (void)dup2(nothing, STDIN_FILENO);
        (void)close(nothing);
    }
    (void)dup2(STDERR_FILENO, STDOUT_FILENO);
    const wclk_status status = cli_supervise(supervisor, command, exit_status);
    const int saved[] = {[STDIN_FILENO] = input, [STDOUT_FILENO] = output};
    for (int stream = 0; stream < (int)WCLK_COUNT(saved); stream++) {
        if (saved[stream] >= 0) {
            (void)dup2(saved[stream], stream);
            (void)close(saved[stream]);
        }
    }
    if (position >= 0)
        (void)lseek(STDIN_FILENO, position, SEEK_SET);
    return status;
}

static bool has_times(const cli_parts *parts) {
    bool is_found = false;
    DIR *folder = opendir(parts->folder);
    if (!folder)
        return false;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        is_found |= strstr(entry->d_name, WCLK_BASELINE_ENDING) != NULL;
    (void)closedir(folder);
    return is_found;
}

static wclk_status judge(const char *program, cli_parts *parts, int ending, int *exit_status) {
    static const char preface[] = "the baseline: ";
    if (ending == 128 + SIGINT || ending == 128 + SIGTERM || ending == 128 + SIGHUP || ending == 128 + SIGQUIT) {
        *exit_status = ending;
        return wclk_fail(WCLK_ERR_IO, "the baseline was interrupted, so the marked program was not run");
    }
    WCLK_TRY(cli_parts_collect(parts));
    (void)cli_parts_print_diagnostics(parts, WCLK_DIAGNOSTIC_FAILURE, preface);
    if (!has_times(parts)) {
        (void)cli_parts_print_diagnostics(parts, WCLK_DIAGNOSTIC_CAUSE, preface);
        return wclk_fail(WCLK_ERR_ARGUMENT,
                         "--baseline %s gave no time of an unmarked kernel, so the marked program was not run",
                         program);
    }
    if (ending != 0)
        cli_warn("the baseline exited with status %d.", ending);
    return WCLK_OK;
}

wclk_status cli_run_baseline(const char *program, char **command, const wclk_settings *settings, cli_parts *parts,
                             const cli_output *output, int *exit_status) {
    const wclk_settings plain = {.started_host_ns = settings->started_host_ns, .timeout_ns = settings->timeout_ns};
    WCLK_TRY(wclk_settings_export(&plain));
    if (setenv(WCLK_BASELINE_VARIABLE, parts->folder, 1) != 0)
        return wclk_out_of_memory();
    cli_supervisor supervisor = {.settings = &plain, .parts = parts, .output = output, .is_hidden = true};
    char *marked = command[0];
    int ending = 0;
    command[0] = (char *)program;
    const wclk_status status = supervise_aside(&supervisor, command, &ending);
    command[0] = marked;
    if (status == WCLK_OK)
        return judge(program, parts, ending, exit_status);
    *exit_status = ending;
    return status;
}
