#include "harness/check.h"
#include "launch/shapes.h"

enum { MOST_LAUNCHES = 2 * REPLAYS, SPANS = LAUNCHES * WARPS };

/* The kernel counted its own launches, so the recording must group its spans as their values do, in the same order. */
static void expect_launches(const char *kernel, uint32_t launches) {
    found_section spans = section(kernel, "launch");
    EXPECT_EQ_MSG((uint64_t)launches * WARPS, spans.info.count, "spans in %s", kernel);
    uint64_t numbers[MOST_LAUNCHES] = {0};
    uint32_t warps[MOST_LAUNCHES] = {0};
    for (walk w = walk_spans(spans); walk_next(&w);) {
        uint32_t launch = w.span.value;
        if (!EXPECT_IN_MSG(0, launches - 1, launch, "a value in %s", kernel))
            continue;
        if (warps[launch])
            EXPECT_EQ_MSG(numbers[launch], w.span.launch, "number of launch %u of %s", launch, kernel);
        numbers[launch] = w.span.launch;
        warps[launch] |= 1U << (w.span.block * (THREADS / 32) + w.span.warp) % 32;
    }
    for (uint32_t launch = 0; launch < launches && spans.info.count; launch++) {
        EXPECT_EQ_MSG((1U << WARPS) - 1, warps[launch], "set of warps in launch %u of %s", launch, kernel);
        if (launch)
            EXPECT_IN_MSG(numbers[launch - 1] + 1, totals().launches - 1, numbers[launch], "number of launch %u of %s",
                          launch, kernel);
    }
}

#define CHECK_LAUNCHES(name, kernel, launches)                                                                         \
    CHECK(name) {                                                                                                      \
        expect_launches(kernel, launches);                                                                             \
    }

CHECK_LAUNCHES(chevrons_are_recorded, "counted<chevrons>", LAUNCHES)
CHECK_LAUNCHES(cudaLaunchKernel_is_recorded, "counted<runtime_call>", LAUNCHES)
CHECK_LAUNCHES(cudaLaunchKernelEx_is_recorded, "counted<runtime_ex>", LAUNCHES)
CHECK_LAUNCHES(cudaLaunchCooperativeKernel_is_recorded, "counted<runtime_cooperative>", LAUNCHES)
CHECK_LAUNCHES(cuLaunchKernel_is_recorded, "counted<driver_call>", LAUNCHES)
CHECK_LAUNCHES(cuLaunchKernelEx_is_recorded, "counted<driver_ex>", LAUNCHES)
CHECK_LAUNCHES(cuLaunchCooperativeKernel_is_recorded, "counted<driver_cooperative>", LAUNCHES)
CHECK_LAUNCHES(per_thread_default_stream_is_recorded, "counted<per_thread_stream>", LAUNCHES)
CHECK_LAUNCHES(replays_of_a_captured_graph_are_told_apart, "counted<captured>", 2 * REPLAYS)
CHECK_LAUNCHES(replays_of_a_hand_built_graph_are_told_apart, "counted<hand_built>", REPLAYS)
CHECK_LAUNCHES(a_child_graph_is_recorded, "counted<in_child_graph>", LAUNCHES)
CHECK_LAUNCHES(a_library_loaded_late_is_recorded, "counted<loaded_library>", LAUNCHES)
CHECK_LAUNCHES(a_closed_library_keeps_its_spans, "counted<loaded_library>", 2 * LAUNCHES)
CHECK_LAUNCHES(a_helper_in_another_file_is_recorded, "calls_across_files", LAUNCHES)
CHECK_LAUNCHES(an_nvrtc_module_is_recorded, "jitted_one", LAUNCHES)
CHECK_LAUNCHES(an_unloaded_culibrary_keeps_its_spans, "jitted_one", LAUNCHES)
CHECK_LAUNCHES(a_failing_program_is_recorded, "counted<failing>", LAUNCHES)
CHECK_LAUNCHES(a_fork_without_exec_adds_nothing, "counted<in_parent>", LAUNCHES)

CHECK(launches_from_many_threads_are_recorded) {
    EXPECT_COUNT((uint64_t)HOST_THREADS * REPLAYS * WARPS, "counted<many_threads>", "launch");
}

