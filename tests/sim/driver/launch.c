/* From cuLaunchKernel to a grid in its stream. */
#include "driver/gpu.h"

#include <string.h>

static void run_launch(sim_work *work) {
    const sim_grid *grid = &work->grid;
    CUcontext context = grid->function->module ? grid->function->module->context : NULL;
    if (!context || context->sticky_error != CUDA_SUCCESS)
        return;
    sim_kernel_run run = {.name = grid->function->name,
                          .start_unix_ns = sim_unix_ns(),
                          .grid_id = grid->id,
                          .device = (uint32_t)context->device,
                          .context_id = context->id,
                          .stream_id = work->stream->id,
                          .correlation_id = grid->correlation_id,
                          .grid_size = grid->grid_size,
                          .block_size = grid->block_size};
    sim_run_grid(grid);
    run.end_unix_ns = sim_unix_ns();
    if (context->sticky_error != CUDA_SUCCESS)
        return;
    sim_unlock();
    sim_tell_of_kernel(&run);
    (void)sim_lock();
}

static CUresult launch(const cuLaunchKernel_params *p, uint32_t correlation_id) {
    const uint64_t threads = (uint64_t)p->blockDimX * p->blockDimY * p->blockDimZ;
    CUstream stream = p->hStream;
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    SIM_TRY(sim_find_stream(&stream));
    SIM_TRY(sim_refuse_implicit_capture(stream));
    if (!p->f || !p->f->module || p->f->module->context != stream->context)
        return CUDA_ERROR_INVALID_HANDLE;
    if (threads == 0 || (threads + 31) / 32 > SIM_SLOTS || !p->gridDimX || !p->gridDimY || !p->gridDimZ || p->extra)
        return CUDA_ERROR_INVALID_VALUE;
    if (threads * (uint64_t)p->f->registers > SIM_REGISTERS)
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    sim_work work = {.run = run_launch,
                     .grid = {.function = p->f,
                              .grid_size = {p->gridDimX, p->gridDimY, p->gridDimZ},
                              .block_size = {p->blockDimX, p->blockDimY, p->blockDimZ},
                              .id = ++stream->context->latest_grid_id,
                              .correlation_id = correlation_id}};
    for (size_t i = 0; i < SIM_PARAMETERS && p->f->kernel.parameter_bytes[i] > 0; i++)
        memcpy(work.grid.arguments.value[i], p->kernelParams[i], p->f->kernel.parameter_bytes[i]);
    if (stream->capture)
        sim_add_launch(stream->capture, &work);
    else
        (void)sim_enqueue(stream, &work);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned int gridDimX, unsigned int gridDimY, unsigned int gridDimZ,
                        unsigned int blockDimX, unsigned int blockDimY, unsigned int blockDimZ,
                        unsigned int sharedMemBytes, CUstream hStream, void **kernelParams, void **extra) {
    SIM_RETURN_HOOKED(cuLaunchKernel, launch(&parameters, call.data.correlationId), f, gridDimX, gridDimY, gridDimZ,
                      blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream, kernelParams, extra);
}
