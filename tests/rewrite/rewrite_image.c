/* The rewriter as a program, for the tests:
 *
 *   rewrite_image IMAGE GPU ARCHITECTURE                            lists the kernels
 *   rewrite_image IMAGE GPU ARCHITECTURE KERNEL REGISTERS PLAN...   prints a twin; a PLAN is a list or a range of lines
 *
 * Its exit status is the wclk_status. Each variable is given a made-up address, but one named `unknown`.
 * LEAN in the environment asks for lean markers. DRIVER is the driver's version, and REFUSAL what it says as it refuses
 * the twin. */
#include "core/hash.h"
#include "rewrite/image.h"
#include "rewrite/rewrite.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t locate(void *context, const char *variable) {
    (void)context;
    return strcmp(variable, "unknown") == 0
               ? 0
               : (uint64_t)wclk_hash_more(WCLK_HASH_START, variable, strlen(variable)) << 8;
}

static uint32_t number(const char *text) {
    return (uint32_t)strtoul(text, NULL, 10);
}

static wclk_status print_twin(const wclk_ptx *ptx, char **arguments) {
    static wclk_plan plan;
    for (char **text = arguments + 2; *text; text++)
        WCLK_TRY(strchr(*text, '=') ? wclk_plan_add_range(&plan, *text) : wclk_plan_add_list(&plan, *text));
    const char *driver = getenv("DRIVER");
    const char *refusal = getenv("REFUSAL");
    const wclk_rewrite_request request = {&plan,
                                          arguments[0],
                                          arguments[0],
                                          number(arguments[1]),
                                          locate,
                                          NULL,
                                          driver ? number(driver) : 0,
                                          getenv("LEAN") ? 1 : 0};
    wclk_twin_text twin;
    WCLK_TRY(wclk_rewrite(ptx, &request, &twin));
    if (!refusal) {
        (void)printf("// found %u, unsure %u, steered by", twin.found_ranges, twin.unsure_ranges);
        for (const wclk_parameter_field *field = twin.steering.fields;
             field < twin.steering.fields + twin.steering.field_count; field++)
            (void)printf(" %u+%u:%u", field->parameter, field->offset, field->bytes);
        (void)printf("%s\n%s", twin.steering.is_complete ? "" : " more", twin.ptx);
    }
    for (const char *note = twin.notes; *note && !refusal; note += strlen(note) + 1)
        (void)printf("// note: %s\n", note);
    wclk_twin_text_free(&twin);
    return refusal ? wclk_rewrite_refused(&twin, request.driver_version, refusal) : WCLK_OK;
}

static wclk_status run(wclk_cubin_bytes image, int count, char **arguments) {
    wclk_ptx ptx;
    wclk_status status = wclk_image_read(&ptx, image, (wclk_image_target){number(arguments[2]), number(arguments[3])});
    if (status == WCLK_OK && count > 5)
        status = print_twin(&ptx, arguments + 4);
    for (size_t i = 0; status == WCLK_OK && count == 4 && i < ptx.declarations.count; i++)
        if (ptx.declarations.items[i].kind == WCLK_DECLARES_KERNEL && ptx.declarations.items[i].count > 0)
            (void)printf("%.*s\n", WCLK_SUBSTRING_ARGUMENTS(ptx.declarations.items[i].name));
    wclk_ptx_free(&ptx);
    return status;
}

int main(int count, char **arguments) {
    static unsigned char image[1 << 24];
    FILE *file = count >= 4 ? fopen(arguments[1], "re") : NULL;
    if (!file)
        return WCLK_ERR_IO;
    const size_t bytes = fread(image, 1, sizeof image, file);
    (void)fclose(file);
    const wclk_status status = run((wclk_cubin_bytes){image, bytes}, count, arguments);
    if (status != WCLK_OK)
        (void)fprintf(stderr, "%s\n", wclk_error_message());
    return (int)status;
}
