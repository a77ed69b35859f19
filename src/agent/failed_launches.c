#include "agent/failed_launches.h"

#include "agent/diagnostics.h"
#include "agent/kernel_log.h"
#include "agent/process.h"

enum { MOST_NAMED = 32, BLOCK_REGISTERS = 1 << 16, REGISTER_STEP = 8 };

/* Each of an SM's four schedulers has a quarter of the registers, for its share of the block's warps. */
static uint32_t allowed_registers(uint32_t threads) {
    const uint32_t rounded_threads = (threads + 127) / 128 * 128;
    return threads ? BLOCK_REGISTERS / rounded_threads / REGISTER_STEP * REGISTER_STEP : UINT32_MAX;
}

void agent_note_failed_launch(CUresult error, const char *symbol, CUfunction function, wclk_block_size block) {
    static atomic_size_t named;
    const wclk_function known = function ? wclk_function_describe(function, block) : (wclk_function){.symbol = ""};
    const char *text = NULL;
    wclk_session *session = NULL;
    symbol = *known.symbol ? known.symbol : symbol;
    /* After a fault every launch fails, and the recording tells of the fault itself. */
    if (!symbol || named >= MOST_NAMED || wclk_driver_check(error, "a launch") == WCLK_ERR_FAULT ||
        agent_process_session(&session) != WCLK_OK)
        return;
    char *name = agent_readable_name(symbol);
    if (known.registers > allowed_registers(block.threads) && block.threads <= 1024) {
        (void)wclk_fail(WCLK_ERR_CUDA,
                        "%.200s needs %u registers a thread, any markers included, and a block of %u threads may have "
                        "%u. Give it __launch_bounds__(%u), which makes the compiler keep to that",
                        name ? name : symbol, known.registers, block.threads, allowed_registers(block.threads),
                        block.threads);
        agent_report(WCLK_DIAGNOSTIC_CAUSE);
    } else {
        (void)wclk_fail(WCLK_ERR_CUDA, "%.200s: %s", name ? name : symbol,
                        wclk_cu.cuGetErrorString(error, &text) == CUDA_SUCCESS ? text
                                                                               : "its configuration is not valid");
    }
    free(name);
    (void)pthread_mutex_lock(&session->lock);
    const size_t before = session->catalog.diagnostics.count;
    (void)wclk_catalog_add_diagnostic(&session->catalog, "launch_failed", "A launch failed, so it is in no figure. %s.",
                                      wclk_error_message());
    named += session->catalog.diagnostics.count - before;
    (void)wclk_session_flush(session);
    (void)pthread_mutex_unlock(&session->lock);
}
