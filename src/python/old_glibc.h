/* What manylinux's glibc lacks. cmake/Wheel.cmake puts this before every C file. */
#ifndef WCLK_PYTHON_OLD_GLIBC_H
#define WCLK_PYTHON_OLD_GLIBC_H

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 26)
static inline void *reallocarray(void *items, size_t count, size_t item_bytes) {
    size_t bytes = 0;
    if (!__builtin_mul_overflow(count, item_bytes, &bytes))
        return realloc(items, bytes);
    errno = ENOMEM;
    return NULL;
}
#endif

#if !__GLIBC_PREREQ(2, 30)
static inline pid_t gettid(void) {
    return (pid_t)syscall(SYS_gettid);
}
#endif

#endif
