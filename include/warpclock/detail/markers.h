/* The markers, as PTX text. ring.h has the layout that they write, and docs/architecture.md the protocol. Not a public
 * interface.
 *
 * The C++ compiler gets each block as one asm statement, so it sees no branch to sink a section's work past. The same
 * text can be pasted into any PTX function, or run by an interpreter. Whoever does so declares these registers:
 *
 *   state, from the entry to the exit   .b64 wclk_cursor; .b32 wclk_key, wclk_entry
 *                                       .pred wclk_stores (lean: it is the owner, and has room)
 *   for every block                     .b32 wclk_bank: the address of `wclk_control` in constant memory
 *   for the entry and the exit          .b32 wclk_kernel: that of the kernel's wclk_kernel_site
 *   for a record                        .b64 wclk_a, wclk_b: its times; .b32 wclk_head, wclk_value
 *                                       .pred wclk_wanted, wclk_valued, wclk_is_span, wclk_is_role
 *
 * ptxas folds the predicates of a record, which are nearly always constants. wclk_wanted and wclk_valued may also
 * differ by lane, so lanes are gathered by an activemask under them: a vote would not be folded. */
#ifndef WARPCLOCK_DETAIL_MARKERS_H
#define WARPCLOCK_DETAIL_MARKERS_H

#include "ring.h"

/* How a special register begins. An asm statement needs "%%". */
#ifndef WCLK_PTX_SIGN
#define WCLK_PTX_SIGN "%"
#endif

/* Sets the predicate `to` if lop3 of the `operands` has a bit set, "and" or "or" `also` holds. It may change t. PTX 8.2
 * has one instruction for this, which ptxas does not find by itself. */
#ifndef WCLK_PTX_ANY_BIT
#define WCLK_PTX_ANY_BIT(to, operands, join, also)                                                                     \
    "lop3.b32 t, " operands "; setp.ne." join ".u32 " #to ", t, 0, " #also ";"
#endif

#define WCLK_QUOTE_(text) #text
#define WCLK_N_(constant) WCLK_QUOTE_(constant)
#define WCLK_AT_(field) WCLK_N_(WCLK_OFFSET_OF_##field)
#define WCLK_CONTROL_(field) "[wclk_bank+" WCLK_AT_(field) "]"
#define WCLK_POOL_(field) "[pool+" WCLK_AT_(field) "]"
#define WCLK_READ_(type, to, name) "mov." #type " " #to ", " WCLK_PTX_SIGN #name ";"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are pieces of text */

/* A barrier blocks its warp only some cycles after it issues. ptxas lets a clock read slip into that gap, where it
 * misses the whole wait, but nothing that orders memory. So one of these comes before every marker's read: a wait for
 * more groups of copies than can be in flight, which is the cheapest such instruction. A vote would not do, for ptxas
 * merges it with one from before the barrier. sm_75 has no such wait, and gets a store that is predicated off. */
#define WCLK_PTX_AWAIT_BARRIER_SM80 "cp.async.wait_group 63;"
#define WCLK_PTX_AWAIT_BARRIER_SM75                                                                                    \
    "{ .reg .pred p; .reg .b32 t;"                                                                                     \
    "ld.const.u32 t, " WCLK_CONTROL_(zero) "; setp.ne.u32 p, t, 0; @p st.volatile.shared.u32 [t], t; }"

/* The 64-bit read, because the 32-bit one is up to ten times slower. ptxas narrows it unless both halves are used. */
#define WCLK_PTX_CLOCK(to) WCLK_READ_(u64, to, clock64)

/* A warp may be kept waiting between any two instructions, for microseconds on a busy SM. So the clock is read again to
 * see whether it was, and the lag goes into the bits that globaltimer's step leaves unused. */
#define WCLK_PTX_TIMERS(cycles, ns)                                                                                    \
    "{ .reg .b64 again; .reg .b32 l0, h0, l1, h1;"                                                                     \
    WCLK_PTX_CLOCK(cycles) WCLK_READ_(u64, ns, globaltimer) WCLK_PTX_CLOCK(again)                                      \
    "mov.b64 {l0, h0}, " #cycles "; mov.b64 {l1, h1}, again;"                                                          \
    "sub.u32 l0, l1, l0; lop3.b32 l0, l0, h0, h1, 0xf6; bfind.u32 l0, l0;"                                             \
    "mov.b64 {l1, h1}, " #ns "; lop3.b32 l1, l1, l0, " WCLK_N_(WCLK_LAG_MASK) ", 0xd8; mov.b64 " #ns ", {l1, h1}; }"

/* How a record is stored. The exit asks L2 to keep its lines, which the slot's next warp goes on with. In a loop the
 * policy would cost registers and an instruction. */
#define WCLK_PLAIN_(guard, operands) guard " st.global.v4.u32 " operands ";"
#define WCLK_PTX_KEEP_SM80(guard, operands) guard " st.global.L2::cache_hint.v4.u32 " operands ", policy;"
#define WCLK_PTX_KEEP_SM75 WCLK_PLAIN_

/* Sets v to what sampling takes or leaves whole, since its warps wait for each other: the cluster, or the block. */
#define WCLK_PTX_GROUP_SM90 WCLK_LINEAR_(v, clusterid, nclusterid)
#define WCLK_PTX_GROUP_SM75 WCLK_LINEAR_(v, ctaid, nctaid)

/* The pieces. Short kernels are bound by the number of instructions on an entry's and an exit's usual path. */

#define WCLK_TEMPORARIES_ \
    ".reg .pred p, q, on, owner; .reg .b32 t, u, v, w0, w1, w2, w3, low, high, now, lanes, pool, slot; .reg .b64 at, x, y;"

#define WCLK_FLAGS_ \
    "and.b32 t, wclk_entry, " WCLK_N_(WCLK_ENTRY_FLAGS) "; setp.ne.u32 on, t, 0;" \
    "and.b32 t, wclk_entry, " WCLK_N_(WCLK_ENTRY_OWNER) "; setp.ne.u32 owner, t, 0;"

#define WCLK_USE_POOL_(name) "add.u32 pool, wclk_bank, " WCLK_AT_(name) ";"
#define WCLK_USE_OWN_POOL_ "selp.b32 t, " WCLK_AT_(pool) ", " WCLK_AT_(lane_pool) ", owner; add.u32 pool, wclk_bank, t;"

