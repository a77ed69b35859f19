/* Kernels from several files and libraries. Built with and without -rdc. */
#include "launch/launches.cuh"

#include <dlfcn.h>

struct first_file;

extern "C" cudaError_t launch_from_linked_library(unsigned *tickets);

WORKLOAD(two_files_and_a_linked_library_are_recorded) {
    launch_counted<first_file>();
    launch_from_second_file();
    CUDA_OK(launch_from_linked_library(new_tickets()));
}

static void *run_loaded_library(unsigned *tickets) {
    void *library = dlopen(beside_program(LOADED_LIBRARY), RTLD_NOW);
    void *entry = library ? dlsym(library, "launch_from_loaded_library") : nullptr;
    if (!entry)
        die("%s", dlerror());
    CUDA_OK(reinterpret_cast<decltype(&launch_from_linked_library)>(entry)(tickets));
    return library;
}

WORKLOAD(a_library_loaded_late_is_recorded) {
    run_loaded_library(new_tickets());
}

WORKLOAD(a_closed_library_keeps_its_spans) {
    unsigned *tickets = new_tickets();
    for (int round = 0; round < 2; round++) {
        dlclose(run_loaded_library(tickets));
        if (dlopen(beside_program(LOADED_LIBRARY), RTLD_NOW | RTLD_NOLOAD))
            die("the library is still loaded after dlclose, so this case shows nothing");
    }
}

#ifdef __CUDACC_RDC__
__global__ void calls_across_files(unsigned *tickets) {
    WCLK_KERNEL();
    count_in_second_file(WCLK_CTX(), tickets);
}

WORKLOAD(a_helper_in_another_file_is_recorded) {
    unsigned *tickets = new_tickets();
    for (int i = 0; i < LAUNCHES; i++)
        calls_across_files<<<BLOCKS, THREADS>>>(tickets);
}
#endif
