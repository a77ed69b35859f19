#include "gpu.h"

#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const gpu_kernel_names[GPU_KERNELS] = {"plain", "inner", "lean", "lean_inner", "binned", "flight"};
const char *const gpu_site_names[GPU_SITES] = {"", "span", "other span", "mark", "producer", "consumer"};

enum { NOISE_BYTES = 40000 }; /* after which it repeats, out of step with the chunks */

static const uint64_t hold_address = 0x200000;

void gpu_fail(const char *file, int line, const char *condition) {
    (void)fprintf(stderr, "%s:%d: expected %s (latest error: %s)\n", file, line, condition, wclk_error_message());
    abort();
}

static uint32_t kernel_address(gpu_kernel kernel) {
    return (uint32_t)(offsetof(gpu_bank, kernels) + kernel * sizeof(wclk_kernel_site));
}

uint32_t gpu_kernel_offset(gpu_kernel kernel) {
    return (kernel_address(kernel) - offsetof(gpu_bank, control)) & 0xffff;
}

uint32_t gpu_site_offset(gpu_site site) {
    return (uint32_t)(offsetof(gpu_bank, sites) + site * sizeof(void *) - offsetof(gpu_bank, control));
}

gpu *gpu_new(uint64_t seed) {
    gpu *device = malloc(sizeof *device);
    REQUIRE(device);
    *device = (gpu){.architecture = seed % 4 ? PTX_SM90 : PTX_SM75,
                    .grid_size = {1000, 30, 2},
                    .block_size = {16, 3, 2},
                    .tick_ns = 32,
                    .first_ns = UINT64_C(1790000000) * 1000000000,
                    .cycle_fs = 505051,
                    .random = seed,
                    .bank.control = {.version = WCLK_RING_VERSION, .hold = hold_address}};
    for (size_t sm = 0; sm < GPU_SMS; sm++)
        device->first_cycles[sm] = (1 + gpu_below(device, 1000)) << 36 | gpu_below(device, UINT32_MAX);
    return device;
}

void gpu_free(gpu *device) {
    free(device->memory);
    free(device->lives.items);
    free(device->spans.items);
    free(device);
}

uint64_t gpu_allocate(gpu *device, size_t bytes) {
    if (device->memory && bytes == device->memory_bytes)
        return device->address;
    free(device->memory);
    device->memory = aligned_alloc(256, (bytes / 256 + 1) * 256);
    REQUIRE(device->memory);
    for (size_t i = 0; i * sizeof(uint64_t) < bytes && i * sizeof(uint64_t) < NOISE_BYTES; i++)
        ((uint64_t *)device->memory)[i] = wclk_random(&device->random);
    for (size_t done = NOISE_BYTES; done < bytes; done += NOISE_BYTES)
        memcpy(device->memory + done, device->memory, bytes - done < NOISE_BYTES ? bytes - done : NOISE_BYTES);
    device->memory_bytes = bytes;
    return device->address = (UINT64_C(0x7f12) << 32) - 256 * gpu_below(device, bytes / 256 + 1);
}

void *gpu_locate(gpu *device, uint64_t address, size_t bytes) {
    const uint64_t offset = address - device->address;
    if (address == hold_address && bytes == sizeof device->hold)
        return &device->hold;
    return offset < device->memory_bytes && bytes <= device->memory_bytes - offset ? device->memory + offset : NULL;
}

uint64_t gpu_below(gpu *device, uint64_t limit) {
    return wclk_random(&device->random) % limit;
}

bool gpu_happens(gpu *device, uint32_t one_in) {
    return one_in != 0 && gpu_below(device, one_in) == 0;
}

void gpu_wait(gpu *device, uint64_t cycles) {
    device->now.cycles += cycles;
    device->now.fs += (gpu_fs)cycles * device->cycle_fs;
}

uint64_t gpu_ns(const gpu *device) {
    return (device->first_ns + (uint64_t)(device->now.fs / 1000000)) / device->tick_ns * device->tick_ns;
}

