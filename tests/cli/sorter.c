/* The external sort, with runs short enough that a few thousand records reach the file. */
#include "query/sorter.h"

#include "unit.h"

#include <stdlib.h>
#include <string.h>

static int rising(const void *left, const void *right) {
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

static wclk_status expect_next(void *context, const void *record) {
    const uint64_t **next = context;
    EXPECT(*(*next)++ == *(const uint64_t *)record);
    return WCLK_OK;
}

START_TEST(any_number_of_runs_sorts_as_qsort_does)
{
    static const size_t counts[] = {0, 1, 255, 256, 257, 512, 600, 601, 5000};
    static const size_t runs[] = {1, 7, 256, 600};
    static uint64_t numbers[5000];
    uint64_t seed = 1;
    for (size_t trial = 0; trial < WCLK_COUNT(counts) * WCLK_COUNT(runs); trial++) {
        size_t count = counts[trial / WCLK_COUNT(runs)];
        wclk_sorter sorter = {sizeof *numbers, runs[trial % WCLK_COUNT(runs)], .order = rising};
        for (size_t i = 0; i < count; i++) {
            numbers[i] = wclk_random(&seed) % 3000;
            EXPECT_OK(wclk_sorter_add(&sorter, &numbers[i]));
        }
        qsort(numbers, count, sizeof *numbers, rising);
        const uint64_t *next = numbers;
        EXPECT_OK(wclk_sorter_drain(&sorter, expect_next, &next));
        EXPECT(next == numbers + count);
        wclk_sorter_free(&sorter);
    }
}
END_TEST

START_TEST(a_folder_is_needed_only_past_one_run_and_is_named_if_missing)
{
    EXPECT(setenv("TMPDIR", "absent", 1) == 0);
    wclk_sorter sorter = {sizeof(uint64_t), 1, .order = rising};
    EXPECT_OK(wclk_sorter_add(&sorter, &(uint64_t){1}));
    EXPECT(wclk_sorter_add(&sorter, &(uint64_t){2}) == WCLK_ERR_IO && strstr(wclk_error_message(), "absent"));
    wclk_sorter_free(&sorter);
}
END_TEST

WCLK_TESTS(any_number_of_runs_sorts_as_qsort_does, a_folder_is_needed_only_past_one_run_and_is_named_if_missing)
