/* The arena as both the device and the host see it. docs/architecture.md explains the protocol. Not a public interface.
 * No system header, so that NVRTC compiles it. */
#ifndef WARPCLOCK_DETAIL_RING_H
#define WARPCLOCK_DETAIL_RING_H

/* A recorder attaches only to modules of its own version. Any change to this file or to markers.h after a release
 * needs a new one. */
#ifndef WCLK_RING_VERSION
#define WCLK_RING_VERSION 2
#endif

typedef unsigned int wclk_u32;
typedef unsigned long long wclk_u64;

/* Chunks of one size, each aligned to that. It fills one line of the constant cache, since a kernel of a few
 * microseconds pays for each line that it touches. */
typedef struct wclk_pool_control {
    wclk_u64 queue;      /* of wclk_queue_cell */
    wclk_u64 counters;   /* a wclk_pool_counters */
    wclk_u32 queue_mask; /* cells, less one */
    wclk_u32 chunk_mask; /* bytes in a chunk, less one */
    wclk_u32 room_mask;  /* a cursor with all of these bits set has no room for a span */
    wclk_u32 pair_mask;  /* nor one with all of these for a pair and a span. Lean: for an exit's records */
    /* Where its rings are parked, within one 4 GiB: the wclk_slots, or 32 wclk_parked_rings for each slot's lanes. That
     * address has WCLK_NO_RING set. */
    wclk_u64 table;
    wclk_u64 policy;  /* for L2, so that a line that is being filled stays there until it is whole */
    wclk_u64 dropped; /* that counter, or else ptxas would keep `counters` in two registers for it */
    wclk_u64 unused;
} wclk_pool_control;

#define WCLK_CONTROL_ALIGNMENT 64

/* Each module's one __constant__ symbol, `wclk_control`. */
typedef struct wclk_module_control {
    wclk_u32 version;      /* first in every version */
    wclk_u32 zero;         /* always 0, which the compiler cannot know */
    wclk_u32 warps;        /* under WCLK_KERNEL_FILTERED: a bit for each warp of a block that is recorded */
    wclk_u32 sample_from;  /* and a block whose hash is lower is passed over */
    wclk_u64 hold;         /* a word of host memory, which an exit sets when room runs low */
    wclk_u64 flight_table; /* WCLK_FLIGHT_SLOTS of wclk_flight_entry, for kernels built with WCLK_FLIGHT */
    wclk_u64 attachment;   /* the recorder's own: which recorder, and which of its modules; 0 for none */
    wclk_u64 bins;         /* a wclk_bins_head, for kernels built with WCLK_HISTOGRAM */
    wclk_u32 bin_rows;
    wclk_u32 unused[3];
    wclk_pool_control lane_pool; /* small chunks, since each lane of each slot may need one */
    wclk_pool_control pool;      /* the owners' */
    wclk_pool_control lean_pool;
} wclk_module_control;

/* A marker's description in global memory. Its name, its file and its label follow, each with a closing NUL.
 * A __constant__ pointer points to it, and that pointer's distance from `wclk_control`, modulo 65,536, is the marker's
 * site: a link-time constant that no other marker of the module can have. */
typedef struct wclk_site_head {
    wclk_u32 magic;
    wclk_u32 use; /* a WCLK_SITE_ constant */
    wclk_u32 line;
    wclk_u32 name_bytes;
    wclk_u32 file_bytes;
    wclk_u32 label_bytes; /* WCLK_KERNEL's argument, or else empty */
    wclk_u32 is_debug;    /* built with -G */
} wclk_site_head;

/* What a WCLK_KERNEL has in place of that pointer. */
typedef struct wclk_kernel_site {
    const void *description;
    /* The last word of its WARP records, as far as that is known: its number, above WCLK_WARP_WHOLE and the kind. A
     * warp that starts while it has the next two flags is not recorded, and one that is running still knows its kernel.
     */
    wclk_u32 word;
} wclk_kernel_site;

enum {
    WCLK_SITE_MAGIC = 0x6b6c6377,
    WCLK_SITE_MARKER = 0,
    WCLK_SITE_KERNEL = 1,
    WCLK_SITE_LEAN_KERNEL = 2,
    WCLK_SITE_HISTOGRAM_KERNEL = 3,
    WCLK_SITE_FLIGHT_KERNEL = 4,
    WCLK_KERNEL_NUMBERS = 1 << 15
};

#define WCLK_KERNEL_FILTERED 0x80000000 /* not every warp is recorded */
#define WCLK_KERNEL_OFF 0x4000          /* none is */

