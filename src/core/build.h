/* Which build of its source a kernel is, as one number.
 *
 * Where its machine code is known, that is a hash of its signature, never 0, above a hash of the code. Otherwise it is
 * 0, or 2, 3 and so on in the later modules that have a kernel of its name. */
#ifndef WCLK_CORE_BUILD_H
#define WCLK_CORE_BUILD_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static inline uint64_t wclk_build_of(uint32_t signature_hash, uint32_t code_hash) {
    return (uint64_t)(signature_hash | 1) << 32 | code_hash;
}

/* 0 if the code is not known. */
static inline uint32_t wclk_build_signature(uint64_t build) {
    return (uint32_t)(build >> 32);
}

typedef struct wclk_build_suffix {
    char text[16];
} wclk_build_suffix;

/* " #5f3a09c1", " #2" or "". */
static inline wclk_build_suffix wclk_build_suffix_of(uint64_t build) {
    wclk_build_suffix suffix = {""};
    if (build != 0)
        (void)snprintf(suffix.text, sizeof suffix.text, wclk_build_signature(build) ? " #%08x" : " #%u",
                       (uint32_t)build);
    return suffix;
}

/* The length of a name less this build's suffix, if it ends in that. */
static inline size_t wclk_bytes_before_suffix(const char *name, uint64_t build) {
    const wclk_build_suffix suffix = wclk_build_suffix_of(build);
    const size_t suffix_bytes = strlen(suffix.text);
    const size_t bytes = strlen(name);
    return bytes > suffix_bytes && strcmp(name + bytes - suffix_bytes, suffix.text) == 0 ? bytes - suffix_bytes : bytes;
}

/* The same, but a module's number stays: the first module's kernel has none, and could not be named alone. */
static inline size_t wclk_bytes_before_hash(const char *name, uint64_t build) {
    return wclk_bytes_before_suffix(name, wclk_build_signature(build) ? build : 0);
}

#endif
