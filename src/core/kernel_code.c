#include "core/kernel_code.h"

#include "core/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From sm_70 on an instruction has 128 bits. Its low half may hold an immediate, or a bank above an offset. */
enum { INSTRUCTION_BYTES = 16, IMMEDIATE_SHIFT = 32, BANK_SHIFT = 54, BANK_MASK = 31, OFFSET_MASK = 0xffff };
enum { CONSTANT_BANK = 3, ADDRESS_BANK = 4, SITE_WORD_OFFSET = 8 };
enum { OPCODE_MASK = 0xfff, LDCU_OPCODE = 0x7ac };

static uint64_t half_at(wclk_cubin_bytes text, size_t at) {
    uint64_t half = 0;
    memcpy(&half, text.start + at, sizeof half);
    return half;
}

static uint32_t field_of(uint64_t half, unsigned shift) {
    return half >> shift & OFFSET_MASK;
}

/* LDCU came with sm_100. */
static unsigned offset_shift(uint64_t half) {
    return (half & OPCODE_MASK) == LDCU_OPCODE ? 37 : 38;
}

static uint32_t bank_of(uint64_t half) {
    return half >> BANK_SHIFT & BANK_MASK;
}

static wclk_cubin_bytes text_of(const wclk_kernel_code *code, size_t kernel) {
    return wclk_cubin_section_at(code->cubin, code->kernels.items[kernel]->section);
}

/* Literals that fit no instruction. */
static wclk_cubin_bytes literals_of(const wclk_kernel_code *code, size_t kernel) {
    char *name = NULL;
    if (asprintf(&name, ".nv.constant2.%s", code->kernels.items[kernel]->name) < 0)
        return (wclk_cubin_bytes){0};
    const wclk_cubin_bytes literals = wclk_cubin_section(code->cubin, name);
    free(name);
    return literals;
}

static wclk_kernel_code *code_at(const wclk_kernel_codes *codes, uint32_t bank_offset) {
    uint32_t index = 0;
    return wclk_map_get(&codes->by_offset, &bank_offset, sizeof bank_offset, &index) ? &codes->all.items[index] : NULL;
}

const wclk_kernel_code *wclk_kernel_code_at(const wclk_kernel_codes *codes, uint32_t offset) {
    return code_at(codes, (offset + codes->control_offset) & OFFSET_MASK);
}

/* Under -rdc each file's static kernel has a prefix, and its site has none. Both come in the order of their files. */
static const wclk_cubin_symbol *static_kernel(const wclk_cubin *cubin, const wclk_cubin_symbol *site,
                                              const char *name) {
    const wclk_cubin_symbol *found = NULL;
    size_t rank = 0;
    size_t sites = 0;
    size_t kernels = 0;
    for (const wclk_cubin_symbol *other = cubin->symbols.items; other < site; other++)
        rank += strcmp(other->name, site->name) == 0;
    for (size_t i = 0; i < cubin->symbols.count; i++) {
        const wclk_cubin_symbol *other = &cubin->symbols.items[i];
        const char *ending = other->is_kernel ? strstr(other->name, name) : NULL;
        sites += strcmp(other->name, site->name) == 0;
        if (ending && strcmp(ending, name) == 0 && kernels++ == rank)
            found = other;
    }
    return sites == kernels ? found : NULL;
}

/* The site's symbol is "_ZZ", the function's without its "_Z", "E" and the variable's. An extern "C" function is
 * mangled there too, so its own symbol is the first name in that, which follows its length. */
static const wclk_cubin_symbol *own_kernel(const wclk_cubin *cubin, const wclk_cubin_symbol *site, const char *end) {
    const char *start = strstr(site->name, "_ZZ");
    char *name = NULL;
    if (!start || end < start + 3 || asprintf(&name, "_Z%.*s", (int)(end - start - 3), start + 3) < 0)
        return NULL;
    const wclk_cubin_symbol *found = wclk_cubin_find(cubin, name);
    found = found ? found : static_kernel(cubin, site, name);
    char *plain = NULL;
    const size_t bytes = strtoul(name + 2, &plain, 10);
    if (!found && bytes <= strlen(plain)) {
        plain[bytes] = '\0';
        found = wclk_cubin_find(cubin, plain);
    }
    free(name);
    return found && found->is_kernel ? found : NULL;
}