/* All of a ring is 16-byte records, each written by one store. Most hold two times, A and B.
 *
 *   kind    word 0   word 1: high 8 | low 24   word 2        word 3: high 16 | low 16
 *   timed   A 0-31   tag | A 32-55             B 0-31        B 32-47 | head
 *   VALUED  A 0-31   tag | B 16-23, A 32-47    value         B 0-15  | head
 *   WARP    block    tag | exit 0-23           grid, entry   kernel  | WHOLE, thread, kind
 *   SHAPE   grid x   tag | block y, x          grid z, y     block z | kind
 *
 *   timed   A        B             head
 *   SPAN    start    end           site, kind
 *   MARK    clock    globaltimer   site, kind
 *   ROLE    clock    clock         site, kind
 *   PAIR    clock    globaltimer   SM, a WCLK_PAIR_ constant, kind
 *
 * A default marker adds its SM, times 2^WCLK_EPOCH_SHIFT, to the low half of its time: a span's B, and any other's A.
 * The low 5 bits of globaltimer hold its lag: it was read less than 2^(lag + 1) cycles after the clock.
 * A WARP record closes what one lane wrote for one warp, and holds the low 16 bits of the grid id and of the entry.
 * A chunk begins with a header in place of a record: the wclk_ring_position that its taker had before. */
typedef struct wclk_record {
    wclk_u32 word[4];
} wclk_record;

/* Macros, because markers.h spells them into its text. */
#define WCLK_KIND_SHAPE 0
#define WCLK_KIND_WARP 1
#define WCLK_KIND_SPAN 2
#define WCLK_KIND_MARK 4
#define WCLK_KIND_VALUED 1 /* added to SPAN or MARK */
#define WCLK_KIND_PAIR 6
#define WCLK_KIND_ROLE 7
#define WCLK_KIND_MASK 7 /* sites are 8 bytes apart */

#define WCLK_VALUE_MIXED 0x80000000 /* in word 1 of a VALUED record, above the tag: its lanes' values differed */

/* In place of an SM, a default warp's entry pair has a signed balance of lanes: those that left with its writer, if
 * that is the first of them to close a ring, less those that entered, if it is their owner. So a warp whose balances
 * sum to less than 0 has lanes that ran no exit. Before a WARP record with WCLK_WARP_WHOLE, those bits mean nothing. */
#define WCLK_PAIR_NOW 0
#define WCLK_PAIR_ENTRY 8       /* written at the exit of a warp that lived for an epoch, or whose lanes left apart */
#define WCLK_PAIR_LOST_ENTRY 16 /* its slot had another's entry: only word 0 is known, and its ring is not parked */
#define WCLK_PAIR_MASK 24
#define WCLK_PAIR_LONG 32 /* added: the VALUED span that follows lasted 2^24 cycles or more */
#define WCLK_PAIR_SM_SHIFT 6
#define WCLK_LAG_MASK 31

#define WCLK_WARP_WHOLE 0x2000 /* all the warp's lanes left here, and no other has a ring. Lean: the last did */
#define WCLK_WARP_THREAD_SHIFT 3
#define WCLK_SHAPE_Y_SHIFT 12

/* A default marker's end lies in the same epoch as its ring's last pair, or else just before the pair that it wrote. */
#define WCLK_EPOCH_SHIFT 16
#define WCLK_EPOCH_MASK 0x7fff0000 /* the bits of it that a key holds */
#define WCLK_RESERVE_BYTES 128     /* at the end of a chunk, which only exits use */
#define WCLK_LEAN_RESERVE_BYTES 256
#define WCLK_MOST_CHUNK_BYTES 16384 /* but in the lean pool: a key counts no further */
#define WCLK_TAG_BITS 6             /* the low ones of a record's tag byte */

/* A lane's place in a ring. The cursor is the last record's address, or the header's. The key is WCLK_NEW_CHUNK,
 * the epoch's low 15 bits, the number of records in the chunk that are no span or mark (10 bits), and the chunk's tag,
 * which changes whenever the chunk is used again: to the next even one when the host hands it out, and the next odd one
 * when its ring starts it again, so that no number of laps hides a gap.
 *
 * A cursor with WCLK_NO_RING set is none. An owner that claims its slot's ring leaves such a cursor and adds to the
 * key, to say who it is in case it never comes back:
 *
 *   cursor, low half    the grid id's low 16 bits | the SM's 8, in the bits that WCLK_HELD leaves clear
 *   cursor, high half   kernel | thread (10 bits) | the slot within the SM (6)
 *   added to the key    the block | 1 in WCLK_CLAIM_BITS, which so count the claims. An exit may clear the top bit
 *
 * Any other lane leaves the address of its wclk_parked_ring plus WCLK_NO_RING. A lean owner leaves WCLK_NO_LEAN_RING,
 * and its slot. */
