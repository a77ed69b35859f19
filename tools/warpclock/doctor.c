/* `warpclock doctor`: checks that this machine can record, and measures its timers. */
#include "agent.h"
#include "message.h"
#include "verbs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FMA_CYCLES = 4 }; /* between dependent FMAs, on every GPU from sm_75 on */
/* The markers' own instructions add up to 2%, on Turing. One cycle more for each FMA would add 25%. */
enum { MOST_PERCENT_OFF = 5 };

/* Says whether the known kernel read as it should. */
static bool print_gpu(const wclk_checkup *checkup) {
    const wclk_device *gpu = &checkup->device;
    uint64_t expected = (uint64_t)FMA_CYCLES * checkup->chain_fmas + gpu->floor_cycles;
    bool is_right = (uint64_t)llabs((long long)(checkup->chain_cycles - expected)) * 100 <= MOST_PERCENT_OFF * expected;
    (void)printf("\nGPU %u: %s, sm_%u, %u SMs, %.1f GiB free\n", gpu->ordinal, gpu->name, gpu->compute_capability,
                 gpu->sm_count, (double)checkup->free_bytes / (1 << 30));
    (void)printf("  driver         for CUDA %u.%u\n", gpu->driver_version / 1000, gpu->driver_version % 1000 / 10);
    (void)printf("  build with     -arch=sm_%u\n", gpu->compute_capability);
    (void)printf("  clock          %.0f MHz, measured\n", (double)gpu->clock_mean_hz / 1e6);
    (void)printf("  globaltimer    steps by %u ns\n", gpu->tick_ns);
    (void)printf("  empty section  reads %u cycles\n", gpu->floor_cycles);
    (void)printf("  nested span    adds %u cycles to its parent, and a mark %u\n",
                 gpu->floor_cycles + gpu->span_cost_cycles, gpu->mark_cost_cycles);
    (void)printf("  known kernel   %u dependent FMAs read %" PRIu64 " cycles, and should read %" PRIu64 ": %s\n",
                 checkup->chain_fmas, checkup->chain_cycles, expected, is_right ? "ok" : "WRONG");
    return is_right;
}

static bool check_cupti(const wclk_agent_link *agent) {
    uint32_t version = 0;
    if (agent->check_cupti(&version) != WCLK_OK) {
        cli_say("%s", agent->message());
        return false;
    }
    (void)printf("CUPTI %u, which `warpclock record` needs, loads\n", version);
    return true;
}

static bool check_gpus(const wclk_agent_link *agent) {
    int count = 0;
    if (agent->count_gpus(&count) != WCLK_OK) {
        cli_say("%s", agent->message());
        return false;
    }
    bool is_well = count > 0;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        wclk_checkup checkup = {0};
        if (agent->check_gpu(ordinal, &checkup) != WCLK_OK) {
            cli_say("GPU %d: %s", ordinal, agent->message());
            is_well = false;
        } else if (!print_gpu(&checkup)) {
            cli_say("GPU %d: the known kernel is more than %d%% off. Is another program using the GPU?", ordinal,
                    MOST_PERCENT_OFF);
            is_well = false;
        }
    }
    return is_well;
}

static int run(int count, char **operands) {
    if (count > 0)
        return cli_exit_status(
            wclk_fail(WCLK_ERR_ARGUMENT, "doctor takes no operand, but was given '%s'", operands[0]));
    const wclk_agent_link *agent = NULL;
    wclk_status status = cli_agent_load(&agent);
    if (status != WCLK_OK)
        return cli_exit_status(status);
    (void)printf("warpclock " WCLK_VERSION ", built with the CUDA toolkit %s\n", agent->toolkit);
    bool is_well = check_cupti(agent);
    is_well &= check_gpus(agent);
    return is_well && fflush(stdout) == 0 ? CLI_EXIT_DONE : CLI_EXIT_UNUSABLE;
}

const cli_verb cli_doctor = {
    .name = "doctor",
    .operands = "",
    .summary = "check driver, GPU, toolkit and timers",
    .description =
        "Checks that this machine can record. On each GPU it measures the clock, globaltimer's step and the\n"
        "cost of markers, and times a kernel whose cycles are known. Exits with 2 if anything is amiss.",
    .example = "warpclock doctor",
    .options = (const cli_option[]){{0}},
    .run = run,
};
