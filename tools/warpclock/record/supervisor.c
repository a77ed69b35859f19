#include "record/supervisor.h"

#include "capture/agent_link.h"
#include "capture/host_clock.h"
#include "message.h"
#include "record/child.h"

#include <signal.h>

enum { NAMED_ORPHANS = 8 };

static const uint64_t second_ns = 1000000000;
static const uint64_t ending_ns = UINT64_C(1000000000) * 3 * WCLK_PATIENCE_S;
static const uint64_t termination_ns = UINT64_C(1000000000) * 2; /* from SIGTERM to SIGKILL */
/* Enough for a program in the background to start CUDA, and little to wait for a daemon that never will. */
static const uint64_t grace_ns = UINT64_C(1000000000) * 3;

static bool is_past_timeout(const wclk_settings *settings, uint64_t by_ns) {
    return settings->timeout_ns != 0 && wclk_host_ns() - settings->started_host_ns >= settings->timeout_ns + by_ns;
}

/* A process that records ends itself at the timeout, and is left to do so. */
static bool must_wait(const cli_supervisor *supervisor) {
    return cli_parts_are_being_written(supervisor->parts) && !is_past_timeout(supervisor->settings, ending_ns);
}

static void look(void *context) {
    cli_supervisor *supervisor = context;
    supervisor->was_asked_to_look = true;
    if (cli_parts_signal(supervisor->parts, SIGUSR1) == 0)
        cli_say("no process is recording just now, so SIGUSR1 takes no snapshot.");
}

static void show(cli_supervisor *supervisor) {
    size_t parts = 0;
    supervisor->has_shown |= cli_parts_show_first(supervisor->parts, supervisor->output, &parts);
    if (supervisor->has_shown && parts > 1 && !supervisor->has_told_of_parts) {
        cli_say("until the run ends, %s shows its first process alone. For all of them, read %s/*.wclk.",
                supervisor->output->name, supervisor->parts->folder);
        supervisor->has_told_of_parts = true;
    }
}

static int poll_command(void *context) {
    cli_supervisor *supervisor = context;
    if (!supervisor->is_hidden && (supervisor->settings->is_live || supervisor->was_asked_to_look))
        show(supervisor);
    if (supervisor->terminated_ns != 0)
        return wclk_host_ns() - supervisor->terminated_ns > termination_ns ? SIGKILL : 0;
    if (!is_past_timeout(supervisor->settings, 0) || must_wait(supervisor))
        return 0;
    supervisor->terminated_ns = wclk_host_ns();
    return SIGTERM;
}

static bool may_yet_record(const cli_supervisor *supervisor) {
    if (supervisor->signalled_ns != 0 || is_past_timeout(supervisor->settings, 0) ||
        wclk_host_ns() - supervisor->busy_ns > grace_ns)
        return false;
    const cli_processes orphans = cli_list_children(&supervisor->inherited);
    free(orphans.items);
    return orphans.count > 0;
}

/* A script that was ended leaves its programs behind, and they would keep a pipe open or the GPU busy. Each gets one
 * SIGTERM, and its own children become orphans in turn. Gives whether any is left. */
static bool end_orphans(cli_supervisor *supervisor) {
    const uint64_t idle_ns = wclk_host_ns() - supervisor->busy_ns;
    const cli_processes orphans = cli_list_children(&supervisor->inherited);
    for (size_t i = 0; i < orphans.count; i++)
        if (idle_ns > termination_ns || !cli_is_among(orphans.items[i].id, &supervisor->terminated))
            (void)kill(orphans.items[i].id, idle_ns > termination_ns ? SIGKILL : SIGTERM);
    free(supervisor->terminated.items);
    supervisor->terminated = orphans;
    return orphans.count > 0 && idle_ns < 2 * termination_ns;
}

static bool poll_orphans(void *context, int number) {
    cli_supervisor *supervisor = context;
    const uint64_t now_ns = wclk_host_ns();
    if (supervisor->orphaned_ns == 0)
        supervisor->orphaned_ns = supervisor->busy_ns = now_ns;
    if (!supervisor->is_idle)
        supervisor->has_timed_out = is_past_timeout(supervisor->settings, 0);
    if (number != 0) {
        (void)cli_parts_signal(supervisor->parts, number);
        supervisor->signalled_ns = supervisor->signalled_ns ? supervisor->signalled_ns : now_ns;
    }
    supervisor->is_idle = !must_wait(supervisor);
    if (supervisor->is_idle)
        return supervisor->has_timed_out ? end_orphans(supervisor) : may_yet_record(supervisor);
    supervisor->busy_ns = now_ns;
    if (!supervisor->has_told_of_orphans && now_ns - supervisor->orphaned_ns > 2 * second_ns) {
        cli_say("the command has ended. Waiting for a process of it that is still recording; Ctrl-C ends that.");
        supervisor->has_told_of_orphans = true;
    }
    return supervisor->signalled_ns == 0 || now_ns - supervisor->signalled_ns <= ending_ns;
}

static void name_orphans(const cli_supervisor *supervisor) {
    const cli_processes orphans = cli_list_children(&supervisor->inherited);
    for (size_t i = 0; i < orphans.count && i < NAMED_ORPHANS; i++)
        cli_warn("%s (process %d) is still running, and any kernels that it runs from now on are missed. To record "
                 "them, let the command wait for it.",
                 orphans.items[i].name, (int)orphans.items[i].id);
    if (orphans.count > NAMED_ORPHANS)
        cli_warn("the same holds for %zu more.", orphans.count - NAMED_ORPHANS);
    free(orphans.items);
}

wclk_status cli_supervise(cli_supervisor *supervisor, char **command, int *exit_status) {
    supervisor->inherited = cli_list_children(&(cli_processes){0});
    const wclk_status status =
        cli_run_child(command, &(cli_child_hooks){supervisor, poll_command, look, poll_orphans}, exit_status);
    if (status == WCLK_OK && supervisor->has_timed_out) {
        cli_say("the program was ended at its timeout.");
        *exit_status = WCLK_TIMEOUT_STATUS;
    }
    /* Those of a run that was told to end are most likely ending too. */
    if (status == WCLK_OK && supervisor->signalled_ns == 0)
        name_orphans(supervisor);
    free(supervisor->inherited.items);
    free(supervisor->terminated.items);
    return status;
}