#define WCLK_LINEAR_(to, id, size) \
    WCLK_READ_(u32, to, id.z) WCLK_READ_(u32, t, size.y) WCLK_READ_(u32, u, id.y) "mad.lo.u32 " #to ", " #to ", t, u;" \
    WCLK_READ_(u32, t, size.x) WCLK_READ_(u32, u, id.x) "mad.lo.u32 " #to ", " #to ", t, u;"

#define WCLK_FIND_THREAD_ \
    ".reg .b32 block, thread;" WCLK_LINEAR_(block, ctaid, nctaid) WCLK_LINEAR_(thread, tid, ntid)

/* Sets `grid`, and the last two words of a WARP record. */
#define WCLK_IDENTIFY_ \
    ".reg .b32 grid, launch, who;" \
    WCLK_READ_(u64, x, gridid) "cvt.u32.u64 grid, x; prmt.b32 launch, wclk_entry, grid, 0x5410;" \
    "mad.lo.u32 who, thread, 1 << " WCLK_N_(WCLK_WARP_THREAD_SHIFT) ", kernel;"

#define WCLK_FIND_SLOT_ \
    ".reg .b32 sm, slot_in_sm;" WCLK_READ_(u32, sm, smid) WCLK_READ_(u32, slot_in_sm, warpid) \
    "mad.lo.u32 slot, sm, 64, slot_in_sm;"

/* Sets `at` to the slot's row of the pool's table, and further on by u. */
#define WCLK_FIND_ROW_(row_bytes, further) \
    "ld.const.v2.u32 {t, v}, " WCLK_POOL_(table) "; mad.lo.u32 t, slot, " #row_bytes ", t;" further "mov.b64 at, {t, v};"
#define WCLK_FIND_OWNERS_ WCLK_FIND_ROW_(64, )
#define WCLK_FIND_LANES_ WCLK_FIND_ROW_(512, WCLK_READ_(u32, u, laneid) "mad.lo.u32 t, u, 16, t;")

/* p: another of `lanes` comes before this one. */
#define WCLK_FOLLOWS_ WCLK_READ_(u32, t, lanemask_lt) "and.b32 t, t, lanes; setp.ne.u32 p, t, 0;"

/* No chunk lies across a 4 GiB line, so only the cursor's low half is tested and moved. */
#define WCLK_SPLIT_ "mov.b64 {low, high}, wclk_cursor;"
#define WCLK_STEP_(guard) \
    "{ .reg .b32 low, high;" WCLK_SPLIT_ guard " add.u32 low, low, 16; mov.b64 wclk_cursor, {low, high}; }"
#define WCLK_LACKS_RING_(to) WCLK_SPLIT_ "and.b32 t, low, " WCLK_N_(WCLK_NO_RING) "; setp.ne.u32 " #to ", t, 0;"

/* t: the cursor's bits among v that are clear. A cursor with none has no room. u: 0 in the ring's epoch, and otherwise
 * more than any t. */
#define WCLK_MASK_(name) "ld.const.u32 v, " WCLK_POOL_(name) ";"
#define WCLK_ROOM_ WCLK_SPLIT_ "not.b32 t, low; and.b32 t, t, v;"
#define WCLK_OTHER_EPOCH_ "xor.b32 u, now, wclk_key; and.b32 u, u, " WCLK_N_(WCLK_EPOCH_MASK) ";"
#define WCLK_HAS_ROOM_(to, also) WCLK_PTX_ANY_BIT(to, "low, v, 0, 0x0c", "and", also)

/* Stores w0 to w3 at the cursor. The step comes before that, or ptxas would copy the cursor so as not to wait for the
 * store to read it. `count` is WCLK_COUNT_ or nothing. */
#define WCLK_STORE_(keep, guard, flag) \
    "prmt.b32 w1, w1, wclk_key, 0x4210;" flag keep(guard, "[wclk_cursor], {w0, w1, w2, w3}")
#define WCLK_APPEND_(keep, count) WCLK_STEP_("") WCLK_STORE_(keep, "", ) count
#define WCLK_COUNT_ "add.u32 wclk_key, wclk_key, 1 << " WCLK_N_(WCLK_TAG_BITS) ";"

/* Goes to DONE unless the warp is recorded, and sets `kernel` to the word of its site. Each input bit reaches the
 * hash's high bits, so a sample has no pattern for SMs to fall in with. The vote tells ptxas that the warp does not
 * split. */
#define WCLK_CHOOSE_(group) \
    ".reg .b32 kernel; mov.b32 wclk_entry, 0; ld.const.u32 kernel, [wclk_kernel+" WCLK_AT_(word) "];" \
    "setp.ge.s32 p, kernel, 0; @p bra.uni CHOSEN;" \
    "and.b32 t, kernel, " WCLK_N_(WCLK_KERNEL_OFF) "; setp.ne.u32 p, t, 0; @p bra.uni DONE;" \
    WCLK_LINEAR_(v, tid, ntid) "shr.u32 v, v, 5;" \
    "ld.const.u32 t, " WCLK_CONTROL_(warps) "; shr.u32 t, t, v; and.b32 t, t, 1; setp.ne.u32 p, t, 0;" group \
    WCLK_READ_(u64, x, gridid) "cvt.u32.u64 t, x; mad.lo.u32 v, t, 0x61c88647, v; mul.lo.u32 v, v, 0x9e3779b1;" \
    "shr.u32 t, v, 16; xor.b32 v, v, t; mul.lo.u32 v, v, 0x85ebca6b;" \
    "shr.u32 t, v, 13; xor.b32 v, v, t; mul.lo.u32 v, v, 0xc2b2ae35;" \
    "ld.const.u32 t, " WCLK_CONTROL_(sample_from) "; setp.ge.and.u32 p, v, t, p;" \
    "activemask.b32 lanes; vote.sync.any.pred p, p, lanes; @!p bra.uni DONE;" \
    "CHOSEN:"

