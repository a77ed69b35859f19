#include "record/missing.h"

#include "format/append.h"
#include "record/parts.h"
#include "table/figure.h"

#include <string.h>

/* 0 if that is not known. */
static uint64_t expected_launches(const char *part) {
    char path[PATH_MAX + 8];
    (void)snprintf(path, sizeof path, "%.*s.count", (int)(strrchr(part, '.') - part), part);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    uint64_t launches = 0;
    const bool is_whole = fread(&launches, sizeof launches, 1, file) == 1;
    (void)fclose(file);
    return is_whole ? launches : 0;
}

static bool has_ended_early(const wclk_recording *recording) {
    static const char *const codes[] = {"unfinished", "cut", "fault", "cut_short", "drain_failed"};
    for (size_t i = 0; i < WCLK_COUNT(codes); i++)
        if (wclk_recording_warning(recording, codes[i]))
            return true;
    return false;
}

/* NULL if nothing can have taken a launch away. A kernel may also return before its WCLK_KERNEL. */
static const char *cause_of_loss(const wclk_recording *recording) {
    if (has_ended_early(recording))
        return "they had not left the GPU when it stopped recording";
    if (wclk_recording_warning(recording, "dropped") || wclk_recording_warning(recording, "broken_promise"))
        return "all their warps were lost, for a cause that another warning names. Later launches have lower numbers "
               "for it";
    return NULL;
}

static wclk_status add_warning(const wclk_recording *recording, const char *part, uint64_t expected) {
    const char *cause = cause_of_loss(recording);
    char message[256];
    if (!cause || recording->launches >= expected)
        return WCLK_OK;
    (void)snprintf(message, sizeof message, "At least %s of %s launches are missing from process %d: %s.",
                   wclk_figure_count(expected - recording->launches).text, wclk_figure_count(expected).text,
                   (int)cli_part_process(part), cause);
    return wclk_append_warning(recording, "missing_launches", message);
}

wclk_status cli_note_missing_launches(const char *part) {
    const uint64_t expected = expected_launches(part);
    if (expected == 0)
        return WCLK_OK;
    wclk_recording *recording = NULL;
    WCLK_TRY(wclk_recording_open(&recording, &part, 1, NULL));
    const wclk_status status = add_warning(recording, part, expected);
    wclk_recording_close(recording);
    return status;
}
