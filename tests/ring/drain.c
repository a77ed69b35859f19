#include "drain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SECTOR_BYTES = 32, MOST_STRIDE = 3, MOST_PAUSES = 6 };

static void let_warps_run(drain *self) {
    if (self->interruption && self->pauses_before-- == 0) {
        self->interruption();
        self->interruption = NULL;
    }
    for (uint64_t left = self->beside ? gpu_below(self->device, self->most_steps_a_copy + 1) : 0; left > 0; left--)
        (void)program_step(self->beside);
}

typedef struct copy {
    const wclk_device_rows *rows;
    char *to_host; /* one of these two */
    const char *from_host;
    size_t sectors_a_row;
} copy;

static void copy_sector(gpu *device, const copy *job, size_t sector) {
    const wclk_device_rows *rows = job->rows;
    const size_t row = sector / job->sectors_a_row;
    const uint64_t start = rows->address + row * rows->pitch_bytes;
    const uint64_t line = (start / SECTOR_BYTES + sector % job->sectors_a_row) * SECTOR_BYTES;
    const uint64_t from = line > start ? line : start;
    const uint64_t to = line + SECTOR_BYTES < start + rows->row_bytes ? line + SECTOR_BYTES : start + rows->row_bytes;
    const size_t offset = row * rows->row_bytes + (from - start);
    void *memory = gpu_locate(device, from, to - from);
    REQUIRE(memory);
    if (job->to_host)
        memcpy(job->to_host + offset, memory, to - from);
    else
        memcpy(memory, job->from_host + offset, to - from);
}

