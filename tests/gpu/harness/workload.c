#include "harness/workload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* A workload that hangs must not use up the time limits of the tests that wait for their turn. */
enum { TURN_LIMIT_S = 45 };

void require_runtime_success(cudaError_t error, const char *call, const char *file, int line) {
    if (error != cudaSuccess)
        die("%s:%d: %s: expected cudaSuccess, got %s", file, line, call, cudaGetErrorName(error));
}

void require_driver_success(CUresult error, const char *call, const char *file, int line) {
    if (error != CUDA_SUCCESS)
        die("%s:%d: %s: expected CUDA_SUCCESS, got CUresult %d", file, line, call, (int)error);
}

void *driver_symbol(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *symbol = driver ? dlsym(driver, name) : NULL;
    if (!symbol)
        die("%s", dlerror());
    return symbol;
}

void note(const char *key, double value) {
    FILE *notes = fopen(NOTES_PATH, "a");
    if (!notes || fprintf(notes, "%s\t%.17g\n", key, value) < 0 || fclose(notes) != 0)
        die("cannot write %s", NOTES_PATH);
}

const char *beside_program(const char *name) {
    static char path[PATH_MAX];
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program) ||
        snprintf(path, sizeof path, "%s/%s", dirname(program), name) >= (int)sizeof path)
        die("cannot find the folder of this program");
    return path;
}

void skip(const char *reason) {
    printf("SKIP: %s\n", reason);
    exit(77);
}

void *device_zeros(size_t bytes) {
    void *memory = NULL;
    CUDA_OK(cudaMalloc(&memory, bytes));
    CUDA_OK(cudaMemset(memory, 0, bytes));
    CUDA_OK(cudaDeviceSynchronize());
    return memory;
}

int device_attribute(enum cudaDeviceAttr attribute) {
    int device = 0;
    int value = 0;
    CUDA_OK(cudaGetDevice(&device));
    CUDA_OK(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

WORKLOAD(nothing_is_lost) {}

static void skip_without_gpu(void) {
    int devices = 0;
    cudaError_t error = cudaGetDeviceCount(&devices);
    if (error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary)
        skip("there is no GPU, or no driver for this toolkit");
    CUDA_OK(error);
}

/* Kernels of different processes pre-empt each other, which sets spans aside. Children are part of their parent's turn,
 * so they do not inherit the variable. Returns a descriptor to close, or -1. */
static int wait_for_turn(void) {
    const char *path = getenv("GPU_LOCK");
    if (!path)
        return -1;
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (lock < 0 || flock(lock, LOCK_EX) != 0)
        die("cannot lock %s", path);
    unsetenv("GPU_LOCK");
    return lock;
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    skip_without_gpu();
    if (argc == 1)
        return 0;
    if (before_first_context)
        before_first_context(argv[1]);
    CUDA_OK(cudaFree(NULL));
    int lock = wait_for_turn();
    alarm(TURN_LIMIT_S);
    api_open();
    for (int i = 1; i < argc; i++) {
        printf("run  %s\n", argv[i]);
        case_run(argv[i]);
        CUDA_OK(cudaGetLastError());
        CUDA_OK(cudaDeviceSynchronize());
    }
    if (lock >= 0)
        close(lock);
    api_close();
    return 0;
}
