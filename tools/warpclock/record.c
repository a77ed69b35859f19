/* `warpclock record`: runs a program with the agent in it, and joins what its processes recorded. */
#include "agent.h"
#include "capture/host_clock.h"
#include "capture/settings.h"
#include "core/rank.h"
#include "format/recording.h"
#include "message.h"
#include "record/baseline.h"
#include "record/listings.h"
#include "record/missing.h"
#include "record/parts.h"
#include "record/python_path.h"
#include "record/rewriting.h"
#include "record/settings_options.h"
#include "record/supervisor.h"
#include "table/figure.h"
#include "verbs.h"
#include "views/report/disturbance.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *out_path = "warpclock.wclk";
static wclk_settings settings;
static const char *baseline_program;
static char older_path[PATH_MAX + 8]; /* "" if no file was moved */

/* Before the run and not after it, so that neither a reader meanwhile nor any ending finds a stale recording. An empty
 * file, such as mktemp's, is not worth an earlier FILE.old. */
static wclk_status move_older_file(const cli_output *output) {
    struct stat about;
    if (stat(output->file.final_path, &about) != 0 || about.st_size == 0)
        return WCLK_OK;
    (void)snprintf(older_path, sizeof older_path, "%s.old", output->file.final_path);
    if (rename(output->file.final_path, older_path) == 0)
        return WCLK_OK;
    const wclk_status status = wclk_fail(WCLK_ERR_IO, "cannot move the older %s to %s: %s. Give -o another name",
                                         out_path, older_path, strerror(errno));
    *older_path = '\0';
    return status;
}

static wclk_status prepare_environment(const cli_parts *parts, bool is_baseline) {
    char agent[PATH_MAX];
    WCLK_TRY(cli_agent_path(agent));
    const char *other = getenv(WCLK_INJECTION_VARIABLE);
    if (other && *other && strcmp(other, agent) != 0)
        return wclk_fail(WCLK_ERR_BUSY,
                         "another profiler is in " WCLK_INJECTION_VARIABLE " (%s), and CUDA takes one at a time. Run "
                         "without it, or use warpclock's host API, which works beside it",
                         other);
    if (setenv(WCLK_INJECTION_VARIABLE, agent, 1) != 0 || setenv(WCLK_PARTS_VARIABLE, parts->folder, 1) != 0)
        return wclk_out_of_memory();
    WCLK_TRY(cli_export_rewriting(is_baseline));
    WCLK_TRY(cli_export_python_path(agent));
    settings.started_host_ns = wclk_host_ns();
    return wclk_settings_export(&settings);
}

/* The agent named no cause. A machine that cannot run CUDA explains that better than any guess of the agent's. */
static void explain_silence(const cli_parts *parts, const char *preface) {
    const wclk_agent_link *agent = NULL;
    int gpus = 0;
    (void)unsetenv(WCLK_INJECTION_VARIABLE);
    if (cli_agent_load(&agent) != WCLK_OK)
        cli_say("%s%s.", preface, wclk_error_message());
    else if (agent->count_gpus(&gpus) != WCLK_OK)
        cli_say("%s%s.", preface, agent->message());
    else if (!cli_parts_print_diagnostics(parts, WCLK_DIAGNOSTIC_GUESS, preface))
        cli_say("%sno instrumented kernel ran. The program never started CUDA, was killed, or did not pass its "
                "environment on to the process that uses the GPU.",
                preface);
}

static void explain_emptiness(const cli_parts *parts, bool has_failed, const wclk_recording *recording) {
    static const char preface[] = "nothing was recorded: ";
    if (cli_parts_print_diagnostics(parts, WCLK_DIAGNOSTIC_CAUSE, preface) || has_failed)
        return;
    const char *missing = recording ? wclk_recording_warning(recording, "missing_launches") : NULL;
    if (missing)
        cli_say("nothing was recorded. %s", missing);
    else if (recording && wclk_recording_warning(recording, "unfinished"))
        cli_say("%sthe program was killed, or called exec, before any span had left the GPU.", preface);
    else
        explain_silence(parts, preface);
}

static uint64_t count_of(const wclk_recording *recording, uint32_t first_kind, uint32_t last_kind) {
    uint64_t count = 0;
    for (size_t i = 0; i < recording->sections.count; i++) {
        uint32_t kind = recording->catalog.sections.items[i].kind;
        count += kind >= first_kind && kind <= last_kind ? recording->sections.items[i].count : 0;
    }
    return count;
}

