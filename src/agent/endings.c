#include "agent/endings.h"

#include "agent/rebind.h"
#include "capture/agent_link.h"
#include "capture/thread.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SECOND_NS = 1000000000, MOST_HELD_S = WCLK_PATIENCE_S / 2, TIMED_OUT = -1, EXITED = -2 };

static const agent_ending *steps;
static uint64_t deadline_ns;
static _Atomic pid_t owner;
static sem_t has_come;
static atomic_int cause; /* a signal's number, or one of the two above */
static atomic_bool is_complete;

static void end_by(int number) {
    sigset_t only;
    (void)sigemptyset(&only);
    (void)sigaddset(&only, number);
    (void)signal(number, SIG_DFL);
    (void)pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
}

/* The others interrupt a thread anywhere, with locks that the ending may need. */
static bool is_own_doing(int ending) {
    return ending != SIGHUP && ending != SIGINT && ending != SIGTERM && ending != SIGQUIT && ending != SIGALRM &&
           ending != SIGUSR2 && ending != SIGXCPU && ending != TIMED_OUT;
}

/* The program is not to run on after a fatal signal. But this thread may hold a lock that the ending needs: it is let
 * go if that seems so, and then stops at its next hooked call. */
static void hold_interrupted_thread(void) {
    const uint64_t limit_ns = wclk_host_ns() + (uint64_t)MOST_HELD_S * SECOND_NS;
    while (!steps->is_stalled() && wclk_host_ns() < limit_ns)
        (void)poll(NULL, 0, 1);
}

/* A later ending changes nothing: a signal that is sent to the whole process group also arrives through `record`. */
static void begin_ending(int ending) {
    int none = 0;
    if (atomic_compare_exchange_strong(&cause, &none, ending))
        (void)sem_post(&has_come);
    while (is_own_doing(ending) && !is_complete)
        (void)poll(NULL, 0, 1);
}

/* A forked child has the handler but not the thread. A crash goes on in the thread that had it, for the core dump. */
static void on_signal(int number) {
    const int earlier_errno = errno;
    const bool is_first = cause == 0;
    if (getpid() == owner && number == SIGUSR1)
        (void)sem_post(&has_come);
    else if (getpid() == owner)
        begin_ending(number);
    if (getpid() != owner || (number != SIGUSR1 && is_own_doing(number))) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    } else if (number != SIGUSR1 && is_first) {
        hold_interrupted_thread();
    }
    errno = earlier_errno;
}

static void before_exit(void) {
    if (getpid() == owner)
        begin_ending(EXITED);
}

/* _exit runs no exit handler. Python's forked workers end that way. */
static void exit_at_once(int status) {
    before_exit();
    (void)syscall(SYS_exit_group, status);
}

static bool catch_if_fatal(int number) {
    static const int caught[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ,
                                 SIGPIPE, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP, SIGSYS};
    const struct sigaction catching = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_ONSTACK};
    struct sigaction before;
    for (size_t i = 0; i < WCLK_COUNT(caught); i++)
        if (caught[i] == number)
            return sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL &&
                   sigaction(number, &catching, NULL) == 0;
    return false;
}

/* A handler of the program's may end by restoring the default and sending the signal again, as Python's for Ctrl-C
 * does. The sender does not expect to go on. */
static bool catch_again(pid_t process, int number) {
    return process == owner && getpid() == owner && cause == 0 && number != SIGUSR1 && catch_if_fatal(number);
}

static int send_to_process(pid_t process, int number) {
    const bool is_caught = catch_again(process, number);
    const int result = (int)syscall(SYS_kill, process, number);
    if (is_caught)
        agent_hold_if_ending();
    return result;
}

static int send_to_thread(int number) {
    const bool is_caught = catch_again(getpid(), number);
    const int result = (int)syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), number);
    if (is_caught)
        agent_hold_if_ending();
    return result;
}

static struct timespec real_time_in(uint64_t ns) {
    return wclk_timespec_of(wclk_unix_ns() + ns);
}

static void *run_step(void *step) {
    (*(void (*const *)(void))step)();
    return NULL;
}

/* Whether it returned in time. */
static bool run_for_a_while(void (*const *step)(void)) {
    pthread_t worker;
    const struct timespec limit = real_time_in((uint64_t)WCLK_PATIENCE_S * SECOND_NS);
    return pthread_create(&worker, NULL, run_step, (void *)step) == 0 &&
           pthread_timedjoin_np(worker, NULL, &limit) == 0;
}

static void take_snapshot(void) {
    steps->snapshot(cause == TIMED_OUT ? "timeout" : "signal", cause == 0);
}

/* The program may have died with any lock held, and launchers send SIGKILL after some tens of seconds. */
static void end_process(void) {
    static void (*const snapshot)(void) = take_snapshot;
    if (cause != EXITED && cause != SIGPIPE)
        (void)run_for_a_while(&snapshot);
    if (!run_for_a_while(&steps->complete))
        (void)run_for_a_while(&steps->abandon);
    is_complete = true;
    if (cause == TIMED_OUT)
        (void)syscall(SYS_exit_group, WCLK_TIMEOUT_STATUS);
    if (!is_own_doing(cause))
        end_by(cause);
}

static void *await_endings(void *unused) {
    while (cause == 0) {
        const uint64_t now_ns = wclk_host_ns();
        const struct timespec limit = real_time_in(deadline_ns - now_ns);
        if (deadline_ns != 0 && now_ns >= deadline_ns)
            begin_ending(TIMED_OUT);
        else if ((deadline_ns != 0 ? sem_timedwait(&has_come, &limit) : sem_wait(&has_come)) == 0 && cause == 0)
            take_snapshot();
    }
    end_process();
    return unused;
}

void agent_endings_catch(const agent_ending *ending, uint64_t deadline_host_ns) {
    static const agent_binding bindings[] = {{"_exit", (void (*)(void))exit_at_once},
                                             {"_Exit", (void (*)(void))exit_at_once},
                                             {"kill", (void (*)(void))send_to_process},
                                             {"raise", (void (*)(void))send_to_thread},
                                             {0}};
    pthread_t thread;
    steps = ending;
    deadline_ns = deadline_host_ns;
    if (sem_init(&has_come, 0, 0) != 0 || wclk_start_thread(&thread, await_endings, NULL) != 0)
        return;
    (void)pthread_detach(thread);
    owner = getpid();
    for (int number = 1; number < SIGRTMIN; number++)
        (void)catch_if_fatal(number);
    agent_rebind(bindings);
    (void)at_quick_exit(before_exit);
}

void agent_hold_if_ending(void) {
    while (cause != 0 && getpid() == owner)
        (void)pause();
}
