/* What a test may choose through the environment. */
#include "driver/gpu.h"

#include <stdlib.h>

#define TEXT(value) #value
#define TEXT_OF(macro) TEXT(macro)

static sim_setup setup;

static const char *setting(const char *name, const char *otherwise) {
    const char *text = getenv(name);
    return text ? text : otherwise;
}

static void read_settings(void) {
    setup = (sim_setup){.gpus = (int)strtol(setting("WARPCLOCK_SIM_GPUS", "1"), NULL, 10),
                        .memory_bytes = strtoull(setting("WARPCLOCK_SIM_MEMORY_MIB", "512"), NULL, 10) << 20,
                        .cannot_pin = *setting("WARPCLOCK_SIM_CANNOT_PIN", "0") != '0',
                        .driver_version = (int)strtol(setting("WARPCLOCK_SIM_DRIVER", TEXT_OF(CUDA_VERSION)), NULL, 10),
                        .major = (int)strtol(setting("WARPCLOCK_SIM_MAJOR", "9"), NULL, 10),
                        .tick_ns = strtoull(setting("WARPCLOCK_SIM_TICK_NS", "32"), NULL, 10),
                        .origin_ns = strtoull(setting("WARPCLOCK_SIM_ORIGIN_NS", "0"), NULL, 10),
                        /* Not 0, so that code which takes one clock for the other fails. */
                        .offset_ns = strtoll(setting("WARPCLOCK_SIM_OFFSET_NS", "37000000000"), NULL, 10),
                        .drift = strtod(setting("WARPCLOCK_SIM_DRIFT_PPM", "0"), NULL) / 1e6,
                        .free_us = (unsigned)strtoul(setting("WARPCLOCK_SIM_FREE_US", "0"), NULL, 10)};
    if (setup.gpus < 1 || setup.gpus > SIM_MOST_GPUS || setup.tick_ns == 0)
        abort();
}

const sim_setup *sim_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, read_settings);
    return &setup;
}
