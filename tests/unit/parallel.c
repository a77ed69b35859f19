#include "core/parallel.h"

#include "unit.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static wclk_status count_call(void *item) {
    ++*(int *)item;
    return WCLK_OK;
}

START_TEST(each_run_calls_once_for_each_of_its_items)
{
    wclk_thread_pool *pool = wclk_thread_pool_new();
    uint64_t seed = 1;
    for (int run = 0; run < 200; run++) {
        int calls[WCLK_MOST_THREADS] = {0};
        const size_t count = wclk_random(&seed) % (WCLK_MOST_THREADS + 1);
        EXPECT_OK(wclk_thread_pool_run(pool, count_call, calls, count, sizeof *calls));
        for (size_t i = 0; i < WCLK_MOST_THREADS; i++)
            EXPECT(calls[i] == (i < count));
    }
    wclk_thread_pool_free(pool);
}
END_TEST

static wclk_status fail_unless_zero(void *item) {
    return *(int *)item == 0 ? WCLK_OK : wclk_fail(WCLK_ERR_IO, "item %d", *(int *)item);
}

START_TEST(a_run_gives_its_first_failure_and_the_next_forgets_it)
{
    wclk_thread_pool *pool = wclk_thread_pool_new();
    int items[] = {0, 0, 2, 3};
    EXPECT(wclk_thread_pool_run(pool, fail_unless_zero, items, 4, sizeof *items) == WCLK_ERR_IO);
    EXPECT(strcmp(wclk_error_message(), "item 2") == 0);
    EXPECT_OK(wclk_thread_pool_run(pool, fail_unless_zero, items, 2, sizeof *items));
    wclk_thread_pool_free(pool);
}
END_TEST

START_TEST(a_forked_child_can_run_or_free_its_parents_pool)
{
    wclk_thread_pool *pool = wclk_thread_pool_new();
    int calls[2] = {0};
    EXPECT_OK(wclk_thread_pool_run(pool, count_call, calls, 2, sizeof *calls));
    for (int runs = 0; runs < 2; runs++) {
        const pid_t child = fork();
        if (child == 0) {
            if (runs > 0)
                (void)wclk_thread_pool_run(pool, count_call, calls, 2, sizeof *calls);
            wclk_thread_pool_free(pool);
            _exit(calls[1]);
        }
        int status = 0;
        EXPECT(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 1 + runs);
    }
    wclk_thread_pool_free(pool);
}
END_TEST

WCLK_TESTS(a_forked_child_can_run_or_free_its_parents_pool, each_run_calls_once_for_each_of_its_items,
           a_run_gives_its_first_failure_and_the_next_forgets_it)
