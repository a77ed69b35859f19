/* Measures a device's timers, and what markers cost on it, by recording a small kernel. */
#ifndef WCLK_CAPTURE_CALIBRATE_H
#define WCLK_CAPTURE_CALIBRATE_H

#include "capture/calibration.h"
#include "capture/driver.h"
#include "ring/decoder.h"

typedef struct wclk_calibration {
    wclk_timers timers;
    uint32_t sm_ids;                    /* the highest SM's number plus one */
    uint64_t now_ns;                    /* globaltimer */
    int64_t timer_ahead_ns;             /* of the host's monotonic clock, roughly */
    uint64_t probe_cycles[WCLK_PROBES]; /* medians */
    uint64_t lean_probe_cycles[WCLK_PROBES];
    char probe_failure[256]; /* why those are 0, or empty */
    CUevent anchor;          /* recorded at a time that is known */
    uint64_t anchor_ns;      /* on globaltimer; 0 if that failed */
    uint64_t anchor_error_ns;
} wclk_calibration;

/* Uses the current context, and waits for its work. It fails only if the timers cannot be measured. */
wclk_status wclk_calibrate(wclk_calibration *calibration);

/* Needs the context. */
void wclk_calibration_free(wclk_calibration *calibration);

void wclk_calibration_describe(const wclk_calibration *calibration, wclk_device *device);

#endif