/* Another lane than the owner claims a ring of its own when it first leads. q: it still has none. */
#define WCLK_CLAIM_ \
    WCLK_SPLIT_ "setp.ne.u32 p, low, " WCLK_N_(WCLK_UNCLAIMED) "; @p bra CLAIMED;" \
    "{ .reg .b64 at; .reg .b32 slot; shr.u32 slot, wclk_key, 16;" WCLK_FIND_LANES_ \
    "ld.volatile.global.u32 wclk_key, [at+8-" WCLK_N_(WCLK_NO_RING) "];" \
    "atom.global.exch.b64 wclk_cursor, [at+-" WCLK_N_(WCLK_NO_RING) "], at; }" \
    "CLAIMED:" WCLK_LACKS_RING_(q)

/* Takes the next cell of the queue and, unless that is empty, moves on to its chunk and goes to ROOMY. ptxas would
 * expand an addition to one address into a sum over the warp, but not an increment with a bound that it cannot know. */
#define WCLK_TAKE_CHUNK_ \
    "{ .reg .b64 cell; ld.const.u64 x, " WCLK_POOL_(counters) "; ld.const.u32 t, " WCLK_POOL_(queue_mask) ";" \
    "atom.global.inc.u32 t, [x], t; ld.const.u64 cell, " WCLK_POOL_(queue) "; mad.wide.u32 cell, t, 16, cell;" \
    "atom.global.exch.b64 y, [cell], 0; ld.volatile.global.u32 v, [cell+8];" \
    "mov.b64 {t, u}, y; or.b32 t, t, u; setp.eq.u32 p, t, 0; @p bra EMPTY;" \
    "st.global.u64 [y], wclk_cursor; st.global.u32 [y+8], wclk_key;" \
    "mov.b32 wclk_key, v; mov.b64 wclk_cursor, y; bra ROOMY; EMPTY: }"

/* Makes the room that the mask v asks for. With no chunk free, and unless it can `make_do`, the ring starts its own again
 * under an odd tag, and counts the spans that were in it. A lane that has none counts `lost` and goes to `leave`. */
#define WCLK_MAKE_ROOM_(make_do, lost, leave) \
    WCLK_ROOM_ "setp.ne.and.u32 p, t, 0, !q; @p bra ROOMY;" WCLK_TAKE_CHUNK_ make_do \
    WCLK_SPLIT_ WCLK_MASK_(chunk_mask) "and.b32 u, low, v; @!q sub.u32 low, low, u; mov.b64 wclk_cursor, {low, high};" \
    "bfe.u32 t, wclk_key, " WCLK_N_(WCLK_TAG_BITS) ", 10;" \
    "shr.u32 v, u, 4; sub.u32 t, v, t; selp.b32 t, " #lost ", t, q; cvt.u64.u32 y, t;" \
    "ld.const.u64 x, " WCLK_POOL_(dropped) "; red.global.add.u64 [x], y; @q bra " #leave ";" \
    "add.u32 wclk_key, wclk_key, 1; and.b32 wclk_key, wclk_key, (1 << " WCLK_N_(WCLK_TAG_BITS) ") - 1;" \
    "or.b32 wclk_key, wclk_key, " WCLK_N_(WCLK_NEW_CHUNK) " + 1;" \
    "ROOMY:"

/* Stores a clock pair, and begins its epoch. */
#define WCLK_PAIR_(keep, count, flag) \
    WCLK_READ_(u32, t, smid) WCLK_PTX_TIMERS(x, y) "mov.b64 {w0, w1}, x; mov.b64 {w2, w3}, y;" \
    "mad.lo.u32 t, t, 1 << " WCLK_N_(WCLK_PAIR_SM_SHIFT) ", " WCLK_N_(WCLK_KIND_PAIR) ";" flag \
    "mad.lo.u32 w3, w3, 65536, t;" \
    "lop3.b32 wclk_key, wclk_key, w0, " WCLK_N_(WCLK_EPOCH_MASK) ", 0xd8;" WCLK_APPEND_(keep, count)

/* A value leaves 24 bits for B, which may be too few for a span. `length`: that of a span that has one, or else 0. */
#define WCLK_MEASURE_ \
    ".reg .b64 length; and.pred q, wclk_valued, wclk_is_span; sub.u64 x, wclk_b, wclk_a; selp.b64 length, x, 0, q;"

/* `mixed`: WCLK_VALUE_MIXED if the lanes that have a value differ in it. The second puts that into a record. */
#define WCLK_COMPARE_VALUES_ \
    ".reg .b32 mixed; mov.b32 mixed, 1; mov.b32 lanes, 0;" \
    "@wclk_valued activemask.b32 lanes; @wclk_valued match.all.sync.b32 mixed, wclk_value, lanes;" \
    "setp.eq.u32 p, mixed, 0; selp.b32 mixed, " WCLK_N_(WCLK_VALUE_MIXED) ", 0, p;"
#define WCLK_FLAG_MIXED_ "@wclk_valued lop3.b32 w1, w1, mixed, " WCLK_N_(WCLK_VALUE_MIXED) ", 0xd8;"

/* Packs a record into w0 to w3. The 48 bits that a value leaves for A would make a span of 2^`limit` cycles read short,
 * so that one is made to start hours from now. Adding the SM takes the place of a move into the record's registers. */
#define WCLK_PACK_(limit, sm) \
    "mov.b64 {w0, w1}, wclk_a; mov.b64 {w2, w3}, wclk_b;" \
    "setp.ge.u64 p, length, 1 << " #limit "; add.u32 t, w3, 0x4000; selp.b32 w1, t, w1, p;" \
    "selp.b32 t, w2, w0, wclk_is_span; mad.lo.u32 t, " #sm ", 1 << " WCLK_N_(WCLK_EPOCH_SHIFT) ", t;" \
    "selp.b32 w2, t, w2, wclk_is_span; selp.b32 w0, w0, t, wclk_is_span;" \
    "prmt.b32 t, w1, w2, 0x3610; selp.b32 w1, t, w1, wclk_valued; selp.b32 w3, w2, w3, wclk_valued;" \
    "selp.b32 w2, wclk_value, w2, wclk_valued; mad.lo.u32 w3, w3, 65536, wclk_head;"

