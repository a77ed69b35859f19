// One program with markers and without, whose builds differ in time and in made-up resources.
#include "sim.h"

using std::chrono::milliseconds;

#ifdef UNMARKED
#define MARKERS()
enum { NAP_MS = 2, REGISTERS = 32, LOCAL_BYTES = 0 };
#else
#define MARKERS()                                                                                                      \
    WCLK_KERNEL();                                                                                                     \
    WCLK_SCOPE("all")
enum { NAP_MS = 200, REGISTERS = 64, LOCAL_BYTES = 24 };
#endif

__global__ void slowed() {
    MARKERS();
    sim::sleep(milliseconds(NAP_MS));
}

__global__ void quick() {
    MARKERS();
}

// Or the driver would not find the name of a kernel that has it as a template argument.
struct __attribute__((visibility("default"))) functor {
    __device__ void operator()() const { MARKERS(); }
};

template <class Functor>
__global__ void wrapper() {
    Functor()();
}

__global__ void left() {
    functor()();
}

__global__ void right() {
    functor()();
}

static CUresult launch(void (*kernel)(), int registers, int local_bytes = 0) {
    sim::start();
    sim_set_resources(sim::function_of(kernel), registers, local_bytes);
    const CUresult result = sim::try_launch(kernel, {1, 64});
    sim::synchronize();
    return result;
}

static void three_calls() {
    for (int i = 0; i < 3; i++)
        SIM_OK(launch(slowed, REGISTERS, LOCAL_BYTES));
    const int letter = std::getchar();
    std::printf("read %c\n", letter == EOF ? '-' : letter);
}

static void one_more_when_marked() {
    SIM_OK(launch(quick, 16));
    if (LOCAL_BYTES != 0)
        SIM_OK(launch(slowed, 16));
}

static void in_a_functor() {
    SIM_OK(launch(quick, 16));
    SIM_OK(launch(wrapper<functor>, REGISTERS, LOCAL_BYTES));
}

// A graph, so that both are known before either runs.
static void in_either_of_two() {
    CUstream stream = sim::new_stream();
    sim_set_resources(sim::function_of(left), 16, 0);
    sim_set_resources(sim::function_of(right), 32, 0);
    CUgraphExec graph = sim::capture(stream, [=] {
        sim::launch(left, {1, 32, stream});
        sim::launch(right, {1, 32, stream});
    });
    sim::replay(graph, stream);
    sim::synchronize();
}

static void too_many_registers() {
    SIM_EXPECT(launch(slowed, 2000) == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    SIM_EXPECT(sim::try_launch(left, {0, 32}) == CUDA_ERROR_INVALID_VALUE);
    SIM_OK(launch(quick, 16));
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(three_calls), SIM_SCENE(one_more_when_marked), SIM_SCENE(in_a_functor),
                      SIM_SCENE(in_either_of_two), SIM_SCENE(too_many_registers)});
}
