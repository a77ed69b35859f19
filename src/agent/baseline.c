#include "agent/baseline.h"

#include "agent/diagnostics.h"
#include "agent/kernel_log.h"
#include "core/order.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

enum { MOST_CALLS = 1 << 14 }; /* of one function; the first are kept */

typedef struct timed_call {
    uint64_t start_ns;
    uint64_t ns;
} timed_call;

typedef struct timed_function {
    char *symbol;
    WCLK_ARRAY(timed_call) calls;
} timed_function;

/* A process's file is a run of these, each followed by its name and its calls. */
typedef struct saved_function {
    uint32_t name_bytes;
    uint32_t calls;
    uint32_t registers;
    uint32_t local_bytes;
    uint32_t blocks_per_sm;
} saved_function;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards these two; taken after the session's */
static wclk_map index_of_symbol;
static WCLK_ARRAY(timed_function) timed;

bool agent_baseline_is_on(void) {
    return getenv(WCLK_BASELINE_VARIABLE) != NULL;
}

bool agent_baseline_is_unmarked_run(void) {
    const char *baseline = getenv(WCLK_BASELINE_VARIABLE);
    const char *own = getenv(WCLK_PARTS_VARIABLE);
    return baseline && own && strcmp(baseline, own) == 0;
}

static wclk_status add_locked(const char *symbol, timed_call call) {
    uint32_t index = (uint32_t)timed.count;
    if (!wclk_map_get(&index_of_symbol, symbol, strlen(symbol), &index)) {
        WCLK_TRY(WCLK_RESERVE(timed, timed.count + 1));
        timed.items[index] = (timed_function){.symbol = strdup(symbol)};
        if (!timed.items[index].symbol)
            return wclk_out_of_memory();
        timed.count++;
        WCLK_TRY(wclk_map_put(&index_of_symbol, symbol, strlen(symbol), index));
    }
    timed_function *function = &timed.items[index];
    return function->calls.count < MOST_CALLS ? WCLK_PUSH(function->calls, call) : WCLK_OK;
}

bool agent_baseline_add(const char *symbol, uint64_t start_ns, uint64_t ns) {
    (void)pthread_mutex_lock(&lock);
    const wclk_status status = add_locked(symbol, (timed_call){start_ns, ns});
    (void)pthread_mutex_unlock(&lock);
    return status == WCLK_OK;
}

static timed_function *times_of(const wclk_function *function) {
    uint32_t index = 0;
    return function && wclk_map_get(&index_of_symbol, function->symbol, strlen(function->symbol), &index)
               ? &timed.items[index]
               : NULL;
}

/* Under its readable name, since the symbol of an anonymous namespace differs from one build to the next. */
static bool save_function(FILE *file, const wclk_function *function) {
    const timed_function *times = times_of(function);
    if (!times)
        return true;
    char *name = agent_readable_name(function->symbol);
    const saved_function head = {name ? (uint32_t)strlen(name) : 0, (uint32_t)times->calls.count, function->registers,
                                 function->local_bytes, function->blocks_per_sm};
    const bool is_saved = name && fwrite(&head, sizeof head, 1, file) == 1 && fputs(name, file) >= 0 &&
                          fwrite(times->calls.items, sizeof(timed_call), head.calls, file) == head.calls;
    free(name);
    return is_saved;
}

