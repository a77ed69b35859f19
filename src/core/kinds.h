/* What each kind of section is. */
#ifndef WCLK_CORE_KINDS_H
#define WCLK_CORE_KINDS_H

#include "core/catalog.h"

/* Whether the user wrote this section in a kernel. */
static inline bool wclk_section_is_marked(const wclk_section *section) {
    return section->kind == WCLK_SECTION_SPAN || section->kind == WCLK_SECTION_MARK;
}

static inline bool wclk_section_is_timer(const wclk_section *section) {
    return section->kind >= WCLK_SECTION_STREAM && section->kind <= WCLK_SECTION_KERNEL;
}

/* Whether --section chooses it. Lifetimes and pauses come with their kernel. */
static inline bool wclk_section_is_named(const wclk_section *section) {
    return wclk_section_is_marked(section) || wclk_section_is_timer(section);
}

/* A snapshot's sections repeat spans or hold unfinished ones, and a later version's may hold anything. */
static inline bool wclk_section_is_hidden(const wclk_section *section) {
    return section->kind > WCLK_SECTION_KERNEL;
}

static inline bool wclk_track_is_timer(const wclk_track *track) {
    return track->kind >= WCLK_TRACK_STREAM && track->kind <= WCLK_TRACK_KERNEL;
}

/* The kind of track that holds this section's spans. */
static inline wclk_track_kind wclk_track_kind_of(const wclk_section *section) {
    return wclk_section_is_timer(section) ? WCLK_TRACK_STREAM + (section->kind - WCLK_SECTION_STREAM) : WCLK_TRACK_WARP;
}

/* As JSON and CSV spell it; NULL for a hidden kind. */
static inline const char *wclk_kind_name(uint32_t kind) {
    static const char *const names[] = {"span", "mark", "lifetime", "overhead", "stream", "host", "kernel"};
    return kind < WCLK_COUNT(names) ? names[kind] : NULL;
}

#endif
