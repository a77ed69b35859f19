#include "capture/functions.h"

#include "ring/kernel_name.h"

#include <stdlib.h>
#include <string.h>

enum { SEVERAL = INT32_MAX };

wclk_function wclk_function_describe(CUfunction function, wclk_block_size block) {
    wclk_function made = {.symbol = ""};
    CUmodule module = NULL;
    const char *symbol = NULL;
    int registers = 0;
    int local_bytes = 0;
    int blocks = 0;
    if (wclk_cu.cuFuncGetModule(&module, function) != CUDA_SUCCESS &&
        wclk_cu.cuKernelGetFunction(&function, (CUkernel)function) != CUDA_SUCCESS)
        return made;
    if (wclk_cu.cuFuncGetName && wclk_cu.cuFuncGetName(&symbol, function) == CUDA_SUCCESS)
        made.symbol = symbol;
    if (wclk_cu.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function) != CUDA_SUCCESS ||
        wclk_cu.cuFuncGetAttribute(&local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function) != CUDA_SUCCESS)
        return made;
    made.registers = (uint32_t)registers;
    made.local_bytes = (uint32_t)local_bytes;
    if (block.threads != 0 && wclk_cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, (int)block.threads,
                                                                                  block.shared_bytes) == CUDA_SUCCESS)
        made.blocks_per_sm = (uint32_t)blocks;
    return made;
}

wclk_status wclk_functions_add(wclk_functions *functions, wclk_catalog *catalog, wclk_function function) {
    WCLK_TRY(wclk_catalog_intern(catalog, &function.symbol));
    return WCLK_PUSH(functions->launched, function);
}

/* A twin never runs where it would fit fewer blocks than its original. So a lower figure is of another block size. */
static void take_original(wclk_kernel *row, const wclk_baseline *original) {
    if (!wclk_baseline_is_known(&row->baseline))
        row->baseline = *original;
    if (row->baseline.ns == 0 && row->blocks_per_sm != 0 && row->blocks_per_sm < row->baseline.blocks_per_sm)
        row->baseline.blocks_per_sm = row->blocks_per_sm;
}

static void take(wclk_functions *functions, wclk_function *function, wclk_catalog *catalog, uint32_t kernel) {
    wclk_kernel *row = &catalog->kernels.items[kernel];
    uint32_t *index = &functions->of_kernel.items[kernel];
    if (*index == WCLK_UNKNOWN_32)
        *index = (uint32_t)(function - functions->launched.items);
    else if (*index != SEVERAL && functions->launched.items[*index].symbol != function->symbol)
        *index = SEVERAL;
    function->is_taken = true;
    row->registers = function->registers > row->registers ? function->registers : row->registers;
    row->local_bytes = function->local_bytes > row->local_bytes ? function->local_bytes : row->local_bytes;
    if (function->blocks_per_sm != 0 && (row->blocks_per_sm == 0 || function->blocks_per_sm < row->blocks_per_sm))
        row->blocks_per_sm = function->blocks_per_sm;
    take_original(row, &function->original);
}

/* 0 if the kernel cannot have run in this function, and more for better evidence that it did. A wrapper that calls a
 * functor has the functor's class among its template arguments. */
static int evidence(const wclk_function *function, const wclk_kernel_sites *kernel, const char *owner) {
    enum { MAY_CALL_IT = 1, NAMES_IT, NAMES_IT_AND_IS_FREE };
    if (function->module != kernel->module || function->number != 0)
        return 0;
    if (!strstr(function->symbol, owner))
        return MAY_CALL_IT;
    return function->is_taken ? NAMES_IT : NAMES_IT_AND_IS_FREE;
}

static void match_by_name(wclk_functions *functions, wclk_catalog *catalog, const wclk_kernel_sites *kernel,
                          uint32_t device) {
    char owner[WCLK_MANGLED_WORD_BYTES];
    wclk_mangle_part(catalog->kernels.items[kernel->kernel].name, true, owner);
    wclk_function *best = NULL;
    int most = 0;
    bool is_tied = false;
    for (size_t i = 0; i < functions->launched.count; i++) {
        wclk_function *function = &functions->launched.items[i];
        const int found = function->device == device ? evidence(function, kernel, owner) : 0;
        if (found > most) {
            best = function;
            most = found;
            is_tied = false;
        } else if (best && found == most) {
            is_tied |= function->symbol != best->symbol || !*function->symbol;
        }
    }
    if (best && !is_tied)
        take(functions, best, catalog, kernel->kernel);
}

wclk_status wclk_functions_match(wclk_functions *functions, const wclk_sites *sites, uint32_t device) {
    const size_t first = functions->matched_functions == functions->launched.count ? functions->of_kernel.count : 0;
    functions->matched_functions = functions->launched.count;
    while (functions->of_kernel.count < sites->catalog->kernels.count)
        WCLK_TRY(WCLK_PUSH(functions->of_kernel, WCLK_UNKNOWN_32));
    for (size_t i = 0; i < functions->launched.count; i++) {
        wclk_function *function = &functions->launched.items[i];
        if (function->is_taken || function->device != device || !wclk_sites_has_number(sites, function->number))
            continue;
        const wclk_kernel_sites *kernel = sites->numbered.items[function->number - 1].sites;
        if (kernel)
            take(functions, function, sites->catalog, kernel->kernel);
    }
    for (size_t i = 0; i < sites->kernels.count; i++) {
        const wclk_kernel_sites *kernel = sites->kernels.items[i];
        if (kernel->kernel >= first && functions->of_kernel.items[kernel->kernel] == WCLK_UNKNOWN_32)
            match_by_name(functions, sites->catalog, kernel, device);
    }
    return WCLK_OK;
}

const wclk_function *wclk_function_of_kernel(const wclk_functions *functions, uint32_t kernel) {
    const uint32_t index = kernel < functions->of_kernel.count ? functions->of_kernel.items[kernel] : WCLK_UNKNOWN_32;
    return index < functions->launched.count ? &functions->launched.items[index] : NULL;
}

void wclk_functions_free(wclk_functions *functions) {
    free(functions->launched.items);
    free(functions->of_kernel.items);
    *functions = (wclk_functions){0};
}
