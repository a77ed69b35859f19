#include "rewrite/places.h"

#include <stdlib.h>

wclk_status wclk_places_add(wclk_places *places, wclk_place place, uint32_t *number) {
    *number = 0;
    if (place.line == 0)
        return WCLK_OK;
    WCLK_TRY(WCLK_PUSH(places->all, place));
    *number = (uint32_t)places->all.count;
    return WCLK_OK;
}

wclk_status wclk_places_name_file(wclk_places *places, uint32_t file, char *path) {
    if (!path || WCLK_PUSH(places->paths, path) != WCLK_OK) {
        free(path);
        return wclk_out_of_memory();
    }
    return wclk_map_put(&places->path_of_file, &file, sizeof file, (uint32_t)places->paths.count - 1);
}

const char *wclk_places_path(const wclk_places *places, uint32_t file) {
    uint32_t index = 0;
    return wclk_map_get(&places->path_of_file, &file, sizeof file, &index) ? places->paths.items[index] : "";
}

wclk_place wclk_places_at(const wclk_places *places, uint32_t number) {
    return number ? places->all.items[number - 1] : (wclk_place){0};
}

wclk_place wclk_places_outermost(const wclk_places *places, uint32_t number) {
    wclk_place place = wclk_places_at(places, number);
    while (place.caller)
        place = wclk_places_at(places, place.caller);
    return place;
}

void wclk_places_free(wclk_places *places) {
    for (size_t i = 0; i < places->paths.count; i++)
        free(places->paths.items[i]);
    free((void *)places->paths.items);
    free(places->all.items);
    wclk_map_free(&places->path_of_file);
}
