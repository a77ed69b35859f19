#include "record/supervisor.h"

#include "message.h"
#include "recorder/agent_link.h"
#include "recorder/host_clock.h"

#include <signal.h>

static const uint64_t second_ns = 1000000000;
static const uint64_t ending_ns = UINT64_C(1000000000) * 3 * WCLK_PATIENCE_S;

static bool is_past_timeout(const wclk_settings *settings, uint64_t by_ns) {
    return settings->timeout_ns != 0 && wclk_host_ns() - settings->started_host_ns >= settings->timeout_ns + by_ns;
}

/* A process that records ends itself at the timeout, and is left to do so. */
static bool must_wait(const cli_record_minder *minder) {
    return cli_parts_are_being_written(minder->parts) && !is_past_timeout(minder->settings, ending_ns);
}

int cli_mind_recording(void *context, bool was_asked_to_look) {
    cli_record_minder *minder = context;
    minder->has_shown = minder->settings->is_live || was_asked_to_look;
    if (minder->has_shown)
        cli_parts_show_first(minder->parts, minder->output);
    if (minder->terminated_ns != 0)
        return wclk_host_ns() - minder->terminated_ns > 2 * second_ns ? SIGKILL : 0;
    if (!is_past_timeout(minder->settings, 0) || must_wait(minder))
        return 0;
    minder->terminated_ns = wclk_host_ns();
    return SIGTERM;
}

bool cli_mind_orphans(void *context, int number) {
    cli_record_minder *minder = context;
    const uint64_t now_ns = wclk_host_ns();
    if (!must_wait(minder) || (minder->signalled_ns != 0 && now_ns - minder->signalled_ns > ending_ns))
        return false;
    minder->orphaned_ns = minder->orphaned_ns ? minder->orphaned_ns : now_ns;
    if (number != 0) {
        cli_parts_signal(minder->parts, number);
        minder->signalled_ns = minder->signalled_ns ? minder->signalled_ns : now_ns;
    }
    if (!minder->has_told_of_orphans && now_ns - minder->orphaned_ns > 2 * second_ns) {
        cli_say("the command has ended. Waiting for a process of it that is still recording; Ctrl-C ends that.");
        minder->has_told_of_orphans = true;
    }
    return true;
}

bool cli_has_timed_out(const cli_record_minder *minder) {
    return is_past_timeout(minder->settings, 0);
}