static wclk_status add_site(wclk_kernel_codes *codes, const wclk_cubin *cubin, const wclk_cubin_symbol *site) {
    const char *end = strstr(site->name, "E" WCLK_KERNEL_SYMBOL_END);
    if (!end)
        return WCLK_OK;
    const uint32_t offset = (uint32_t)site->offset;
    WCLK_TRY(WCLK_PUSH(codes->all, (wclk_kernel_code){cubin, site, .callees_hash = 0}));
    WCLK_TRY(wclk_map_put(&codes->by_offset, &offset, sizeof offset, (uint32_t)codes->all.count - 1));
    const wclk_cubin_symbol *kernel = own_kernel(cubin, site, end);
    return kernel ? WCLK_PUSH(codes->all.items[codes->all.count - 1].kernels, kernel) : WCLK_OK;
}

/* Adds the kernel to each site whose word it reads, among those that `is_placed` does not mark. */
static wclk_status add_reader(wclk_kernel_codes *codes, const bool *is_placed, wclk_cubin_bytes text,
                              const wclk_cubin_symbol *kernel) {
    for (size_t at = 0; at + INSTRUCTION_BYTES <= text.count; at += INSTRUCTION_BYTES) {
        const uint64_t half = half_at(text, at);
        if (bank_of(half) != CONSTANT_BANK)
            continue;
        wclk_kernel_code *code = code_at(codes, field_of(half, offset_shift(half)) - SITE_WORD_OFFSET);
        if (code && !is_placed[code - codes->all.items] &&
            (code->kernels.count == 0 || code->kernels.items[code->kernels.count - 1] != kernel))
            WCLK_TRY(WCLK_PUSH(code->kernels, kernel));
    }
    return WCLK_OK;
}

static wclk_status find_readers(wclk_kernel_codes *codes, const wclk_cubin *cubin) {
    bool *is_placed = calloc(codes->all.count + 1, sizeof *is_placed);
    if (!is_placed)
        return wclk_out_of_memory();
    bool are_all_placed = true;
    for (size_t i = 0; i < codes->all.count; i++)
        are_all_placed &= is_placed[i] = codes->all.items[i].kernels.count > 0;
    wclk_status status = WCLK_OK;
    for (size_t i = 0; i < cubin->symbols.count && !are_all_placed && status == WCLK_OK; i++) {
        const wclk_cubin_symbol *symbol = &cubin->symbols.items[i];
        if (symbol->is_kernel)
            status = add_reader(codes, is_placed, wclk_cubin_section_at(cubin, symbol->section), symbol);
    }
    free(is_placed);
    return status;
}

/* A function that was compiled with its kernel lies after that, in one section. */
static uint32_t hash_callees(const wclk_cubin *cubin) {
    uint32_t hash = WCLK_HASH_START;
    for (size_t i = 0; i < cubin->symbols.count; i++) {
        const wclk_cubin_symbol *symbol = &cubin->symbols.items[i];
        if (symbol->is_function && !symbol->is_kernel && symbol->offset == 0)
            hash = wclk_hash_more(hash, symbol->bytes.start, symbol->bytes.count);
    }
    return hash;
}

static wclk_status add_every_kernel(wclk_kernel_code *code) {
    code->is_anywhere = true;
    for (size_t i = 0; i < code->cubin->symbols.count; i++)
        if (code->cubin->symbols.items[i].is_kernel)
            WCLK_TRY(WCLK_PUSH(code->kernels, &code->cubin->symbols.items[i]));
    return WCLK_OK;
}

wclk_status wclk_kernel_codes_read(wclk_kernel_codes *codes, const wclk_cubin *cubin) {
    const wclk_cubin_symbol *control = wclk_cubin_find(cubin, "wclk_control");
    *codes = (wclk_kernel_codes){.control_offset = control ? control->offset : 0};
    for (size_t i = 0; control && i < cubin->symbols.count; i++)
        if (cubin->symbols.items[i].section == control->section)
            WCLK_TRY(add_site(codes, cubin, &cubin->symbols.items[i]));
    WCLK_TRY(find_readers(codes, cubin));
    const uint32_t callees_hash = hash_callees(cubin);
    for (size_t i = 0; i < codes->all.count; i++) {
        codes->all.items[i].callees_hash = callees_hash;
        if (codes->all.items[i].kernels.count == 0)
            WCLK_TRY(add_every_kernel(&codes->all.items[i]));
    }
    return WCLK_OK;
}