static wclk_status save(const wclk_session *session) {
    char path[PATH_MAX];
    if (session->launches.seen > 0)
        return wclk_fail(WCLK_ERR_ARGUMENT, "it has markers. Build it with -DWCLK_DISABLE");
    if (timed.count == 0)
        return WCLK_OK;
    agent_part_path(path, WCLK_BASELINE_ENDING);
    FILE *file = fopen(path, "we");
    bool is_saved = file != NULL;
    for (size_t i = 0; is_saved && i < session->functions.launched.count; i++)
        is_saved = save_function(file, &session->functions.launched.items[i]);
    is_saved &= file && fclose(file) == 0;
    return is_saved ? WCLK_OK : wclk_fail(WCLK_ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

static int by_start(const void *left, const void *right) {
    WCLK_ORDER_BY(((const timed_call *)left)->start_ns, ((const timed_call *)right)->start_ns);
    return 0;
}

static int by_length(const void *left, const void *right) {
    WCLK_ORDER_BY(((const timed_call *)left)->ns, ((const timed_call *)right)->ns);
    return 0;
}

/* Of the `first` calls to start. Of two middle ones it is the shorter, since a first call runs cold. */
static uint64_t median_ns(timed_call *calls, size_t count, size_t first) {
    qsort(calls, count, sizeof *calls, by_start);
    qsort(calls, first, sizeof *calls, by_length);
    return calls[(first - 1) / 2].ns;
}

/* Markers are off after the last launch that --launches asks for, so later calls are not compared. */
static void compare(wclk_session *session, uint32_t id, const saved_function *unmarked, timed_call *calls) {
    timed_function *marked = times_of(wclk_function_of_kernel(&session->functions, id));
    size_t count = marked->calls.count < unmarked->calls ? marked->calls.count : unmarked->calls;
    const uint64_t recorded = id < session->calls_of_kernel.count ? session->calls_of_kernel.items[id] : 0;
    if (session->settings.choice.most_launches != 0 && recorded < count)
        count = recorded;
    if (count == 0)
        return;
    session->catalog.kernels.items[id].baseline = (wclk_baseline){
        .ns = median_ns(calls, unmarked->calls, count),
        .marked_ns = median_ns(marked->calls.items, marked->calls.count, count),
        .calls = count,
        .registers = unmarked->registers,
        .local_bytes = unmarked->local_bytes,
        .blocks_per_sm = unmarked->blocks_per_sm,
    };
}

/* `names` has one for each kernel, or NULL where it was not timed. Gives whether there may be more in the file. */
static bool compare_next(wclk_session *session, char *const *names, FILE *file) {
    saved_function head;
    if (fread(&head, sizeof head, 1, file) != 1 || head.calls > MOST_CALLS)
        return false;
    char *name = calloc((size_t)head.name_bytes + 1, 1);
    timed_call *calls = calloc(head.calls + 1, sizeof *calls);
    const bool is_whole = name && calls && fread(name, 1, head.name_bytes, file) == head.name_bytes &&
                          fread(calls, sizeof *calls, head.calls, file) == head.calls;
    for (uint32_t id = 0; is_whole && id < session->catalog.kernels.count; id++)
        if (names[id] && session->catalog.kernels.items[id].baseline.calls == 0 && strcmp(names[id], name) == 0)
            compare(session, id, &head, calls);
    free(name);
    free(calls);
    return is_whole;
}

static void compare_all(wclk_session *session, char *const *names) {
    const char *folder = getenv(WCLK_BASELINE_VARIABLE);
    struct dirent **entries = NULL;
    const int count = folder ? scandir(folder, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        (void)snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        FILE *file = strstr(entries[i]->d_name, WCLK_BASELINE_ENDING) ? fopen(path, "re") : NULL;
        while (file && compare_next(session, names, file))
            continue;
        if (file)
            (void)fclose(file);
        free(entries[i]);
    }
    free((void *)entries);
}

/* CUPTI tells functions by their symbols, which two modules may share, as an autotuner's do. */
static bool has_namesake(const wclk_session *session, const wclk_function *function) {
    for (uint32_t id = 0; id < session->catalog.kernels.count; id++) {
        const wclk_function *other = wclk_function_of_kernel(&session->functions, id);
        if (other && other->symbol == function->symbol && other->module != function->module)
            return true;
    }
    return false;
}

static const char *cause_of_no_times(const wclk_session *session, const wclk_function *function) {
    if (!function)
        return "its WCLK_KERNEL is in a device function that several kernels may have called";
    if (has_namesake(session, function))
        return "another kernel has the same name and parameters, so their times cannot be told apart";
    return times_of(function) ? NULL : "CUPTI gave no time for it, or the driver is older than CUDA 12.3";
}

static wclk_status note_if_unpaired(wclk_session *session, uint32_t id) {
    const wclk_kernel *kernel = &session->catalog.kernels.items[id];
    if (kernel->baseline.calls != 0 || !*kernel->file)
        return WCLK_OK;
    const char *cause = cause_of_no_times(session, wclk_function_of_kernel(&session->functions, id));
    cause = cause ? cause : "the baseline did not launch a function of the same name and parameters";
    return wclk_catalog_add_diagnostic(&session->catalog, "no_baseline", "%.200s has no baseline: %s.",
                                       *kernel->label ? kernel->label : kernel->name, cause);
}

static wclk_status apply(wclk_session *session) {
    const size_t count = session->catalog.kernels.count;
    char **names = (char **)calloc(count + 1, sizeof *names);
    if (!names)
        return wclk_out_of_memory();
    for (uint32_t id = 0; id < count; id++) {
        const wclk_function *function = wclk_function_of_kernel(&session->functions, id);
        names[id] = function && !cause_of_no_times(session, function) ? agent_readable_name(function->symbol) : NULL;
    }
    compare_all(session, names);
    wclk_status status = WCLK_OK;
    for (uint32_t id = 0; id < count; id++) {
        if (status == WCLK_OK)
            status = note_if_unpaired(session, id);
        free(names[id]);
    }
    free((void *)names);
    return status;
}

wclk_status agent_baseline_finish(wclk_session *session) {
    if (!agent_baseline_is_on())
        return WCLK_OK;
    (void)pthread_mutex_lock(&session->lock);
    (void)pthread_mutex_lock(&lock);
    const wclk_status status = agent_baseline_is_unmarked_run() ? save(session) : apply(session);
    (void)pthread_mutex_unlock(&lock);
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}
