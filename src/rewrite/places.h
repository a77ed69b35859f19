/* The source lines that a module's instructions came from. A zeroed table is empty. */
#ifndef WCLK_REWRITE_PLACES_H
#define WCLK_REWRITE_PLACES_H

#include "core/array.h"
#include "core/map.h"

/* Places are numbered from 1, and 0 is none. */
typedef struct wclk_place {
    uint32_t file;
    uint32_t line;
    uint32_t caller; /* the earlier place at which this one's function was inlined */
} wclk_place;

typedef struct wclk_places {
    WCLK_ARRAY(wclk_place) all;
    WCLK_ARRAY(char *) paths;
    wclk_map path_of_file;
} wclk_places;

/* A place without a line is none. */
wclk_status wclk_places_add(wclk_places *places, wclk_place place, uint32_t *number);

/* Takes `path` over, which is NULL if memory ran out. */
wclk_status wclk_places_name_file(wclk_places *places, uint32_t file, char *path);

/* "" for a file that was never named. */
const char *wclk_places_path(const wclk_places *places, uint32_t file);

/* Zeroed for 0. */
wclk_place wclk_places_at(const wclk_places *places, uint32_t number);

/* The line of the function that all the others were inlined into. */
wclk_place wclk_places_outermost(const wclk_places *places, uint32_t number);

void wclk_places_free(wclk_places *places);

#endif
