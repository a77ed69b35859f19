#include "record/child.h"

#include "core/array.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1};

static volatile sig_atomic_t child;
static volatile sig_atomic_t was_asked_to_look;
static atomic_int for_orphans;

/* One that the terminal sent has reached the child already. A script's background jobs ignore the terminal's. */
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    was_asked_to_look |= number == SIGUSR1;
    if (child > 0 && info->si_code != SI_KERNEL)
        (void)kill(child, number);
    if (number != SIGUSR1 && (child == 0 || info->si_code != SI_KERNEL))
        for_orphans = info->si_code == SI_KERNEL ? SIGTERM : number;
}

/* SIGCHLD is blocked only to end the pause at once. */
static int await_child(const cli_child_hooks *hooks) {
    const struct timespec pause = {.tv_nsec = 50000000};
    sigset_t endings;
    sigset_t before;
    (void)sigemptyset(&endings);
    (void)sigaddset(&endings, SIGCHLD);
    (void)sigprocmask(SIG_BLOCK, &endings, &before);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = hooks->poll(hooks->context, was_asked_to_look);
        if (number != 0)
            (void)kill(child, number);
        (void)sigtimedwait(&endings, NULL, &pause);
    }
    child = 0;
    while (hooks->poll_orphans(hooks->context, atomic_exchange(&for_orphans, 0))) {
        (void)hooks->poll(hooks->context, was_asked_to_look);
        (void)nanosleep(&pause, NULL);
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

wclk_status cli_run_child(char **command, const cli_child_hooks *hooks, int *exit_status) {
    struct sigaction before[WCLK_COUNT(ending_signals)];
    const struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < WCLK_COUNT(ending_signals); i++)
        if (sigaction(ending_signals[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            (void)sigaction(ending_signals[i], &passing, NULL);
    (void)signal(SIGCHLD, SIG_DFL); /* ignoring it would discard the exit status */

    pid_t started = 0;
    int status = 0;
    int error = posix_spawnp(&started, command[0], NULL, NULL, command, environ);
    if (error == 0) {
        child = started;
        status = await_child(hooks);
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
