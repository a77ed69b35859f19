#include "agent/twins/choice.h"

#include "agent/baseline.h"
#include "agent/process.h"

enum { MOST_SHAPES = 16, FIRST_TRIAL_LAUNCH = 3, SPARE_ARENAS = 4, WARP_THREADS = 32 };

/* Launches of one shape do the same work, as far as the host can tell. */
typedef struct shape_key {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t shared_bytes;
    unsigned char steering[WCLK_MOST_STEERING_BYTES];
} shape_key;

typedef struct shape {
    shape_key key;
    uint64_t used_at;  /* the kernel's launches at its latest; 0 for an empty place */
    uint64_t first_at; /* the default twin's launches, with its first */
    uint32_t records;  /* the most that a warp writes, once that is known; otherwise 0 */
    bool is_lean;      /* its latest launch was */
    uint64_t launches; /* since that changed */
    uint64_t trial_at; /* which of those begins the next trial */
    uint32_t trial;    /* the one under way */
} shape;

struct agent_choice {
    pthread_mutex_t lock; /* guards the rest */
    agent_twin twin;
    agent_twin lean;
    wclk_kernel_sites *sites; /* of each, or NULL until they are needed */
    wclk_kernel_sites *lean_sites;
    uint64_t launches;
    uint64_t default_launches;
    uint64_t load_at; /* the launch from which the lean twin may be loaded */
    uintptr_t stream; /* of all default launches, or AGENT_SEVERAL_STREAMS */
    bool was_captured;
    shape shapes[MOST_SHAPES];
};

agent_choice *agent_choice_new(const agent_twin *twin) {
    agent_choice *choice = malloc(sizeof *choice);
    if (choice)
        *choice = (agent_choice){.lock = PTHREAD_MUTEX_INITIALIZER, .twin = *twin};
    return choice;
}

void agent_choice_free(agent_choice *choice, bool has_context) {
    if (choice && has_context)
        agent_twin_unload(&choice->lean);
    free(choice);
}

/* NULL if that is not known. A new one takes the place of the one that was used longest ago. */
static shape *shape_of(agent_choice *choice, const agent_twin_launch *launch) {
    const wclk_steering *steering = &choice->twin.steering;
    shape_key key = {.shared_bytes = launch->shared_bytes};
    if (launch->grid[0] == 0 || (!launch->parameters && steering->field_count > 0))
        return NULL;
    memcpy(key.grid, launch->grid, sizeof key.grid);
    memcpy(key.block, launch->block, sizeof key.block);
    for (uint32_t i = 0, at = 0; i < steering->field_count; at += steering->fields[i++].bytes) {
        const wclk_parameter_field *field = &steering->fields[i];
        if (!launch->parameters[field->parameter])
            return NULL;
        memcpy(key.steering + at, (const char *)launch->parameters[field->parameter] + field->offset, field->bytes);
    }
    shape *oldest = choice->shapes;
    for (shape *s = choice->shapes; s < choice->shapes + MOST_SHAPES; s++) {
        if (s->used_at != 0 && memcmp(&s->key, &key, sizeof key) == 0)
            return s;
        oldest = s->used_at < oldest->used_at ? s : oldest;
    }
    *oldest = (shape){key, .first_at = choice->default_launches + 1, .trial_at = FIRST_TRIAL_LAUNCH};
    return oldest;
}

/* The recorder counts a kernel's launches, and does not say which are over. On one stream those are the first. */
static bool has_been_decoded(const agent_choice *choice, const shape *s) {
    const wclk_context *recorder = choice->twin.context->recorder;
    const uint64_t decoded = choice->sites->ring_use.launches;
    return !choice->was_captured && !recorder->was_paused && recorder->session->settings.choice.one_in <= 1 &&
           decoded >= s->first_at && (choice->stream != AGENT_SEVERAL_STREAMS || decoded == choice->default_launches);
}

static bool fits_lean(agent_choice *choice, shape *s, const wclk_context *recorder) {
    const wclk_ring_use *use = &choice->sites->ring_use;
    if (s->records == 0 && has_been_decoded(choice, s) && !use->is_irregular)
        s->records = use->most_records;
    const uint32_t *grid = s->key.grid;
    const uint32_t block_warps =
        (s->key.block[0] * s->key.block[1] * s->key.block[2] + WARP_THREADS - 1) / WARP_THREADS;
    return s->records != 0 && !(choice->lean_sites && choice->lean_sites->ring_use.is_irregular) &&
           wclk_lean_arena_holds(recorder->buffers.arena_bytes, recorder->drain.passes.decoder.sm_count,
                                 (uint64_t)grid[0] * grid[1] * grid[2] * block_warps, s->records);
}

static bool has_lean_arena(const wclk_context *recorder) {
    return recorder->buffers.uses >> WCLK_SITE_LEAN_KERNEL & 1;
}

static bool can_spare_arena(const wclk_context *recorder) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    return wclk_cu.cuMemGetInfo(&free_bytes, &total_bytes) == CUDA_SUCCESS &&
           free_bytes / SPARE_ARENAS >= recorder->buffers.arena_bytes;
}

