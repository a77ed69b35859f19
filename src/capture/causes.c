#include "capture/causes.h"

#include <inttypes.h>
#include <link.h>
#include <string.h>

wclk_status wclk_blame_missing_code(uint32_t compute_capability) {
    return wclk_fail(WCLK_ERR_EMPTY, "the program has no code that this GPU can run. Build it with -arch=sm_%u",
                     compute_capability);
}

wclk_status wclk_blame_failed_launch(const char *error) {
    return wclk_fail(WCLK_ERR_EMPTY,
                     "a kernel launch failed: %s. Check its grid, block and shared memory, and call cudaGetLastError "
                     "after it",
                     error);
}

/* <warpclock/off.h> leaves an ELF note of this name. */
static int find_disabled_note(struct dl_phdr_info *object, size_t size, void *found) {
    static const char name[] = "warpclock-0";
    (void)size;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type == PT_NOTE &&
            memmem((const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz, name, sizeof name)) {
            *(const char **)found = *object->dlpi_name ? object->dlpi_name : "the program";
            return 1;
        }
    }
    return 0;
}

static wclk_status blame_missing_markers(void) {
    const char *disabled = NULL;
    if (dl_iterate_phdr(find_disabled_note, &disabled))
        return wclk_fail(WCLK_ERR_EMPTY, "%s was built with WCLK_DISABLE, which removes the markers. Build it without",
                         disabled);
    return wclk_fail(
        WCLK_NONE_RAN,
        "no instrumented kernel ran. Put WCLK_KERNEL(); at the top of a kernel that the "
        "program launches, and check that the launch succeeds. `warpclock record --auto loops` needs no markers");
}

wclk_status wclk_blame_emptiness(const wclk_capture_filter *choice, uint64_t launches, bool was_paused) {
    if (launches > 0)
        return wclk_fail(WCLK_ERR_EMPTY, "--skip %" PRIu64 " passed over all %" PRIu64 " launches. Skip fewer",
                         choice->skipped_launches, launches);
    if (choice->kernels && *choice->kernels)
        return wclk_fail(WCLK_ERR_EMPTY, "no warp of a kernel that --kernel matches ran. It matches whole names, so "
                                         "'gemm*' is needed for gemm<float>");
    if (was_paused || choice->one_in > 1 || choice->warps != 0)
        return wclk_fail(WCLK_ERR_EMPTY, "no warp that was %s ran an instrumented kernel. Record more of them",
                         was_paused ? "outside a pause" : "sampled");
    return blame_missing_markers();
}
