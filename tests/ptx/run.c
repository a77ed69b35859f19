/* Runs a warp, an instruction at a time. */
#include "ptx/program.h"

#include <limits.h>

#define EACH_LANE(lanes)                                                                                               \
    for (uint32_t rest = (lanes), lane = 0; rest && (lane = (uint32_t)__builtin_ctz(rest), true); rest &= rest - 1)

/* These two are for code that has `warp`, `in` and `lane`. */
#define GET(index) get(warp, &in->operands[index], lane)
#define SET(index, value) (warp->registers[in->operands[index].number][lane] = (value)&in->operands[index].mask)

/* So that a copy on another thread never sees half of a store. */
typedef uint32_t four_words __attribute__((vector_size(16)));

typedef union access_bytes {
    four_words whole;
    uint64_t wide[2];
    uint32_t narrow[4];
} access_bytes;

static inline uint64_t get(const ptx_warp *warp, const ptx_operand *operand, uint32_t lane) {
    return (warp->registers[operand->number][lane] + operand->offset) & operand->mask;
}

static inline uint32_t lanes_where(const ptx_warp *warp, const ptx_operand *predicate, uint32_t lanes) {
    uint32_t found = 0;
    EACH_LANE(lanes) found |= (uint32_t)get(warp, predicate, lane) << lane;
    return found;
}

/* Special registers */

ptx_dim3 ptx_index_in(ptx_dim3 size, uint64_t linear_index) {
    return (ptx_dim3){(unsigned)(linear_index % size.x), (unsigned)(linear_index / size.x % size.y),
                      (unsigned)(linear_index / size.x / size.y)};
}

