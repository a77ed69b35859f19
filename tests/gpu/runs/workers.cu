/* Workers as Python's multiprocessing has them: forked from a parent that never starts CUDA, and gone without running
 * exit's handlers. A Process calls _exit, and a Pool's workers get SIGTERM. */
#include "runs/sizes.h"

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>
#include <warpclock/device.cuh>

__global__ void in_worker() {
    WCLK_KERNEL();
    WCLK_SCOPE("task");
}

static void work(bool is_terminated) {
    for (int i = 0; i < WORKER_LAUNCHES; i++)
        in_worker<<<1, 32 * WORKER_WARPS>>>();
    if (cudaDeviceSynchronize() != cudaSuccess)
        _exit(1);
    if (is_terminated && kill(getpid(), SIGTERM) == 0)
        for (int i = 0; i < 100; i++)
            usleep(100000);
    _exit(0);
}

/* One at a time, so that neither pre-empts the other. */
int main() {
    for (int worker = 0; worker < WORKERS; worker++) {
        const bool is_terminated = worker % 2 != 0;
        const pid_t pid = fork();
        if (pid == 0)
            work(is_terminated);
        int status = 0;
        if (pid < 0 || waitpid(pid, &status, 0) != pid ||
            (is_terminated ? !WIFSIGNALED(status) || WTERMSIG(status) != SIGTERM : status != 0))
            return 1;
    }
    return 0;
}
