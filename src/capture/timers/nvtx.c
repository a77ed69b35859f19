#include "capture/timers/nvtx.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

/* A domain has its own stack of ranges, so timers need not nest with the program's own ranges. */
static nvtxDomainHandle_t domain;

static void create_domain(void) {
    domain = nvtxDomainCreateA("warpclock");
}

void wclk_nvtx_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, create_domain);
}

static nvtxEventAttributes_t named(const char *name) {
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = name};
}

void wclk_nvtx_push(const char *name) {
    const nvtxEventAttributes_t range = named(name);
    (void)nvtxDomainRangePushEx(domain, &range);
}

void wclk_nvtx_pop(void) {
    (void)nvtxDomainRangePop(domain);
}

uint64_t wclk_nvtx_start(const char *name) {
    const nvtxEventAttributes_t range = named(name);
    return nvtxDomainRangeStartEx(domain, &range);
}

void wclk_nvtx_end(uint64_t range) {
    nvtxDomainRangeEnd(domain, range);
}
#else
/* Some distributions of the toolkit package NVTX apart. */
void wclk_nvtx_open(void) {}

void wclk_nvtx_push(const char *name) {
    (void)name;
}

void wclk_nvtx_pop(void) {}

uint64_t wclk_nvtx_start(const char *name) {
    (void)name;
    return 0;
}

void wclk_nvtx_end(uint64_t range) {
    (void)range;
}
#endif
