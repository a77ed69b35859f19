#include "record/child.h"

#include "core/array.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static volatile sig_atomic_t child;
static atomic_bool was_asked_to_look;
static atomic_int for_orphans;

/* One that the terminal sent has reached the child already. A script's background jobs ignore the terminal's. */
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    if (child > 0 && info->si_code != SI_KERNEL)
        (void)kill(child, number);
    if (child == 0 || info->si_code != SI_KERNEL)
        for_orphans = info->si_code == SI_KERNEL ? SIGTERM : number;
}

static void note_request(int number) {
    (void)number;
    was_asked_to_look = true;
}

/* Unlike SIG_IGN, it does not pass to the child. */
static void do_nothing(int number) {
    (void)number;
}

/* A signal that the user ignores stays ignored, also in the child. */
static void catch_signal(int number, const struct sigaction *action, struct sigaction *before) {
    if (sigaction(number, NULL, before) == 0 && before->sa_handler != SIG_IGN)
        (void)sigaction(number, action, NULL);
}

/* Reaps all that have ended, and sets *status if the command is among them. */
static void reap(int *status) {
    int ending = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &ending, WNOHANG)) > 0;)
        if (ended == child) {
            child = 0;
            *status = ending;
        }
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
    for (reap(&status); child != 0 || hooks->poll_orphans(hooks->context, atomic_exchange(&for_orphans, 0));
         reap(&status)) {
        if (atomic_exchange(&was_asked_to_look, false))
            hooks->look(hooks->context);
        const int number = hooks->poll(hooks->context);
        if (number != 0 && child != 0)
            (void)kill(child, number);
        (void)sigtimedwait(&endings, NULL, &pause);
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

wclk_status cli_run_child(char **command, const cli_child_hooks *hooks, int *exit_status) {
    struct sigaction before[WCLK_COUNT(ending_signals)];
    const struct sigaction passing = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < WCLK_COUNT(ending_signals); i++)
        catch_signal(ending_signals[i], &passing, &before[i]);
    /* Never restored, since either would kill `record` before it has joined the parts. */
    catch_signal(SIGPIPE, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART},
                 &(struct sigaction){0});
    catch_signal(SIGUSR1, &(struct sigaction){.sa_handler = note_request, .sa_flags = SA_RESTART},
                 &(struct sigaction){0});
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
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
