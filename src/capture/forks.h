/* Keeps a fork from happening while a drain uses the driver. At its exit, the child's driver would look at copies that
 * were under way, through memory that no child inherits, and crash. A fork waits for a second at most. */
#ifndef WCLK_CAPTURE_FORKS_H
#define WCLK_CAPTURE_FORKS_H

/* Any number of threads may hold them at once. */
void wclk_hold_forks(void);
void wclk_release_forks(void);

#endif
