/* Streams that wait for a word in memory. */
#include "driver/gpu.h"

#include <time.h>

static bool is_over(const sim_value_wait *wait) {
    const uint32_t word = __atomic_load_n(wait->word, __ATOMIC_ACQUIRE);
    switch (wait->comparison) {
    case CU_STREAM_WAIT_VALUE_GEQ:
        return (int32_t)(word - wait->value) >= 0;
    case CU_STREAM_WAIT_VALUE_EQ:
        return word == wait->value;
    case CU_STREAM_WAIT_VALUE_AND:
        return (word & wait->value) != 0;
    default:
        return ~(word | wait->value) != 0;
    }
}

static void run_wait(sim_work *work) {
    while (work->stream->context->sticky_error == CUDA_SUCCESS && !is_over(&work->wait)) {
        sim_unlock();
        (void)nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        (void)sim_lock();
    }
}

/* Graphs here hold no waits. */
CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr addr, cuuint32_t value, unsigned int flags) {
    const sim_value_wait wait = {(const uint32_t *)addr, value, flags};
    SIM_LOCK();
    SIM_TRY(sim_find_stream(&stream));
    SIM_TRY(sim_refuse_capture(stream));
    if (flags > CU_STREAM_WAIT_VALUE_NOR || addr % sizeof value ||
        sim_place_of(wait.word, sizeof value) == SIM_PAGEABLE)
        return CUDA_ERROR_INVALID_VALUE;
    (void)sim_enqueue(stream, &(sim_work){.run = run_wait, .wait = wait});
    return CUDA_SUCCESS;
}