/* The entry. The first lane, the owner, claims the ring that the last warp in this slot left, and says who has come.
 * The exchange makes the ring this lane's alone even if the slot is a wrong guess, as it is after pre-emption. Nothing
 * here waits for memory: the first to need the cursor is the first span's end. But the kernel's first loads queue behind
 * each access. So the atomics go first, and the second lane stores the clock pair in the same instruction as the
 * owner's record. If any lane is missing the owner does, and notes which came, behind a wait that keeps ptxas from
 * predicating that, which would slow those loads too. The special registers are slow, so they are all read before the first
 * branch, where their waits overlap and the kernel shares them. The pair's top byte is cleared, to count lanes in, by way of
 * the second read's high half, which so is used.
 *
 * The other lanes have no ring yet, and keep for the exit what it would otherwise have to load: globaltimer in their
 * cursors' high halves, and in one word, which `remember` takes from t, the slot and the pair's lag in cycles. */

#define WCLK_ENTER_(name, await_barrier, group, no_ring, others, remember, held, key_operation, if_partial) \
    "{" WCLK_TEMPORARIES_ ".reg .b64 cycles, ns; .reg .b32 before;" WCLK_USE_POOL_(name) WCLK_FIND_THREAD_ \
    "activemask.b32 lanes;" WCLK_READ_(u32, before, lanemask_lt) "and.b32 before, before, lanes;" \
    WCLK_FIND_SLOT_ WCLK_FIND_ROW_(64, "mad.lo.u32 t, before, " WCLK_AT_(cycles) ", t;") \
    "mov.b64 wclk_cursor, " WCLK_N_(no_ring) ";" others WCLK_CHOOSE_(group) \
    WCLK_PTX_CLOCK(cycles) WCLK_READ_(u64, ns, globaltimer) WCLK_PTX_CLOCK(y) \
    "mov.b64 {now, high}, y; mov.b64 {w0, w1}, cycles; prmt.b32 w1, w1, high, 0xf210; mov.b64 {w2, w3}, ns;" \
    WCLK_TICKS_(t, ns) "mov.b32 low, " WCLK_N_(no_ring) "; mov.b64 wclk_cursor, {low, t};" \
    "sub.u32 t, now, w0; min.u32 t, t, 0xffff; mad.lo.u32 t, slot, 65536, t;" remember \
    "setp.ne.u32 p, before, 0; @p bra CLAIMED;" \
    "or.b32 wclk_entry, now, " WCLK_N_(WCLK_ENTRY_FLAGS) ";" WCLK_IDENTIFY_ held \
    "atom.global.exch.b64 wclk_cursor, [at+" WCLK_AT_(parked) "], wclk_cursor;" \
    "atom.global." key_operation " wclk_key, [at+" WCLK_AT_(parked) "+8], wclk_key;" \
    "setp.eq.u32 p, lanes, -1; @p bra PAIRED;" \
    await_barrier "st.global.v4.u32 [at+" WCLK_AT_(cycles) "], {w0, w1, w2, w3};" \
    "st.global.u32 [at+" WCLK_AT_(partial_entry) "], wclk_entry; st.global.u32 [at+" WCLK_AT_(partial_entry) "+4], lanes;" \
    if_partial "PAIRED: mov.b32 w0, block; mov.b32 w1, wclk_entry; mov.b32 w2, launch; mov.b32 w3, who;" \
    "CLAIMED: setp.le.u32 p, before, 1; @p st.global.v4.u32 [at], {w0, w1, w2, w3};" \
    "DONE: }"

#define WCLK_TICKS_(to, ns) "shr.u64 x, " #ns ", 5; cvt.u32.u64 " #to ", x;"
#define WCLK_SET_ENTRY_(from) \
    "lop3.b32 wclk_entry, " #from ", " WCLK_N_(WCLK_ENTRY_FLAGS) ", " WCLK_N_(WCLK_ENTRY_ON) ", 0xba;"

/* No register has room for the number of lanes that entered, and the slot may be taken before the exit. So fewer than 32
 * put their entry off, by under 128 cycles, to a time that spells it. */
#define WCLK_SPELL_LANES_ \
    "setp.eq.u32 p, lanes, -1; @p bra.uni SPELT;" \
    "popc.b32 t, lanes; shl.b32 t, t, " WCLK_N_(WCLK_ENTRY_LANES_SHIFT) "; sub.u32 t, t, now; and.b32 t, t, 127; add.u32 now, now, t;" \
    "WAIT:" WCLK_READ_(u32, t, clock) "sub.u32 t, now, t; setp.lt.u32 p, t, 128; @p bra.uni WAIT;" \
    "SPELT:"

#define WCLK_PTX_ENTER(await_barrier, group) \
    WCLK_ENTER_(pool, await_barrier, group, WCLK_UNCLAIMED, , "mov.b32 wclk_key, t;" WCLK_SPELL_LANES_ WCLK_SET_ENTRY_(now), \
                "mad.lo.u32 t, grid, 65536, " WCLK_N_(WCLK_HELD) "; shl.b32 v, sm, 8; add.u32 u, sm, sm;" \
                "lop3.b32 t, t, u, v, 0xfe; mad.lo.u32 u, thread, 64, slot_in_sm; prmt.b32 u, u, kernel, 0x7610;" \
                "mov.b64 wclk_cursor, {t, u}; mad.lo.u32 wclk_key, block, 1 << " WCLK_N_(WCLK_CLAIM_BITS) ", 1;", \
                "add.u32", "and.b32 wclk_entry, wclk_entry, ~" WCLK_N_(WCLK_ENTRY_ON) ";")

/* Only the owner has a ring, and the other lanes' keys hold the lanes before them. */
#define WCLK_PTX_LEAN_ENTER(await_barrier, group) \
    WCLK_ENTER_(lean_pool, await_barrier, group, WCLK_NO_LEAN_RING, WCLK_READ_(u32, wclk_key, lanemask_lt), \
                WCLK_SET_ENTRY_(t), "mov.b32 wclk_key, slot; mov.b64 wclk_cursor, {low, 0};", "exch.b32", ) \
    "{ .reg .b32 t; and.b32 t, wclk_entry, " WCLK_N_(WCLK_ENTRY_OWNER) "; setp.ne.u32 wclk_stores, t, 0; }"

