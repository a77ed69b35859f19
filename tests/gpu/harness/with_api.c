/* The program that records itself, into run.wclk. */
#include "harness/workload.h"

#include <stdlib.h>
#include <warpclock/warpclock.h>

static wclk_recorder *recorder;

static void require_ok(wclk_status status, const char *call) {
    if (status != WCLK_OK)
        die("%s: expected WCLK_OK, got status %d: %s", call, (int)status, wclk_error_message());
}

static uint64_t setting(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 0) : 0;
}

void api_open(void) {
    wclk_recorder_options options = {.size = sizeof options,
                                     .path = "run.wclk",
                                     .arena_bytes = setting("ARENA_BYTES"),
                                     .sample_one_in = (uint32_t)setting("API_SAMPLE_ONE_IN"),
                                     .warp_mask = (uint32_t)setting("API_WARP_MASK"),
                                     .flags = setting("API_FLAGS")};
    require_ok(wclk_recorder_open(&recorder, &options), "wclk_recorder_open");
}

void api_attach_module(CUmodule module) {
    require_ok(wclk_recorder_attach_module(recorder, module), "wclk_recorder_attach_module");
}

void api_drain(void) {
    require_ok(wclk_recorder_drain(recorder), "wclk_recorder_drain");
}

void api_pause(void) {
    require_ok(wclk_recorder_pause(recorder), "wclk_recorder_pause");
}

void api_resume(void) {
    require_ok(wclk_recorder_resume(recorder), "wclk_recorder_resume");
}

void ask_for_snapshot(void) {
    require_ok(wclk_recorder_snapshot(recorder), "wclk_recorder_snapshot");
}

void api_close(void) {
    require_ok(wclk_recorder_close(recorder), "wclk_recorder_close");
    recorder = NULL;
}