static void tell_of_disturbance(const wclk_recording *recording) {
    wclk_catalog warnings = {0};
    for (uint32_t id = 0; id < recording->catalog.kernels.count; id++)
        (void)wclk_warn_of_disturbance(&warnings, &recording->catalog, id, false);
    for (size_t i = 0; i < warnings.diagnostics.count; i++)
        cli_warn("%s", warnings.diagnostics.items[i].message);
    wclk_catalog_free(&warnings);
}

/* `sched` cannot read histograms. */
static bool has_single_spans(const wclk_recording *recording) {
    static const wclk_filter everything;
    return wclk_scan_check(recording, &(wclk_scan_options){.filter = &everything}) == WCLK_OK;
}

static void summarise(const wclk_recording *recording) {
    tell_of_disturbance(recording);
    /* The reader's own words name a part, which is gone. */
    static const char unfinished[] =
        "A process was killed, called exec or is still running, so these numbers cover only "
        "what it had drained.";
    for (size_t i = 0; i < recording->warnings.count; i++) {
        const wclk_diagnostic *warning = &recording->warnings.items[i];
        cli_warn("%s", strcmp(warning->code, "unfinished") == 0 ? unfinished : warning->message);
    }
    char timed[96] = "";
    uint64_t timers = count_of(recording, WCLK_SECTION_STREAM, WCLK_SECTION_KERNEL);
    if (timers > 0)
        (void)snprintf(timed, sizeof timed, ", and %s timer reading%s", wclk_figure_count(timers).text,
                       timers == 1 ? "" : "s");
    const uint64_t lifetimes = wclk_lifetimes_alone(recording);
    const uint64_t count = lifetimes ? lifetimes : recording->spans;
    cli_say("wrote %s: %s %s%s of %s launch%s%s.", out_path, wclk_figure_count(count).text,
            lifetimes ? "warp lifetime" : "span", count == 1 ? "" : "s", wclk_figure_count(recording->launches).text,
            recording->launches == 1 ? "" : "es", timed);
    const uint64_t unrecorded = wclk_unrecorded_calls(&recording->catalog);
    if (unrecorded > 0)
        cli_say("%s more ran without markers, to measure the slowdown.", wclk_figure_count(unrecorded).text);
    if (wclk_has_snapshot(recording))
        cli_say("`warpclock where %s` shows where each warp stood.", out_path);
    else if (count_of(recording, WCLK_SECTION_SNAPSHOT, WCLK_SECTION_SNAPSHOT) > 0)
        cli_warn("--histograms-only has left out the snapshot. Record without it for `warpclock where`.");
    else if (lifetimes && has_single_spans(recording))
        cli_say("`warpclock sched %s` shows where and when the warps ran.", out_path);
}

/* Gives WCLK_ERR_EMPTY, already explained, if there is nothing to write. The caller closes *recording. */
static wclk_status gather(cli_parts *parts, const cli_output *output, bool *has_failed, wclk_recording **recording) {
    WCLK_TRY(cli_parts_collect(parts));
    *has_failed = cli_parts_print_diagnostics(parts, WCLK_DIAGNOSTIC_FAILURE, "recording failed: ");
    for (size_t i = 0; i < parts->recordings.count && !cli_parts_are_being_written(parts); i++)
        if (cli_note_missing_launches(parts->recordings.items[i]) != WCLK_OK)
            cli_warn("missing launches could not be counted: %s", wclk_error_message());
    if (!cli_parts_are_being_written(parts))
        cli_keep_listings(parts);
    if (parts->recordings.count > 0)
        WCLK_TRY(wclk_recording_open(recording, (const char *const *)parts->recordings.items, parts->recordings.count,
                                     NULL));
    if (*recording && (*recording)->launches + count_of(*recording, 0, UINT32_MAX) > 0)
        return cli_parts_join(parts, output);
    explain_emptiness(parts, *has_failed, *recording);
    return WCLK_ERR_EMPTY;
}

/* The program's own failure comes first. A program that succeeded gives 2 only if the recorder did not. */
static int finish(cli_parts *parts, cli_output *output, bool was_shown, int program_status) {
    bool has_failed = false;
    wclk_recording *recording = NULL;
    wclk_status status = cli_output_close(output, gather(parts, output, &has_failed, &recording));
    bool is_lost = status != WCLK_OK && status != WCLK_ERR_EMPTY;
    if (status == WCLK_OK && recording)
        summarise(recording);
    if (status == WCLK_ERR_EMPTY && was_shown)
        (void)unlink(output->file.final_path);
    if (is_lost)
        (void)cli_exit_status(status);
    bool has_parts = is_lost && parts->recordings.count > 0 && access(parts->recordings.items[0], F_OK) == 0;
    if (has_parts)
        cli_say("each process's part is kept in %s.", parts->folder);
    cli_parts_close(parts, has_parts);
    wclk_recording_close(recording);
    return program_status != 0 ? program_status : has_failed || is_lost ? CLI_EXIT_UNUSABLE : CLI_EXIT_DONE;
}

