#include "agent/twins/notes.h"

#include "agent/diagnostics.h"
#include "agent/process.h"
#include "agent/twins/driver.h"

#include <string.h>
#include <unistd.h>

enum { LONG_NAME_BYTES = 80 };

/* Kernels' names, each after a ", ". */
typedef struct name_list {
    char *names;
    wclk_map is_listed;
} name_list;

typedef struct reason {
    char *text;
    name_list kernels;
} reason;

typedef WCLK_ARRAY(reason) reason_list;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest; taken after the session's */
static reason_list reasons;
static reason_list unfilled_markers;
static name_list unsure_kernels[WCLK_MOST_LINE_RANGES];
static uint32_t found_ranges;
static _Atomic(wclk_session *) noted_in;

static void list(name_list *kernels, const char *name) {
    const size_t bytes = strlen(name) > LONG_NAME_BYTES ? strcspn(name, "<") : strlen(name);
    char *longer = NULL;
    if (wclk_map_get(&kernels->is_listed, name, bytes, &(uint32_t){0}) ||
        wclk_map_put(&kernels->is_listed, name, bytes, 0) != WCLK_OK ||
        asprintf(&longer, "%s, %.*s%s", kernels->names ? kernels->names : "", (int)bytes, name,
                 name[bytes] ? "<...>" : "") < 0)
        return;
    free(kernels->names);
    kernels->names = longer;
}

static void open_session(void) {
    wclk_session *session = NULL;
    if (agent_process_session(&session) == WCLK_OK)
        noted_in = session;
}

/* Takes `text` over. */
static void list_under(reason_list *known, char *text, const char *name) {
    size_t index = 0;
    while (text && index < known->count && strcmp(known->items[index].text, text) != 0)
        index++;
    if (text && index == known->count && WCLK_PUSH(*known, (reason){.text = text}) == WCLK_OK)
        text = NULL;
    if (name && index < known->count)
        list(&known->items[index].kernels, name);
    free(text);
}

void agent_notes_leave_alone(CUfunction function) {
    char *text = strdup(wclk_error_message());
    char *name = agent_name_of(function);
    open_session();
    (void)pthread_mutex_lock(&lock);
    list_under(&reasons, text, name);
    (void)pthread_mutex_unlock(&lock);
    free(name);
}

void agent_notes_take(CUfunction function, const wclk_twin_text *twin) {
    char *name = agent_name_of(function);
    open_session();
    (void)pthread_mutex_lock(&lock);
    found_ranges |= twin->found_ranges;
    for (size_t i = 0; name && i < WCLK_MOST_LINE_RANGES; i++)
        if (twin->unsure_ranges >> i & 1)
            list(&unsure_kernels[i], name);
    for (const char *note = twin->notes; *note; note += strlen(note) + 1)
        list_under(&unfilled_markers, strdup(note), name);
    (void)pthread_mutex_unlock(&lock);
    free(name);
}

static void report_reason(wclk_catalog *catalog, const reason *r) {
    const char *names = r->kernels.names + strlen(", ");
    const char *each = r->kernels.is_listed.count > 1 ? ", each" : "";
    (void)wclk_catalog_add_diagnostic(catalog, "not_rewritten", "Not rewritten%s because %s: %s.", each, r->text,
                                      names);
    (void)wclk_fail(WCLK_ERR_EMPTY, "not rewritten%s because %s: %s", each, r->text, names);
    agent_report(WCLK_DIAGNOSTIC_CAUSE);
}

static void report_range(wclk_catalog *catalog, const wclk_line_range *range, size_t index) {
    if (!(found_ranges >> index & 1))
        (void)wclk_catalog_add_diagnostic(
            catalog, "lines_not_found",
            "There is no section %s: no kernel that process %d rewrote has work from lines %u to %u of %s.",
            range->name, (int)getpid(), range->first, range->last, range->file);
    if (unsure_kernels[index].names)
        (void)wclk_catalog_add_diagnostic(
            catalog, "lines_unsure",
            "The section %s may lack the work of a helper, such as tl.sum, in %s: the compiler did not say which line "
            "calls it. Begin and end the range at lines with work of their own.",
            range->name, unsure_kernels[index].names + strlen(", "));
}

void agent_notes_report(const wclk_plan *plan) {
    wclk_session *session = noted_in;
    if (!session)
        return;
    (void)pthread_mutex_lock(&session->lock);
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < reasons.count; i++)
        if (reasons.items[i].kernels.names)
            report_reason(&session->catalog, &reasons.items[i]);
    for (size_t i = 0; i < unfilled_markers.count; i++)
        if (unfilled_markers.items[i].kernels.names)
            (void)wclk_catalog_add_diagnostic(&session->catalog, "marker_not_kept", "In %s, %s.",
                                              unfilled_markers.items[i].kernels.names + strlen(", "),
                                              unfilled_markers.items[i].text);
    for (size_t i = 0; i < plan->range_count; i++)
        report_range(&session->catalog, &plan->ranges[i], i);
    (void)pthread_mutex_unlock(&lock);
    (void)pthread_mutex_unlock(&session->lock);
}

static void clear(name_list *kernels) {
    free(kernels->names);
    wclk_map_free(&kernels->is_listed);
    *kernels = (name_list){0};
}

static void clear_all(reason_list *known) {
    for (; known->count > 0; known->count--) {
        free(known->items[known->count - 1].text);
        clear(&known->items[known->count - 1].kernels);
    }
}

void agent_notes_forget_all(void) {
    (void)pthread_mutex_lock(&lock);
    clear_all(&reasons);
    clear_all(&unfilled_markers);
    for (size_t i = 0; i < WCLK_MOST_LINE_RANGES; i++)
        clear(&unsure_kernels[i]);
    found_ranges = 0;
    noted_in = NULL;
    (void)pthread_mutex_unlock(&lock);
}
