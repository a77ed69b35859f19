/* In each of these, warp 3 of block 17 goes wrong in the fourth round. hangs.sh runs them. */
#include "harness/timers.cuh"
#include "harness/workload.h"

#include <cassert>
#include <cstdlib>
#include <unistd.h>
#include <warpclock/device.cuh>

constexpr int BLOCKS = 64;
constexpr int THREADS = 256;
constexpr unsigned long long HANG_NS = 6000000000;

static __device__ bool is_culprit(int round) {
    return round == 3 && blockIdx.x == 17 && threadIdx.x / 32 == 3;
}

#if __CUDA_ARCH__ >= 800
/* One for each warp, with one arrival a phase. */
class Mbarrier {
  public:
    __device__ Mbarrier() {
        __shared__ unsigned long long states[THREADS / 32];
        address = static_cast<unsigned>(__cvta_generic_to_shared(&states[threadIdx.x / 32]));
        if (threadIdx.x % 32 == 0)
            asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(address) : "memory");
        __syncwarp();
    }
    __device__ void arrive() const {
        if (threadIdx.x % 32 == 0)
            asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address) : "memory");
    }
    __device__ bool has_passed(int round) const {
        unsigned done = 0;
        asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(address), "r"(round % 2)
                     : "memory");
        return done != 0;
    }

  private:
    unsigned address;
};
#else
struct Mbarrier { /* never launched */
    __device__ void arrive() const {}
    __device__ bool has_passed(int) const { return true; }
};
#endif

__global__ void loses_an_arrival(unsigned long long hang_ns) {
    WCLK_KERNEL();
    const Mbarrier full;
    const unsigned long long deadline_ns = now_ns() + hang_ns;
    for (int round = 0; round < 8; round++) {
        if (!is_culprit(round))
            full.arrive();
        {
            WCLK_SCOPE("wait full", round);
            while (__any_sync(~0U, !full.has_passed(round) && now_ns() < deadline_ns)) {
            }
        }
        WCLK_SCOPE("barrier");
        __syncthreads();
    }
}

static void hang_for(unsigned long long ns) {
    if (device_attribute(cudaDevAttrComputeCapabilityMajor) < 8)
        skip("this GPU has no mbarrier");
    loses_an_arrival<<<BLOCKS, THREADS>>>(ns);
}

WORKLOAD(an_arrival_is_lost) {
    hang_for(HANG_NS);
}

/* cudaFree keeps the drain out of the driver. */
WORKLOAD(a_hang_is_awaited_in_cuda_free) {
    void *memory = device_zeros(1);
    hang_for(2 * HANG_NS);
    CUDA_OK(cudaFree(memory));
}

WORKLOAD(a_hang_is_looked_at) {
    hang_for(HANG_NS / 4);
    usleep(300000);
    ask_for_snapshot();
}

enum class Fault { store, load, trap, assertion };

/* The others go on through the same sections, each block in step, until the fault stops them. */
__global__ void faults(Fault fault, volatile int *cells, volatile int *wild) {
    WCLK_KERNEL();
    const unsigned long long deadline_ns = now_ns() + HANG_NS;
    for (int round = 0; __syncthreads_and(now_ns() < deadline_ns); round++) {
        {
            WCLK_SCOPE("work");
            spin_for_cycles(2000);
        }
        __syncthreads();
        WCLK_SCOPE("store", round);
        if (is_culprit(round) && fault == Fault::trap)
            __trap();
        assert(!is_culprit(round) || fault != Fault::assertion || threadIdx.x % 32 != 0);
        volatile int *cell = is_culprit(round) ? wild : &cells[threadIdx.x];
        *(fault == Fault::store ? cell : cells) = fault == Fault::load ? *cell : round;
    }
}

static void exit_after_the_fault() {
    exit(cudaDeviceSynchronize() != cudaSuccess ? 42 : 1);
}

static void run_into(Fault fault, int *wild = nullptr) {
    int *cells = static_cast<int *>(device_zeros(THREADS * sizeof(int)));
    faults<<<BLOCKS, THREADS>>>(fault, cells, wild ? wild : cells + (1LL << 40));
    exit_after_the_fault();
}

WORKLOAD(a_store_is_out_of_bounds) {
    run_into(Fault::store);
}

__global__ void takes_the_arena() {
    WCLK_KERNEL();
}

/* Among other memory, an address takes longer to be found bad. */
WORKLOAD(a_store_hits_freed_memory) {
    const size_t bytes = 256 << 20;
    takes_the_arena<<<1, 32>>>();
    int *freed = static_cast<int *>(device_zeros(bytes));
    CUDA_OK(cudaFree(freed));
    run_into(Fault::store, freed + bytes / sizeof(int) / 2);
}

WORKLOAD(a_load_is_out_of_bounds) {
    run_into(Fault::load);
}

WORKLOAD(a_warp_traps) {
    run_into(Fault::trap);
}

WORKLOAD(an_assertion_fails) {
    run_into(Fault::assertion);
}

/* Waves of short warps fill the GPU, so that notices queue for PCIe. */
__global__ void scatters(float *cells, long long wild_index) {
    WCLK_KERNEL();
    auto value = static_cast<float>(threadIdx.x);
    {
        WCLK_SCOPE("work");
        for (int i = 0; i < 200; i++)
            value = value * value + 1;
        WCLK_PIN(value);
    }
    if (threadIdx.x % 3 == 0) {
        WCLK_SCOPE("some lanes");
    }
    __syncthreads();
    WCLK_SCOPE("store");
    cells[is_culprit(3) && threadIdx.x % 32 == 9 ? wild_index : threadIdx.x] = value;
}

WORKLOAD(one_lane_of_a_full_gpu_is_out_of_bounds) {
    scatters<<<4096, THREADS>>>(static_cast<float *>(device_zeros(THREADS * sizeof(float))), 1LL << 34);
    exit_after_the_fault();
}

__global__ void ends_well() {
    WCLK_KERNEL();
    for (int round = 0; round < 10; round++) {
        WCLK_SCOPE("outer");
        WCLK_SCOPE("inner", round);
        if (threadIdx.x % 2 != 0)
            WCLK_MARK("odd lanes");
        __syncwarp();
    }
}

WORKLOAD(flight_keeps_every_span_too) {
    ends_well<<<BLOCKS, THREADS>>>();
    note("spans of each section", BLOCKS * THREADS / 32.0 * 10);
}
