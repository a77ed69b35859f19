// Programs for `record --all-kernels`.
#include "scenes.h"

extern "C" {
#include "records.h"
}

#pragma GCC visibility push(default)
namespace app {
template <int Ms>
__global__ void nap(float *) {
    sim::sleep(std::chrono::milliseconds(Ms));
}
} // namespace app

extern "C" __global__ void f() {}

extern "C" __global__ void marked() {
    WCLK_KERNEL();
    WCLK_SCOPE("inside");
}
#pragma GCC visibility pop

// Loads this program's module with no control symbol, as one without markers has none. It lasts until a reset.
static void load_without_markers() {
    const sim_image image = sim::image_around(nullptr);
    sim::start();
    (void)sim_module_of(&image);
}

// It exits with kernels still running.
static void two_streams() {
    load_without_markers();
    CUstream stream = sim::new_stream();
    CUgraphExec graph = sim::capture(stream, [&] { sim::launch(f, {1, 32, stream}); });
    for (int i = 0; i < 3; i++) {
        sim::launch(app::nap<10>, {1, 32}, nullptr);
        sim::replay(graph, stream);
    }
    SIM_OK(cuGraphExecDestroy(graph));
}

static void with_markers() {
    sim::launch(f, {1, 32});
    sim::launch(marked, {1, 32});
}

static void reset_then_killed() {
    load_without_markers();
    sim::launch(app::nap<10>, {1, 32}, nullptr);
    SIM_OK(cuDevicePrimaryCtxReset(0));
    std::_Exit(0);
}

static void across_a_reset() {
    load_without_markers();
    sim::launch(f, {1, 32});
    SIM_OK(cuDevicePrimaryCtxReset(0));
    load_without_markers();
    sim::launch(app::nap<10>, {1, 32}, nullptr);
}

// More than the agent holds back, with each run of 1,024 in reverse.
static void many_out_of_order() {
    sim::launch(f, {1, 32});
    for (uint64_t i = 0; i < 150 * UINT64_C(1024); i++) {
        make_record(100 + i % 3, 1000 + 10 * (i ^ 1023), 1005 + 10 * (i ^ 1023));
        SIM_EXPECT(i % 100 != 0 || deliver_records());
    }
}

static void without_times() {
    sim::launch(f, {1, 32});
    make_record(100, 0, 0);
    make_record(100, 1000, 0);
}

// As torch.profiler does when it stops.
static void turned_off_by_another_user() {
    sim::launch(f, {1, 32});
    sim::synchronize();
    SIM_EXPECT(stop_records());
    for (int i = 0; i < 3; i++)
        sim::launch(f, {1, 32});
}

// The agent's buffers for CUPTI take 1 MiB. A sanitizer has its own malloc, which this one would hide.
#ifndef SANITIZED
static std::atomic<bool> refuses_buffers;

extern "C" void *__libc_malloc(size_t size);
extern "C" __attribute__((visibility("default"))) void *malloc(size_t size) noexcept {
    return refuses_buffers && size == 1 << 20 ? nullptr : __libc_malloc(size);
}

static void without_buffers() {
    sim::launch(f, {1, 32});
    sim::synchronize();
    SIM_EXPECT(deliver_records());
    refuses_buffers = true;
    for (int i = 0; i < 5; i++)
        make_record(100, 1000, 2000);
    SIM_EXPECT(deliver_records());
    refuses_buffers = false;
}
#else
static void without_buffers() {
    std::puts("sanitized");
}
#endif

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(two_streams), SIM_SCENE(with_markers), SIM_SCENE(reset_then_killed),
                      SIM_SCENE(across_a_reset), SIM_SCENE(many_out_of_order), SIM_SCENE(without_times),
                      SIM_SCENE(turned_off_by_another_user), SIM_SCENE(without_buffers)});
}