static unsigned along(ptx_dim3 vector, unsigned axis) {
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

static uint64_t read_place(const ptx_place *place, unsigned special, uint32_t lane) {
    switch (special < PTX_LANEID ? special / 3 * 3 : special) {
    case PTX_TID:
        return along(ptx_index_in(place->block_size, place->first_thread + lane), special % 3);
    case PTX_NTID:
        return along(place->block_size, special % 3);
    case PTX_CTAID:
        return along(place->block, special % 3);
    case PTX_NCTAID:
        return along(place->grid_size, special % 3);
    case PTX_LANEID:
        return lane;
    case PTX_LANEMASK_LT:
        return (1U << lane) - 1;
    case PTX_SMID:
        return place->sm;
    case PTX_WARPID:
        return place->slot;
    default:
        return place->grid_id;
    }
}

static void read_special(ptx_warp *warp, const ptx_instruction *in, uint32_t lanes) {
    if (in->detail < PTX_CLOCK) {
        EACH_LANE(lanes) SET(0, read_place(&warp->place, in->detail, lane));
    } else {
        const uint64_t now = in->detail == PTX_CLOCK ? warp->hooks->read_cycles(warp) : warp->hooks->read_ns(warp);
        EACH_LANE(lanes) SET(0, now);
    }
}

/* Arithmetic */

static inline unsigned order_of(const ptx_instruction *in, uint64_t a, uint64_t b) {
    return a == b ? PTX_EQUAL : (a ^ in->sign) < (b ^ in->sign) ? PTX_LESS : PTX_GREATER;
}

static inline uint64_t compare(const ptx_instruction *in, uint64_t a, uint64_t b, uint64_t c) {
    const uint64_t holds = (order_of(in, a, b) & in->detail) != 0;
    return in->join == PTX_AND ? holds & c : in->join == PTX_OR ? holds | c : holds ^ c;
}

static uint64_t look_up_bits(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static uint64_t permute(uint64_t a, uint64_t b, uint64_t selectors) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selectors >>= 4) {
        const uint64_t byte = (b << 32 | a) >> (selectors & 7) * 8 & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static inline uint64_t shift_left(uint64_t a, uint64_t bits) {
    return bits < 64 ? a << bits : 0;
}

static inline uint64_t shift_right(uint64_t a, uint64_t bits) {
    return bits < 64 ? a >> bits : 0;
}

/* Memory */

static size_t bytes_of(const ptx_instruction *in, uint64_t address) {
    const size_t bytes = (size_t)in->elements * in->bits / 8;
    if (address & (bytes - 1))
        ptx_fail(in->text, "a misaligned address");
    return bytes;
}

static void *locate(ptx_warp *warp, const ptx_instruction *in, ptx_access access, uint64_t address) {
    const size_t bytes = bytes_of(in, address);
    void *found = warp->hooks->locate ? warp->hooks->locate(warp, access, address, bytes) : (void *)address;
    if (!found)
        ptx_fail(in->text, "an illegal address");
    return found;
}

static const void *locate_constant(const ptx_warp *warp, const ptx_instruction *in, uint64_t address) {
    if (address + bytes_of(in, address) > warp->bank_bytes)
        ptx_fail(in->text, "an address outside the constant bank");
    return warp->bank + address;
}

static void load(ptx_warp *warp, const ptx_instruction *in, uint32_t lane, const void *from) {
    access_bytes data = {{0}};
    if (in->elements * in->bits == 128)
        data.whole = *(const volatile four_words *)from;
    else if (in->elements * in->bits == 64)
        data.wide[0] = __atomic_load_n((const uint64_t *)from, __ATOMIC_ACQUIRE);
    else
        data.narrow[0] = __atomic_load_n((const uint32_t *)from, __ATOMIC_ACQUIRE);
    for (unsigned i = 0; i < in->elements; i++)
        SET(i, in->bits == 64 ? data.wide[i] : data.narrow[i]);
}

/* Lanes that ask for the same constant get the same value, even while the host is changing it. */
static void load_constant(ptx_warp *warp, const ptx_instruction *in, uint32_t lanes) {
    const void *last = NULL;
    uint32_t last_lane = 0;
    EACH_LANE(lanes) {
        const void *from = locate_constant(warp, in, GET(in->elements));
        if (from != last)
            load(warp, in, lane, from);
        for (unsigned i = 0; from == last && i < in->elements; i++)
            SET(i, get(warp, &in->operands[i], last_lane));
        last = from;
        last_lane = lane;
    }
}

static void store(ptx_warp *warp, const ptx_instruction *in, uint32_t lane) {
    access_bytes data = {{0}};
    for (unsigned i = 0; i < in->elements; i++) {
        if (in->bits == 64)
            data.wide[i] = GET(i + 1);
        else
            data.narrow[i] = (uint32_t)GET(i + 1);
    }
    void *to = locate(warp, in, PTX_STORE, GET(0));
    if (in->elements * in->bits == 128)
        *(volatile four_words *)to = data.whole;
    else if (in->elements * in->bits == 64)
        __atomic_store_n((uint64_t *)to, data.wide[0], __ATOMIC_RELEASE);
    else
        __atomic_store_n((uint32_t *)to, data.narrow[0], __ATOMIC_RELEASE);
}

/* Gives what was there. */
static uint64_t update(ptx_warp *warp, const ptx_instruction *in, uint64_t address, uint64_t operand) {
    void *at = locate(warp, in, PTX_ATOMIC, address);
    for (uint64_t old = 0, seen = 0;; old = seen) {
        const uint64_t next = in->operation == PTX_EXCH      ? operand
                              : in->operation == PTX_INC     ? (old >= operand ? 0 : old + 1)
                              : in->operation == PTX_ATOM_OR ? old | operand
                                                             : old + operand;
        seen = in->bits == 64 ? __sync_val_compare_and_swap((uint64_t *)at, old, next)
                              : __sync_val_compare_and_swap((uint32_t *)at, (uint32_t)old, (uint32_t)next);
        if (seen == old)
            return old;
    }
}

/* Lanes together */

static void vote(ptx_warp *warp, const ptx_instruction *in, uint32_t lanes) {
    const uint32_t ballot = lanes_where(warp, &in->operands[1], lanes);
    EACH_LANE(lanes) {
        if (GET(2) != lanes)
            ptx_fail(in->text, "the lanes that vote are not those of the mask");
        SET(0, in->operation == PTX_BALLOT ? ballot : in->operation == PTX_VOTE_ANY ? ballot != 0 : ballot == lanes);
    }
}

static void match_all(ptx_warp *warp, const ptx_instruction *in, uint32_t lanes) {
    uint64_t any = 0;
    uint64_t all = UINT64_MAX;
    EACH_LANE(lanes) {
        if (GET(2) != lanes)
            ptx_fail(in->text, "the lanes that match are not those of the mask");
        any |= GET(1);
        all &= GET(1);
    }
    EACH_LANE(lanes) {
        SET(0, any == all ? lanes : 0);
    }
}

static void shuffle(ptx_warp *warp, const ptx_instruction *in, uint32_t lanes) {
    EACH_LANE(lanes) {
        const uint32_t source = (uint32_t)GET(2) % PTX_LANES;
        if (GET(3) != PTX_LANES - 1 || GET(4) != lanes || !(lanes >> source & 1))
            ptx_fail(in->text, "a shuffle is not across the warp, or lacks a lane");
        SET(0, get(warp, &in->operands[1], source));
    }
}

static void set_aside(ptx_warp *warp, uint32_t lanes, unsigned target) {
    EACH_LANE(lanes) warp->waits_at[lane] = target;
    warp->waiting |= lanes;
    warp->active &= ~lanes;
    warp->first_waiting = lanes && target < warp->first_waiting ? target : warp->first_waiting;
}

/* Goes on with the lanes that are furthest back. */
static void regroup(ptx_warp *warp) {
    set_aside(warp, warp->active, warp->next);
    warp->next = warp->first_waiting;
    warp->first_waiting = UINT_MAX;
    EACH_LANE(warp->waiting) {
        if (warp->waits_at[lane] == warp->next)
            warp->active |= 1U << lane;
        else if (warp->waits_at[lane] < warp->first_waiting)
            warp->first_waiting = warp->waits_at[lane];
    }
    warp->waiting &= ~warp->active;
}

static void branch(ptx_warp *warp, const ptx_instruction *in, uint32_t lanes) {
    if (lanes == warp->active)
        warp->next = in->detail;
    else if (in->operation == PTX_BRA_UNI)
        ptx_fail(in->text, "the lanes part at a uniform branch");
    else
        set_aside(warp, lanes, in->detail);
}

#define FOR_LANES(operation, statement)                                                                                \
    case operation:                                                                                                    \
        EACH_LANE(lanes)(statement);                                                                                   \
        break
#define COMPUTE(operation, value) FOR_LANES(operation, SET(0, value))

static inline void execute(ptx_warp *warp, const ptx_instruction *in, uint32_t lanes) {
    switch (in->operation) {
    case PTX_CVT:
        COMPUTE(PTX_MOV, GET(1));
        COMPUTE(PTX_PACK, GET(1) | GET(2) << 32);
        FOR_LANES(PTX_UNPACK, (SET(0, GET(2)), SET(1, GET(2) >> 32)));
        COMPUTE(PTX_SELP, GET(3) ? GET(1) : GET(2));
        COMPUTE(PTX_SETP, compare(in, GET(1), GET(2), GET(3)));
        COMPUTE(PTX_ADD, GET(1) + GET(2));
        COMPUTE(PTX_SUB, GET(1) - GET(2));
        COMPUTE(PTX_MUL, GET(1) * GET(2));
        COMPUTE(PTX_MAD, GET(1) * GET(2) + GET(3));
        COMPUTE(PTX_MIN, order_of(in, GET(1), GET(2)) == PTX_LESS ? GET(1) : GET(2));
        COMPUTE(PTX_MAX, order_of(in, GET(1), GET(2)) == PTX_LESS ? GET(2) : GET(1));
        COMPUTE(PTX_AND, GET(1) & GET(2));
        COMPUTE(PTX_OR, GET(1) | GET(2));
        COMPUTE(PTX_XOR, GET(1) ^ GET(2));
        COMPUTE(PTX_NOT, ~GET(1));
        COMPUTE(PTX_LOP3, look_up_bits(GET(1), GET(2), GET(3), GET(4)));
        COMPUTE(PTX_SHL, shift_left(GET(1), GET(2)));
        COMPUTE(PTX_SHR, shift_right(GET(1), GET(2)));
        COMPUTE(PTX_BFE, shift_right(GET(1), GET(2) & 0xff) & (shift_left(1, GET(3) & 0xff) - 1));
        COMPUTE(PTX_BFIND, GET(1) ? (uint64_t)(63 - __builtin_clzll(GET(1))) : UINT64_MAX);
        COMPUTE(PTX_POPC, (uint64_t)__builtin_popcountll(GET(1)));
        COMPUTE(PTX_PRMT, permute(GET(1), GET(2), GET(3)));
        COMPUTE(PTX_ACTIVEMASK, lanes);
        FOR_LANES(PTX_LD, load(warp, in, lane, locate(warp, in, PTX_LOAD, GET(in->elements))));
        FOR_LANES(PTX_ST, store(warp, in, lane));
        FOR_LANES(PTX_RED_ADD, (void)update(warp, in, GET(0), GET(1)));
    case PTX_EXCH:
    case PTX_INC:
    case PTX_ATOM_OR:
        COMPUTE(PTX_ATOM_ADD, update(warp, in, GET(1), GET(2)));
    case PTX_LD_CONST:
        load_constant(warp, in, lanes);
        break;
    case PTX_SPECIAL:
        read_special(warp, in, lanes);
        break;
    case PTX_VOTE_ANY:
    case PTX_VOTE_ALL:
    case PTX_BALLOT:
        vote(warp, in, lanes);
        break;
    case PTX_MATCH_ALL:
        match_all(warp, in, lanes);
        break;
    case PTX_SHFL:
        shuffle(warp, in, lanes);
        break;
    case PTX_BRA:
    case PTX_BRA_UNI:
        branch(warp, in, lanes);
        break;
    case PTX_ST_SHARED:
        ptx_fail(in->text, "there is no shared memory");
    case PTX_WAIT:
        break;
    }
}

void ptx_start(ptx_warp *warp, const ptx_program *program, uint32_t lanes) {
    warp->program = program;
    warp->active = lanes;
    warp->waiting = 0;
    warp->next = 0;
    warp->first_waiting = UINT_MAX;
}

bool ptx_run(ptx_warp *warp, size_t instructions) {
    const ptx_program program = *warp->program;
    for (; instructions > 0 && warp->next < program.count; instructions--) {
        const ptx_instruction *in = &program.instructions[warp->next++];
        const uint32_t lanes = in->guard.number == 0 ? warp->active : lanes_where(warp, &in->guard, warp->active);
        if (lanes)
            execute(warp, in, lanes);
        if (warp->next >= warp->first_waiting)
            regroup(warp);
    }
    return warp->next == program.count;
}
