/* Prints a recording's ties, one a line: device_ns, unix_ns and error_ns. */
#include "format/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    wclk_recording *recording = NULL;
    if (wclk_recording_open(&recording, (const char *const *)arguments + 1, (size_t)count - 1, NULL) != WCLK_OK) {
        (void)fprintf(stderr, "%s\n", wclk_error_message());
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < recording->catalog.clock_syncs.count; i++) {
        const wclk_clock_sync *tie = &recording->catalog.clock_syncs.items[i];
        printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", tie->device_ns, tie->unix_ns, tie->error_ns);
    }
    wclk_recording_close(recording);
    return EXIT_SUCCESS;
}