/* Sets wclk_entry to WCLK_ENTRY_ON or 0, for markers that keep no ring. */
#define WCLK_PTX_CHOOSE(group) \
    "{" WCLK_TEMPORARIES_ WCLK_CHOOSE_(group) "mov.b32 wclk_entry, " WCLK_N_(WCLK_ENTRY_ON) "; DONE: }"

/* A record. The usual path is the owner's: one test, one vote and one uniform branch. Only the store waits for the SM's
 * number, which is slow to read. The rare path is for a group without the owner, a full chunk, a new epoch, or a warp
 * that is not recorded. It is inline, because a call would make ptxas serialise wgmma. Its first step keeps ptxas from
 * merging the next branch with the last, which would slow the usual path. */

#define WCLK_PTX_PUT(await_barrier) \
    "{" WCLK_TEMPORARIES_ ".reg .pred misses, is_plain; .reg .b32 sm, lost;" WCLK_USE_POOL_(pool) \
    WCLK_COMPARE_VALUES_ WCLK_FLAGS_ WCLK_MEASURE_ "setp.lt.and.u64 is_plain, length, 1 << 24, wclk_wanted;" \
    "selp.b64 x, wclk_b, wclk_a, wclk_is_span; mov.b64 {now, t}, x; selp.b32 lost, 0, 1, wclk_is_role;" \
    WCLK_READ_(u32, sm, smid) WCLK_MASK_(room_mask) WCLK_SPLIT_ "and.pred p, is_plain, owner;" WCLK_HAS_ROOM_(q, p) \
    "not.pred q, q;" WCLK_PTX_ANY_BIT(misses, "now, wclk_key, " WCLK_N_(WCLK_EPOCH_MASK) ", 0x28", "or", q) \
    "activemask.b32 lanes; vote.sync.any.pred p, !misses, lanes; @p bra.uni STORE;" \
    await_barrier "@!on bra.uni STORE;" \
    "@wclk_wanted activemask.b32 lanes;" WCLK_FOLLOWS_ "or.pred p, p, !wclk_wanted; @p bra STORE;" \
    WCLK_USE_OWN_POOL_ WCLK_CLAIM_ WCLK_OTHER_EPOCH_ WCLK_MASK_(pair_mask) WCLK_ROOM_ \
    "or.pred p, !is_plain, q; setp.le.or.u32 misses, t, u, p; @!misses bra STORE;" \
    WCLK_MAKE_ROOM_(, lost, STORE) \
    WCLK_PAIR_(WCLK_PLAIN_, WCLK_COUNT_, "setp.ge.u64 p, length, 1 << 24; @p add.u32 t, t, " WCLK_N_(WCLK_PAIR_LONG) ";") \
    "mov.pred misses, 0;" \
    "STORE:" WCLK_STEP_("@!misses") WCLK_PACK_(47, sm) WCLK_STORE_(WCLK_PLAIN_, "@!misses", WCLK_FLAG_MIXED_) \
    "selp.b32 t, 1 << " WCLK_N_(WCLK_TAG_BITS) ", 0, wclk_is_role; @!misses add.u32 wclk_key, wclk_key, t; }"

/* No branch. A group's first lane moves its cursor on whether it stores or not, so the exit can count what is missing.
 * For a predicated step ptxas would copy the cursor just after the entry, and so wait there for the exchange. */
#define WCLK_PTX_LEAN_PUT \
    "{" WCLK_TEMPORARIES_ WCLK_USE_POOL_(lean_pool) WCLK_COMPARE_VALUES_ \
    WCLK_FLAGS_ WCLK_MASK_(room_mask) WCLK_SPLIT_ \
    "@wclk_wanted activemask.b32 lanes;" WCLK_HAS_ROOM_(wclk_stores, wclk_stores) \
    "not.pred q, owner;" WCLK_PTX_ANY_BIT(p, "lanes, wclk_key, 0, 0xc0", "and", q) \
    "or.pred q, wclk_stores, !wclk_is_role; and.pred q, q, wclk_wanted; and.pred p, q, !p;" \
    "selp.b32 t, 16, 0, p; add.u32 low, low, t; mov.b64 wclk_cursor, {low, high};" \
    WCLK_MEASURE_ WCLK_PACK_(24, 0) "and.pred q, wclk_stores, wclk_wanted;" \
    WCLK_STORE_(WCLK_PLAIN_, "@q", WCLK_FLAG_MIXED_) "}"

/* The exit. */

/* The slot is kept in L2 too. In a sample it is seldom used, and its next warp's first span would wait for DRAM. */
#define WCLK_PARK_(keep, guard) \
    WCLK_SPLIT_ "lop3.b32 t, wclk_key, 15, low, 0xea;" keep(guard, "[at+" WCLK_AT_(parked) "], {low, high, wclk_key, t}")

#define WCLK_LEFT_ "[at+" WCLK_AT_(cycles) "+4]"
#define WCLK_NOT_WHOLE_IF_P_ "not.b32 t, " WCLK_N_(WCLK_WARP_WHOLE) "; @p and.b32 who, who, t;"

/* On the usual path all 32 lanes leave together, from the slot that they entered, after a short life, in the ring's epoch.
 * The first `is_ready`, and no other has led, so the others still have what they `remembered`. Then one record says all,
 * if `has_room` gives q too. If not, the owner takes what the second lane knows to CLOSE; if the lanes differ, all go on
 * to what follows this, with `at` on the slot. The record is worked out again, because a load from the slot or a shuffle
 * costs more. */