typedef struct wclk_ring_position {
    wclk_u64 cursor;
    wclk_u32 key;
    wclk_u32 unused;
} wclk_ring_position;

#define WCLK_NO_RING 1
#define WCLK_UNCLAIMED 3          /* the low half of the cursor of a lane that is no owner, until it first leads */
#define WCLK_NEW_CHUNK 0x80000000 /* no exit has been written to it */
#define WCLK_HELD 0x3f81
#define WCLK_CLAIM_BITS 12
#define WCLK_NO_LEAN_RING 0xffffff01

/* The low bits of a lane's entry time. */
#define WCLK_ENTRY_ON 1    /* its warp is recorded. A default owner drops this if fewer than 32 lanes entered */
#define WCLK_ENTRY_OWNER 2 /* it was the first of the lanes that entered together */
#define WCLK_ENTRY_FLAGS 3
#define WCLK_ENTRY_LANES_SHIFT 2 /* to 5 bits with their number, if fewer than 32 of a default warp's entered */

typedef struct wclk_parked_ring {
    wclk_u64 cursor; /* a lane claims the ring by exchanging this and the key */
    wclk_u32 key;
    wclk_u32 last; /* the cursor's low half as it was parked, plus the tag's low 4 bits: so far the ring is complete */
} wclk_parked_ring;

/* One for each hardware slot, numbered 64 * SM + the slot within it. Each warp writes the first three at its
 * entry, so that the host sees warps that are still running. */
typedef struct wclk_slot {
    wclk_record warp; /* its WARP record to be. Word 1 is the clock's low half after `ns`, with its owner's flags */
    wclk_u64 cycles;  /* below a byte that counts the lanes that have left apart */
    wclk_u64 ns;
    wclk_parked_ring parked;
    wclk_u32
        partial_entry; /* word 1 of `warp` with both flags, for the last warp that entered with fewer than 32 lanes */
    wclk_u32 partial_lanes; /* and those */
    wclk_u32 unused[2];
} wclk_slot;

/* In the high half of a slot's `cycles`. */
#define WCLK_LEFT_SHIFT 24
#define WCLK_LEFT_BITS 7
#define WCLK_HAS_MISSED 0x80000000 /* lean: the warp has been counted among those that missed spans */

/* A free chunk, as the position of its header. Its taker leaves 0 for the cursor. */
typedef wclk_ring_position wclk_queue_cell;

typedef struct wclk_pool_counters {
    wclk_u32 ticket;                           /* the next cell of the queue */
    wclk_u32 low_ticket;                       /* the host's: from this one on, room is low */
    wclk_u64 dropped;                          /* spans that a ring overwrote, or that had none */
    wclk_u64 ringless_warps;                   /* exits that had none. In the lanes' pool, of lanes */
    wclk_u64 lean_warps;                       /* that missed spans */
    wclk_u64 lean_missed[WCLK_KERNEL_NUMBERS]; /* by kernel */
} wclk_pool_counters;

/* For markers.h. The decoder checks these against the structs. */
#define WCLK_OFFSET_OF_zero 4
#define WCLK_OFFSET_OF_warps 8
#define WCLK_OFFSET_OF_sample_from 12
#define WCLK_OFFSET_OF_hold 16
#define WCLK_OFFSET_OF_lane_pool 64
#define WCLK_OFFSET_OF_pool 128
#define WCLK_OFFSET_OF_lean_pool 192
#define WCLK_OFFSET_OF_queue 0
#define WCLK_OFFSET_OF_counters 8
#define WCLK_OFFSET_OF_queue_mask 16
#define WCLK_OFFSET_OF_chunk_mask 20
#define WCLK_OFFSET_OF_room_mask 24
#define WCLK_OFFSET_OF_pair_mask 28
#define WCLK_OFFSET_OF_table 32
#define WCLK_OFFSET_OF_policy 40
#define WCLK_OFFSET_OF_dropped 48
#define WCLK_OFFSET_OF_word 8
#define WCLK_OFFSET_OF_cycles 16
#define WCLK_OFFSET_OF_parked 32
#define WCLK_OFFSET_OF_partial_entry 48
#define WCLK_OFFSET_OF_ringless_warps 16
#define WCLK_OFFSET_OF_lean_warps 24
#define WCLK_OFFSET_OF_lean_missed 32

#endif
