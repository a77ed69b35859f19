// A module of 32 kernels, which is loaded once or again and again.
#include "sim.h"

template <int Number>
__global__ void work(unsigned load) {
    WCLK_KERNEL();
    WCLK_SCOPE("step", load);
}

template <int... Numbers>
static void load_and_launch(unsigned loads, std::integer_sequence<int, Numbers...>) {
    void (*const kernels[])(unsigned) = {work<Numbers>...};
    for (unsigned load = 0; load < loads; load++) {
        sim::launch(kernels[load % sizeof...(Numbers)], {1, 32}, load);
        SIM_OK(cuModuleUnload(sim::this_module()));
    }
}

static void once() {
    load_and_launch(1, std::make_integer_sequence<int, 32>());
}

static void past_the_limit_of_kernels() {
    load_and_launch(1040, std::make_integer_sequence<int, 32>());
}

int main(int count, char **arguments) {
    return sim::play(count, arguments, {SIM_SCENE(once), SIM_SCENE(past_the_limit_of_kernels)});
}
