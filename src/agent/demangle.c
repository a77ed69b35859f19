#include "agent/demangle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static char *(*demangle)(const char *symbol, char *buffer, size_t *bytes, int *status);

static void find_demangler(void) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    *(void **)&demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
}

void agent_demangler_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, find_demangler);
}

/* Numba puts a counter and a long hash of its options into these. */
static char *without_abi_tags(char *name) {
    for (char *tag = name; tag && (tag = strstr(tag, "[abi:"));) {
        const char *end = tag + strcspn(tag, "]");
        end += *end != '\0';
        memmove(tag, end, strlen(end) + 1);
    }
    return name;
}

/* Without the test for _Z, a C kernel named `f` would come out as `float`. */
char *agent_demangle(const char *symbol) {
    return demangle && strncmp(symbol, "_Z", 2) == 0 ? without_abi_tags(demangle(symbol, NULL, NULL, &(int){0})) : NULL;
}
