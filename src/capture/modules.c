#include "capture/modules.h"

#include "core/limits.h"
#include "ring/kernel_name.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BANK_BYTES = 1 << 16 };

/* The bytes from `address` to the end of the allocation that holds it; 0 if it is not device memory. */
static size_t readable_bytes(CUdeviceptr address) {
    CUdeviceptr base = 0;
    size_t bytes = 0;
    if (address == 0 || wclk_cu.cuMemGetAddressRange(&base, &bytes, address) != CUDA_SUCCESS)
        return 0;
    return bytes - (address - base);
}

static uint64_t text_bytes(const wclk_site_head *head) {
    return (uint64_t)head->name_bytes + head->file_bytes + head->label_bytes;
}

static bool is_head(const wclk_site_head *head, size_t readable) {
    return head->magic == WCLK_SITE_MAGIC && head->use <= WCLK_SITE_FLIGHT_KERNEL && head->name_bytes > 0 &&
           head->file_bytes > 0 && head->label_bytes > 0 && text_bytes(head) + sizeof *head <= readable;
}

static char *next_string(char **text, uint32_t bytes) {
    char *string = *text;
    string[bytes < WCLK_MAX_STRING_BYTES ? bytes - 1 : WCLK_MAX_STRING_BYTES / 2] = '\0';
    *text += bytes;
    return string;
}

