#include "child.h"

#include "core/array.h"
#include "core/map.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1};

static volatile sig_atomic_t child;
static volatile sig_atomic_t was_asked_to_look;
static volatile sig_atomic_t latest_signal; /* that was meant for the command */
static volatile sig_atomic_t signal_count;

static void send(int number) {
    latest_signal = number;
    signal_count++;
    if (child > 0)
        (void)kill(child, number);
}

/* One that the terminal sent has reached the child already. */
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    was_asked_to_look |= number == SIGUSR1;
    if (info->si_code != SI_KERNEL)
        send(number);
}

/* A script that a signal ends leaves its own children to this process. Each gets that signal once. */
static void send_to_orphans(wclk_map *sent) {
    FILE *children = fopen("/proc/thread-self/children", "re");
    for (char word[16]; children && fscanf(children, "%15s", word) == 1;) {
        const pid_t orphan = (pid_t)strtol(word, NULL, 10);
        const uint32_t count = (uint32_t)signal_count;
        uint32_t count_then = 0;
        if (orphan > 0 && (!wclk_map_get(sent, &orphan, sizeof orphan, &count_then) || count_then != count) &&
            wclk_map_put(sent, &orphan, sizeof orphan, count) == WCLK_OK)
            (void)kill(orphan, latest_signal);
    }
    if (children)
        (void)fclose(children);
}

/* Gives whether any process is left. */
static bool reap(int *command_status) {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended != child)
            continue;
        child = 0;
        *command_status = status;
        if (!WIFSIGNALED(status) || WTERMSIG(status) != latest_signal)
            latest_signal = 0; /* the command has dealt with it */
    }
    return ended == 0;
}

/* SIGCHLD is blocked only to end the pause at once. */
static int await_processes(const cli_minder *minder) {
    const struct timespec pause = {.tv_nsec = 50000000};
    sigset_t endings;
    sigset_t before;
    (void)sigemptyset(&endings);
    (void)sigaddset(&endings, SIGCHLD);
    (void)sigprocmask(SIG_BLOCK, &endings, &before);
    int status = 0;
    wclk_map sent = {0};
    while (reap(&status)) {
        if (child == 0 && latest_signal != 0)
            send_to_orphans(&sent);
        if (child == 0 && !minder->needs_orphans(minder->context))
            break;
        int number = minder->mind(minder->context, was_asked_to_look);
        if (number != 0)
            send(number);
        (void)sigtimedwait(&endings, NULL, &pause);
    }
    wclk_map_free(&sent);
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

wclk_status cli_run_child(char **command, const cli_minder *minder, int *exit_status) {
    struct sigaction before[WCLK_COUNT(ending_signals)];
    const struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < WCLK_COUNT(ending_signals); i++)
        if (sigaction(ending_signals[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            (void)sigaction(ending_signals[i], &passing, NULL);
    (void)signal(SIGCHLD, SIG_DFL); /* ignoring it would discard the exit status */
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t started = 0;
    int status = 0;
    int error = posix_spawnp(&started, command[0], NULL, NULL, command, environ);
    if (error == 0) {
        child = started;
        status = await_processes(minder);
    }
    for (size_t i = 0; i < WCLK_COUNT(ending_signals); i++)
        (void)sigaction(ending_signals[i], &before[i], NULL);

    if (error != 0) {
        *exit_status = error == ENOENT ? 127 : 126;
        return wclk_fail(WCLK_ERR_IO, "cannot run %s: %s%s", command[0], strerror(error),
                         !strchr(command[0], '/') && access(command[0], X_OK) == 0 ? ". Put ./ before it" : "");
    }
    *exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return WCLK_OK;
}
