/* Any bytes, as an image: PTX, a fatbin, or a cubin with line tables. Each kernel that is found is rewritten. */
#include "rewrite/image.h"
#include "rewrite/rewrite.h"

#include <stdlib.h>

static uint64_t locate(void *context, const char *variable) {
    (void)context;
    return strlen(variable);
}

static void rewrite(const wclk_ptx *ptx, const wclk_declaration *kernel, const wclk_plan *plan, uint32_t lean_for) {
    char *symbol = strndup(kernel->name.start, wclk_substring_bytes(kernel->name));
    wclk_twin_text twin;
    if (!symbol)
        return;
    const wclk_status status =
        wclk_rewrite(ptx, &(wclk_rewrite_request){plan, symbol, symbol, 32, locate, NULL, 0, lean_for}, &twin);
    if ((status == WCLK_OK) != (twin.ptx != NULL))
        abort();
    wclk_twin_text_free(&twin);
    free(symbol);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static const wclk_plan everything = {true, true, true, 1, {{"range", "lines.cu", 11, 22}}};
    static const wclk_plan nothing;
    wclk_ptx ptx;
    if (wclk_image_read(&ptx, (wclk_cubin_bytes){bytes, count}, (wclk_image_target){90, 90}) == WCLK_OK)
        for (size_t i = 0; i < ptx.declarations.count; i++)
            if (ptx.declarations.items[i].kind == WCLK_DECLARES_KERNEL) {
                rewrite(&ptx, &ptx.declarations.items[i], &everything, 0);
                rewrite(&ptx, &ptx.declarations.items[i], &nothing, 1);
            }
    wclk_ptx_free(&ptx);
    return 0;
}
