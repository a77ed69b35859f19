#include "agent/twins/twin.h"

#include "agent/code.h"
#include "agent/idle.h"
#include "agent/kernel_log.h"
#include "agent/twins/driver.h"
#include "agent/twins/fatbins.h"
#include "agent/twins/notes.h"
#include "capture/host_clock.h"
#include "rewrite/image.h"
#include "rewrite/rewrite.h"

#include <fnmatch.h>

/* Each scheduler has a quarter of an SM's registers, and gives them out 8 a thread at a time. */
enum { SCHEDULERS = 4, SCHEDULER_REGISTERS = 16384, REGISTER_STEP = 8, MOST_REGISTERS = 255, WARP_THREADS = 32 };
enum { FIRST_PATIENCE_MS = 5000, LATER_PATIENCE_MS = 100, LOG_BYTES = 400 };

static int attribute_of(CUfunction function, CUfunction_attribute attribute) {
    int value = 0;
    return wclk_cu.cuFuncGetAttribute(&value, attribute, function) == CUDA_SUCCESS ? value : 0;
}

static int registers_of(CUfunction function) {
    return (attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS) + REGISTER_STEP - 1) / REGISTER_STEP * REGISTER_STEP;
}

/* 0 if that is not known. */
static int blocks_per_sm(CUfunction function, wclk_block_size block) {
    int blocks = 0;
    return wclk_cu.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, (int)block.threads,
                                                               block.shared_bytes) == CUDA_SUCCESS
               ? blocks
               : 0;
}

static int most_registers(CUfunction original, wclk_block_size block) {
    const int warps = blocks_per_sm(original, block) * (int)((block.threads + WARP_THREADS - 1) / WARP_THREADS);
    const int most = warps > 0 ? SCHEDULER_REGISTERS / ((warps + SCHEDULERS - 1) / SCHEDULERS * WARP_THREADS)
                               : registers_of(original);
    return most > MOST_REGISTERS ? MOST_REGISTERS : most / REGISTER_STEP * REGISTER_STEP;
}

/* A glob may end in a build's hash, which the twin does not have yet. The recorder matches that. */
static bool is_chosen_by_name(CUfunction function) {
    const char *wanted = wclk_settings_import().choice.kernels;
    if (!wanted || !*wanted)
        return true;
    char *name = agent_name_of(function);
    char *globs = strdup(wanted);
    bool is_chosen = false;
    for (char *rest = globs, *glob = NULL; name && (glob = strsep(&rest, "\n"));) {
        char *hash = strstr(glob, " #");
        if (hash)
            *hash = '\0';
        is_chosen |= strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
    }
    free(name);
    free(globs);
    return is_chosen;
}

bool agent_twin_is_wanted(const wclk_plan *plan, CUfunction launched, CUfunction function) {
    return (!wclk_plan_is_empty(plan) || agent_image_of(launched, function).handle) && is_chosen_by_name(function);
}

static uint64_t locate(void *module, const char *variable) {
    CUdeviceptr address = 0;
    size_t bytes = 0;
    return wclk_cu.cuModuleGetGlobal(&address, &bytes, module, variable) == CUDA_SUCCESS ? address : 0;
}

static wclk_image_target target_of(const agent_twin *twin) {
    int major = 0;
    int minor = 0;
    (void)wclk_cu.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, twin->context->device);
    (void)wclk_cu.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, twin->context->device);
    return (wclk_image_target){(uint32_t)(major * 10 + minor),
                               (uint32_t)attribute_of(twin->original, CU_FUNC_ATTRIBUTE_PTX_VERSION)};
}

static uint32_t driver_version(void) {
    int version = 0;
    return wclk_cu.cuDriverGetVersion(&version) == CUDA_SUCCESS ? (uint32_t)version : 0;
}

static wclk_status write_text(const wclk_plan *plan, agent_twin *twin, uint32_t limit, wclk_twin_text *text) {
    agent_image image = agent_image_of(twin->launched, twin->original);
    if (!image.handle)
        image = agent_fatbin_of_callers(agent_symbol_of(twin->original), target_of(twin));
    CUmodule module = NULL;
    twin->image = image.handle;
    if (image.is_nvidias)
        return wclk_fail(WCLK_ERR_ARGUMENT, "it belongs to one of NVIDIA's libraries");
    if (!image.bytes.start)
        return wclk_fail(WCLK_ERR_EMPTY, "it was loaded before the recording began, and no PTX of it was found");
    WCLK_TRY(WCLK_CU(cuFuncGetModule, &module, twin->original));
    const char *symbol = agent_symbol_of(twin->original);
    char *signature = agent_readable_name(symbol);
    if (!signature)
        return wclk_out_of_memory();
    const wclk_rewrite_request request = {plan,   symbol, signature,        limit,
                                          locate, module, driver_version(), twin->lean_for};
    wclk_ptx ptx;
    wclk_status status = wclk_image_read(&ptx, image.bytes, target_of(twin));
    if (status == WCLK_OK)
        status = wclk_rewrite(&ptx, &request, text);
    wclk_ptx_free(&ptx);
    free(signature);
    return status;
}

/* Loading a module waits for the device, and a kernel that is running may be waiting for the launch in hand. */
static wclk_status await_device(const agent_twin *twin) {
    static atomic_bool has_given_up;
    const uint64_t patience_ms = has_given_up || twin->lean_for ? LATER_PATIENCE_MS : FIRST_PATIENCE_MS;
    const uint64_t deadline_ns = wclk_host_ns() + patience_ms * 1000000;
    if (agent_await_idle(twin->context, deadline_ns) || (wclk_host_ns() < deadline_ns && !twin->lean_for))
        return WCLK_OK;
    if (!twin->lean_for)
        has_given_up = true;
    return wclk_fail(WCLK_ERR_BUSY, "the GPU stayed busy at its first launch, and loading a module would have waited");
}