/* A name also matches itself, so one that holds [ needs no escapes. */
static bool matches(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

/* With or without its build's suffix. A label may be followed by the kernel's template arguments, as reports show it.
 */
static wclk_status match_name(const char *glob, const char *name, const wclk_site *site, bool *is_wanted) {
    const wclk_build_suffix suffix = wclk_build_suffix_of(site->build);
    const char *spellings[][2] = {{name, ""}, {site->label, ""}, {site->label, name + strcspn(name, "<")}};
    for (size_t i = 0; i < WCLK_COUNT(spellings) && *spellings[i][0]; i++) {
        char *text = NULL;
        const int bytes = asprintf(&text, "%s%s%s", spellings[i][0], spellings[i][1], suffix.text);
        if (bytes < 0)
            return wclk_out_of_memory();
        *is_wanted |= matches(glob, text);
        text[(size_t)bytes - strlen(suffix.text)] = '\0';
        *is_wanted |= matches(glob, text);
        free(text);
    }
    return WCLK_OK;
}

static wclk_status match_kernel(const wclk_modules *modules, const wclk_site *site, bool *is_wanted) {
    *is_wanted = !modules->wanted_kernels || !*modules->wanted_kernels;
    if (*is_wanted)
        return WCLK_OK;
    char *name = wclk_sites_kernel_name(modules->sites, site);
    char *lines = strdup(modules->wanted_kernels);
    wclk_status status = name && lines ? WCLK_OK : WCLK_ERR_MEMORY;
    for (char *rest = lines, *glob = NULL; status == WCLK_OK && (glob = strsep(&rest, "\n"));)
        status = match_name(glob, name, site, is_wanted);
    free(name);
    free(lines);
    return status == WCLK_OK ? status : wclk_out_of_memory();
}

static void mangle_name(const char *signature, char word[WCLK_MANGLED_WORD_BYTES]) {
    char *name = wclk_kernel_name(signature, 0);
    wclk_mangle_part(name ? name : "", false, word);
    free(name);
}

static wclk_status describe(const wclk_modules *modules, wclk_module *module, const wclk_site *site, CUdeviceptr at) {
    wclk_kernel_switch kernel = {.site = at, .use = site->use};
    (void)pthread_mutex_lock(modules->sites_lock);
    wclk_status status = wclk_sites_describe(modules->sites, site);
    kernel.number = (uint32_t)modules->sites->numbered.count;
    if (status == WCLK_OK && site->use != WCLK_SITE_MARKER) {
        wclk_site *kept = wclk_sites_find(modules->sites, site->module, site->offset);
        kernel.signature = kept->name;
        mangle_name(kernel.signature, kernel.mangled_name);
        if (module->origin.may_be_rebuilt && kept->build == 0)
            wclk_sites_number_build(modules->sites, kept);
        status = match_kernel(modules, kept, &kernel.is_wanted);
    }
    (void)pthread_mutex_unlock(modules->sites_lock);
    return status == WCLK_OK && site->use != WCLK_SITE_MARKER ? WCLK_PUSH(module->kernels, kernel) : status;
}

/* A list of descriptions is a module's cubin, or NULL, and then these, each followed by its text. It says nothing of
 * where the module was loaded. */
typedef struct listed_site {
    int32_t from_control; /* of its __constant__ pointer */
    wclk_site_head head;
} listed_site;

typedef WCLK_ARRAY(char) site_list;

_Static_assert(sizeof(listed_site) == sizeof(int32_t) + sizeof(wclk_site_head), "a map's key has no padding");

static wclk_status append(site_list *list, const void *bytes, size_t count) {
    WCLK_TRY(WCLK_RESERVE(*list, list->count + count));
    memcpy(list->items + list->count, bytes, count);
    list->count += count;
    return WCLK_OK;
}

/* Most words of a bank are the program's own constants, so one that leads to no description is no error. */
static wclk_status list_site(const wclk_modules *modules, site_list *list, int32_t from_control, CUdeviceptr address) {
    listed_site site = {.from_control = from_control};
    const size_t readable = wclk_driver_knows_address(address) ? readable_bytes(address) : 0;
    if (readable < sizeof site.head ||
        wclk_copier_read(modules->copier, &site.head, address, sizeof site.head) != WCLK_OK ||
        !is_head(&site.head, readable))
        return WCLK_OK;
    const size_t bytes = text_bytes(&site.head);
    WCLK_TRY(append(list, &site, sizeof site));
    WCLK_TRY(WCLK_RESERVE(*list, list->count + bytes));
    list->count += bytes;
    return wclk_copier_read(modules->copier, list->items + list->count - bytes, address + sizeof site.head, bytes);
}

/* The constant bank is one allocation, so the control symbol leads to all of it. */
static wclk_status list_sites(const wclk_modules *modules, CUdeviceptr control, site_list *list) {
    CUdeviceptr base = 0;
    size_t bytes = 0;
    WCLK_TRY(WCLK_CU(cuMemGetAddressRange, &base, &bytes, control));
    const CUdeviceptr first = control - base > BANK_BYTES ? control - BANK_BYTES : base;
    const CUdeviceptr end = base + bytes - control > BANK_BYTES ? control + BANK_BYTES : base + bytes;
    const size_t words = (end - first) / sizeof(CUdeviceptr);
    CUdeviceptr *bank = calloc(words, sizeof *bank);
    if (!bank)
        return wclk_out_of_memory();
    wclk_status status = wclk_copier_read(modules->copier, bank, first, words * sizeof *bank);
    for (size_t i = 0; i < words && status == WCLK_OK; i++)
        if (first + i * sizeof *bank - control >= sizeof(wclk_module_control))
            status = list_site(modules, list, (int32_t)(first + i * sizeof *bank - control), bank[i]);
    free(bank);
    return status;
}

/* Takes the next description off *rest, and changes its text. */
static wclk_status describe_next(const wclk_modules *modules, wclk_module *module, char **rest) {
    listed_site listed;
    memcpy(&listed, *rest, sizeof listed);
    *rest += sizeof listed;
    wclk_site site = {.module = (uint32_t)modules->read.count,
                      .offset = (uint32_t)listed.from_control % BANK_BYTES,
                      .use = listed.head.use,
                      .line = listed.head.line,
                      .is_debug = listed.head.is_debug != 0,
                      .is_rewritten = module->origin.is_rewritten};
    site.name = next_string(rest, listed.head.name_bytes);
    site.file = wclk_tidy_path(next_string(rest, listed.head.file_bytes));
    site.label = next_string(rest, listed.head.label_bytes);
    char *own_name = NULL;
    wclk_status status = WCLK_OK;
    if (site.use != WCLK_SITE_MARKER && module->origin.cubin)
        status = module->origin.identify(module->origin.cubin, &site, &own_name);
    site.own_name = own_name;
    if (status == WCLK_OK)
        status = describe(modules, module, &site, module->control + (uint64_t)listed.from_control);
    free(own_name);
    return status;
}

static wclk_status describe_all(const wclk_modules *modules, wclk_module *module, const site_list *list) {
    char *copy = malloc(list->count);
    if (!copy)
        return wclk_out_of_memory();
    memcpy(copy, list->items, list->count);
    wclk_status status = WCLK_OK;
    for (char *rest = copy + sizeof(uintptr_t); status == WCLK_OK && rest < copy + list->count;)
        status = describe_next(modules, module, &rest);
    free(copy);
    /* Nothing could join the counts of a histogram kernel's branches afterwards, so they count under one number. */
    (void)pthread_mutex_lock(modules->sites_lock);
    for (size_t i = 0; i < module->kernels.count; i++)
        if (module->kernels.items[i].use == WCLK_SITE_HISTOGRAM_KERNEL)
            module->kernels.items[i].number = wclk_sites_first_number(modules->sites, module->kernels.items[i].number);
    (void)pthread_mutex_unlock(modules->sites_lock);
    return status;
}

/* A module with the descriptions and the cubin of an earlier one takes its kernels' numbers, so that loading it again
 * and again uses up none. */
static wclk_status number_kernels(wclk_modules *modules, wclk_module *module, const site_list *list) {
    uint32_t index = 0;
    if (module->origin.may_be_rebuilt && !module->origin.cubin)
        return describe_all(modules, module, list);
    if (!wclk_map_get(&modules->by_descriptions, list->items, list->count, &index)) {
        WCLK_TRY(describe_all(modules, module, list));
        return wclk_map_put(&modules->by_descriptions, list->items, list->count, (uint32_t)modules->read.count - 1);
    }
    const wclk_module *earlier = &modules->read.items[index];
    for (size_t i = 0; i < earlier->kernels.count; i++) {
        wclk_kernel_switch kernel = earlier->kernels.items[i];
        kernel.site += module->control - earlier->control;
        WCLK_TRY(WCLK_PUSH(module->kernels, kernel));
    }
    return WCLK_OK;
}

static wclk_status read_sites(wclk_modules *modules, wclk_module *module) {
    const uintptr_t cubin = (uintptr_t)module->origin.cubin;
    site_list list = {0};
    wclk_status status = append(&list, &cubin, sizeof cubin);
    if (status == WCLK_OK)
        status = list_sites(modules, module->control, &list);
    if (status == WCLK_OK)
        status = number_kernels(modules, module, &list);
    free(list.items);
    return status;
}

static uint64_t attachment_of(const wclk_modules *modules, uint32_t number) {
    return (uint64_t)modules->recorder << 32 | number;
}

wclk_status wclk_modules_read(wclk_modules *modules, CUdeviceptr control, const wclk_module_origin *origin,
                              uint32_t *number) {
    wclk_module_control found = {0};
    *number = 0;
    WCLK_TRY(wclk_copier_read(modules->copier, &found.version, control, sizeof found.version));
    if (found.version != WCLK_RING_VERSION)
        return wclk_fail(WCLK_ERR_VERSION,
                         "a kernel was built with a warpclock header of ring version %u, and this recorder has ring "
                         "version %u. Build it with the header that came with the recorder",
                         found.version, WCLK_RING_VERSION);
    WCLK_TRY(wclk_copier_read(modules->copier, &found, control, sizeof found));
    if (found.attachment != 0) {
        *number = found.attachment >> 32 == modules->recorder ? (uint32_t)found.attachment : 0;
        return WCLK_DONE;
    }
    WCLK_TRY(WCLK_PUSH(modules->read, (wclk_module){.control = control, .origin = *origin}));
    wclk_module *module = &modules->read.items[modules->read.count - 1];
    WCLK_TRY(read_sites(modules, module));
    *number = module->kernels.count > 0 ? (uint32_t)modules->read.count : 0;
    return WCLK_OK;
}

/* After an unload the address may be someone else's. */
static bool is_loaded(const wclk_modules *modules, uint32_t number) {
    const CUdeviceptr control = modules->read.items[number - 1].control;
    wclk_module_control found;
    return readable_bytes(control) >= sizeof found &&
           wclk_copier_read(modules->copier, &found, control, sizeof found) == WCLK_OK &&
           found.attachment == attachment_of(modules, number);
}

/* The kernels' words turn recording on, so they go last. */
wclk_status wclk_modules_publish(const wclk_modules *modules, uint32_t number, const wclk_module_control *control,
                                 uint32_t uses, bool is_new) {
    const wclk_module *module = &modules->read.items[number - 1];
    if (!is_new && !is_loaded(modules, number))
        return WCLK_OK;
    wclk_module_control own = *control;
    own.attachment = attachment_of(modules, number);
    WCLK_TRY(wclk_copier_write(modules->copier, module->control, &own, sizeof own));
    const bool is_filtered = control->warps != UINT32_MAX || control->sample_from != 0;
    for (size_t i = 0; i < module->kernels.count; i++) {
        const wclk_kernel_switch *kernel = &module->kernels.items[i];
        const bool is_on = kernel->is_wanted && (uses >> kernel->use & 1);
        const uint32_t word = wclk_kernel_word(kernel->number) | (is_on ? 0 : WCLK_KERNEL_OFF) |
                              (is_on && !is_filtered ? 0 : WCLK_KERNEL_FILTERED);
        WCLK_TRY(
            wclk_copier_write(modules->copier, kernel->site + offsetof(wclk_kernel_site, word), &word, sizeof word));
    }
    return WCLK_OK;
}

void wclk_modules_detach(const wclk_modules *modules) {
    for (uint32_t number = 1; number <= modules->read.count; number++)
        if (is_loaded(modules, number))
            (void)wclk_copier_zero(modules->copier,
                                   modules->read.items[number - 1].control + offsetof(wclk_module_control, attachment),
                                   sizeof(uint64_t));
}

void wclk_modules_free(wclk_modules *modules) {
    for (size_t i = 0; i < modules->read.count; i++)
        free(modules->read.items[i].kernels.items);
    free(modules->read.items);
    wclk_map_free(&modules->by_descriptions);
    *modules = (wclk_modules){0};
}

static CUdeviceptr address_of_symbol(CUmodule module, const char *symbol) {
    CUdeviceptr address = 0;
    size_t bytes = 0;
    return wclk_cu.cuModuleGetGlobal(&address, &bytes, module, symbol) == CUDA_SUCCESS ? address : 0;
}

CUdeviceptr wclk_module_control_of(CUmodule module) {
    return address_of_symbol(module, "wclk_control");
}

bool wclk_module_is_twin(CUmodule module) {
    return address_of_symbol(module, WCLK_TWIN_SYMBOL) != 0;
}

/* nvcc puts the types of its parameters into the symbol of its static local, and its own symbol does not tell them. */
static const wclk_kernel_switch *extern_c_kernel(const wclk_module *module, const char *name) {
    static const char returned[] = "void ";
    for (size_t i = 0; i < module->kernels.count; i++) {
        const char *signature = module->kernels.items[i].signature;
        if (strncmp(signature, returned, strlen(returned)) == 0 &&
            strncmp(signature + strlen(returned), name, strlen(name)) == 0 &&
            signature[strlen(returned) + strlen(name)] == '(')
            return &module->kernels.items[i];
    }
    return NULL;
}

static bool is_namesake(const wclk_kernel_switch *kernel, const char *symbol) {
    const char *word = kernel->mangled_name;
    return strstr(symbol, word) || strcmp(symbol, word + strspn(word, "0123456789")) == 0;
}

/* Spares other functions a search for a symbol that is not there, which compute-sanitizer reports as an error. */
static bool has_namesake(const wclk_module *module, const char *symbol) {
    for (size_t i = 0; i < module->kernels.count; i++)
        if (is_namesake(&module->kernels.items[i], symbol))
            return true;
    return false;
}

/* WCLK_KERNEL declares a static local, and the C++ ABI makes its symbol from the function's. */
const wclk_kernel_switch *wclk_module_kernel_of(const wclk_module *module, CUmodule handle, CUfunction function) {
    const char *name = NULL;
    char *symbol = NULL;
    if (!wclk_cu.cuFuncGetName || wclk_cu.cuFuncGetName(&name, function) != CUDA_SUCCESS ||
        !has_namesake(module, name) ||
        (strncmp(name, "_Z", 2) == 0 ? asprintf(&symbol, "_ZZ%sE" WCLK_KERNEL_SYMBOL_END, name + 2)
                                     : asprintf(&symbol, "_ZZ%zu%sE" WCLK_KERNEL_SYMBOL_END, strlen(name), name)) < 0)
        return NULL;
    const CUdeviceptr site = address_of_symbol(handle, symbol);
    free(symbol);
    for (size_t i = 0; site && i < module->kernels.count; i++)
        if (module->kernels.items[i].site == site)
            return &module->kernels.items[i];
    return extern_c_kernel(module, name);
}

/* A module's __global__ functions, which the caller frees. There are none if the driver cannot list them. */
static CUfunction *list_functions(CUmodule handle, unsigned *count) {
    CUfunction *functions = NULL;
    if (wclk_cu.cuModuleEnumerateFunctions && wclk_cu.cuModuleGetFunctionCount(count, handle) == CUDA_SUCCESS)
        functions = (CUfunction *)calloc(*count + 1, sizeof(CUfunction));
    if (!functions || wclk_cu.cuModuleEnumerateFunctions(functions, *count, handle) != CUDA_SUCCESS)
        *count = 0;
    return functions;
}

/* Likewise their symbols. */
static const char **list_symbols(CUmodule handle, unsigned *count) {
    CUfunction *functions = list_functions(handle, count);
    const char **symbols = (const char **)calloc(*count + 1, sizeof(const char *));
    for (unsigned i = 0; i < *count; i++)
        if (!symbols || !wclk_cu.cuFuncGetName || wclk_cu.cuFuncGetName(&symbols[i], functions[i]) != CUDA_SUCCESS)
            *count = 0;
    free((void *)functions);
    return symbols;
}

void wclk_modules_place_kernels(wclk_modules *modules, uint32_t number, CUmodule handle) {
    wclk_module *module = &modules->read.items[number - 1];
    if (module->are_kernels_placed)
        return;
    module->are_kernels_placed = true;
    unsigned count = 0;
    const char **symbols = list_symbols(handle, &count);
    for (size_t i = 0; count > 0 && i < module->kernels.count; i++) {
        const wclk_kernel_switch *kernel = &module->kernels.items[i];
        unsigned others = 0;
        while (others < count && !is_namesake(kernel, symbols[others]))
            others++;
        (void)pthread_mutex_lock(modules->sites_lock);
        wclk_sites_numbered(modules->sites, kernel->number)->is_in_device_function = others == count;
        (void)pthread_mutex_unlock(modules->sites_lock);
    }
    free((void *)symbols);
}

bool wclk_module_has_shared_kernels(const wclk_module *module, CUmodule handle) {
    size_t unplaced = 0;
    unsigned count = 0;
    for (size_t i = 0; i < module->kernels.count; i++)
        unplaced += module->kernels.items[i].is_wanted;
    CUfunction *functions = list_functions(handle, &count);
    for (unsigned i = 0; i < count && unplaced > 0; i++) {
        const wclk_kernel_switch *kernel = wclk_module_kernel_of(module, handle, functions[i]);
        unplaced -= kernel && kernel->is_wanted;
    }
    free((void *)functions);
    return unplaced > 0;
}