/* A busy or a full GPU may be neither later on. Any other failure would come again. */
static void load_lean(agent_choice *choice, const wclk_plan *plan, wclk_block_size block) {
    wclk_context *recorder = choice->twin.context->recorder;
    (void)pthread_mutex_lock(&recorder->session->lock);
    const uint64_t build = recorder->session->catalog.kernels.items[choice->sites->kernel].build;
    (void)pthread_mutex_unlock(&recorder->session->lock);
    wclk_status status = wclk_build_signature(build) && (uint32_t)build != 0 ? WCLK_OK : WCLK_ERR_EMPTY;
    if (status == WCLK_OK)
        status = has_lean_arena(recorder) || (recorder->buffers.uses != 0 && can_spare_arena(recorder))
                     ? agent_twin_make_lean(&choice->lean, plan, &choice->twin, (uint32_t)build, block)
                     : WCLK_ERR_BUSY;
    choice->load_at = status == WCLK_ERR_BUSY ? 2 * choice->launches : UINT64_MAX;
    if (status == WCLK_OK && agent_context_attach(choice->twin.context, choice->lean.function, block) == WCLK_MARKED)
        choice->lean_sites = wclk_context_only_kernel(recorder, choice->lean.module);
}

/* Lean markers keep only so many spans, and only the first lane's. So they are for launches that must repeat one that
 * has fitted. Their entry and exit save nothing, so a kernel with no section has no use for them. */
static bool can_be_lean(agent_choice *choice, shape *s, const wclk_plan *plan, wclk_block_size block) {
    const wclk_context *recorder = choice->twin.context->recorder;
    if (!choice->twin.steering.is_complete || !choice->twin.has_sections || !fits_lean(choice, s, recorder))
        return false;
    if (choice->launches >= choice->load_at)
        load_lean(choice, plan, block);
    return choice->lean_sites && has_lean_arena(recorder) && agent_twin_prepare_launch(&choice->lean, block) == WCLK_OK;
}

/* --launches asks for a run of them with none left out. A process that records itself keeps CUPTI's activity records
 * for torch.profiler. */
static bool allows_trials(const wclk_context *recorder) {
    const wclk_capture_filter *filter = &recorder->session->settings.choice;
    return filter->most_launches == 0 && agent_process_launches() >= filter->skipped_launches && !recorder->is_paused &&
           !agent_baseline_is_on() && !agent_process_is_borrowing();
}

/* Trials come at ever longer intervals, which are odd so that they do not fall in with a program's period. */
static agent_trial_step next_step(const agent_choice *choice, shape *s) {
    if (s->launches < s->trial_at)
        return (agent_trial_step){0};
    if (s->launches == s->trial_at)
        s->trial = allows_trials(choice->twin.context->recorder)
                       ? agent_trials_begin(&choice->twin, choice->sites->kernel, s->is_lean)
                       : 0;
    const agent_trial_step step = {s->trial, (uint32_t)(s->launches - s->trial_at)};
    if (step.trial == 0)
        s->trial_at = s->launches + 1;
    else if (step.index + 1 == AGENT_TRIAL_STEPS)
        s->trial_at = 2 * s->launches + 1;
    return step;
}

static CUfunction choose_for(agent_choice *choice, shape *s, const wclk_plan *plan, wclk_block_size block,
                             agent_trial_step *step) {
    const bool is_new = s->used_at == 0;
    s->used_at = choice->launches;
    if (!is_new && !choice->sites)
        choice->sites = wclk_context_only_kernel(choice->twin.context->recorder, choice->twin.module);
    if (!choice->sites)
        return choice->twin.function;
    const bool is_lean = can_be_lean(choice, s, plan, block);
    const bool is_in_trial = s->launches > s->trial_at;
    if (is_lean != s->is_lean && !(is_lean && is_in_trial)) {
        s->is_lean = is_lean;
        s->launches = 0;
        s->trial_at = FIRST_TRIAL_LAUNCH;
    }
    *step = next_step(choice, s);
    s->launches++;
    if (agent_trial_runs_original(*step))
        return choice->twin.launched;
    agent_trials_count(choice->sites->kernel, s->is_lean);
    return s->is_lean ? choice->lean.function : choice->twin.function;
}

/* The launch would attach the twin in a moment, too late for this. */
static void give_baseline(const agent_twin *twin, wclk_block_size block) {
    if (agent_context_attach(twin->context, twin->function, block) >= WCLK_MAYBE_MARKED)
        wclk_context_set_original(twin->context->recorder, twin->module, &twin->baseline);
}

/* A graph's launches are not seen here, and may come after the arena has shrunk. */
CUfunction agent_choice_make(agent_choice *choice, const wclk_plan *plan, const agent_twin_launch *launch,
                             agent_trial_step *step) {
    const bool is_captured = agent_stream_is_capturing(launch->stream);
    const uintptr_t stream = agent_stream_key(launch->stream);
    (void)pthread_mutex_lock(&choice->lock);
    choice->launches++;
    choice->was_captured |= is_captured;
    shape *s = is_captured || !choice->twin.context->recorder ? NULL : shape_of(choice, launch);
    CUfunction function = s ? choose_for(choice, s, plan, agent_block_of(launch), step) : choice->twin.function;
    if (choice->launches == 1)
        give_baseline(&choice->twin, agent_block_of(launch));
    if (function == choice->twin.function)
        choice->stream = choice->default_launches++ == 0 || choice->stream == stream ? stream : AGENT_SEVERAL_STREAMS;
    (void)pthread_mutex_unlock(&choice->lock);
    return function;
}
