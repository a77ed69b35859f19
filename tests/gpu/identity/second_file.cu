/* It reaches the header by another path, and has other markers before the header's. */
#include "../identity/wait.cuh"

__global__ void takes_the_first_sites() {
    WCLK_KERNEL();
    WCLK_MARK("one");
    WCLK_MARK("two");
}

#define OWN_CYCLES LONG_CYCLES
#include "../identity/twice.cuh"

void launch_second_files_alike() {
    alike<<<1, 32>>>();
}

void launch_second_files_unlike() {
    unlike<<<1, 32>>>();
}
