/* bench_rewrite CUBIN KERNEL: prints the milliseconds from an sm_90 image to the text of a twin with
 * `--auto loops,waits`: the median of several runs. */
#include "rewrite/rewrite.h"
#include "core/order.h"
#include "rewrite/image.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 11 };

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static uint64_t locate(void *context, const char *variable) {
    (void)context;
    (void)variable;
    return 1;
}

static wclk_status rewrite(wclk_cubin_bytes image, const char *kernel) {
    static const wclk_plan plan = {.has_lifetimes = true, .has_loops = true, .has_waits = true};
    const wclk_rewrite_request request = {.plan = &plan, .symbol = kernel, .signature = kernel, .locate = locate};
    wclk_twin_text twin = {0};
    wclk_ptx ptx;
    wclk_status status = wclk_image_read(&ptx, image, (wclk_image_target){90, 90});
    if (status == WCLK_OK)
        status = wclk_rewrite(&ptx, &request, &twin);
    wclk_twin_text_free(&twin);
    wclk_ptx_free(&ptx);
    return status;
}

static int by_time(const void *a, const void *b) {
    WCLK_ORDER_BY(*(const double *)a, *(const double *)b);
    return 0;
}

int main(int count, char **arguments) {
    static unsigned char bytes[1 << 26];
    FILE *file = count == 3 ? fopen(arguments[1], "re") : NULL;
    if (!file) {
        (void)fputs("usage: bench_rewrite CUBIN KERNEL\n", stderr);
        return 2;
    }
    const wclk_cubin_bytes image = {bytes, fread(bytes, 1, sizeof bytes, file)};
    (void)fclose(file);
    double times_ms[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        const double start_ms = now_ms();
        if (rewrite(image, arguments[2]) != WCLK_OK) {
            (void)fprintf(stderr, "%s\n", wclk_error_message());
            return 1;
        }
        times_ms[i] = now_ms() - start_ms;
    }
    qsort(times_ms, RUNS, sizeof *times_ms, by_time);
    (void)printf("%f\n", times_ms[RUNS / 2]);
    return 0;
}
