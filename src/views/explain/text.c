#include "views/explain/text.h"

#include "table/grid.h"
#include "views/explain/tables.h"

static const char *plural(uint32_t count) {
    return count == 1 ? "" : "s";
}

static void print_counts(FILE *out, const wclk_section_code *code) {
    const uint32_t own = wclk_own_instructions(code);
    const char *separator = ":";
    (void)fprintf(out, "    %u instruction%s", own, plural(own));
    for (wclk_op_kind kind = 0; kind < WCLK_OP_MARKER; kind++) {
        if (code->kinds[kind] == 0)
            continue;
        (void)fprintf(out, "%s %u %s", separator, code->kinds[kind], wclk_op_kind_name(kind));
        separator = ",";
    }
    (void)fprintf(out, "; and %u of markers\n", code->kinds[WCLK_OP_MARKER]);
    if (code->has_loop)
        (void)fputs("    has a loop\n", out);
    if (code->has_call)
        (void)fputs("    calls a function, whose instructions are not counted\n", out);
    if (code->copies > 1)
        (void)fprintf(out, "    the longest of %u copies\n", code->copies);
    if (code->loads_in_flight)
        (void)fprintf(out, "    leaves %u load%s in flight\n", code->loads_in_flight, plural(code->loads_in_flight));
    if (code->earlier_loads)
        (void)fprintf(out, "    waits for %u earlier load%s\n", code->earlier_loads, plural(code->earlier_loads));
    if (code->moved_out)
        (void)fprintf(out, "    outside it: %u instruction%s from its lines\n", code->moved_out,
                      plural(code->moved_out));
}

static void print_section(FILE *out, const wclk_section *section, const wclk_section_code *code, bool colour) {
    wclk_print_styled(out, colour, WCLK_ACCENT, "  %s", section->name);
    wclk_print_styled(out, colour, WCLK_DIM, "  %s:%u", wclk_base_name(section->file), section->line);
    (void)fputc('\n', out);
    print_counts(out, code);
    for (size_t i = 0; i < code->lines.count; i++) {
        const wclk_source_line *line = &code->lines.items[i];
        wclk_print_styled(out, colour, WCLK_DIM, "    %6u from %s:%u", line->instructions, wclk_base_name(line->file),
                          line->line);
        (void)fputc('\n', out);
    }
}

/* A WCLK_KERNEL in a device function is one kernel, whichever functions hold it. */
static bool has_other_function(const wclk_explanation *explanation, const wclk_section_code *code) {
    const wclk_section *sections = explanation->catalog->sections.items;
    for (size_t i = 0; i < explanation->sections.count; i++) {
        const wclk_section_code *other = &explanation->sections.items[i];
        if (other->sass != code->sass && sections[other->section].kernel == sections[code->section].kernel)
            return true;
    }
    return false;
}

void wclk_explain_write_text(FILE *out, const wclk_explanation *explanation, bool with_sass, bool colour) {
    const wclk_catalog *catalog = explanation->catalog;
    bool has_lines = false;
    for (size_t i = 0; i < explanation->sections.count; i++) {
        const wclk_section_code *code = &explanation->sections.items[i];
        const wclk_section *section = &catalog->sections.items[code->section];
        if (i == 0 || code[-1].sass != code->sass) {
            (void)fputs(i ? "\n" : "", out);
            wclk_print_styled(out, colour, WCLK_BOLD, "%s", catalog->kernels.items[section->kernel].name);
            if (has_other_function(explanation, code))
                wclk_print_styled(out, colour, WCLK_DIM, "  in %.200s", code->sass->function);
            (void)fputc('\n', out);
        }
        has_lines |= code->sass->files.count > 0;
        print_section(out, section, code, colour);
        for (size_t j = 0; with_sass && j < code->body.count; j++) {
            const wclk_instruction *it = &code->sass->code.items[code->body.items[j]];
            wclk_print_styled(out, colour, it->kind == WCLK_OP_MARKER ? WCLK_DIM : WCLK_PLAIN, "      %04x %c %s",
                              it->address, it->kind == WCLK_OP_MARKER ? '*' : ' ', it->text);
            (void)fputc('\n', out);
        }
    }
    if (!has_lines && explanation->sections.count > 0)
        (void)fputs("\nBuild with -lineinfo to see source lines, and work that the compiler moved.\n", out);
}