#define WCLK_BEGIN_EXIT_(name, await_barrier, keep, count, no_ring, remembered, is_ready, has_room) \
    "{" WCLK_TEMPORARIES_ ".reg .pred is_long, is_new, recalls, parks; .reg .b32 kernel, ticks, lag, life, quiet;" \
    WCLK_USE_POOL_(name) ".reg .b64 policy; ld.const.u64 policy, " WCLK_POOL_(policy) ";" \
    WCLK_FLAGS_ "@!on bra.uni DONE;" await_barrier WCLK_READ_(u32, now, clock) \
    "ld.const.u32 kernel, [wclk_kernel+" WCLK_AT_(word) "];" WCLK_FIND_SLOT_ WCLK_FIND_THREAD_ WCLK_IDENTIFY_ WCLK_SPLIT_ \
    has_room WCLK_OTHER_EPOCH_ "setp.eq.and.u32 q, u, 0, q;" \
    "sub.u32 life, now, wclk_entry; setp.lt.and.u32 q, life, 1 << " WCLK_N_(WCLK_EPOCH_SHIFT) ", q;" \
    "and.pred q, q, " #is_ready "; setp.ne.and.u32 q, block, 0, q;" \
    "mad.lo.u32 lag, slot, -65536, " #remembered "; setp.eq.and.u32 p, low, " WCLK_N_(no_ring) ", !owner;" \
    "setp.lt.and.u32 p, lag, 65536, p; activemask.b32 lanes;" \
    "vote.sync.any.pred q, q, lanes; vote.sync.ballot.b32 quiet, p, lanes;" \
    "setp.eq.and.u32 p, quiet, ~1, q; @!p bra.uni RARE;" \
    "mov.b32 w0, block; mov.b32 w1, now; mov.b32 w2, launch; mov.b32 w3, who;" \
    WCLK_STEP_("") WCLK_STORE_(keep, "@owner", ) count WCLK_FIND_OWNERS_ WCLK_PARK_(keep, "@owner") "bra.uni DONE;" \
    "RARE: vote.sync.any.pred q, " #is_ready ", lanes; setp.eq.and.u32 p, quiet, ~1, q; @!p bra.uni APART;" \
    "shfl.sync.idx.b32 lag, lag, 1, 31, lanes; shfl.sync.idx.b32 ticks, high, 1, 31, lanes;" \
    "@owner bra CLOSE; bra DONE;" \
    "APART: mov.b32 lag, -1; mov.b32 ticks, 0;" WCLK_FIND_OWNERS_

/* `is_long`: it has lived for an epoch. `recalls`: the second lane has given the entry's lag, and that and its life are
 * short. This comes first because a warp may have only 24 registers. */
#define WCLK_CLOSE_ \
    "CLOSE: mov.pred parks, 1; or.b32 wclk_entry, wclk_entry, " WCLK_N_(WCLK_ENTRY_FLAGS) ";" \
    ".reg .b32 home; .reg .pred is_apart; setp.eq.u32 is_apart, lag, -1;" \
    "sub.u32 life, now, wclk_entry; setp.ge.u32 is_long, life, 1 << " WCLK_N_(WCLK_EPOCH_SHIFT) ";" \
    "setp.lt.u32 p, lag, 0x8000; setp.lt.and.u32 recalls, life, 1 << 24, p;" \
    "or.b32 v, lag, " WCLK_N_(WCLK_ENTRY_FLAGS) "; sub.u32 v, wclk_entry, v; sub.u32 home, v, 4;"

/* The first warp to close a chunk holds later launches back, if the ticket lies in the half of the queue that begins at
 * low_ticket. */
#define WCLK_HOLD_IF_LOW_ \
    "@!is_new bra CHECKED; ld.const.u64 x, " WCLK_POOL_(counters) ";" \
    "ld.volatile.global.v2.u32 {t, u}, [x]; sub.u32 t, t, u;" \
    "ld.const.u32 u, " WCLK_POOL_(queue_mask) "; and.b32 t, t, u; shr.u32 u, u, 1; setp.le.u32 p, t, u;" \
    "ld.const.u64 x, " WCLK_CONTROL_(hold) "; @p st.volatile.global.u32 [x], 1;" \
    "CHECKED:"

/* The slot's row of the owners' table, whichever pool the lane is using. */
#define WCLK_FIND_ENTRY_(name) "{ .reg .b32 pool;" WCLK_USE_POOL_(name) WCLK_FIND_OWNERS_ "}"

/* t: the entry that the slot shows, with the flags that WCLK_CLOSE_ has given this lane's. */
#define WCLK_LOAD_ENTRY_ "ld.volatile.global.u32 t, [at+4]; or.b32 t, t, " WCLK_N_(WCLK_ENTRY_FLAGS) ";"

/* From the exit's pair in x and y, makes w0 to w3 the slot's pair and t the entry in its WARP record. A load would
 * wait behind the kernel's last stores, and keep the next block waiting. So they are worked out from what the other lanes
 * remembered, unless the warp has lived for 4 ms, since those few bits could have come round. `home` is the low half of a
 * clock reading from just before the entry's globaltimer. Lanes that leave apart always load. */
#define WCLK_RECALL_ENTRY_(name) \
    "sub.u32 v, w0, home; cvt.u64.u32 cycles, v; sub.u64 x, x, cycles; mov.b64 {w0, w1}, x;" \
    WCLK_TICKS_(v, y) "sub.u32 v, v, ticks; setp.lt.and.u32 p, v, 1 << 17, recalls;" \
    "mad.wide.u32 x, v, 32, 0; sub.u64 y, y, x; mov.b64 {w2, w3}, y; mov.b32 t, wclk_entry; @p bra RECALLED;" \
    WCLK_FIND_ENTRY_(name) \
    "ld.volatile.global.v4.u32 {w0, w1, w2, w3}, [at+" WCLK_AT_(cycles) "];" WCLK_LOAD_ENTRY_ \
    "RECALLED:"

/* Writes a pair, the entry's pair, the launch's shape in block 0, and the WARP record. A short warp needs no entry's pair,
 * unless its lanes are apart, when only the slot can show that it has not moved, or it was kept from this pair for so long
 * that the exit's 24 bits could place it elsewhere. */