void wclk_kernel_codes_free(wclk_kernel_codes *codes) {
    for (size_t i = 0; i < codes->all.count; i++)
        free((void *)codes->all.items[i].kernels.items);
    free(codes->all.items);
    wclk_map_free(&codes->by_offset);
    *codes = (wclk_kernel_codes){0};
}

/* Whether the two offsets in the constant bank are one place in one variable. */
static bool is_one_place(const wclk_kernel_code *a, uint32_t in_a, const wclk_kernel_code *b, uint32_t in_b) {
    for (size_t i = 0; i < a->cubin->symbols.count; i++) {
        const wclk_cubin_symbol *own = &a->cubin->symbols.items[i];
        if (own->section != a->site->section || in_a - own->offset >= own->bytes.count)
            continue;
        const wclk_cubin_symbol *other = own == a->site ? b->site : wclk_cubin_find(b->cubin, own->name);
        return other && in_b - other->offset == in_a - own->offset;
    }
    return false;
}

static uint32_t from_control(const wclk_kernel_code *code, uint32_t offset) {
    return (offset + wclk_cubin_find(code->cubin, "wclk_control")->offset) & OFFSET_MASK;
}

static bool differs_only_at(uint64_t a, uint64_t b, unsigned shift) {
    return ((a ^ b) & ~((uint64_t)OFFSET_MASK << shift)) == 0;
}

static bool is_relocated(const wclk_kernel_code *a, uint64_t half_a, const wclk_kernel_code *b, uint64_t half_b) {
    const unsigned shift = offset_shift(half_a);
    if (differs_only_at(half_a, half_b, shift) &&
        (bank_of(half_a) == ADDRESS_BANK ||
         (bank_of(half_a) == CONSTANT_BANK && is_one_place(a, field_of(half_a, shift), b, field_of(half_b, shift)))))
        return true;
    const uint32_t in_a = field_of(half_a, IMMEDIATE_SHIFT);
    const uint32_t in_b = field_of(half_b, IMMEDIATE_SHIFT);
    return differs_only_at(half_a, half_b, IMMEDIATE_SHIFT) &&
           (is_one_place(a, in_a, b, in_b) || is_one_place(a, from_control(a, in_a), b, from_control(b, in_b)));
}

static bool is_same_kernel(const wclk_kernel_code *a, const wclk_kernel_code *b, size_t kernel) {
    const wclk_cubin_bytes text_a = text_of(a, kernel);
    const wclk_cubin_bytes text_b = text_of(b, kernel);
    if (text_a.count != text_b.count)
        return false;
    for (size_t at = 0; at + INSTRUCTION_BYTES <= text_a.count; at += INSTRUCTION_BYTES) {
        const uint64_t half_a = half_at(text_a, at);
        const uint64_t half_b = half_at(text_b, at);
        if (half_at(text_a, at + sizeof half_a) != half_at(text_b, at + sizeof half_b) ||
            (half_a != half_b && !is_relocated(a, half_a, b, half_b)))
            return false;
    }
    const wclk_cubin_bytes literals_a = literals_of(a, kernel);
    const wclk_cubin_bytes literals_b = literals_of(b, kernel);
    return literals_a.count == literals_b.count &&
           (literals_a.count == 0 || memcmp(literals_a.start, literals_b.start, literals_a.count) == 0);
}

bool wclk_kernel_code_is_same(const wclk_kernel_code *a, const wclk_kernel_code *b) {
    bool is_same = a->kernels.count == b->kernels.count && a->callees_hash == b->callees_hash;
    for (size_t i = 0; i < a->kernels.count && is_same; i++)
        is_same = is_same_kernel(a, b, i);
    return is_same;
}

uint32_t wclk_kernel_code_hash(const wclk_kernel_code *code) {
    const wclk_cubin_symbol *twin = wclk_cubin_find(code->cubin, WCLK_TWIN_SYMBOL);
    uint32_t hash = 0;
    if (twin && twin->bytes.count == sizeof hash)
        memcpy(&hash, twin->bytes.start, sizeof hash);
    if (hash != 0)
        return hash;
    hash = code->callees_hash;
    for (size_t i = 0; i < code->kernels.count; i++) {
        const wclk_cubin_bytes text = text_of(code, i);
        const wclk_cubin_bytes literals = literals_of(code, i);
        hash = wclk_hash_more(wclk_hash_more(hash, text.start, text.count), literals.start, literals.count);
    }
    return hash;
}
