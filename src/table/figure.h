/* Numbers as people read them. Each call returns its text by value, which lasts to the end of the expression. */
#ifndef WCLK_TABLE_FIGURE_H
#define WCLK_TABLE_FIGURE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct wclk_figure {
    char text[48];
} wclk_figure;

#define WCLK_UNIT_NAMES "both|cycles|time|ns|us|ms|s"

typedef enum wclk_time_unit {
    WCLK_UNIT_BOTH, /* cycles, and time in whichever unit suits each figure */
    WCLK_UNIT_CYCLES,
    WCLK_UNIT_TIME,
    WCLK_UNIT_NS,
    WCLK_UNIT_US,
    WCLK_UNIT_MS,
    WCLK_UNIT_S
} wclk_time_unit;

/* Each gives "-" for NaN or WCLK_UNKNOWN_64. */
wclk_figure wclk_figure_count(uint64_t count);                     /* 1,204,224 */
wclk_figure wclk_figure_id(long double id);                        /* 1204224 */
wclk_figure wclk_figure_decimal(long double number, int decimals); /* 1,204.5 */
wclk_figure wclk_figure_share(double fraction);                    /* 41.2%, <0.1% */
wclk_figure wclk_figure_time(double ns, wclk_time_unit unit);      /* 1.25 µs: at least three digits */

/* A histogram's value, which is in cycles or else in picoseconds. */
wclk_figure wclk_figure_duration(uint64_t value, bool in_cycles, wclk_time_unit unit);

/* "1 warp", "1,055 warps", "2 launches" */
wclk_figure wclk_figure_quantity(uint64_t count, const char *noun);

typedef struct wclk_location {
    char text[256];
} wclk_location;

/* "gemm.cu:37"; the file's name alone if the line is not known, and "" if the file is not. */
wclk_location wclk_location_of(const char *file, uint32_t line);

#endif