#define WCLK_FINISH_EXIT_(name, keep, count, find_parking) \
    ".reg .b64 cycles;" WCLK_PAIR_(keep, count, ) "or.pred p, is_long, is_apart;" \
    "sub.u32 t, w0, wclk_entry; setp.ge.or.u32 p, t, 1 << 23, p; @!p bra SHAPE;" \
    WCLK_RECALL_ENTRY_(name) "setp.eq.u32 parks, t, wclk_entry;" \
    "sub.u32 t, t, w0; bfind.u32 t, t; lop3.b32 w2, w2, t, " WCLK_N_(WCLK_LAG_MASK) ", 0xd8;" \
    "selp.b32 w0, w0, wclk_entry, parks;" \
    "selp.b32 t, " WCLK_N_(WCLK_PAIR_ENTRY) ", " WCLK_N_(WCLK_PAIR_LOST_ENTRY) ", parks;" \
    "mad.lo.u32 t, ticks, 1 << " WCLK_N_(WCLK_PAIR_SM_SHIFT) ", t; and.b32 t, t, 0xffff;" \
    "add.u32 t, t, " WCLK_N_(WCLK_KIND_PAIR) "; mad.lo.u32 w3, w3, 65536, t;" WCLK_APPEND_(keep, count) \
    "SHAPE: setp.ne.u32 p, block, 0; @p bra WARP;" \
    WCLK_READ_(u32, w0, nctaid.x) WCLK_READ_(u32, t, nctaid.y) WCLK_READ_(u32, u, nctaid.z) \
    "mad.lo.u32 w2, u, 65536, t;" WCLK_READ_(u32, t, ntid.x) WCLK_READ_(u32, u, ntid.y) \
    "mad.lo.u32 w1, u, 1 << " WCLK_N_(WCLK_SHAPE_Y_SHIFT) ", t;" \
    WCLK_READ_(u32, t, ntid.z) "mad.lo.u32 w3, t, 65536, " WCLK_N_(WCLK_KIND_SHAPE) ";" WCLK_APPEND_(keep, count) \
    "WARP: mov.b32 w0, block; mov.b32 w1, now; or.b32 w2, launch, " WCLK_N_(WCLK_ENTRY_FLAGS) ";" \
    "mov.b32 w3, who;" WCLK_APPEND_(keep, count) "bra PARK;" \
    "RINGLESS: ld.const.u64 x, " WCLK_POOL_(counters) ";" WCLK_FIND_ENTRY_(name) \
    WCLK_LOAD_ENTRY_ "setp.eq.and.u32 parks, t, wclk_entry, owner;" \
    "red.global.add.u64 [x+" WCLK_AT_(ringless_warps) "], 1;" \
    "PARK: and.b32 wclk_key, wclk_key, ~" WCLK_N_(WCLK_NEW_CHUNK) ";" \
    find_parking WCLK_PARK_(keep, "@parks") WCLK_HOLD_IF_LOW_ "DONE: }"

/* Keeps the balance of lanes that ring.h describes in `ticks`, which is idle once lanes are apart: another register would
 * spill in a warp that has 24. v: the lanes that close a ring. */
#define WCLK_BALANCE_ \
    WCLK_READ_(u32, t, lanemask_lt) "and.b32 t, t, v; setp.eq.u32 p, t, 0; popc.b32 t, lanes; selp.b32 ticks, t, 0, p;" \
    "and.b32 t, wclk_entry, " WCLK_N_(WCLK_ENTRY_ON) "; setp.ne.u32 p, t, 0;" \
    "bfe.u32 t, wclk_entry, " WCLK_N_(WCLK_ENTRY_LANES_SHIFT) ", 5; selp.b32 t, 32, t, p; @owner sub.u32 ticks, ticks, t;"

/* Each lane that has a ring closes it. In a group with none the first lane does, so the latest ends the warp's life. A
 * long warp leaves the next a quarter of a chunk, since a pause for a chunk in mid-kernel stalls all that wait for it. The
 * first warp to close a chunk takes the long way, to look at the queue. */
#define WCLK_IS_NEW_ "setp.ge.u32 is_new, wclk_key, " WCLK_N_(WCLK_NEW_CHUNK) ";"
#define WCLK_PTX_EXIT(await_barrier, keep) \
    WCLK_BEGIN_EXIT_(pool, await_barrier, keep, WCLK_COUNT_, WCLK_UNCLAIMED, wclk_key, owner, \
                     WCLK_MASK_(room_mask) WCLK_IS_NEW_ "not.pred p, is_new;" WCLK_HAS_ROOM_(q, p)) \
    "red.global.add.u32 " WCLK_LEFT_ ", 1 << " WCLK_N_(WCLK_LEFT_SHIFT) ";" \
    WCLK_READ_(u32, t, ntid.x) WCLK_READ_(u32, u, ntid.y) "mul.lo.u32 t, t, u;" \
    WCLK_READ_(u32, u, ntid.z) "mul.lo.u32 t, t, u; and.b32 v, thread, -32; sub.u32 t, t, v; min.u32 t, t, 32;" \
    "popc.b32 u, lanes; setp.ne.u32 p, t, u;" WCLK_NOT_WHOLE_IF_P_ \
    WCLK_LACKS_RING_(q) "or.pred q, !q, owner; vote.sync.ballot.b32 v, q, lanes;" \
    "popc.b32 t, v; setp.ne.u32 p, t, 1;" WCLK_NOT_WHOLE_IF_P_ \
    WCLK_FOLLOWS_ "setp.ne.or.u32 p, v, 0, p; and.pred p, p, !q; @p bra DONE;" \
    WCLK_BALANCE_ WCLK_CLOSE_ WCLK_USE_OWN_POOL_ \
    WCLK_CLAIM_ WCLK_MASK_(chunk_mask) "shr.u32 u, v, 2; xor.b32 u, u, v; and.b32 v, v, -64;" \
    "and.pred p, is_long, owner; selp.b32 v, u, v, p;" \
    WCLK_IS_NEW_ WCLK_ROOM_ "setp.eq.or.u32 is_new, t, 0, is_new;" \
    WCLK_MAKE_ROOM_(WCLK_MASK_(chunk_mask) "and.b32 v, v, -64;" WCLK_ROOM_ "setp.ne.and.u32 p, t, 0, !q; @p bra ROOMY;", \
                    0, RINGLESS) \
    WCLK_FINISH_EXIT_(pool, keep, WCLK_COUNT_, \
                      WCLK_FIND_OWNERS_ "@owner bra FOUND;" WCLK_FIND_LANES_ \
                      "sub.u64 at, at, " WCLK_AT_(parked) "+" WCLK_N_(WCLK_NO_RING) "; FOUND:")

/* Counts these lanes out, if the slot still shows their entry. `is_late`: this one is the last, and the owner has gone
 * before. No lane may sleep to let others have their turn, for it would then miss the kernel's next reconvergence. */
