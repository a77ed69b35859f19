#include "core/kernel_code.h"

#include "unit.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const int architectures[] = {ARCHITECTURES};

typedef struct module {
    wclk_cubin *cubin;
    wclk_kernel_codes codes;
} module;

static module load(const char *variant, int sm) {
    static unsigned char bytes[1 << 20];
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, CUBINS "/%s.%d.cubin", variant, sm);
    FILE *file = fopen(path, "re");
    ck_assert_ptr_nonnull(file);
    const size_t count = fread(bytes, 1, sizeof bytes, file);
    EXPECT(fclose(file) == 0 && count < sizeof bytes);
    module made = {0};
    EXPECT_OK(wclk_cubin_open(&made.cubin, (wclk_cubin_bytes){bytes, count}));
    EXPECT_OK(wclk_kernel_codes_read(&made.codes, made.cubin));
    return made;
}

static void unload(module *loaded) {
    wclk_kernel_codes_free(&loaded->codes);
    wclk_cubin_close(loaded->cubin);
}

/* As the recorder finds it: by its place in the constant bank. `function` is mangled, without its "_Z". */
static const wclk_kernel_code *code_in(const module *loaded, const char *function) {
    char name[128];
    (void)snprintf(name, sizeof name, "_ZZ%sE" WCLK_KERNEL_SYMBOL_END, function);
    const wclk_cubin_symbol *site = wclk_cubin_find(loaded->cubin, name);
    ck_assert_msg(site, "there is no %s", name);
    const uint16_t offset = (uint16_t)(site->offset - loaded->codes.control_offset);
    const wclk_kernel_code *code = wclk_kernel_code_at(&loaded->codes, offset);
    ck_assert_ptr_nonnull(code);
    return code;
}

static void expect_against_plain(const char *variant, const char *function, bool is_same) {
    for (size_t i = 0; i < WCLK_COUNT(architectures); i++) {
        module plain = load("plain", architectures[i]);
        module other = load(variant, architectures[i]);
        const wclk_kernel_code *a = code_in(&plain, function);
        const wclk_kernel_code *b = code_in(&other, function);
        ck_assert_msg(wclk_kernel_code_is_same(a, b) == is_same && wclk_kernel_code_is_same(b, a) == is_same,
                      "%s, %s, sm_%d: expected it to be %s", function, variant, architectures[i],
                      is_same ? "the same" : "different");
        EXPECT(is_same || wclk_kernel_code_hash(a) != wclk_kernel_code_hash(b));
        unload(&plain);
        unload(&other);
    }
}

START_TEST(a_kernel_is_the_same_wherever_its_markers_and_constants_lie)
{
    static const char *const functions[] = {"6steadyPi", "5waitsILi2EEvv", "6scalesPd", "7inlinedv", "5callsv"};
    for (size_t i = 0; i < WCLK_COUNT(functions); i++)
        expect_against_plain("shifted", functions[i], true);
}
END_TEST

START_TEST(a_change_to_other_kernels_leaves_it_the_same)
{
    expect_against_plain("longer", "6steadyPi", true);
    expect_against_plain("longer", "16inlined_steadilyv", true);
}
END_TEST

START_TEST(another_immediate_or_literal_makes_another_kernel)
{
    expect_against_plain("longer", "5waitsILi2EEvv", false);
    expect_against_plain("longer", "6scalesPd", false);
}
END_TEST

START_TEST(a_change_to_its_caller_or_its_callee_makes_another_kernel)
{
    expect_against_plain("longer", "7inlinedv", false);
    expect_against_plain("longer", "5callsv", false);
}
END_TEST

static bool are_namesakes_the_same(const module *linked, const char *function) {
    const wclk_kernel_code *second = code_in(linked, function);
    const wclk_kernel_code *first = linked->codes.all.items;
    while (strcmp(first->site->name, second->site->name) != 0)
        first++;
    EXPECT(first != second);
    const bool is_same = wclk_kernel_code_is_same(first, second);
    EXPECT(is_same || wclk_kernel_code_hash(first) != wclk_kernel_code_hash(second));
    return is_same;
}

START_TEST(static_kernels_that_are_linked_together_go_by_their_own_code)
{
    module linked = load("linked", 90);
    EXPECT(are_namesakes_the_same(&linked, "5alikePi"));
    EXPECT(!are_namesakes_the_same(&linked, "6unlikePi"));
    unload(&linked);
}
END_TEST

WCLK_TESTS(static_kernels_that_are_linked_together_go_by_their_own_code,
           a_kernel_is_the_same_wherever_its_markers_and_constants_lie, a_change_to_other_kernels_leaves_it_the_same,
           another_immediate_or_literal_makes_another_kernel, a_change_to_its_caller_or_its_callee_makes_another_kernel)
