#include "rewrite/line_table.h"

#include "rewrite/bytes.h"

#include <elf.h>
#include <stdio.h>

enum { EXTENDED = 0, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, CONST_ADD_PC = 8, FIXED_ADVANCE_PC };
enum { END_SEQUENCE = 1, SET_ADDRESS, NVIDIA_INLINED_CALL = 0x90 };

typedef struct table {
    wclk_cubin_bytes section;
    wclk_map symbol_at; /* by the offset of a relocation */
    wclk_places *places;
    wclk_line_rows *rows;
} table;

typedef struct unit_header {
    uint64_t instruction_bytes;
    int line_base;
    unsigned line_range;
    unsigned opcode_base;
    wclk_cubin_bytes operand_counts;
    uint32_t earlier_files; /* of other units */
} unit_header;

typedef struct sequence {
    wclk_line_row row;
    uint32_t file;
    uint32_t line;
    uint64_t call; /* the row that inlined what follows, from 1 in this sequence */
    size_t first_row;
} sequence;

static wclk_status refuse(void) {
    return wclk_fail(WCLK_ERR_FORMAT, "its line table cannot be read");
}

static uint64_t take_leb128(wclk_byte_reader *reader, bool is_signed) {
    uint64_t number = 0;
    uint64_t byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = wclk_bytes_number(reader, 1);
        number |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? number | UINT64_MAX << shift : number;
}

static wclk_status read_relocations(table *t, const wclk_cubin *cubin, const char *prefix, const char *name,
                                    size_t entry_bytes) {
    char own_name[64];
    (void)snprintf(own_name, sizeof own_name, "%s%s", prefix, name);
    const wclk_cubin_bytes entries = wclk_cubin_section(cubin, own_name);
    for (size_t at = 0; at + entry_bytes <= entries.count; at += entry_bytes) {
        const uint64_t offset = wclk_bytes_number_at(entries, at + offsetof(Elf64_Rel, r_offset), 8);
        const uint64_t info = wclk_bytes_number_at(entries, at + offsetof(Elf64_Rel, r_info), 8);
        WCLK_TRY(wclk_map_put(&t->symbol_at, &offset, sizeof offset, (uint32_t)ELF64_R_SYM(info)));
    }
    return WCLK_OK;
}

/* Folders are numbered from 1. */
static const char *folder_at(wclk_byte_reader folders, uint64_t number) {
    const char *folder = "";
    for (uint64_t i = 0; i < number && (i == 0 || *folder); i++)
        folder = wclk_bytes_string(&folders);
    return folder;
}

static wclk_status read_files(table *t, wclk_byte_reader *header) {
    const wclk_byte_reader folders = *header;
    while (*wclk_bytes_string(header))
        continue;
    for (const char *name = NULL; *(name = wclk_bytes_string(header));) {
        const char *folder = folder_at(folders, take_leb128(header, false));
        const bool is_whole = *name == '/' || !*folder;
        char *path = NULL;
        (void)take_leb128(header, false); /* its time and its size */
        (void)take_leb128(header, false);
        if (asprintf(&path, "%s%s%s", is_whole ? "" : folder, is_whole ? "" : "/", name) < 0)
            return wclk_out_of_memory();
        WCLK_TRY(wclk_places_name_file(t->places, (uint32_t)t->places->paths.count + 1, path));
    }
    return WCLK_OK;
}

static wclk_status read_header(table *t, wclk_byte_reader *unit, unit_header *made) {
    const uint64_t version = wclk_bytes_number(unit, 2);
    wclk_byte_reader header = {wclk_bytes_take(unit, wclk_bytes_number(unit, 4)), false};
    made->instruction_bytes = wclk_bytes_number(&header, 1);
    (void)wclk_bytes_number(&header, 1); /* whether rows begin statements */
    made->line_base = (int)(wclk_bytes_number(&header, 1) ^ 0x80) - 0x80;
    made->line_range = (unsigned)wclk_bytes_number(&header, 1);
    made->opcode_base = (unsigned)wclk_bytes_number(&header, 1);
    made->operand_counts = wclk_bytes_take(&header, (uint64_t)made->opcode_base - 1);
    made->earlier_files = (uint32_t)t->places->paths.count;
    WCLK_TRY(read_files(t, &header));
    return header.is_cut || version < 2 || version > 3 || made->line_range == 0 ? refuse() : WCLK_OK;
}

