/* Modules and their functions: the kernels in a program, and the calibration kernels, which are libraries here. */
#include "driver/gpu.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <warpclock/detail/ring.h>

static CUmodule modules;
static CUfunction latest_function;

CUmodule sim_module_of(const sim_image *image) {
    CUcontext context = sim_context() ? sim_context() : sim_context_of(0);
    SIM_LOCK();
    for (CUmodule module = modules; module; module = module->next)
        if (module->bank && module->image.bank == image->bank && module->context == context)
            return module;
    const size_t bytes = (size_t)(image->bank_end - image->bank);
    CUmodule module = sim_allocate(sizeof *module);
    *module = (struct CUmod_st){*image, context, memcpy(sim_allocate(bytes), image->bank, bytes),
                                bytes,  modules, .code.moduleId = modules ? modules->code.moduleId + 1 : 1};
    sim_add_device_range(context, module->bank, module->bank + bytes);
    sim_add_device_range(context, image->texts, image->texts_end);
    return modules = module;
}

static void *control_in(CUmodule module) {
    return module->image.control ? module->bank + ((char *)module->image.control - module->image.bank) : NULL;
}

void *sim_control_of(const sim_image *image) {
    return control_in(sim_module_of(image));
}

static const char *name_of(const sim_kernel *kernel) {
    Dl_info symbol;
    const bool is_named = dladdr((void *)kernel->address, &symbol) && symbol.dli_sname;
    const char *name = is_named ? symbol.dli_sname : "kernel_with_internal_linkage";
    return memcpy(sim_allocate(strlen(name) + 1), name, strlen(name));
}

CUfunction sim_function_of(const sim_image *image, const sim_kernel *kernel) {
    CUmodule module = sim_module_of(image);
    SIM_LOCK();
    for (CUfunction function = latest_function; function; function = function->next)
        if (function->module == module && function->kernel.address == kernel->address)
            return function;
    CUfunction function = sim_allocate(sizeof *function);
    *function = (struct CUfunc_st){*kernel, name_of(kernel), module, latest_function, 0, 0};
    return latest_function = function;
}

static void unload(CUmodule module) {
    for (CUfunction function = latest_function; function; function = function->next)
        function->module = function->module == module ? NULL : function->module;
    sim_remove_device_range(module->context, module->bank);
    sim_remove_device_range(module->context, module->image.texts);
    free(module->bank);
    module->bank = NULL;
}

void sim_unload_modules(CUcontext context) {
    for (CUmodule module = modules; module; module = module->next)
        if (module->bank && module->context == context)
            unload(module);
}

static CUresult check_module(CUmodule module) {
    SIM_TRY(sim_check_context());
    return module && module->bank ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

/* The only fatbins are the recorder's. Their PTX is plain text, and spells out the first bytes of the kernel's
 * wclk_site_head: the magic, then WCLK_SITE_KERNEL or WCLK_SITE_LEAN_KERNEL. */
static const char *library_for(const void *image) {
    static const char kernel[] = "{119, 99, 108, 107, 1,";
    static const char lean_kernel[] = "{119, 99, 108, 107, 2,";
    struct {
        uint32_t magic;
        uint16_t version, head_bytes;
        uint64_t bytes;
    } head;
    memcpy(&head, image, sizeof head);
    const size_t bytes = head.magic == 0xba55ed50 ? head.head_bytes + head.bytes : 0;
    if (memmem(image, bytes, lean_kernel, strlen(lean_kernel)))
        return SIM_LEAN_CALIBRATION;
    return memmem(image, bytes, kernel, strlen(kernel)) ? SIM_CALIBRATION : NULL;
}

static bool has_machine_code(const char *fatbin) {
    enum { HEAD_BYTES = 16, BYTES_AT = 8, CUBIN = 2 };
    uint64_t bytes = 0;
    struct {
        uint16_t kind, version;
        uint32_t head_bytes;
        uint64_t bytes;
        uint32_t others[3], sm;
    } entry;
    memcpy(&bytes, fatbin + BYTES_AT, sizeof bytes);
    for (uint64_t at = 0; at < bytes; at += entry.head_bytes + entry.bytes) {
        memcpy(&entry, fatbin + HEAD_BYTES + at, sizeof entry);
        if (entry.kind == CUBIN && entry.sm / 10 == (uint32_t)sim_settings()->major)
            return true;
    }
    return false;
}

static CUresult check_context(void) {
    SIM_LOCK();
    return sim_check_context();
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    SIM_TRY(check_context());
    const char *path = library_for(image);
    if (sim_settings()->driver_version < 11000) /* before that, none took a newer toolkit's machine code */
        return CUDA_ERROR_INVALID_IMAGE;
    if (path && sim_settings()->driver_version < CUDA_VERSION && !has_machine_code(image))
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    CUmodule (*load)(void) = NULL;
    if (!library || !(*(void **)&load = dlsym(library, "sim_load_kernels")))
        return CUDA_ERROR_INVALID_IMAGE;
    *module = load();
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
    sim_tell_of_resource(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, hmod->context, &hmod->code);
    SIM_LOCK();
    SIM_TRY(sim_finish_all(hmod->context));
    SIM_TRY(check_module(hmod));
    unload(hmod);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name) {
    SIM_LOCK();
    SIM_TRY(check_module(hmod));
    /* Nothing reads a twin's symbol, so any address does for it. */
    if (strcmp(name, "wclk_control") != 0 && !(hmod->is_twin && strcmp(name, "wclk_twin") == 0))
        return CUDA_ERROR_NOT_FOUND;
    if (dptr)
        *dptr = (CUdeviceptr)control_in(hmod);
    if (bytes)
        *bytes = sizeof(wclk_module_control);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    SIM_LOCK();
    SIM_TRY(check_module(hmod));
    for (*hfunc = latest_function; *hfunc; *hfunc = (*hfunc)->next)
        if ((*hfunc)->module == hmod && strcmp((*hfunc)->name, name) == 0)
            return CUDA_SUCCESS;
    return CUDA_ERROR_NOT_FOUND;
}

void sim_set_cubin(CUmodule module, const char *cubin, size_t bytes) {
    SIM_LOCK();
    module->code.pCubin = cubin;
    module->code.cubinSize = bytes;
}

static CUresult get_module(CUmodule *module, CUfunction function, bool *is_first_use) {
    SIM_LOCK();
    *module = function ? function->module : NULL;
    SIM_TRY(check_module(*module));
    *is_first_use = !(*module)->is_announced;
    (*module)->is_announced = true;
    return CUDA_SUCCESS;
}

/* As with CUDA's lazy loading, a module is loaded when it is first asked for. */
CUresult cuFuncGetModule(CUmodule *hmod, CUfunction hfunc) {
    bool is_first_use = false;
    SIM_TRY(get_module(hmod, hfunc, &is_first_use));
    if (is_first_use)
        sim_tell_of_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, (*hmod)->context, &(*hmod)->code);
    return CUDA_SUCCESS;
}

