/* The library that `warpclock record` has the CUDA driver load into a program. */
#include "agent/baseline.h"
#include "agent/checkup.h"
#include "agent/diagnostics.h"
#include "agent/hooks.h"
#include "agent/kernel_times.h"
#include "agent/process.h"
#include "agent/twins/calls.h"

WCLK_API extern const wclk_agent_link wclk_agent;
const wclk_agent_link wclk_agent = {WCLK_VERSION,
                                    wclk_error_message,
                                    WCLK_TOOLKIT,
                                    agent_count_gpus,
                                    agent_check_gpu,
                                    agent_hooks_load,
                                    agent_process_is_recording,
                                    agent_process_share_context};

/* The driver calls this from within its own initialisation. Whatever happens, the program runs on. */
WCLK_API int InitializeInjection(void);
int InitializeInjection(void) {
    if (!agent_diagnostics_open())
        return 1;
    if (wclk_driver_load() != WCLK_OK || agent_twins_start() != WCLK_OK ||
        agent_hooks_install(agent_hooks_dispatch) != WCLK_OK) {
        agent_report(WCLK_DIAGNOSTIC_CAUSE);
        return 1;
    }
    if ((wclk_settings_import().all_kernels || agent_baseline_is_on()) && agent_kernel_times_start() != WCLK_OK)
        agent_report(WCLK_DIAGNOSTIC_FAILURE);
    agent_process_start();
    return 1;
}