static wclk_status load(agent_twin *twin, const wclk_twin_text *text) {
    char log[LOG_BYTES] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    WCLK_TRY(await_device(twin));
    agent_code_await_load();
    const CUresult result = agent_cu.cuModuleLoadDataEx(&twin->module, text->ptx, WCLK_COUNT(options), options, values);
    if (result != CUDA_SUCCESS) {
        const char *error = "";
        twin->module = NULL;
        (void)wclk_cu.cuGetErrorString(result, &error);
        return wclk_rewrite_refused(text, driver_version(), *log ? log : error);
    }
    agent_code_name_load(twin->module);
    return WCLK_CU(cuModuleGetFunction, &twin->function, twin->module, agent_symbol_of(twin->original));
}

static wclk_status compile(const wclk_plan *plan, agent_twin *twin, uint32_t limit, wclk_twin_text *text) {
    WCLK_TRY(write_text(plan, twin, limit, text));
    return load(twin, text);
}

/* Any limit, however high, makes ptxas schedule a kernel otherwise. So one with registers to spare gets it only if it
 * takes too many without. */
static wclk_status compile_within(const wclk_plan *plan, agent_twin *twin, int most, wclk_twin_text *text) {
    if (registers_of(twin->original) < most) {
        WCLK_TRY(compile(plan, twin, 0, text));
        if (attribute_of(twin->function, CU_FUNC_ATTRIBUTE_NUM_REGS) <= most)
            return WCLK_OK;
        (void)wclk_cu.cuModuleUnload(twin->module);
        twin->module = NULL;
        wclk_twin_text_free(text);
    }
    return compile(plan, twin, (uint32_t)most, text);
}

static wclk_baseline resources_of(CUfunction function, wclk_block_size block) {
    const wclk_function it = wclk_function_describe(function, block);
    return (wclk_baseline){.registers = it.registers, .local_bytes = it.local_bytes, .blocks_per_sm = it.blocks_per_sm};
}

static wclk_status make_entered(const wclk_plan *plan, agent_twin *twin, wclk_block_size block) {
    wclk_twin_text text = {0};
    wclk_status status = compile_within(plan, twin, most_registers(twin->original, block), &text);
    if (status == WCLK_OK && text.sets_registers && registers_of(twin->function) != registers_of(twin->original))
        status = wclk_fail(WCLK_ERR_CUDA, "it uses setmaxnreg, and would start with another number of registers");
    if (status == WCLK_OK)
        agent_notes_take(twin->original, &text);
    twin->baseline = resources_of(twin->original, block);
    twin->has_sections = text.has_sections;
    twin->steering = text.steering;
    wclk_twin_text_free(&text);
    return status;
}

agent_twin agent_twin_make(const wclk_plan *plan, agent_context *context, CUfunction launched, wclk_block_size block) {
    agent_twin twin = {.context = context, .launched = launched};
    wclk_driver_guard guard;
    agent_context_prepare(context);
    if (agent_context_attach(context, launched, block) == WCLK_MARKED ||
        wclk_driver_enter(context->cuda, &guard) != WCLK_OK)
        return twin;
    twin.original = agent_function_of(launched);
    const bool is_wanted = twin.original && agent_twin_is_wanted(plan, launched, twin.original);
    const wclk_status status = is_wanted ? make_entered(plan, &twin, block) : WCLK_OK;
    if (status != WCLK_OK) {
        if (status != WCLK_DONE || !wclk_plan_is_empty(plan))
            agent_notes_leave_alone(twin.original);
        agent_twin_unload(&twin);
        twin.module = NULL;
        twin.function = NULL;
    }
    wclk_driver_leave(&guard);
    return twin;
}

wclk_status agent_twin_make_lean(agent_twin *lean, const wclk_plan *plan, const agent_twin *twin, uint32_t hash,
                                 wclk_block_size block) {
    agent_twin made = {twin->context, twin->launched, twin->original, .lean_for = hash};
    const wclk_status status = make_entered(plan, &made, block);
    if (status == WCLK_OK)
        *lean = made;
    else
        agent_twin_unload(&made);
    return status;
}

wclk_status agent_twin_prepare_launch(const agent_twin *twin, wclk_block_size block) {
    static const CUfunction_attribute settable[] = {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                    CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                                    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                                                    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
                                                    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
                                                    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
                                                    CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE};
    for (size_t i = 0; i < WCLK_COUNT(settable); i++) {
        const int value = attribute_of(twin->original, settable[i]);
        if (value != attribute_of(twin->function, settable[i]) &&
            agent_cu.cuFuncSetAttribute(twin->function, settable[i], value) != CUDA_SUCCESS)
            return wclk_fail(WCLK_ERR_CUDA, "the driver would not give it the original's attribute %d", settable[i]);
    }
    const int blocks = blocks_per_sm(twin->original, block);
    if ((int)block.threads > attribute_of(twin->original, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK))
        return WCLK_DONE;
    if (blocks > 0 ? blocks_per_sm(twin->function, block) < blocks
                   : registers_of(twin->function) > registers_of(twin->original))
        return wclk_fail(WCLK_ERR_LIMIT, "in some launches the markers would have left room for fewer blocks on an SM");
    return WCLK_OK;
}

void agent_twin_unload(const agent_twin *twin) {
    wclk_driver_guard guard;
    if (!twin->module || wclk_driver_enter(twin->context->cuda, &guard) != WCLK_OK)
        return;
    agent_let_launches_through(twin->context);
    (void)wclk_cu.cuModuleUnload(twin->module);
    agent_context_forget_functions(twin->context->cuda);
    wclk_driver_leave(&guard);
}