static sequence new_sequence(const table *t) {
    return (sequence){.file = 1, .line = 1, .first_row = t->rows->count};
}

static wclk_status add_row(table *t, const unit_header *header, sequence *s) {
    const bool is_inlined = s->call > 0 && s->call <= t->rows->count - s->first_row;
    const wclk_place place = {header->earlier_files + s->file, s->line,
                              is_inlined ? t->rows->items[s->first_row + s->call - 1].place : 0};
    WCLK_TRY(wclk_places_add(t->places, place, &s->row.place));
    return WCLK_PUSH(*t->rows, s->row);
}

static void run_extended(const table *t, wclk_byte_reader *unit, sequence *s) {
    wclk_byte_reader operands = {wclk_bytes_take(unit, take_leb128(unit, false)), false};
    const uint64_t opcode = wclk_bytes_number(&operands, 1);
    if (opcode == END_SEQUENCE) {
        *s = new_sequence(t);
    } else if (opcode == SET_ADDRESS) {
        const uint64_t offset = (uint64_t)(operands.rest.start - t->section.start);
        (void)wclk_map_get(&t->symbol_at, &offset, sizeof offset, &s->row.function);
        s->row.address = wclk_bytes_number(&operands, 8);
    } else if (opcode == NVIDIA_INLINED_CALL) {
        s->call = take_leb128(&operands, false);
    }
}

static wclk_status run_opcode(table *t, wclk_byte_reader *unit, const unit_header *header, sequence *s) {
    const unsigned opcode = (unsigned)wclk_bytes_number(unit, 1);
    if (opcode >= header->opcode_base) {
        s->row.address += (opcode - header->opcode_base) / header->line_range * header->instruction_bytes;
        s->line += (uint32_t)header->line_base + (opcode - header->opcode_base) % header->line_range;
        return add_row(t, header, s);
    }
    switch (opcode) {
    case EXTENDED:
        run_extended(t, unit, s);
        break;
    case COPY:
        return add_row(t, header, s);
    case ADVANCE_PC:
        s->row.address += take_leb128(unit, false) * header->instruction_bytes;
        break;
    case ADVANCE_LINE:
        s->line += (uint32_t)take_leb128(unit, true);
        break;
    case SET_FILE:
        s->file = (uint32_t)take_leb128(unit, false);
        break;
    case CONST_ADD_PC:
        s->row.address += (UINT8_MAX - header->opcode_base) / header->line_range * header->instruction_bytes;
        break;
    case FIXED_ADVANCE_PC:
        s->row.address += wclk_bytes_number(unit, 2);
        break;
    default:
        for (uint64_t left = wclk_bytes_number_at(header->operand_counts, opcode - 1, 1); left > 0; left--)
            (void)take_leb128(unit, false);
    }
    return WCLK_OK;
}

static wclk_status read_unit(table *t, wclk_byte_reader *section) {
    wclk_byte_reader unit = {wclk_bytes_take(section, wclk_bytes_number(section, 4)), false};
    unit_header header;
    WCLK_TRY(read_header(t, &unit, &header));
    for (sequence s = new_sequence(t); unit.rest.count > 0;)
        WCLK_TRY(run_opcode(t, &unit, &header, &s));
    return unit.is_cut ? refuse() : WCLK_OK;
}

wclk_status wclk_line_table_read(const wclk_cubin *cubin, const char *name, wclk_places *places, wclk_line_rows *rows) {
    table t = {wclk_cubin_section(cubin, name), .places = places, .rows = rows};
    wclk_status status = read_relocations(&t, cubin, ".rel", name, sizeof(Elf64_Rel));
    if (status == WCLK_OK)
        status = read_relocations(&t, cubin, ".rela", name, sizeof(Elf64_Rela));
    for (wclk_byte_reader section = {t.section, false}; section.rest.count > 0 && status == WCLK_OK;)
        status = read_unit(&t, &section);
    wclk_map_free(&t.symbol_at);
    return status;
}
