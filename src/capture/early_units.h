/* Translation units that were loaded before this library, or cannot see it, and so could not announce themselves. */
#ifndef WCLK_CAPTURE_EARLY_UNITS_H
#define WCLK_CAPTURE_EARLY_UNITS_H

/* Announces each of them, once. Nor could it announce its unloading, so its library stays loaded from then on. */
void wclk_announce_early_units(void);

#endif