#define WCLK_COUNT_OUT_ \
    ".reg .pred is_late; ld.volatile.global.v4.u32 {w0, w1, w2, w3}, [at];" \
    "ld.volatile.global.v2.u32 {t, u}, [at+" WCLK_AT_(partial_entry) "]; setp.eq.u32 p, t, w1; selp.b32 u, u, -1, p;" \
    "lop3.b32 t, lanes, u, 0, 0x30; lop3.b32 t, t, w0, block, 0xf6; lop3.b32 w2, w2, launch, 0xffff0000, 0x28;" \
    "lop3.b32 w3, w3, who, ~(31 << " WCLK_N_(WCLK_WARP_THREAD_SHIFT) "), 0x28; lop3.b32 t, t, w2, w3, 0xfe;" \
    "setp.ne.and.u32 p, w1, wclk_entry, owner; setp.ne.or.u32 p, t, 0, p; vote.sync.any.pred q, p, lanes;" \
    "mov.b32 v, -1; @!q atom.global.add.u32 v, " WCLK_LEFT_ ", 1 << " WCLK_N_(WCLK_LEFT_SHIFT) ";" \
    "bfe.u32 v, v, " WCLK_N_(WCLK_LEFT_SHIFT) ", " WCLK_N_(WCLK_LEFT_BITS) "; add.u32 v, v, 1;" \
    "popc.b32 u, u; setp.eq.u32 is_late, v, u; vote.sync.any.pred p, is_late, lanes;" \
    "setp.ne.and.u32 p, lanes, -1, !p;" WCLK_NOT_WHOLE_IF_P_ \
    "vote.sync.any.pred p, owner, lanes; and.pred is_late, is_late, !p;"

/* A late lane takes the ring that the owner has parked, and closes it again in the owner's name. */
#define WCLK_STAND_IN_ \
    "@!is_late bra DONE; ld.volatile.global.u64 wclk_cursor, [at+" WCLK_AT_(parked) "];" WCLK_LACKS_RING_(q) "@q bra DONE;" \
    "atom.global.exch.b64 wclk_cursor, [at+" WCLK_AT_(parked) "], " WCLK_N_(WCLK_NO_LEAN_RING) ";" \
    "atom.global.exch.b32 wclk_key, [at+" WCLK_AT_(parked) "+8], slot;" \
    "ld.volatile.global.v4.u32 {w0, wclk_entry, launch, who}, [at];" WCLK_LACKS_RING_(q) "@q bra DONE; mov.pred owner, 1;"

/* Brings a cursor that has run on without storing back to where it stopped, and counts the difference. For an owner
 * that is at the reserve of the chunk that was parked, or where it was parked if that is further on. If the slot is no
 * longer this warp's, one span stands for all, and the ring is given up. */
#define WCLK_COUNT_MISSED_ \
    WCLK_SPLIT_ "setp.ne.and.u32 q, low, " WCLK_N_(WCLK_NO_LEAN_RING) ", !wclk_stores;" \
    "@!q bra COUNTED;" \
    "mov.b32 v, " WCLK_N_(WCLK_NO_LEAN_RING) ";" WCLK_LACKS_RING_(p) "@p bra COUNT;" \
    "ld.volatile.global.u32 u, [at+" WCLK_AT_(parked) "+12];" WCLK_MASK_(room_mask) "or.b32 v, u, v;" \
    "and.b32 v, v, -" WCLK_N_(WCLK_LEAN_RESERVE_BYTES) "; and.b32 t, u, -16; max.u32 v, v, t;" \
    "ld.volatile.global.u32 t, [at+4]; setp.eq.u32 p, t, wclk_entry; @p bra COUNT;" \
    "mov.b32 v, " WCLK_N_(WCLK_NO_LEAN_RING) "; add.u32 low, v, 16; mov.b32 high, 0; mov.b32 wclk_key, slot;" \
    "COUNT: sub.u32 u, low, v; shr.u32 u, u, 4; mov.b64 wclk_cursor, {v, high};" \
    "bfe.u32 t, kernel, 16, 15; ld.const.u64 x, " WCLK_POOL_(counters) ";" \
    "{ .reg .b64 counter; mad.wide.u32 counter, t, 8, x; cvt.u64.u32 y, u;" \
    "red.global.add.u64 [counter+" WCLK_AT_(lean_missed) "], y; }" \
    "setp.eq.u32 p, u, 0; @p bra COUNTED; atom.global.or.b32 t, " WCLK_LEFT_ ", " WCLK_N_(WCLK_HAS_MISSED) ";" \
    "setp.ge.s32 p, t, 0; @p red.global.add.u64 [x+" WCLK_AT_(lean_warps) "], 1;" \
    "COUNTED:"

/* The owner leaves the next warp half a chunk or more, if the pool has any. A lean ring is never overwritten. */
#define WCLK_HAS_HALF_(to) \
    WCLK_SPLIT_ WCLK_MASK_(chunk_mask) "add.u32 t, low, " WCLK_N_(WCLK_LEAN_RESERVE_BYTES) " * 2;" \
    "add.u32 u, v, 1; shr.u32 u, u, 1; or.b32 t, t, low; and.b32 t, t, u; setp.eq.u32 " #to ", t, 0;"
#define WCLK_PTX_LEAN_EXIT(await_barrier, keep) \
    WCLK_BEGIN_EXIT_(lean_pool, await_barrier, keep, , WCLK_NO_LEAN_RING, wclk_entry, wclk_stores, WCLK_HAS_HALF_(q)) \
    WCLK_COUNT_OUT_ WCLK_COUNT_MISSED_ "@owner bra CLOSE;" WCLK_STAND_IN_ \
    WCLK_CLOSE_ WCLK_HAS_HALF_(q) "not.pred is_new, q; @q bra ROOMY;" WCLK_TAKE_CHUNK_ \
    WCLK_MASK_(pair_mask) WCLK_ROOM_ "setp.eq.u32 p, t, 0;" WCLK_LACKS_RING_(q) "or.pred p, p, q; @p bra RINGLESS;" \
    "ROOMY:" WCLK_FINISH_EXIT_(lean_pool, keep, , WCLK_FIND_OWNERS_)

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
