/* FNV-1a, for hashes that files hold or users see: the same bytes give the same one in every run and release. */
#ifndef WCLK_CORE_HASH_H
#define WCLK_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define WCLK_HASH_START 2166136261U

static inline uint32_t wclk_hash_more(uint32_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 16777619U;
    return hash;
}

#endif
