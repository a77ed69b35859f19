/* From a record's kernel number and site to the catalog's kernel, section or role. */
#ifndef WCLK_RING_SITES_H
#define WCLK_RING_SITES_H

#include "core/catalog.h"
#include "core/map.h"
#include "ring/record.h"

#include <stdatomic.h>

/* One marker, as its module describes it. */
typedef struct wclk_site {
    uint32_t module;
    uint32_t offset; /* of its __constant__ pointer from the module's control symbol, modulo 65,536 */
    uint32_t use;    /* a WCLK_SITE_ constant */
    uint32_t line;
    const char *name; /* for WCLK_KERNEL, the function's signature */
    const char *file;
    /* For WCLK_KERNEL: */
    const char *label;    /* its own name for the kernel; NULL or "" for none */
    const char *own_name; /* in place of the one that its signature gives; NULL or "" for none */
    uint64_t build;       /* as core/build.h has it */
    uint32_t number;
    bool is_debug;
    bool is_rewritten;
    bool is_in_device_function; /* false if that is not known */
} wclk_site;

/* What a kernel's launches have asked of the rings so far. It may be read with no lock. */
typedef struct wclk_ring_use {
    _Atomic uint64_t launches;     /* that are over, and are in the next two */
    _Atomic uint32_t most_records; /* of one warp */
    atomic_bool is_irregular;      /* a warp was split, moved or very long-lived, or spans were lost */
    atomic_bool exceeds_lean;      /* as the catalog has these two */
    atomic_bool leaves_apart;
} wclk_ring_use;

/* One function of one module that has a WCLK_KERNEL, and what its markers have been found to be. */
typedef struct wclk_kernel_sites {
    uint32_t module;
    uint32_t number; /* of its first WCLK_KERNEL */
    uint32_t kernel;
    uint32_t use;
    uint64_t cycle_fs; /* for a kernel that only bins: its latest mean, or 0 */
    uint32_t lifetime; /* sections */
    uint32_t overhead;
    wclk_ring_use ring_use;
    _Atomic uint32_t section_of[WCLK_SITES]; /* by site; WCLK_UNKNOWN_32 until it is seen */
    _Atomic uint32_t role_of[WCLK_SITES];
} wclk_kernel_sites;

typedef struct wclk_numbered_kernel {
    uint32_t site;                      /* in `described` */
    _Atomic(wclk_kernel_sites *) sites; /* NULL until it is seen */
} wclk_numbered_kernel;

/* Zeroed but for `catalog`, it is empty. */
typedef struct wclk_sites {
    wclk_catalog *catalog;
    WCLK_ARRAY(wclk_site) described;
    wclk_map described_by_place;
    WCLK_ARRAY(wclk_numbered_kernel) numbered; /* by number less one */
    WCLK_ARRAY(wclk_kernel_sites *) kernels;
} wclk_sites;

/* Copies the strings, and gives a WCLK_KERNEL the next number, from 1. Describe all of one module before the next. */
wclk_status wclk_sites_describe(wclk_sites *sites, const wclk_site *site);

/* NULL if nothing is described there. Valid until the next description. */
wclk_site *wclk_sites_find(const wclk_sites *sites, uint32_t module, uint32_t offset);

/* Gives a described WCLK_KERNEL, whose code is not known, a build unlike that of its namesakes in earlier modules. */
void wclk_sites_number_build(const wclk_sites *sites, wclk_site *site);

/* A WCLK_KERNEL's name in the catalog. The caller frees it. NULL if memory ran out. */
char *wclk_sites_kernel_name(const wclk_sites *sites, const wclk_site *site);

static inline bool wclk_sites_has_number(const wclk_sites *sites, uint32_t number) {
    return number - 1 < sites->numbered.count;
}

/* The number that stands for all the WCLK_KERNELs of this one's kernel. */
uint32_t wclk_sites_first_number(const wclk_sites *sites, uint32_t number);

/* The WCLK_KERNEL of a number that it has. Valid until the next description. */
static inline wclk_site *wclk_sites_numbered(const wclk_sites *sites, uint32_t number) {
    return &sites->described.items[sites->numbered.items[number - 1].site];
}

/* False if that is not known, or there is no such number. */
static inline bool wclk_sites_is_in_device_function(const wclk_sites *sites, uint32_t number) {
    return wclk_sites_has_number(sites, number) && wclk_sites_numbered(sites, number)->is_in_device_function;
}

/* The word for the wclk_kernel_site of a kernel that is recorded whole. */
static inline uint32_t wclk_kernel_word(uint32_t number) {
    return number << 16 | WCLK_WARP_WHOLE | WCLK_KIND_WARP;
}

/* `head` is a marker's site plus its kind. These add to the catalog on first sight, and fail with WCLK_ERR_FORMAT for a
 * kernel or a site that was never described. */
wclk_status wclk_sites_kernel(wclk_sites *sites, uint32_t number, wclk_kernel_sites **kernel);
wclk_status wclk_sites_add_section(wclk_sites *sites, wclk_kernel_sites *kernel, uint32_t head);
wclk_status wclk_sites_add_role(wclk_sites *sites, wclk_kernel_sites *kernel, uint32_t head);

void wclk_sites_free(wclk_sites *sites);

#endif
