/* Keeps a fork from happening while a drain uses the driver. The child would inherit the driver with its locks held
 * and its copies under way. A fork waits for a second at most. */
#ifndef WCLK_CAPTURE_FORKS_H
#define WCLK_CAPTURE_FORKS_H

/* Any number of threads may hold them at once. */
void wclk_hold_forks(void);
void wclk_release_forks(void);

#endif
