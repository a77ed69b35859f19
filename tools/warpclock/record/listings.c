#include "record/listings.h"

#include "format/append.h"
#include "message.h"
#include "views/explain/listing.h"

#include <string.h>
#include <unistd.h>

/* The agent numbers a process's cubins from 0, and leaves them beside its part. */
static bool find_cubin(const char *part, size_t number, char path[PATH_MAX + 32]) {
    (void)snprintf(path, PATH_MAX + 32, "%.*s.%zu.cubin", (int)(strrchr(part, '.') - part), part, number);
    return access(path, F_OK) == 0;
}

static wclk_status add_to_part(wclk_disassembler *disassembler, const char *part) {
    char path[PATH_MAX + 32];
    wclk_recording *recording = NULL;
    /* A part that cannot be read is reported when the parts are joined. */
    if (!find_cubin(part, 0, path) || wclk_recording_open(&recording, &part, 1, NULL) != WCLK_OK)
        return WCLK_OK;
    wclk_status status = WCLK_OK;
    for (size_t number = 0; status == WCLK_OK && find_cubin(part, number, path); number++)
        status = wclk_add_listings(disassembler, path, &recording->catalog);
    const wclk_status appended = wclk_append_listings(recording);
    wclk_recording_close(recording);
    return appended != WCLK_OK ? appended : status;
}

void cli_keep_listings(const cli_parts *parts) {
    wclk_disassembler disassembler = {0};
    bool has_said = false;
    for (size_t i = 0; i < parts->recordings.count; i++) {
        if (add_to_part(&disassembler, parts->recordings.items[i]) == WCLK_OK || has_said)
            continue;
        cli_say("machine code was not kept, so `explain` and `report` cannot check what sections hold: %s.",
                wclk_error_message());
        has_said = true;
    }
    wclk_disassembler_free(&disassembler);
}