static uint64_t read_cycles(ptx_warp *lanes) {
    gpu *device = lanes->owner;
    gpu_wait(device, 4 + gpu_below(device, 8));
    return device->first_cycles[lanes->place.sm] + device->now.cycles;
}

static uint64_t read_ns(ptx_warp *lanes) {
    gpu *device = lanes->owner;
    gpu_wait(device, gpu_happens(device, device->late_one_in) ? gpu_below(device, device->most_late_cycles) : 4);
    return gpu_ns(device);
}

static void *locate(ptx_warp *lanes, ptx_access access, uint64_t address, size_t bytes) {
    gpu *device = lanes->owner;
    device->loads += access == PTX_LOAD;
    return gpu_locate(device, address, bytes);
}

bool gpu_continue(gpu_warp *warp, size_t instructions) {
    if (!warp->is_in_block || !ptx_run(&warp->lanes, instructions))
        return !warp->is_in_block;
    if (warp->block == PTX_ENTER)
        gpu_life_of(warp)->entered = warp->device->now;
    if (warp->block == PTX_EXIT)
        gpu_life_of(warp)->left_cycles = warp->device->now.cycles;
    warp->is_in_block = false;
    return true;
}

/* A block that reads a register before it has set it finds noise. */
static void scramble(gpu_warp *warp, size_t first, size_t end) {
    memset(warp->lanes.registers[first], (int)gpu_below(warp->device, 256),
           (end - first) * sizeof *warp->lanes.registers);
}

static void start(gpu_warp *warp, ptx_block block, uint32_t lanes) {
    const gpu_kernel kernel = gpu_life_of(warp)->who.kernel;
    const bool is_lean = kernel == GPU_LEAN || kernel == GPU_LEAN_INNER;
    REQUIRE(!warp->is_in_block && lanes != 0 && (lanes & ~gpu_life_of(warp)->lanes) == 0);
    scramble(warp, PTX_R_TEMPORARIES, PTX_REGISTERS);
    ptx_start(&warp->lanes, ptx_block_program(is_lean ? block + PTX_LEAN_ENTER : block, warp->device->architecture),
              lanes);
    warp->block = block;
    warp->is_in_block = true;
    (void)gpu_continue(warp, warp->pauses ? 0 : SIZE_MAX);
}

void gpu_enter(gpu_warp *warp, gpu *device, gpu_identity who, uint32_t lanes) {
    static const ptx_hooks hooks = {read_cycles, read_ns, locate};
    warp->device = device;
    warp->life = device->lives.count;
    REQUIRE(WCLK_PUSH(device->lives, (gpu_life){.who = who, .entry = device->now, .lanes = lanes}) == WCLK_OK);
    warp->lanes.hooks = &hooks;
    warp->lanes.owner = device;
    warp->lanes.bank = (const char *)&device->bank;
    warp->lanes.bank_bytes = sizeof device->bank;
    warp->lanes.place = (ptx_place){ptx_index_in(device->grid_size, who.block),
                                    device->block_size,
                                    device->grid_size,
                                    who.warp * PTX_LANES,
                                    who.sm,
                                    who.slot,
                                    who.grid_id};
    gpu_enter_in_turn(warp, lanes);
}

void gpu_enter_in_turn(gpu_warp *warp, uint32_t lanes) {
    gpu_life_of(warp)->lanes |= lanes;
    scramble(warp, PTX_R_CURSOR, PTX_R_TEMPORARIES);
    ptx_set(&warp->lanes, PTX_R_STORES, false, lanes);
    ptx_set(&warp->lanes, PTX_R_BANK, offsetof(gpu_bank, control), lanes);
    ptx_set(&warp->lanes, PTX_R_KERNEL, kernel_address(gpu_life_of(warp)->who.kernel), lanes);
    start(warp, PTX_ENTER, lanes);
}

gpu_start gpu_begin(gpu_warp *warp) {
    const uint64_t counter = read_cycles(&warp->lanes);
    return (gpu_start){warp->device->now, counter};
}

