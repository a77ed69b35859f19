/* What the calibration kernels and their host share. */
#ifndef WCLK_CAPTURE_CALIBRATION_H
#define WCLK_CAPTURE_CALIBRATION_H

/* Each is the value of a span. */
enum {
    WCLK_PROBE_EMPTY,
    WCLK_PROBE_CHAIN,        /* WCLK_CHAIN_FMAS dependent FMAs */
    WCLK_PROBE_AROUND_SPANS, /* the same, with two spans among them */
    WCLK_PROBE_AROUND_MARK,  /* with a mark */
    WCLK_PROBES
};

/* The repeats are about as many as a lean warp can keep in the smallest chunk. */
enum { WCLK_PROBE_REPEATS = 31, WCLK_CHAIN_FMAS = 256 };

typedef struct wclk_timer_readings {
    unsigned long long tick_ns;
    unsigned long long ns; /* between two steps of globaltimer, a thousand or more apart */
    unsigned long long cycles;
    unsigned long long now_ns;
    unsigned long long sm_ids;
} wclk_timer_readings;

#endif
