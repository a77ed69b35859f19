#include "rewrite/paste.h"

#include "core/cubin.h"

/* As the header has it from PTX 8.2 on. */
#define WCLK_PTX_ANY_BIT(to, operands, join, also) "lop3." join ".b32 t|" #to ", " operands ", " #also ";"
#include <warpclock/detail/markers.h>

typedef struct marker_texts {
    const char *await_barrier;
    const char *enter;
    const char *put;
    const char *exit;
} marker_texts;

#define TEXTS(await_barrier, keep, group)                                                                              \
    {await_barrier, WCLK_PTX_ENTER(await_barrier, group), WCLK_PTX_PUT(await_barrier),                                 \
     WCLK_PTX_EXIT(await_barrier, keep)},                                                                              \
    {                                                                                                                  \
        await_barrier, WCLK_PTX_LEAN_ENTER(await_barrier, group), WCLK_PTX_LEAN_PUT,                                   \
            WCLK_PTX_LEAN_EXIT(await_barrier, keep)                                                                    \
    }

static const marker_texts *texts_for(const wclk_regions *regions) {
    static const marker_texts sm75[] = {TEXTS(WCLK_PTX_AWAIT_BARRIER_SM75, WCLK_PTX_KEEP_SM75, WCLK_PTX_GROUP_SM75)};
    static const marker_texts sm80[] = {TEXTS(WCLK_PTX_AWAIT_BARRIER_SM80, WCLK_PTX_KEEP_SM80, WCLK_PTX_GROUP_SM75)};
    static const marker_texts sm90[] = {TEXTS(WCLK_PTX_AWAIT_BARRIER_SM80, WCLK_PTX_KEEP_SM80, WCLK_PTX_GROUP_SM90)};
    const uint32_t architecture = regions->graph->ptx->architecture;
    return &(architecture >= 90 ? sm90 : architecture >= 80 ? sm80 : sm75)[regions->lean_for != 0];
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
    (void)fprintf(out, ".const .align %d .u32 wclk_control[%zu] = {%d};\n", WCLK_CONTROL_ALIGNMENT,
                  sizeof(wclk_module_control) / 4, WCLK_RING_VERSION);
    (void)fprintf(out, ".visible .const .align 8 .u32 " WCLK_TWIN_SYMBOL " = %u;\n", regions->lean_for);
    (void)fputs(".global .align 4 .b8 ", out);
    write_local_symbol(out, regions, description);
    write_description(out, regions->lean_for ? WCLK_SITE_LEAN_KERNEL : WCLK_SITE_KERNEL, signature, own);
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

/* The number in the names of its registers. Those of the regions come first. */
static uint32_t span_of(const wclk_regions *regions, const wclk_source_marker *marker) {
    return (uint32_t)regions->all.count + marker->span;
}

static void declare_source_spans(FILE *out, const wclk_regions *regions) {
    for (uint32_t i = 0; i < regions->placeholders.markers.count; i++) {
        const wclk_source_marker *marker = &regions->placeholders.markers.items[i];
        const uint32_t span = span_of(regions, marker);
        if (marker->span == i && marker->kind <= WCLK_ENDS)
            (void)fprintf(out,
                          ".reg .b64 wclk_start_%u; .reg .b32 wclk_head_%u, wclk_kind_%u, wclk_value_%u;"
                          "mov.b32 wclk_kind_%u, 0;\n",
                          span, span, span, span, span);
    }
    for (size_t i = 0; i < regions->placeholders.all.count; i++)
        if (regions->placeholders.markers.items[regions->placeholders.all.items[i].marker].kind == WCLK_ENDS)
            (void)fprintf(out, ".reg .v2 .b64 wclk_ended_%zu; .reg .v4 .b32 wclk_about_%zu;\n", i, i);
}

void wclk_paste_entry(FILE *out, const wclk_regions *regions) {
    (void)fputs(".reg .b64 wclk_cursor; .reg .b32 wclk_key, wclk_entry; .reg .pred wclk_stores;\n", out);
    for (size_t i = 0; i < regions->all.count; i++)
        (void)fprintf(out, ".reg .b64 wclk_start_%zu;\n", i);
    declare_source_spans(out, regions);
    write_kernel_block(out, regions, texts_for(regions)->enter);
}

void wclk_paste_exit(FILE *out, const wclk_regions *regions) {
    write_kernel_block(out, regions, texts_for(regions)->exit);
}

void wclk_paste_begin(FILE *out, const wclk_regions *regions, uint32_t region) {
    (void)fprintf(out, OPEN_BLOCK ".reg .b64 wclk_a; %s %s mov.b64 wclk_start_%u, wclk_a; }\n",
                  texts_for(regions)->await_barrier, WCLK_PTX_CLOCK(wclk_a), region);
}

/* A record's block opens, is given wclk_a, wclk_b, wclk_value, wclk_kind and the site in wclk_head, and closes. */
static void open_record(FILE *out, const char *first) {
    (void)fprintf(out,
                  OPEN_BLOCK ".reg .b64 wclk_a, wclk_b; .reg .b32 wclk_head, wclk_value, wclk_kind;"
                             ".reg .pred wclk_wanted, wclk_valued, wclk_is_span, wclk_is_role; %s\n",
                  first);
}

/* A kind of 0 is that of a span that has not begun, and stores nothing. */
static void close_record(FILE *out, const wclk_regions *regions, int kind) {
    (void)fprintf(
        out,
        "\nsub.u32 wclk_head, wclk_head, wclk_bank; and.b32 wclk_head, wclk_head, 0xffff;"
        "add.u32 wclk_head, wclk_head, wclk_kind; setp.ne.u32 wclk_wanted, wclk_kind, 0;"
        "setp.eq.u32 wclk_valued, wclk_kind, %d; mov.pred wclk_is_span, %d; mov.pred wclk_is_role, %d;\n%s }\n",
        kind + WCLK_KIND_VALUED, kind == WCLK_KIND_SPAN, kind == WCLK_KIND_ROLE, texts_for(regions)->put);
}

void wclk_paste_end(FILE *out, const wclk_regions *regions, uint32_t region) {
    open_record(out, texts_for(regions)->await_barrier);
    (void)fprintf(out,
                  "%s mov.b64 wclk_a, wclk_start_%u; mov.b32 wclk_value, 0; mov.u32 wclk_head, wclk_site_%u;"
                  "mov.b32 wclk_kind, %d;",
                  WCLK_PTX_CLOCK(wclk_b), region, regions->all.items[region].section, WCLK_KIND_SPAN);
    close_record(out, regions, WCLK_KIND_SPAN);
}

/* A placeholder that is filled. */
typedef struct filling {
    const wclk_regions *regions;
    const wclk_placeholder *placeholder;
    const wclk_source_marker *marker;
    size_t index;
    wclk_substring value;
    int valued; /* WCLK_KIND_VALUED or 0 */
} filling;

/* Any begin of a name may lead to any end, or none may, so a span is held in registers. ptxas makes constants of them
 * where one begin always comes first. */
static void paste_source_begin(FILE *out, const filling *f) {
    const uint32_t span = span_of(f->regions, f->marker);
    (void)fprintf(out, "mov.u32 wclk_head_%u, wclk_site_%u; mov.b32 wclk_kind_%u, %d; mov.b32 wclk_value_%u, %.*s;\n",
                  span, f->marker->section, span, WCLK_KIND_SPAN + f->valued, span, WCLK_SUBSTRING_ARGUMENTS(f->value));
    if (f->index > 0 && f->placeholder[-1].is_held)
        (void)fprintf(out, "mov.b64 wclk_start_%u, wclk_ended_%zu.y;\n", span, f->index - 1);
    else
        wclk_paste_begin(out, f->regions, span);
}

/* Into wclk_ended, which takes the start and the end, and wclk_about: the site, the kind and the value. */
static void take_span(FILE *out, const filling *f) {
    const uint32_t span = span_of(f->regions, f->marker);
    (void)fprintf(out, OPEN_BLOCK ".reg .b64 wclk_b; .reg .pred wclk_is_open; %s %s\n",
                  texts_for(f->regions)->await_barrier, WCLK_PTX_CLOCK(wclk_b));
    if (f->valued)
        (void)fprintf(out,
                      "mov.b32 wclk_value_%u, %.*s; setp.ne.u32 wclk_is_open, wclk_kind_%u, 0;"
                      "selp.b32 wclk_kind_%u, %d, 0, wclk_is_open;",
                      span, WCLK_SUBSTRING_ARGUMENTS(f->value), span, span, WCLK_KIND_SPAN + f->valued);
    (void)fprintf(
        out,
        "mov.v2.b64 wclk_ended_%zu, {wclk_start_%u, wclk_b};"
        "mov.v4.b32 wclk_about_%zu, {wclk_head_%u, wclk_kind_%u, wclk_value_%u, 0}; mov.b32 wclk_kind_%u, 0; }\n",
        f->index, span, f->index, span, span, span, span);
}

static void paste_source_end(FILE *out, const filling *f) {
    const wclk_placeholder *all = f->regions->placeholders.all.items;
    size_t first = f->index;
    take_span(out, f);
    while (first >= 2 && all[first - 2].is_held)
        first -= 2;
    for (size_t i = first; i <= f->index && !f->placeholder->is_held; i += 2) {
        open_record(out, "");
        (void)fprintf(out,
                      "mov.v2.b64 {wclk_a, wclk_b}, wclk_ended_%zu; mov.v4.b32 {wclk_head, wclk_kind, wclk_value, _}, "
                      "wclk_about_%zu;",
                      i, i);
        close_record(out, f->regions, WCLK_KIND_SPAN);
    }
}

static void paste_instant(FILE *out, const filling *f) {
    const int kind = f->marker->kind == WCLK_MARKS ? WCLK_KIND_MARK : WCLK_KIND_ROLE;
    open_record(out, texts_for(f->regions)->await_barrier);
    (void)fprintf(
        out, "%s mov.b32 wclk_value, %.*s; mov.u32 wclk_head, wclk_site_%u; mov.b32 wclk_kind, %d;",
        kind == WCLK_KIND_MARK ? WCLK_PTX_TIMERS(wclk_a, wclk_b) : WCLK_PTX_CLOCK(wclk_a) "mov.b64 wclk_b, wclk_a;",
        WCLK_SUBSTRING_ARGUMENTS(f->value), f->marker->section, kind == WCLK_KIND_MARK ? kind + f->valued : kind);
    close_record(out, f->regions, kind);
}

void wclk_paste_placeholder(FILE *out, const wclk_regions *regions, uint32_t node) {
    static void (*const pastes[])(FILE *, const filling *) = {[WCLK_BEGINS] = paste_source_begin,
                                                              [WCLK_ENDS] = paste_source_end,
                                                              [WCLK_MARKS] = paste_instant,
                                                              [WCLK_NAMES_ROLE] = paste_instant};
    static const char zero[] = "0";
    const wclk_placeholder *placeholder = wclk_placeholder_at(&regions->placeholders, node);
    const wclk_source_marker *marker = placeholder ? &regions->placeholders.markers.items[placeholder->marker] : NULL;
    if (!marker || !marker->is_filled)
        return;
    const bool has_value = wclk_substring_bytes(placeholder->value) > 0;
    const filling f = {regions,
                       placeholder,
                       marker,
                       (size_t)(placeholder - regions->placeholders.all.items),
                       has_value ? placeholder->value : (wclk_substring){zero, zero + 1},
                       has_value ? WCLK_KIND_VALUED : 0};
    pastes[marker->kind](out, &f);
}