#if CUDA_VERSION < 12030
CUresult cuFuncGetName(const char **name, CUfunction hfunc);
#endif

CUresult cuFuncGetName(const char **name, CUfunction hfunc) {
    *name = hfunc ? hfunc->name : NULL;
    return hfunc ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void sim_list_functions(CUmodule module) {
    SIM_LOCK();
    module->lists_functions = true;
}

#if CUDA_VERSION < 12040
CUresult cuModuleGetFunctionCount(unsigned int *count, CUmodule mod);
CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned int numFunctions, CUmodule mod);
#endif

CUresult cuModuleGetFunctionCount(unsigned int *count, CUmodule mod) {
    SIM_LOCK();
    *count = 0;
    for (CUfunction function = latest_function; function; function = function->next)
        *count += function->module == mod;
    return mod->lists_functions ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned int numFunctions, CUmodule mod) {
    SIM_LOCK();
    for (CUfunction function = latest_function; function && numFunctions > 0; function = function->next)
        if (function->module == mod)
            functions[--numFunctions] = function;
    return CUDA_SUCCESS;
}

void sim_set_resources(CUfunction function, int registers, int local_bytes) {
    function->registers = registers;
    function->local_bytes = local_bytes;
}

/* A host function has no registers to count, so only those that a program has set are known. */
CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
    *pi = attrib == CU_FUNC_ATTRIBUTE_NUM_REGS                ? hfunc->registers
          : attrib == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES      ? hfunc->local_bytes
          : attrib == CU_FUNC_ATTRIBUTE_PTX_VERSION           ? sim_settings()->major * 10
          : attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? SIM_SLOTS * 32
                                                              : 0;
    return hfunc->registers ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize) {
    (void)dynamicSMemSize;
    *numBlocks = func->registers ? SIM_REGISTERS / (func->registers * blockSize) : 0;
    return CUDA_SUCCESS;
}

static CUmodule (*compiler)(const char *ptx);

void sim_set_compiler(CUmodule (*compile)(const char *ptx)) {
    compiler = compile;
}

static CUresult compile_ptx(CUmodule *module, const char *ptx) {
    *module = compiler ? compiler(ptx) : NULL;
    if (*module)
        (*module)->is_twin = strstr(ptx, " wclk_twin ") != NULL;
    return *module ? CUDA_SUCCESS : CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned int numOptions, CUjit_option *options,
                            void **optionValues) {
    SIM_RETURN_HOOKED(cuModuleLoadDataEx, compile_ptx(module, image), module, image, numOptions, options, optionValues);
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
    (void)hfunc, (void)attrib, (void)value;
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* There are no libraries of the cuLibrary kind, so nothing is a CUkernel. */
CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name) {
    (void)library, (void)name;
    *pKernel = NULL;
    return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetLibrary(CUlibrary *pLib, CUkernel kernel); /* CUDA 12.4 lacks it */
CUresult cuKernelGetLibrary(CUlibrary *pLib, CUkernel kernel) {
    (void)kernel;
    *pLib = NULL;
    return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel) {
    (void)kernel;
    *pFunc = NULL;
    return CUDA_ERROR_INVALID_HANDLE;
}
