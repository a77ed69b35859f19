/* Fills the current folder with first inputs for the listing fuzzer: the listings of a recording. */
#include "format/recording.h"

#include <stdio.h>

int main(void) {
    const char *path = RECORDING;
    wclk_recording *recording = NULL;
    bool is_written = wclk_recording_open(&recording, &path, 1, NULL) == WCLK_OK;
    for (size_t i = 0; is_written && i < recording->catalog.listings.count; i++) {
        const wclk_listing_piece *piece = &recording->catalog.listings.items[i];
        char name[32];
        (void)snprintf(name, sizeof name, "%zu", i);
        FILE *out = fopen(name, "we");
        is_written = out && fputs(piece->text, out) >= 0;
        is_written = out && fclose(out) == 0 && is_written;
    }
    wclk_recording_close(recording);
    return !is_written;
}
