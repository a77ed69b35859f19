#include "rewrite/paste.h"

#include "core/cubin.h"

#include <warpclock/detail/markers.h>

typedef struct marker_texts {
    const char *await_barrier;
    const char *enter;
    const char *put;
    const char *exit;
} marker_texts;

#define TEXTS(await_barrier, keep, group)                                                                              \
    { await_barrier, WCLK_PTX_ENTER(group), WCLK_PTX_PUT(await_barrier, keep), WCLK_PTX_EXIT(await_barrier, keep) }

static const marker_texts *texts_for(const wclk_regions *regions) {
    static const marker_texts sm75 = TEXTS(WCLK_PTX_AWAIT_BARRIER_SM75, WCLK_PTX_KEEP_SM75, WCLK_PTX_GROUP_SM75);
    static const marker_texts sm80 = TEXTS(WCLK_PTX_AWAIT_BARRIER_SM80, WCLK_PTX_KEEP_SM80, WCLK_PTX_GROUP_SM75);
    static const marker_texts sm90 = TEXTS(WCLK_PTX_AWAIT_BARRIER_SM80, WCLK_PTX_KEEP_SM80, WCLK_PTX_GROUP_SM90);
    const uint32_t architecture = regions->graph->ptx->architecture;
    return architecture >= 90 ? &sm90 : architecture >= 80 ? &sm80 : &sm75;
}

/* Each block has its own copy, so that ptxas sees a constant and keeps no register for it. */
#define OPEN_BLOCK "{ .reg .b32 wclk_bank; mov.u32 wclk_bank, wclk_control;\n"

/* The symbol that C++ gives a static variable of the kernel's, as which the recorder looks WCLK_KERNEL's up. */
static void write_local_symbol(FILE *out, const wclk_regions *regions, const char *ending) {
    wclk_substring name = regions->graph->kernel->name;
    (void)fputs("_ZZ", out);
    if (wclk_substring_begins(name, "_Z"))
        name.start += strlen("_Z");
    else
        (void)fprintf(out, "%zu", wclk_substring_bytes(name));
    (void)fprintf(out, "%.*sE%s", WCLK_SUBSTRING_ARGUMENTS(name), ending);
}

static void write_bytes(FILE *out, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        (void)fprintf(out, "%u,", ((const unsigned char *)bytes)[i]);
}

/* What follows the name of a description. Its label is empty. */
static void write_description(FILE *out, uint32_t use, const char *name, const wclk_auto_section *where) {
    const wclk_site_head head = {
        WCLK_SITE_MAGIC, use, where->line, (uint32_t)strlen(name) + 1, (uint32_t)strlen(where->file) + 1, 1, 0};
    (void)fprintf(out, "[%zu] = {", sizeof head + head.name_bytes + head.file_bytes + head.label_bytes);
    unsigned char bytes[sizeof head];
    write_bytes(out, memcpy(bytes, &head, sizeof head), sizeof head);
    write_bytes(out, name, head.name_bytes);
    write_bytes(out, where->file, head.file_bytes);
    (void)fputs("0};\n", out);
}

void wclk_paste_symbols(FILE *out, const wclk_regions *regions, const char *signature, const wclk_auto_section *own) {
    static const char description[] = "17wclk_kernel__text";
    _Static_assert(sizeof(wclk_kernel_site) == 16, "it is written as two 64-bit words");
    (void)fprintf(out, ".const .align 8 .u32 wclk_control[%zu] = {%d};\n", sizeof(wclk_module_control) / 4,
                  WCLK_RING_VERSION);
    (void)fputs(".global .align 4 .b8 ", out);
    write_local_symbol(out, regions, description);
    write_description(out, WCLK_SITE_KERNEL, signature, own);
    (void)fputs(".const .align 8 .u64 ", out);
    write_local_symbol(out, regions, WCLK_KERNEL_SYMBOL_END);
    (void)fputs("[2] = {generic(", out);
    write_local_symbol(out, regions, description);
    (void)fprintf(out, "), %u};\n", WCLK_KERNEL_FILTERED | WCLK_KERNEL_OFF);
    for (size_t i = 0; i < regions->sections.count; i++) {
        (void)fprintf(out, ".global .align 4 .b8 wclk_site_%zu_text", i);
        write_description(out, WCLK_SITE_MARKER, regions->sections.items[i].name, &regions->sections.items[i]);
        (void)fprintf(out, ".const .align 8 .u64 wclk_site_%zu = generic(wclk_site_%zu_text);\n", i, i);
    }
}

static void write_kernel_block(FILE *out, const wclk_regions *regions, const char *text) {
    (void)fputs(OPEN_BLOCK ".reg .b32 wclk_kernel; mov.u32 wclk_kernel, ", out);
    write_local_symbol(out, regions, WCLK_KERNEL_SYMBOL_END);
    (void)fprintf(out, ";\n%s }\n", text);
}

void wclk_paste_entry(FILE *out, const wclk_regions *regions) {
    (void)fputs(".reg .b64 wclk_cursor; .reg .b32 wclk_key, wclk_entry;\n", out);
    for (size_t i = 0; i < regions->all.count; i++)
        (void)fprintf(out, ".reg .b64 wclk_start_%zu;\n", i);
    write_kernel_block(out, regions, texts_for(regions)->enter);
}

void wclk_paste_exit(FILE *out, const wclk_regions *regions) {
    write_kernel_block(out, regions, texts_for(regions)->exit);
}

void wclk_paste_begin(FILE *out, const wclk_regions *regions, uint32_t region) {
    (void)fprintf(out, OPEN_BLOCK ".reg .b64 wclk_a; %s %s mov.b64 wclk_start_%u, wclk_a; }\n",
                  texts_for(regions)->await_barrier, WCLK_PTX_CLOCK(wclk_a), region);
}

void wclk_paste_end(FILE *out, const wclk_regions *regions, uint32_t region) {
    (void)fprintf(out,
                  OPEN_BLOCK ".reg .b64 wclk_a, wclk_b; .reg .b32 wclk_head, wclk_value;"
                             ".reg .pred wclk_wanted, wclk_valued, wclk_is_span, wclk_is_role;\n"
                             "%s %s mov.b64 wclk_a, wclk_start_%u; mov.b32 wclk_value, 0;\n"
                             "mov.u32 wclk_head, wclk_site_%u; sub.u32 wclk_head, wclk_head, wclk_bank;"
                             "and.b32 wclk_head, wclk_head, 0xffff; add.u32 wclk_head, wclk_head, %d;\n"
                             "mov.pred wclk_wanted, 1; mov.pred wclk_valued, 0;"
                             "mov.pred wclk_is_span, 1; mov.pred wclk_is_role, 0;\n%s }\n",
                  texts_for(regions)->await_barrier, WCLK_PTX_CLOCK(wclk_b), region, regions->all.items[region].section,
                  WCLK_KIND_SPAN, texts_for(regions)->put);
}
