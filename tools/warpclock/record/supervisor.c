#include "record/supervisor.h"

#include "message.h"
#include "capture/agent_link.h"
#include "capture/host_clock.h"

#include <signal.h>

static const uint64_t second_ns = 1000000000;
static const uint64_t ending_ns = UINT64_C(1000000000) * 3 * WCLK_PATIENCE_S;

static bool is_past_timeout(const wclk_settings *settings, uint64_t by_ns) {
    return settings->timeout_ns != 0 && wclk_host_ns() - settings->started_host_ns >= settings->timeout_ns + by_ns;
}

/* A process that records ends itself at the timeout, and is left to do so. */
static bool must_wait(const cli_supervisor *supervisor) {
    return cli_parts_are_being_written(supervisor->parts) && !is_past_timeout(supervisor->settings, ending_ns);
}

int cli_supervise_recording(void *context, bool was_asked_to_look) {
    cli_supervisor *supervisor = context;
    supervisor->has_shown = supervisor->settings->is_live || was_asked_to_look;
    if (supervisor->has_shown)
        cli_parts_show_first(supervisor->parts, supervisor->output);
    if (supervisor->terminated_ns != 0)
        return wclk_host_ns() - supervisor->terminated_ns > 2 * second_ns ? SIGKILL : 0;
    if (!is_past_timeout(supervisor->settings, 0) || must_wait(supervisor))
        return 0;
    supervisor->terminated_ns = wclk_host_ns();
    return SIGTERM;
}

bool cli_supervise_orphans(void *context, int number) {
    cli_supervisor *supervisor = context;
    const uint64_t now_ns = wclk_host_ns();
    if (!must_wait(supervisor) || (supervisor->signalled_ns != 0 && now_ns - supervisor->signalled_ns > ending_ns))
        return false;
    supervisor->orphaned_ns = supervisor->orphaned_ns ? supervisor->orphaned_ns : now_ns;
    if (number != 0) {
        cli_parts_signal(supervisor->parts, number);
        supervisor->signalled_ns = supervisor->signalled_ns ? supervisor->signalled_ns : now_ns;
    }
    if (!supervisor->has_told_of_orphans && now_ns - supervisor->orphaned_ns > 2 * second_ns) {
        cli_say("the command has ended. Waiting for a process of it that is still recording; Ctrl-C ends that.");
        supervisor->has_told_of_orphans = true;
    }
    return true;
}

bool cli_has_timed_out(const cli_supervisor *supervisor) {
    return is_past_timeout(supervisor->settings, 0);
}
