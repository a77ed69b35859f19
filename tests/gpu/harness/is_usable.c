/* Succeeds if there is a GPU whose driver is new enough for the toolkit and for the recorder. Otherwise it says why
 * not, and is skipped or, with WARPCLOCK_REQUIRE_GPU=1, fails. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <warpclock/warpclock.h>

static int report_unusable(const char *reason) {
    const char *require = getenv("WARPCLOCK_REQUIRE_GPU");
    if (require && *require && strcmp(require, "0") != 0) {
        printf("FAIL: WARPCLOCK_REQUIRE_GPU is set, but there is no GPU or its driver is too old: %s\n", reason);
        return 1;
    }
    printf("SKIP: there is no GPU or its driver is too old: %s\n", reason);
    return 77;
}

int main(void) {
    cudaError_t error = cudaFree(NULL);
    if (error != cudaSuccess)
        return report_unusable(cudaGetErrorString(error));

    wclk_recorder *recorder = NULL;
    wclk_recorder_options options = {.size = sizeof options, .path = "is_usable.wclk", .arena_bytes = 1 << 24};
    wclk_status status = wclk_recorder_open(&recorder, &options);
    if (status == WCLK_ERR_NO_GPU)
        return report_unusable(wclk_error_message());
    /* Any other fault is for the tests to find. With no spans, closing writes no file. */
    if (status == WCLK_OK)
        (void)wclk_recorder_close(recorder);
    return 0;
}
