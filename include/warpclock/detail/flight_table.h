/* Where warps built with WCLK_FLIGHT say what they are doing. It is host memory, so it can be read while a kernel hangs
 * and after one has failed. It is versioned with ring.h. Not a public interface. */
#ifndef WARPCLOCK_DETAIL_FLIGHT_TABLE_H
#define WARPCLOCK_DETAIL_FLIGHT_TABLE_H

#include "ring.h"

/* An event is one 64-bit store, so it is never seen in part:
 *
 *   globaltimer over 256, 40 bits | owner, 9 bits | site over 8, 13 bits | WCLK_EVENT_ flags, 2 bits
 *
 * The owner is a hash of the warp, for two warps may have one entry after pre-emption. */
enum {
    WCLK_EVENT_OPEN = 1,   /* of a section, a lane or a role */
    WCLK_EVENT_VALUED = 2, /* of a recent span */
    WCLK_EVENT_SITE_SHIFT = 2,
    WCLK_EVENT_OWNER_SHIFT = 15,
    WCLK_EVENT_OWNER_BITS = 9,
    WCLK_EVENT_TIME_SHIFT = 24,
    WCLK_EVENT_STEP_SHIFT = 8,

    WCLK_FLIGHT_SLOTS = 256 * 64, /* SM and hardware slot, folded */
    WCLK_FLIGHT_ROWS = 8,         /* the lanes' lives, and seven sections */
    WCLK_FLIGHT_RECENT = 8
};

typedef struct wclk_recent_span {
    wclk_u64 end;    /* an event */
    wclk_u32 cycles; /* all ones if they are more */
    wclk_u32 value;
} wclk_recent_span;

/* One for each SM and hardware slot. Every lane posts for itself, so that a warp which has split is seen as it is. */
typedef struct wclk_flight_entry {
    wclk_u64 rows[WCLK_FLIGHT_ROWS][32];
    wclk_recent_span recent[WCLK_FLIGHT_RECENT];
    wclk_u32 owner;  /* these four are one store */
    wclk_u32 kernel; /* its number, or 0 */
    wclk_u32 thread;
    wclk_u32 block;
    wclk_u64 role;
    wclk_u64 unused[13];
} wclk_flight_entry;

enum {
    WCLK_OFFSET_OF_RECENT = WCLK_FLIGHT_ROWS * 32 * 8,
    WCLK_OFFSET_OF_OWNER = WCLK_OFFSET_OF_RECENT + WCLK_FLIGHT_RECENT * 16,
    WCLK_OFFSET_OF_ROLE = WCLK_OFFSET_OF_OWNER + 16
};

#endif
