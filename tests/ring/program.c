#include "program.h"

#include <stdlib.h>

enum {
    BLOCK_WARPS = 3,
    PLACES = GPU_SMS * GPU_SLOTS,
    MOST_RESIDENTS = PLACES - 2, /* so that a warp has somewhere to move to */
    MOST_INNER_STEPS = 6,
    LAUNCH_GAP_CYCLES = 6000
};

/* A function with a WCLK_KERNEL, as far as it has come. */
typedef struct frame {
    gpu_warp warp;
    uint32_t lanes;
    int owner;
    uint32_t steps_left;
    bool has_begun;
    gpu_start open[2]; /* spans, which so overlap */
} frame;

typedef struct resident {
    frame frames[2];
    size_t depth; /* 0 if there is no warp */
    uint32_t place;
    uint32_t waiting_lanes; /* for their turn */
} resident;

struct program {
    gpu *device;
    program_plan plan;
    uint32_t launch, started, finished;
    bool is_taken[PLACES];
    resident residents[MOST_RESIDENTS];
};

program *program_new(gpu *device, const program_plan *plan) {
    program *made = calloc(1, sizeof *made);
    REQUIRE(made);
    made->device = device;
    made->plan = *plan;
    return made;
}

void program_free(program *running) {
    free(running);
}

static uint32_t take_place(program *running, uint32_t other_than_sm) {
    const uint32_t first = (uint32_t)gpu_below(running->device, PLACES);
    for (uint32_t i = 0; i < 2 * PLACES; i++) {
        const uint32_t place = (first + i) % PLACES;
        if (!running->is_taken[place] && (i >= PLACES || place / GPU_SLOTS != other_than_sm)) {
            running->is_taken[place] = true;
            return place;
        }
    }
    abort();
}

/* Not none. A few shapes recur, as in a kernel, so that the same lanes lead again. */
static uint32_t some_of(gpu *device, uint32_t lanes) {
    static const uint32_t shapes[] = {1, 0xfffffffe, 0xffff0000, 0x0000ffff, 0x80000000, 0xaaaaaaaa};
    const uint32_t some = lanes & shapes[gpu_below(device, WCLK_COUNT(shapes))];
    return some ? some : lanes;
}

static gpu_warp *push_frame(program *running, resident *one, uint32_t lanes, uint32_t most_steps) {
    frame *called = &one->frames[one->depth++];
    called->warp.pauses = true;
    called->lanes = lanes;
    called->owner = __builtin_ctz(lanes);
    called->steps_left = (uint32_t)gpu_below(running->device, most_steps + 1);
    called->has_begun = false;
    return &called->warp;
}

static void call(program *running, resident *one, gpu_identity who, uint32_t lanes, uint32_t most_steps) {
    who.sm = one->place / GPU_SLOTS;
    who.slot = one->place % GPU_SLOTS;
    gpu_enter(push_frame(running, one, lanes, most_steps), running->device, who, lanes);
}

static void start_warp(program *running, resident *one) {
    const program_plan *plan = &running->plan;
    const gpu_identity who = {.kernel = plan->is_lean ? GPU_LEAN : GPU_PLAIN,
                              .launch = running->launch,
                              .grid_id = 65533 + (plan->replays ? running->launch % 2 : running->launch),
                              .block = running->started / BLOCK_WARPS,
                              .warp = running->started % BLOCK_WARPS};
    running->started++;
    one->place = take_place(running, GPU_SMS);
    const bool is_ragged = gpu_happens(running->device, plan->bounds_one_in);
    const uint32_t lanes = is_ragged ? some_of(running->device, GPU_ALL_LANES) : GPU_ALL_LANES;
    one->waiting_lanes = plan->has_turns ? ~lanes : 0;
    call(running, one, who, lanes, plan->most_steps);
}

static void move(program *running, resident *one) {
    const uint32_t place = take_place(running, one->place / GPU_SLOTS);
    running->is_taken[one->place] = false;
    one->place = place;
    for (size_t i = 0; i < one->depth; i++)
        gpu_move(&one->frames[i].warp, place / GPU_SLOTS, place % GPU_SLOTS);
    gpu_wait(running->device, PROGRAM_MOVE_CYCLES);
}

static void begin(frame *at) {
    static const gpu_site roles[BLOCK_WARPS] = {GPU_PRODUCER, GPU_CONSUMER, GPU_NO_SITE};
    const gpu_site role = roles[gpu_life_of(&at->warp)->who.warp];
    at->has_begun = true;
    at->open[0] = gpu_begin(&at->warp);
    at->open[1] = gpu_begin(&at->warp);
    if (role != GPU_NO_SITE)
        gpu_name_role(&at->warp, at->lanes, role);
}

