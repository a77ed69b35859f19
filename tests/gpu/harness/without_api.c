/* The program that `warpclock record` runs: it links nothing of warpclock. */
#include "harness/workload.h"

#include <signal.h>

void api_open(void) {}
void api_attach_module(CUmodule module) {
    (void)module;
}
void api_drain(void) {}
void api_pause(void) {}
void api_resume(void) {}
void api_close(void) {}

void ask_for_snapshot(void) {
    (void)raise(SIGUSR1);
}
