/* Programs that end at once, badly, or with a kernel running. ending.sh runs them. */
#include "runs/work.cuh"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

struct finished;
struct interrupted;
struct never_run;

static void finish_launches() {
    queue_work<finished>(LAUNCHES, PASSES);
    CUDA_OK(cudaDeviceSynchronize());
}

static void await_each_launch() {
    for (int i = 0; i < LAUNCHES; i++) {
        queue_work<finished>(1, PASSES);
        CUDA_OK(cudaDeviceSynchronize());
    }
}

WORKLOAD(an_immediate_exit_keeps_every_launch) {
    finish_launches();
    _exit(0);
}

WORKLOAD(an_abort_keeps_every_launch) {
    finish_launches();
    abort();
}

/* A real fault, which comes again if its handler returns. */
WORKLOAD(a_segfault_keeps_every_launch) {
    static const char read_only[] = "constant";
    char *volatile address = const_cast<char *>(read_only);
    finish_launches();
    *address = 0;
}

/* The signal cuts the pause short. */
WORKLOAD(a_program_does_not_outlive_a_fatal_signal) {
    finish_launches();
    (void)ualarm(10000, 0);
    (void)pause();
    (void)raise(SIGKILL);
}

/* The signal is likely to find the thread inside the driver. */
WORKLOAD(a_signal_amid_launches_ends_the_recording_whole) {
    finish_launches();
    (void)ualarm(100000, 0);
    for (const double end = unix_seconds() + 20; unix_seconds() < end;)
        queue_work<interrupted>(1, 1);
}

WORKLOAD(launches_in_an_exit_handler_are_kept) {
    CUDA_OK(cudaFree(nullptr));
    if (atexit(finish_launches) != 0)
        die("cannot register the handler");
    finish_launches();
}

static void queue_launches() {
    queue_work<finished>(LAUNCHES, PASSES);
}

void before_first_context(const char *workload) {
    if (strstr(workload, "older_than_the_context") && (atexit(queue_launches) != 0 || atexit(finish_launches) != 0))
        die("cannot register the handlers");
}

WORKLOAD(launches_in_handlers_older_than_the_context_are_kept) {
    finish_launches();
}

/* Its reader takes one line. */
WORKLOAD(a_broken_pipe_keeps_every_launch) {
    finish_launches();
    for (int i = 0; i < 500; i++) {
        puts("more");
        usleep(10000);
    }
}

static __global__ void faults_after(unsigned long long ns, int *nowhere) {
    spin_for_ns(ns);
    *nowhere = 1;
}

static void exit_after_the_fault() {
    exit(cudaDeviceSynchronize() == cudaErrorIllegalAddress ? 42 : 1);
}

/* The launches behind the fault are queued before it comes. */
WORKLOAD(a_fault_keeps_what_ended_100_ms_before) {
    preload(faults_after);
    preload(work<never_run>);
    finish_launches();
    faults_after<<<1, 1>>>(100000000, nullptr);
    queue_work<never_run>(7, PASSES);
    exit_after_the_fault();
}

WORKLOAD(a_fault_keeps_all_awaited_launches_but_one) {
    preload(faults_after);
    await_each_launch();
    faults_after<<<1, 1>>>(0, nullptr);
    exit_after_the_fault();
}

/* The program never waits for the device, so only the drain's own pace keeps these. */
WORKLOAD(a_kill_keeps_what_ended_100_ms_before) {
    queue_work<finished>(LAUNCHES, PASSES);
    for (int i = 0; i < 5000 && cudaStreamQuery(nullptr) == cudaErrorNotReady; i++)
        usleep(1000);
    usleep(100000);
    (void)raise(SIGKILL);
}

WORKLOAD(a_kill_keeps_all_awaited_launches_but_one) {
    await_each_launch();
    (void)raise(SIGKILL);
}

__global__ void service(const volatile int *flag) {
    WCLK_KERNEL();
    for (int i = 0; i < SERVICE_SPANS; i++) {
        WCLK_SCOPE("request");
    }
    await_host(flag);
}

WORKLOAD(an_exit_does_not_wait_for_a_service_kernel) {
    volatile int *flag = new_flag();
    finish_launches();
    service<<<1, 32, 0, new_stream()>>>(flag);
    CUDA_OK(cudaGetLastError());
    note("exit began", unix_seconds());
    exit(0);
}

/* Makes the file `halfway`, and goes on once there is a file `go`. look.sh runs it. */
WORKLOAD(a_program_goes_on_after_it_was_looked_at) {
    finish_launches();
    FILE *file = fopen("halfway", "w");
    if (!file || fclose(file) != 0)
        die("cannot make the file halfway");
    for (int i = 0; i < 1000 && access("go", F_OK) != 0; i++)
        usleep(10000);
    finish_launches();
}