static void put(gpu_warp *warp, uint32_t lanes, uint32_t head, uint64_t a, uint64_t b, const gpu_span *span) {
    const uint32_t kind = head & WCLK_KIND_MASK;
    const bool has_value = span && span->has_value;
    const uint32_t wanted = lanes;
    const uint32_t valued = has_value ? (wanted & -wanted) | (wanted & span->value) : 0; /* the first, and some */
    lanes |= kind == WCLK_KIND_SPAN ? warp->bystanders : 0;
    ptx_set(&warp->lanes, PTX_R_A, a, wanted);
    ptx_set(&warp->lanes, PTX_R_B, b, lanes);
    ptx_set(&warp->lanes, PTX_R_HEAD, head, wanted);
    ptx_set(&warp->lanes, PTX_R_HEAD, head + WCLK_KIND_VALUED, valued);
    ptx_set(&warp->lanes, PTX_R_VALUE, has_value ? span->value : 0, valued);
    ptx_set(&warp->lanes, PTX_R_WANTED, false, lanes);
    ptx_set(&warp->lanes, PTX_R_WANTED, true, wanted);
    ptx_set(&warp->lanes, PTX_R_VALUED, false, lanes);
    ptx_set(&warp->lanes, PTX_R_VALUED, true, valued);
    ptx_set(&warp->lanes, PTX_R_IS_SPAN, kind == WCLK_KIND_SPAN, lanes);
    ptx_set(&warp->lanes, PTX_R_IS_ROLE, kind == WCLK_KIND_ROLE, lanes);
    start(warp, PTX_PUT, lanes);
}

static const gpu_span *log_span(gpu_warp *warp, gpu_site site, gpu_instant from, gpu_instant to, bool has_value) {
    gpu *device = warp->device;
    const uint32_t value = has_value ? (uint32_t)wclk_random(&device->random) : 0;
    const gpu_span span = {warp->life, site, from, to, value, has_value, gpu_life_of(warp)->has_moved};
    REQUIRE(WCLK_PUSH(device->spans, span) == WCLK_OK);
    gpu_life_of(warp)->spans++;
    return &device->spans.items[device->spans.count - 1];
}

void gpu_end(gpu_warp *warp, uint32_t lanes, gpu_site site, gpu_start start, bool has_value) {
    const gpu_start end = gpu_begin(warp);
    put(warp, lanes, gpu_site_offset(site) + WCLK_KIND_SPAN, start.counter, end.counter,
        log_span(warp, site, start.instant, end.instant, has_value));
}

void gpu_mark(gpu_warp *warp, uint32_t lanes, bool has_value) {
    gpu *device = warp->device;
    const int lane = __builtin_ctz(lanes);
    gpu_instant at = device->now;
    ptx_start(&warp->lanes, ptx_block_program(PTX_TIMERS, device->architecture), lanes);
    (void)ptx_run(&warp->lanes, SIZE_MAX);
    const uint64_t counter = warp->lanes.registers[PTX_R_A][lane];
    const uint64_t later_cycles = counter - device->first_cycles[warp->lanes.place.sm] - at.cycles;
    at = (gpu_instant){at.cycles + later_cycles, at.fs + (gpu_fs)later_cycles * device->cycle_fs};
    put(warp, lanes, gpu_site_offset(GPU_MARK) + WCLK_KIND_MARK, counter, warp->lanes.registers[PTX_R_B][lane],
        log_span(warp, GPU_MARK, at, at, has_value));
}

void gpu_name_role(gpu_warp *warp, uint32_t lanes, gpu_site role) {
    const uint64_t counter = read_cycles(&warp->lanes);
    gpu_life_of(warp)->role = role;
    put(warp, lanes, gpu_site_offset(role) + WCLK_KIND_ROLE, counter, counter, NULL);
}

void gpu_leave(gpu_warp *warp, uint32_t lanes) {
    gpu_life_of(warp)->exit = warp->device->now;
    start(warp, PTX_EXIT, lanes);
    gpu_life_of(warp)->lanes &= ~lanes;
}

void gpu_move(gpu_warp *warp, uint32_t sm, uint32_t slot) {
    gpu_life_of(warp)->has_moved |= sm != warp->lanes.place.sm;
    warp->lanes.place.sm = sm;
    warp->lanes.place.slot = slot;
}
