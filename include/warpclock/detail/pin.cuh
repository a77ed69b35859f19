// Ties values to a place in the kernel, in a way that ptxas honours. Not a public interface.
#ifndef WARPCLOCK_DETAIL_PIN_CUH
#define WARPCLOCK_DETAIL_PIN_CUH

#include "control.cuh"
#include "ptx.cuh"

namespace wclk_detail {

// Any value as registers. The copies compile to nothing.
template <class T>
struct words {
    static constexpr int count = (sizeof(T) + 3) / 4;
    wclk_u32 word[count];

    // Only a C cast can drop __restrict__.
    WCLK_INLINE_ explicit words(const T &value) : word() { memcpy(word, (const void *)&value, sizeof(T)); }
};

template <class T>
WCLK_INLINE_ void pin_one(bool never, T &value) {
    words<T> held(value);
#pragma unroll
    for (int i = 0; i < held.count; i++)
        hold(never, held.word[i]);
    memcpy((void *)&value, held.word, sizeof(T));
}

// A const cannot be given its new words, so only its making is held.
template <class T>
WCLK_INLINE_ void pin_one(bool never, const T &value) {
    const words<T> held(value);
#pragma unroll
    for (int i = 0; i < held.count; i++)
        consume(never, held.word[i]);
}

WCLK_INLINE_ void pin(bool) {}

template <class T, class... Rest>
WCLK_INLINE_ void pin(bool never, T &value, Rest &...rest) {
    pin_one(never, value);
    pin(never, rest...);
}

// Odd weights, since under XOR two equal words would cancel, and then nothing would wait for them.
template <class T>
WCLK_INLINE_ wclk_u32 fold_one(const T &value) {
    const words<T> held(value);
    wclk_u32 folded = 0;
#pragma unroll
    for (int i = 0; i < held.count; i++)
        folded = folded * 3 + held.word[i];
    return folded;
}

WCLK_INLINE_ wclk_u32 fold() {
    return 0;
}

template <class T, class... Rest>
WCLK_INLINE_ wclk_u32 fold(const T &value, const Rest &...rest) {
    return fold_one(value) + fold(rest...) * 5;
}

// Stalls the warp until the values have arrived, for they are needed to make a word that is held here. Gives a 0 made
// from that word. It must be put to use, or none of this is kept.
template <class... T>
WCLK_INLINE_ wclk_u32 await(bool never, const T &...values) {
    wclk_u32 folded = fold(values...);
    hold(never, folded);
    return folded & wclk_control.zero;
}

} // namespace wclk_detail

#endif
