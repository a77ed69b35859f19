// A module of many kernels, which is loaded once or again and again.
#include "sim.h"

#include <fstream>
#include <iterator>
#include <string>
#include <vector>

constexpr int KERNELS = 128;

template <int Number>
__global__ void work(unsigned load) {
    WCLK_KERNEL();
    WCLK_SCOPE("step", load);
}

static std::string contents_of(const char *path) {
    std::ifstream file(path, std::ios::binary);
    SIM_EXPECT(file.is_open());
    return {std::istreambuf_iterator<char>(file), {}};
}

// The loads take turns at having each of the cubins.
template <int... Numbers>
static void load_and_launch(unsigned loads, const std::vector<std::string> &cubins,
                            std::integer_sequence<int, Numbers...>) {
    void (*const kernels[])(unsigned) = {work<Numbers>...};
    sim::start();
    for (unsigned load = 0; load < loads; load++) {
        if (!cubins.empty())
            sim_set_cubin(sim::this_module(), cubins[load % cubins.size()].data(), cubins[load % cubins.size()].size());
        sim::launch(kernels[load / 2 % sizeof...(Numbers)], {1, 32}, load);
        SIM_OK(cuModuleUnload(sim::this_module()));
    }
}

constexpr auto kernels = std::make_integer_sequence<int, KERNELS>();
constexpr unsigned too_many_loads = WCLK_KERNEL_NUMBERS / KERNELS + 4;

static void once() {
    load_and_launch(1, {}, kernels);
}

static void two_cubins_again_and_again() {
    load_and_launch(too_many_loads, {contents_of(CUBINS "/plain.90.cubin"), contents_of(CUBINS "/longer.90.cubin")},
                    kernels);
}

static void unknown_code_again_and_again() {
    load_and_launch(too_many_loads, {}, kernels);
}

int main(int count, char **arguments) {
    return sim::play(count, arguments,
                     {SIM_SCENE(once), SIM_SCENE(two_cubins_again_and_again), SIM_SCENE(unknown_code_again_and_again)});
}
