/* The SMs. Each hardware slot is a thread, which runs one warp at a time. */
#include "driver/gpu.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct slot {
    const sim_grid *grid; /* NULL while it is free */
    sim_registers registers;
    pthread_cond_t has_warp;
    bool has_thread;
} slot;

typedef struct gpu {
    slot slots[SIM_SMS][SIM_SLOTS];
    unsigned started_blocks[SIM_SMS];
    unsigned running_warps;
    atomic_bool is_stopping; /* from a fault until the last warp has stopped */
} gpu;

__thread sim_registers sim_warp;

static gpu gpus[SIM_MOST_GPUS];
static _Thread_local jmp_buf stop;

static void stop_after_fault(void) {
    if (gpus[sim_warp.device].is_stopping)
        longjmp(stop, 1);
}

void sim_fault(void) {
    gpus[sim_warp.device].is_stopping = true;
    longjmp(stop, 1);
}

uint64_t sim_read_cycles(void) {
    stop_after_fault();
    return sim_cycles_of(sim_warp.device, sim_warp.place.sm);
}

uint64_t sim_read_ns(void) {
    stop_after_fault();
    return sim_device_ns(sim_warp.device);
}

void sim_sleep(uint64_t ns) {
    const uint64_t longest_nap_ns = 5000000;
    const uint64_t end_ns = sim_read_ns() + ns;
    for (uint64_t now_ns = 0; (now_ns = sim_read_ns()) < end_ns;) {
        const uint64_t nap_ns = end_ns - now_ns < longest_nap_ns ? end_ns - now_ns : longest_nap_ns;
        (void)nanosleep(&(struct timespec){.tv_nsec = (long)nap_ns}, NULL);
    }
}

static void run_warp(const sim_grid *grid) {
    sim_start_markers();
    if (setjmp(stop) == 0)
        grid->function->kernel.call(grid->function->kernel.address, &grid->arguments);
}

/* The host learns of a fault only once nothing writes any more. */
static void *serve(void *argument) {
    slot *own = argument;
    SIM_LOCK();
    for (;;) {
        while (!own->grid)
            sim_wait_on(&own->has_warp);
        sim_warp = own->registers;
        sim_unlock();
        run_warp(own->grid);
        (void)sim_lock();
        own->grid = NULL;
        gpu *device = &gpus[sim_warp.device];
        if (--device->running_warps == 0 && atomic_exchange(&device->is_stopping, false))
            sim_context_of(sim_warp.device)->sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
        sim_notify();
    }
    return NULL;
}

static uint64_t volume_of(sim_dim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

static unsigned count_slots(const gpu *device, unsigned sm, const sim_grid *grid) {
    unsigned count = 0;
    for (unsigned i = 0; i < SIM_SLOTS; i++)
        count += device->slots[sm][i].grid == grid;
    return count;
}

static void start_warp(slot *place, const sim_grid *grid, const sim_registers *registers) {
    if (!place->has_thread) {
        (void)pthread_cond_init(&place->has_warp, NULL);
        sim_start_thread(serve, place);
        place->has_thread = true;
    }
    place->grid = grid;
    place->registers = *registers;
    gpus[registers->device].running_warps++;
    (void)pthread_cond_signal(&place->has_warp);
}

/* On the emptiest SM, if that has room for all its warps. As on a GPU, each block that an SM starts turns the order
 * of every four slots by one. */
static bool start_block(gpu *device, const sim_grid *grid, char *bank, uint64_t block) {
    const struct CUmod_st *module = grid->function->module;
    const uint64_t threads = volume_of(grid->block_size);
    unsigned sm = 0;
    for (unsigned other = 1; other < SIM_SMS; other++)
        sm = count_slots(device, other, NULL) > count_slots(device, sm, NULL) ? other : sm;
    if (count_slots(device, sm, NULL) < (threads + 31) / 32)
        return false;
    const unsigned turns = device->started_blocks[sm]++;
    for (unsigned tried = 0, thread = 0; thread < threads; tried++) {
        const unsigned i = tried / 4 * 4 + (tried + turns) % 4;
        if (device->slots[sm][i].grid)
            continue;
        const ptx_place place = {
            ptx_index_in(grid->grid_size, block), grid->block_size, grid->grid_size, thread, sm, i, grid->id};
        start_warp(&device->slots[sm][i], grid,
                   &(sim_registers){ptx_index_in(grid->block_size, thread), place, module->context->device, bank,
                                    module->bank, module->bank_bytes});
        thread += 32;
    }
    return true;
}

static bool is_running(const gpu *device, const sim_grid *grid) {
    for (unsigned sm = 0; sm < SIM_SMS; sm++)
        if (count_slots(device, sm, grid) > 0)
            return true;
    return false;
}

void sim_run_grid(const sim_grid *grid) {
    const struct CUmod_st *module = grid->function->module;
    CUcontext context = module->context;
    char *bank = memcpy(sim_allocate(module->bank_bytes), module->bank, module->bank_bytes);
    gpu *device = &gpus[context->device];
    for (uint64_t block = 0; block < volume_of(grid->grid_size) && context->sticky_error == CUDA_SUCCESS;) {
        if (!device->is_stopping && start_block(device, grid, bank, block))
            block++;
        else
            sim_wait();
    }
    while (is_running(device, grid) || device->is_stopping)
        sim_wait();
    free(bank);
}
