/* show_gaps FILE: prints "bare" or "work", a tab and the name, for each section and each kernel's entry. */
#include "format/recording.h"
#include "views/explain/explain.h"

#include <stdio.h>

static wclk_status show(const wclk_catalog *catalog) {
    static const char *const words[] = {
        [WCLK_GAP_UNKNOWN] = "unknown", [WCLK_GAP_IS_BARE] = "bare", [WCLK_GAP_HAS_WORK] = "work"};
    wclk_explanation explanation;
    const wclk_status status = wclk_explain(&explanation, catalog);
    for (size_t i = 0; i < catalog->sections.count && status == WCLK_OK; i++)
        (void)printf("%s\t%s\n", words[explanation.gaps[i]], catalog->sections.items[i].name);
    wclk_explanation_free(&explanation);
    return status;
}

int main(int count, char **arguments) {
    wclk_recording *recording = NULL;
    wclk_status status = wclk_recording_open(&recording, (const char *const *)arguments + 1, (size_t)count - 1, NULL);
    if (status == WCLK_OK)
        status = show(&recording->catalog);
    if (status != WCLK_OK)
        (void)fprintf(stderr, "%s\n", wclk_error_message());
    wclk_recording_close(recording);
    return status != WCLK_OK;
}