static void expect_update(void) {
    expect_launches("counted<before_update>", LAUNCHES);
    expect_launches("counted<update_in_second_file>", LAUNCHES);
}

CHECK(a_node_set_to_another_modules_kernel_is_recorded) {
    expect_update();
}

CHECK(a_graph_updated_to_another_modules_kernel_is_recorded) {
    expect_update();
}

CHECK(two_files_and_a_linked_library_are_recorded) {
    expect_launches("counted<first_file>", LAUNCHES);
    expect_launches("counted<second_file>", LAUNCHES);
    expect_launches("counted<linked_library>", LAUNCHES);
}

CHECK(unloaded_modules_keep_their_own_names) {
    expect_launches("jitted_one", LAUNCHES);
    expect_launches("jitted_two", LAUNCHES);
}

CHECK(work_on_both_sides_of_a_reset_is_recorded) {
    expect_launches("counted<before_reset>", LAUNCHES);
    expect_launches("counted<after_reset>", LAUNCHES);
}

CHECK(exit_waits_for_kernels_in_flight) {
    EXPECT_EQ(0, noted("finished before exit"));
    expect_launches("counted<in_flight>", LAUNCHES);
}

static uint64_t devices_that_ran(const char *kernel) {
    uint64_t set = 0;
    for (walk w = walk_spans(section(kernel, "launch")); walk_next(&w);)
        set |= 1ULL << w.span.device % 64;
    return set;
}

static void expect_runs(const char *kernel, uint64_t runs) {
    EXPECT_COUNT(runs * SPANS, kernel, "launch");
    EXPECT_EQ_MSG(runs, __builtin_popcountll(devices_that_ran(kernel)), "devices that ran %s", kernel);
}

CHECK(children_are_recorded_alone_and_two_at_once) {
    expect_runs("counted<in_parent>", 1);
    expect_runs("counted<in_child>", 3);
    EXPECT_EQ(4UL * LAUNCHES, totals().launches);
}

CHECK(a_shell_scripts_programs_are_recorded) {
    expect_runs("counted<in_child>", 2);
}

CHECK(two_contexts_on_one_gpu_are_recorded) {
    expect_launches("counted<first_context>", LAUNCHES);
    expect_launches("counted<second_context>", LAUNCHES);
    EXPECT_EQ(0, devices_that_ran("counted<first_context>") & devices_that_ran("counted<second_context>"));
}

CHECK(a_cukernel_in_another_contexts_stream_is_recorded) {
    expect_launches("counted<streams_context>", LAUNCHES);
    expect_launches("counted<first_context>", LAUNCHES);
    EXPECT_EQ(0, devices_that_ran("counted<streams_context>") & devices_that_ran("counted<first_context>"));
}

CHECK(every_gpu_is_recorded) {
    expect_runs("counted<every_gpu>", (uint64_t)noted("devices"));
}

CHECK(a_second_recorder_is_refused) {
    EXPECT_EQ(WCLK_ERR_BUSY, noted("second open"));
    EXPECT_EQ(0, noted("second recorder exists"));
}

CHECK(a_recorder_holds_only_what_ran_while_it_was_open) {
    EXPECT_EQ(SPANS, noted("spans of the first recorder"));
    EXPECT_EQ(2UL * SPANS, noted("spans of the default recorder"));
    expect_launches("counted<after_reopening>", LAUNCHES);
    EXPECT_EQ(SPANS, totals().spans);
}

CHECK(a_graph_may_run_during_and_after_a_close) {
    EXPECT_COUNT(1, "lingers", "linger");
}

CHECK(a_recorder_may_open_while_other_threads_launch) {
    EXPECT_COUNT(1, "follows_open", "once");
}

CHECK(calls_leave_the_context_and_the_last_error_alone) {
    EXPECT_IN(1, 999, noted("planted error"));
    EXPECT_EQ(noted("planted error"), noted("last error after open"));
    EXPECT_EQ(noted("planted error"), noted("last error after drain"));
    EXPECT_EQ(noted("planted error"), noted("last error after close"));
    EXPECT_EQ(1, noted("same context after open"));
    EXPECT_EQ(1, noted("no context after drain"));
    EXPECT_EQ(1, noted("same context after close"));
}