/* Its folder has to last until the marked run has ended. */
static wclk_status run_baseline(char **command, cli_parts *parts, const cli_output *output, int *exit_status) {
    (void)unsetenv(WCLK_BASELINE_VARIABLE);
    if (!baseline_program)
        return WCLK_OK;
    WCLK_TRY(cli_parts_open(parts, output));
    WCLK_TRY(prepare_environment(parts, true));
    return cli_run_baseline(baseline_program, command, &settings, parts, output, exit_status);
}

static int record(int count, char **command) {
    if (strcmp(out_path, "-") == 0)
        return cli_exit_status(wclk_fail(WCLK_ERR_ARGUMENT, "standard output is the program's. Give -o a file's name"));
    cli_output output;
    wclk_status status = cli_output_open(&output, out_path, command, count > 0 ? 1 : 0);
    if (status != WCLK_OK)
        return cli_exit_status(status);
    cli_parts parts = {0};
    int exit_status = CLI_EXIT_UNUSABLE;
    cli_parts baseline = {0};
    status = run_baseline(command, &baseline, &output, &exit_status);
    if (status == WCLK_OK)
        status = move_older_file(&output);
    if (status == WCLK_OK)
        status = cli_parts_open(&parts, &output);
    if (status == WCLK_OK)
        status = prepare_environment(&parts, false);
    cli_supervisor supervisor = {.settings = &settings, .parts = &parts, .output = &output};
    if (status == WCLK_OK)
        status = cli_supervise(&supervisor, command, &exit_status);
    cli_parts_close(&baseline, false);
    if (status == WCLK_OK)
        return finish(&parts, &output, supervisor.has_shown, exit_status);
    (void)cli_exit_status(cli_output_close(&output, status));
    cli_parts_close(&parts, false);
    return exit_status;
}

static int run(int count, char **command) {
    char *path = NULL;
    wclk_status status = wclk_rank_path(out_path, &path);
    out_path = path;
    int exit_status = status == WCLK_OK ? record(count, command) : cli_exit_status(status);
    if (*older_path && access(out_path, F_OK) != 0)
        cli_say("the file of an earlier run is now %s.", older_path);
    out_path = NULL;
    free(path);
    return exit_status;
}

const cli_verb cli_record = {
    .name = "record",
    .operands = "-- COMMAND...",
    .summary = "run a program and write its recording",
    .description = "Runs COMMAND and records every kernel that has markers, in all its processes and on all GPUs.\n"
                   "Exits with the program's status. If nothing is recorded it says why.\n"
                   "An older FILE moves to FILE.old.",
    .example = "warpclock record -o gemm.wclk -- ./gemm 4096",
    .options =
        (const cli_option[]){
            {"output", 'o', "FILE", "the recording, with %r for the rank (default: warpclock.wclk)", cli_take_text,
             &out_path},
            {"auto", 0, "LIST", "add spans to kernels without markers: lifetime, loops, waits", cli_take_auto, NULL},
            {"lines", 0, "NAME=FILE:A-B", "make a section of these source lines; may be repeated", cli_take_lines,
             NULL},
            {"arena", 0, "SIZE", "GPU memory for spans (default: 1G, or an eighth of what is free)", cli_take_arena,
             &settings},
            {"kernel", 'k', "GLOB", "only these kernels; may be repeated", cli_take_kernel, &settings},
            {"skip", 0, "N", "pass over the first N instrumented launches", cli_take_count,
             &settings.choice.skipped_launches},
            {"launches", 0, "N", "then record N launches, and no more", cli_take_launches, &settings},
            {"sample", 0, "1/N", "only one block in N", cli_take_sample, &settings},
            {"warps", 0, "LIST", "only these warps of each block: 0,4-7", cli_take_warps, &settings},
            {"histograms-only", 0, NULL, "keep no single spans, so that the file stays small", cli_take_switch,
             &settings.histograms_only},
            {"all-kernels", 0, NULL, "also time every kernel as a whole, with markers or without", cli_take_switch,
             &settings.all_kernels},
            {"baseline", 0, "PROGRAM", "first run this unmarked build, to measure the disturbance", cli_take_text,
             &baseline_program},
            {"live", 0, NULL, "let FILE be read while it grows", cli_take_switch, &settings.is_live},
            {"timeout", 0, "TIME", "end the program after 5s or 2m, and keep what it has recorded", cli_take_timeout,
             &settings},
            {0}},
    .min_operands = 1,
    .takes_command = true,
    .run = run,
};