static void pass_marker(gpu *device, const program_plan *plan, frame *at) {
    const uint32_t lanes = gpu_happens(device, plan->divergence_one_in) ? some_of(device, at->lanes) : at->lanes;
    const bool has_value = gpu_happens(device, 2);
    const size_t which = gpu_below(device, 2);
    if (gpu_happens(device, 4)) {
        gpu_mark(&at->warp, lanes, has_value);
        return;
    }
    gpu_start start = at->open[which];
    if (gpu_happens(device, plan->backwards_one_in)) {
        const uint64_t ahead_cycles = 100 + gpu_below(device, 1 << 30);
        start = gpu_begin(&at->warp);
        start.instant.cycles += ahead_cycles;
        start.counter += ahead_cycles;
    }
    at->open[which] = gpu_begin(&at->warp);
    at->warp.bystanders = which ? at->lanes & ~lanes : 0;
    gpu_end(&at->warp, lanes, which ? GPU_OTHER_SPAN : GPU_SPAN, start, has_value);
}

static void leave(frame *at, uint32_t lanes) {
    gpu_leave(&at->warp, lanes);
    at->lanes &= ~lanes;
}

static void take_step(program *running, resident *one) {
    gpu *device = running->device;
    const program_plan *plan = &running->plan;
    frame *at = &one->frames[one->depth - 1];
    if (!gpu_life_of(&one->frames[0].warp)->has_moved && gpu_happens(device, plan->move_one_in))
        move(running, one);
    if (gpu_happens(device, plan->ptx_exit_one_in)) {
        const uint32_t lanes = gpu_happens(device, 2) ? at->lanes : some_of(device, at->lanes);
        for (size_t i = 0; i < one->depth; i++)
            one->frames[i].lanes &= ~lanes;
    } else if (at->steps_left == 0) {
        leave(at, at->lanes);
    } else if (gpu_happens(device, plan->early_exit_one_in)) {
        leave(at, some_of(device, at->lanes));
    } else if (one->depth == 1 && (at->lanes & 1) && gpu_happens(device, plan->nest_one_in)) {
        /* With another first lane, it would count as the rest of the warp that came before. */
        gpu_identity who = gpu_life_of(&at->warp)->who;
        who.kernel = plan->is_lean ? GPU_LEAN_INNER : GPU_INNER;
        call(running, one, who, at->lanes, MOST_INNER_STEPS);
    } else {
        at->steps_left--;
        pass_marker(device, plan, at);
    }
}

/* All warps come to the end of their markers first. */
static void sleep_long(program *running) {
    for (resident *one = running->residents; one < running->residents + MOST_RESIDENTS; one++)
        if (one->depth > 0)
            (void)gpu_continue(&one->frames[one->depth - 1].warp, SIZE_MAX);
    gpu_wait(running->device, gpu_below(running->device, 1 << 26));
}

static void finish_frame(program *running, resident *one) {
    if (--one->depth > 0)
        return;
    if (one->waiting_lanes) {
        const uint32_t lanes = some_of(running->device, one->waiting_lanes);
        one->waiting_lanes &= ~lanes;
        gpu_enter_in_turn(push_frame(running, one, lanes, running->plan.most_steps / 4), lanes);
        return;
    }
    running->is_taken[one->place] = false;
    if (++running->finished < running->plan.warps)
        return;
    running->launch++;
    running->started = running->finished = 0;
    gpu_wait(running->device, LAUNCH_GAP_CYCLES);
}

bool program_step(program *running) {
    gpu *device = running->device;
    if (program_has_ended(running) || (program_is_between_launches(running) && device->hold))
        return false;
    if (gpu_happens(device, running->plan.stall_one_in))
        gpu_wait(device, gpu_below(device, 3 << WCLK_EPOCH_SHIFT));
    resident *one = NULL;
    do
        one = &running->residents[gpu_below(device, MOST_RESIDENTS)];
    while (one->depth == 0 && running->started == running->plan.warps);
    frame *at = &one->frames[one->depth ? one->depth - 1 : 0];
    if (one->depth == 0) {
        start_warp(running, one);
    } else if (!at->warp.is_in_block) {
        if (gpu_happens(device, running->plan.sleep_one_in))
            sleep_long(running);
        gpu_wait(device, gpu_below(device, 100));
        if (at->lanes == 0)
            finish_frame(running, one);
        else if (at->has_begun)
            take_step(running, one);
        else
            begin(at);
    }
    if (one->depth > 0)
        (void)gpu_continue(&one->frames[one->depth - 1].warp,
                           gpu_happens(device, 3) ? gpu_below(device, 100) : SIZE_MAX);
    return true;
}

bool program_has_ended(const program *running) {
    return running->launch == running->plan.launches;
}

bool program_is_between_launches(const program *running) {
    return running->started == 0;
}