/* From any sector on, up or down, in one sweep or in several that interleave. */
static wclk_status run_copy(drain *self, copy job) {
    gpu *device = self->device;
    job.sectors_a_row = (job.rows->address % SECTOR_BYTES + job.rows->row_bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
    const size_t sectors = job.sectors_a_row * job.rows->rows;
    REQUIRE(sectors > 0 && job.rows->row_bytes <= job.rows->pitch_bytes);
    const size_t first = gpu_below(device, sectors);
    const size_t stride = 1 + gpu_below(device, MOST_STRIDE);
    const bool goes_down = gpu_happens(device, 2);
    size_t until_pause = 0;
    for (size_t sweep = 0; sweep < stride; sweep++) {
        for (size_t i = sweep; i < sectors; i += stride) {
            if (until_pause-- == 0) {
                let_warps_run(self);
                until_pause = gpu_below(device, 2 * sectors / MOST_PAUSES + 1);
            }
            copy_sector(device, &job, (first + (goes_down ? sectors - i : i)) % sectors);
        }
    }
    return WCLK_OK;
}

static wclk_status read_rows(void *context, void *to, const wclk_device_rows *from) {
    return run_copy(context, (copy){.rows = from, .to_host = to});
}

static wclk_status write_bytes(void *context, uint64_t to, const void *from, size_t bytes) {
    return run_copy(context, (copy){.rows = &(wclk_device_rows){to, bytes, 1, bytes}, .from_host = from});
}

static wclk_status wait_for_copies(void *context) {
    let_warps_run(context);
    return WCLK_OK;
}

static void *allocate(void *context, size_t bytes) {
    (void)context;
    return malloc(bytes);
}

static void release(void *context, void *memory, size_t bytes) {
    (void)context;
    (void)bytes;
    free(memory);
}

static void describe_sites(drain *self) {
    static const uint32_t uses[GPU_KERNELS] = {WCLK_SITE_KERNEL,           WCLK_SITE_KERNEL,
                                               WCLK_SITE_LEAN_KERNEL,      WCLK_SITE_LEAN_KERNEL,
                                               WCLK_SITE_HISTOGRAM_KERNEL, WCLK_SITE_FLIGHT_KERNEL};
    char signature[64];
    for (uint32_t kernel = 0; kernel < GPU_KERNELS; kernel++) {
        (void)snprintf(signature, sizeof signature, "void %s()", gpu_kernel_names[kernel]);
        const wclk_site site = {DRAIN_MODULE,  gpu_kernel_offset(kernel), uses[kernel], kernel + 1, signature,
                                .file = "k.cu"};
        REQUIRE(wclk_sites_describe(&self->decoder.sites, &site) == WCLK_OK);
        self->device->bank.kernels[kernel].word = wclk_kernel_word(kernel + 1);
    }
    for (uint32_t marker = GPU_SPAN; marker < GPU_SITES; marker++) {
        const wclk_site site = {DRAIN_MODULE, gpu_site_offset(marker), WCLK_SITE_MARKER,
                                100 + marker, gpu_site_names[marker],  .file = "k.cu"};
        REQUIRE(wclk_sites_describe(&self->decoder.sites, &site) == WCLK_OK);
    }
}

drain *drain_new(gpu *device) {
    drain *self = calloc(1, sizeof *self);
    REQUIRE(self);
    self->device = device;
    self->threads = 1;
    self->most_steps_a_copy = 4;
    decoded_init(&self->all);
    const wclk_timers timers = {device->tick_ns, device->cycle_fs};
    const wclk_device_io io = {self, read_rows, write_bytes, wait_for_copies, allocate, release};
    REQUIRE(wclk_decoder_open(&self->decoder, &self->all.catalog, self->all.device, GPU_SMS, &timers, gpu_ns(device),
                              &io) == WCLK_OK);
    describe_sites(self);
    gpu_wait(device, 10000);
    return self;
}

void drain_free(drain *self) {
    wclk_decoder_free(&self->decoder);
    decoded_free(&self->all);
    free(self);
}

void drain_add_arena(drain *self, wclk_arena_kind kind, uint64_t bytes) {
    const uint64_t address = gpu_allocate(self->device, wclk_arena_footprint(kind, bytes, GPU_SMS));
    self->all.catalog.devices.items->arena_bytes = bytes;
    REQUIRE(wclk_decoder_add_arena(&self->decoder, kind, bytes, address, &self->device->bank.control) == WCLK_OK);
}

wclk_status drain_try_pass(drain *self, drain_moment moment) {
    wclk_sink sinks[WCLK_MOST_THREADS];
    for (size_t i = 0; i < self->threads; i++)
        sinks[i] = (wclk_sink){&self->all, decoded_take_launch, decoded_take_batch};
    const wclk_decoder_output output = {.sinks = sinks, .sink_count = self->threads, .launches = &self->window};
    const wclk_pass pass = {moment == DRAIN_STILL, moment == DRAIN_FINAL, self->replays};
    program *beside = self->beside;
    self->passes++;
    self->beside = moment == DRAIN_STILL ? NULL : beside;
    const wclk_status copied = wclk_decoder_copy(&self->decoder, gpu_ns(self->device), moment != DRAIN_RUNNING);
    self->beside = beside;
    WCLK_TRY(copied);
    WCLK_TRY(wclk_decoder_decode(&self->decoder, &pass, &output));
    let_warps_run(self);
    gpu_wait(self->device, 2000000 * self->device->tick_ns / self->device->cycle_fs); /* decoding outlasts a tick */
    return wclk_decoder_refill(&self->decoder);
}

void drain_pass(drain *self, drain_moment moment) {
    REQUIRE(drain_try_pass(self, moment) == WCLK_OK);
}

void drain_run(drain *self, const program_plan *plan, drain_pace pace) {
    gpu *device = self->device;
    self->beside = program_new(device, plan);
    for (unsigned held_passes = 0; !program_has_ended(self->beside);) {
        device->hold &= pace.holds;
        const bool is_held = !program_step(self->beside);
        held_passes = is_held ? held_passes + 1 : 0;
        REQUIRE(held_passes < 100);
        if (!is_held && !gpu_happens(device, pace.pass_one_in))
            continue;
        drain_pass(self,
                   program_is_between_launches(self->beside) && gpu_happens(device, 4) ? DRAIN_STILL : DRAIN_RUNNING);
        device->hold = self->decoder.is_low;
    }
    program_free(self->beside);
    self->beside = NULL;
    drain_pass(self, DRAIN_STILL);
}

wclk_status drain_bins(drain *self, const wclk_bins_image *image) {
    const wclk_bins_output output = {&self->all, decoded_take_section, decoded_take_kernel, &self->window};
    return wclk_decode_bins(&self->decoder, image, &output);
}
