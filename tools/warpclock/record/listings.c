#include "record/listings.h"

#include "format/append.h"
#include "message.h"
#include "views/explain/listing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef WCLK_ARRAY(char *) path_list;

/* The agent numbers a process's cubins from 0, and leaves them beside its part. */
static wclk_status find_cubins(const char *part, path_list *cubins) {
    for (;;) {
        char *path = NULL;
        WCLK_TRY(WCLK_RESERVE(*cubins, cubins->count + 1));
        if (asprintf(&path, "%.*s.%zu.cubin", (int)(strrchr(part, '.') - part), part, cubins->count) < 0)
            return wclk_out_of_memory();
        if (access(path, F_OK) != 0) {
            free(path);
            return WCLK_OK;
        }
        cubins->items[cubins->count++] = path;
    }
}

static wclk_status add_to_part(wclk_disassembler *disassembler, const char *part) {
    path_list cubins = {0};
    wclk_recording *recording = NULL;
    wclk_status status = find_cubins(part, &cubins);
    /* A part that cannot be read is reported when the parts are joined. */
    if (status == WCLK_OK && cubins.count > 0 && wclk_recording_open(&recording, &part, 1, NULL) == WCLK_OK) {
        status = wclk_add_listings(disassembler, (const char *const *)cubins.items, cubins.count, &recording->catalog);
        const wclk_status appended = wclk_append_listings(recording);
        status = appended != WCLK_OK ? appended : status;
    }
    wclk_recording_close(recording);
    for (size_t i = 0; i < cubins.count; i++)
        free(cubins.items[i]);
    free(cubins.items);
    return status;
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
