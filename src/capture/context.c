#include "capture/context.h"

#include "capture/device.h"
#include "capture/host_clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE_NS = 1000000000, /* with a driver that shuts the drain out, when a program ends or hangs */
    STILL_TRIES = 3,
    NOTABLE_HOLD_NS = 1000000,
    NOTABLE_WAIT_NS = 100000000
};

static wclk_status add_device(wclk_context *context, const wclk_calibration *calibration) {
    wclk_device device;
    wclk_device_text text;
    WCLK_TRY(wclk_describe_current_device(&device, &text));
    wclk_calibration_describe(calibration, &device);
    device.arena_bytes = context->buffers.arena_bytes;
    (void)pthread_mutex_lock(&context->session->lock);
    wclk_status status = wclk_catalog_add_device(&context->session->catalog, &device, &context->device);
    if (status == WCLK_OK && *calibration->probe_failure)
        status = wclk_catalog_add_diagnostic(&context->session->catalog, "no_floor",
                                             "The cost of markers is not known: %s.", calibration->probe_failure);
    (void)pthread_mutex_unlock(&context->session->lock);
    return status;
}

static wclk_status start(wclk_context *context, const wclk_calibration *calibration, bool sees_launches) {
    wclk_session *session = context->session;
    wclk_pass_state *passes = &context->drain.passes;
    WCLK_TRY(wclk_buffers_init(&context->buffers, &session->settings));
    WCLK_TRY(add_device(context, calibration));
    WCLK_TRY(wclk_copier_open(&context->copier));
    WCLK_TRY(wclk_pass_state_init(passes, session, context->device, calibration, sees_launches));
    context->buffers.control.hold = wclk_gate_address(&passes->gate);
    context->modules = (wclk_modules){.copier = &context->copier,
                                      .sites = &passes->decoder.sites,
                                      .sites_lock = &session->lock,
                                      .wanted_kernels = session->settings.choice.kernels,
                                      .recorder = (uint32_t)wclk_host_ns()};
    return wclk_drain_start(&context->drain);
}

wclk_status wclk_context_open(wclk_context **context, wclk_session *session, const wclk_calibration *calibration,
                              bool sees_launches) {
    wclk_context *made = calloc(1, sizeof *made);
    if (!made)
        return wclk_out_of_memory();
    made->session = session;
    made->finished_launches = WCLK_UNKNOWN_64;
    (void)pthread_mutex_init(&made->lock, NULL);
    const wclk_status status = start(made, calibration, sees_launches);
    if (status == WCLK_OK)
        *context = made;
    else if (wclk_context_close(made, true))
        free(made);
    return status;
}

static wclk_status publish(const wclk_context *context, uint32_t number, bool is_new) {
    const bool is_off = context->is_deferring || context->is_paused || context->is_ended;
    return wclk_modules_publish(&context->modules, number, &context->buffers.control,
                                is_off ? 0 : context->buffers.uses, is_new);
}

static wclk_status publish_all(const wclk_context *context) {
    for (uint32_t number = 1; number <= context->modules.read.count; number++)
        WCLK_TRY(publish(context, number, false));
    return WCLK_OK;
}

static wclk_status provide(wclk_context *context, const wclk_module *module) {
    for (size_t i = 0; i < module->kernels.count && !context->is_ended; i++)
        if (module->kernels.items[i].is_wanted)
            WCLK_TRY(wclk_buffers_provide(&context->buffers, &context->drain, module->kernels.items[i].use));
    return WCLK_OK;
}

static wclk_status attach_locked(wclk_context *context, CUdeviceptr control, const wclk_module_origin *origin,
                                 uint32_t *number) {
    const wclk_status status = wclk_modules_read(&context->modules, control, origin, number);
    if (status != WCLK_OK || *number == 0)
        return status == WCLK_DONE ? WCLK_OK : status;
    const wclk_status provided = provide(context, &context->modules.read.items[*number - 1]);
    WCLK_TRY(publish(context, *number, true));
    return provided;
}

static wclk_status unlock_with(wclk_context *context, wclk_status status) {
    (void)pthread_mutex_unlock(&context->lock);
    return status;
}

wclk_status wclk_context_attach(wclk_context *context, CUdeviceptr control, const wclk_module_origin *origin,
                                uint32_t *number) {
    (void)pthread_mutex_lock(&context->lock);
    return unlock_with(context, attach_locked(context, control, origin, number));
}

static wclk_marking marking_of(wclk_module *module, CUmodule handle, const wclk_kernel_switch *kernel) {
    if (kernel && kernel->is_wanted)
        return WCLK_MARKED;
    if (!module->was_searched)
        module->has_shared_kernels = wclk_module_has_shared_kernels(module, handle);
    module->was_searched = true;
    return module->has_shared_kernels ? WCLK_MAYBE_MARKED : WCLK_BESIDE_MARKS;
}

/* Its `module` is 0 if it can reach no marker. */
static wclk_function describe(wclk_context *context, uint32_t number, CUmodule handle, CUfunction function,
                              wclk_block_size block, wclk_marking *marking) {
    wclk_module *module = &context->modules.read.items[number - 1];
    const wclk_kernel_switch *kernel = wclk_module_kernel_of(module, handle, function);
    wclk_function made = wclk_function_describe(function, block);
    *marking = marking_of(module, handle, kernel);
    made.device = context->device;
    made.module = *marking >= WCLK_MAYBE_MARKED && !strstr(made.symbol, "6anchorEv") ? number : 0;
    made.number = kernel ? kernel->number : 0;
    return made;
}

/* All at once, since a kernel is matched with the only function that it can have run in. */
static wclk_status add_functions(wclk_context *context, const wclk_function *functions, size_t count) {
    wclk_session *session = context->session;
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&session->lock);
    for (size_t i = 0; i < count && status == WCLK_OK; i++)
        if (functions[i].module != 0)
            status = wclk_functions_add(&session->functions, &session->catalog, functions[i]);
    (void)pthread_mutex_unlock(&session->lock);
    return status;
}

static wclk_status describe_module_locked(wclk_context *context, CUmodule module, bool has_run) {
    uint32_t number = 0;
    unsigned count = 0;
    WCLK_TRY(attach_locked(context, wclk_module_control_of(module), &(wclk_module_origin){0}, &number));
    if (number != 0)
        wclk_modules_place_kernels(&context->modules, number, module);
    if (number == 0 || !wclk_cu.cuFuncIsLoaded || wclk_cu.cuModuleGetFunctionCount(&count, module) != CUDA_SUCCESS)
        return WCLK_OK;
    CUfunction *handles = (CUfunction *)calloc(count + 1, sizeof(CUfunction));
    wclk_function *functions = calloc(count + 1, sizeof *functions);
    wclk_status status =
        handles && functions ? WCLK_CU(cuModuleEnumerateFunctions, handles, count, module) : wclk_out_of_memory();
    for (unsigned i = 0; handles && functions && i < count && status == WCLK_OK; i++) {
        int is_loaded = 1;
        wclk_marking marking = WCLK_UNMARKED;
        if (!has_run || wclk_cu.cuFuncIsLoaded(&is_loaded, handles[i]) != CUDA_SUCCESS || is_loaded)
            functions[i] = describe(context, number, module, handles[i], (wclk_block_size){0}, &marking);
    }
    if (functions && status == WCLK_OK)
        status = add_functions(context, functions, count);
    free((void *)handles);
    free(functions);
    return status;
}

wclk_status wclk_context_describe_module(wclk_context *context, CUmodule module, bool has_run) {
    (void)pthread_mutex_lock(&context->lock);
    return unlock_with(context, describe_module_locked(context, module, has_run));
}

void wclk_context_place_kernels(wclk_context *context, uint32_t number, CUmodule module) {
    (void)pthread_mutex_lock(&context->lock);
    wclk_modules_place_kernels(&context->modules, number, module);
    (void)pthread_mutex_unlock(&context->lock);
}

static wclk_status list_once(wclk_kernel_numbers *numbers, uint32_t number) {
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->items[i] == number)
            return WCLK_OK;
    return WCLK_PUSH(*numbers, number);
}

/* Once for each WCLK_KERNEL that its machine code has from a device function, and then as it is. */
static wclk_status add_function(wclk_context *context, wclk_function function, wclk_kernel_numbers *binned) {
    if (function.module == 0)
        return WCLK_OK;
    const wclk_module *module = &context->modules.read.items[function.module - 1];
    bool holds_none = true;
    for (size_t i = 0; i < module->kernels.count; i++) {
        const wclk_kernel_switch *kernel = &module->kernels.items[i];
        wclk_function holder = function;
        holder.number = kernel->number;
        const bool is_own = kernel->number == function.number;
        const wclk_holding holding = is_own ? WCLK_HOLDS
                                     : !module->origin.cubin
                                         ? WCLK_MAY_HOLD
                                         : module->origin.holds(module->origin.cubin, function.symbol,
                                                                (uint16_t)(kernel->site - module->control));
        holds_none &= holding == WCLK_LACKS;
        if (holding == WCLK_HOLDS && !is_own)
            WCLK_TRY(add_functions(context, &holder, 1));
        if (holding == WCLK_HOLDS && kernel->use == WCLK_SITE_HISTOGRAM_KERNEL)
            WCLK_TRY(list_once(binned, kernel->number));
    }
    function.holds_none = holds_none;
    return add_functions(context, &function, 1);
}

wclk_status wclk_context_attach_function(wclk_context *context, CUmodule module, const wclk_module_origin *origin,
                                         CUfunction function, wclk_block_size block, wclk_marking *marking,
                                         wclk_kernel_numbers *binned) {
    uint32_t number = 0;
    (void)pthread_mutex_lock(&context->lock);
    const wclk_status status = attach_locked(context, wclk_module_control_of(module), origin, &number);
    *marking = WCLK_UNMARKED;
    if (number != 0 &&
        add_function(context, describe(context, number, module, function, block, marking), binned) != WCLK_OK)
        context->drain.passes.replays.has_unknown_graphs = true;
    if (*marking >= WCLK_MAYBE_MARKED)
        wclk_modules_place_kernels(&context->modules, number, module);
    return unlock_with(context, status);
}

void wclk_context_note_in_graph(wclk_context *context, CUfunction function) {
    const char *symbol = wclk_function_describe(function, (wclk_block_size){0}).symbol;
    wclk_replays *replays = &context->drain.passes.replays;
    wclk_session *session = context->session;
    bool is_placed = false;
    (void)pthread_mutex_lock(&session->lock);
    for (size_t i = 0; i < session->functions.launched.count && *symbol; i++) {
        const wclk_function *known = &session->functions.launched.items[i];
        if (known->device != context->device || strcmp(known->symbol, symbol) != 0)
            continue;
        if (known->number != 0)
            replays->is_in_graph[wclk_sites_first_number(context->modules.sites, known->number)] = true;
        is_placed |= known->number != 0 || known->holds_none;
    }
    (void)pthread_mutex_unlock(&session->lock);
    if (!is_placed)
        replays->has_unknown_graphs = true;
}

/* The latest, since an unloaded module's address may come again. 0 if there is none. The caller holds the lock. */
static size_t number_of_module(const wclk_context *context, CUdeviceptr control) {
    size_t number = context->modules.read.count;
    while (number > 0 && context->modules.read.items[number - 1].control != control)
        number--;
    return number;
}

void wclk_context_set_original(wclk_context *context, CUmodule twin, const wclk_baseline *original) {
    const CUdeviceptr control = wclk_module_control_of(twin);
    wclk_functions *functions = &context->session->functions;
    (void)pthread_mutex_lock(&context->lock);
    const size_t number = number_of_module(context, control);
    (void)pthread_mutex_lock(&context->session->lock);
    for (size_t i = 0; i < functions->launched.count && number != 0; i++) {
        wclk_function *function = &functions->launched.items[i];
        if (function->device == context->device && function->module == number)
            function->original = *original;
    }
    (void)pthread_mutex_unlock(&context->session->lock);
    (void)pthread_mutex_unlock(&context->lock);
}

wclk_kernel_sites *wclk_context_only_kernel(wclk_context *context, CUmodule module) {
    const CUdeviceptr control = wclk_module_control_of(module);
    wclk_kernel_sites *kernel = NULL;
    (void)pthread_mutex_lock(&context->lock);
    const size_t number = number_of_module(context, control);
    const wclk_module *found = number > 0 ? &context->modules.read.items[number - 1] : NULL;
    (void)pthread_mutex_lock(&context->session->lock);
    if (found && found->kernels.count == 1 && found->kernels.items->is_wanted)
        (void)wclk_sites_kernel(context->modules.sites, found->kernels.items->number, &kernel);
    (void)pthread_mutex_unlock(&context->session->lock);
    (void)pthread_mutex_unlock(&context->lock);
    return kernel;
}

void wclk_context_defer_markers(wclk_context *context) {
    context->is_deferring = true;
}

wclk_status wclk_context_start_markers(wclk_context *context) {
    if (!context->is_deferring)
        return WCLK_OK;
    WCLK_TRY(wclk_context_wait(context));
    (void)pthread_mutex_lock(&context->lock);
    context->is_deferring = false;
    return unlock_with(context, publish_all(context));
}

wclk_status wclk_context_set_paused(wclk_context *context, bool is_paused) {
    (void)pthread_mutex_lock(&context->lock);
    context->is_paused = is_paused;
    if (is_paused)
        context->was_paused = true;
    return unlock_with(context, publish_all(context));
}

wclk_status wclk_context_end_markers(wclk_context *context) {
    (void)pthread_mutex_lock(&context->lock);
    const bool was_ended = atomic_exchange(&context->is_ended, true);
    return unlock_with(context, was_ended ? WCLK_OK : publish_all(context));
}

/* The last of these waits shuts the drain out. So the others come first, and see through what they can. */
wclk_status wclk_context_wait(wclk_context *context) {
    wclk_pass_state *passes = &context->drain.passes;
    const uint64_t deadline_ns = wclk_host_ns() + UINT64_C(10) * PATIENCE_NS;
    (void)wclk_cu.cuStreamSynchronize(CU_STREAM_LEGACY);
    do
        WCLK_TRY(wclk_drain_catch_up(&context->drain, WCLK_FOREVER));
    while (passes->is_pressed && context->drain.end == WCLK_OK && wclk_host_ns() < deadline_ns);
    const uint64_t returned = passes->launches.returned;
    const wclk_status status = wclk_wait_for_device();
    if (status == WCLK_OK)
        wclk_launch_tracker_note_idle(&passes->launches, returned);
    else
        (void)wclk_drain_catch_up(&context->drain, WCLK_FOREVER); /* which notes the fault */
    return status;
}

static wclk_status take_tables(wclk_context *context) {
    (void)pthread_mutex_lock(&context->lock);
    return unlock_with(context, wclk_buffers_take_tables(&context->buffers, &context->drain));
}

wclk_status wclk_context_drain(wclk_context *context) {
    WCLK_TRY(wclk_drain_catch_up(&context->drain, WCLK_FOREVER));
    return take_tables(context);
}

wclk_status wclk_context_wait_and_drain(wclk_context *context) {
    const wclk_launch_tracker *launches = &context->drain.passes.launches;
    const uint64_t returned = launches->returned;
    for (int tries = 0; tries == 0 || (tries < STILL_TRIES && launches->drained < returned); tries++) {
        WCLK_TRY(wclk_context_wait(context));
        WCLK_TRY(wclk_drain_catch_up(&context->drain, WCLK_FOREVER));
    }
    return take_tables(context);
}

wclk_status wclk_context_snapshot(wclk_context *context, const char *cause, bool is_wanted_anyway) {
    const wclk_status status = wclk_drain_catch_up(&context->drain, PATIENCE_NS);
    if (status == WCLK_ERR_BUSY)
        wclk_session_note_failure(context->session, "stale_snapshot",
                                  "A snapshot shows the warps as they were earlier, and they may have gone on since");
    return wclk_pass_snapshot(&context->drain.passes, cause, status == WCLK_OK || status == WCLK_ERR_BUSY,
                              is_wanted_anyway);
}

static void note_holds(wclk_context *context) {
    wclk_catalog *catalog = &context->session->catalog;
    const uint64_t held_ns = atomic_exchange(&context->drain.passes.held_ns, 0);
    const uint64_t waited_ns = atomic_exchange(&context->waited_ns, 0);
    if (held_ns >= NOTABLE_HOLD_NS)
        (void)wclk_catalog_add_diagnostic(
            catalog, "held",
            "Launches were held back for %.3f s in all, because spans came faster than the host could take them. The "
            "program's own timers include that time; sections and kernel times do not. Record less, with --sample or "
            "--launches.",
            (double)held_ns / 1e9);
    if (waited_ns >= NOTABLE_WAIT_NS)
        (void)wclk_catalog_add_diagnostic(
            catalog, "held",
            "The program's waits for the GPU were held for %.3f s in all, until the launches before were safe in the "
            "file. Its timers on the host include that time. Record less, with --sample or --launches.",
            (double)waited_ns / 1e9);
}

static void note_cut(const wclk_context *context, const char *cause) {
    (void)wclk_catalog_add_diagnostic(&context->session->catalog, "cut_short",
                                      "The recording ended before the GPU was idle. %s", cause);
}

bool wclk_context_is_finished(const wclk_context *context) {
    const uint64_t finished = context->finished_launches;
    return finished == context->drain.passes.launches.begun ||
           (finished != WCLK_UNKNOWN_64 && context->drain.end != WCLK_OK);
}

wclk_status wclk_context_finish(wclk_context *context) {
    const wclk_launch_tracker *launches = &context->drain.passes.launches;
    if (wclk_context_is_finished(context))
        return wclk_drain_failure(&context->drain);
    context->finished_launches = launches->begun;
    const bool is_idle = launches->sees_launches ? wclk_launch_tracker_is_idle(launches) : context->is_ended;
    wclk_status status = wclk_drain_catch_up(&context->drain, PATIENCE_NS);
    const bool has_tables = context->buffers.has_tables;
    const wclk_status taken = status == WCLK_OK ? take_tables(context) : WCLK_OK;
    if (status == WCLK_OK)
        status = wclk_drain_finish(&context->drain, PATIENCE_NS);
    if (status != WCLK_OK)
        wclk_gate_abandon(&context->drain.passes.gate);
    (void)pthread_mutex_lock(&context->session->lock);
    (void)wclk_functions_match(&context->session->functions, context->modules.sites, context->device);
    note_holds(context);
    if (status == WCLK_ERR_BUSY)
        note_cut(context, "A CUDA call of the program's kept the drain from reading the spans that came after it.");
    else if (status == WCLK_OK && context->drain.passes.was_cut_short)
        note_cut(context,
                 "Its last launches may lack warps or an end, and running warps have part of their lifetimes.");
    if (has_tables && !is_idle)
        note_cut(context, "What -DWCLK_HISTOGRAM had counted may be incomplete.");
    (void)pthread_mutex_unlock(&context->session->lock);
    return status == WCLK_ERR_BUSY ? WCLK_OK : status == WCLK_OK && is_idle ? taken : status;
}

static wclk_status release_locked(wclk_context *context) {
    WCLK_TRY(wclk_drain_catch_up(&context->drain, WCLK_FOREVER));
    WCLK_TRY(wclk_buffers_release(&context->buffers, &context->drain));
    return publish_all(context);
}

wclk_status wclk_context_release_memory(wclk_context *context) {
    (void)pthread_mutex_lock(&context->lock);
    return unlock_with(context, release_locked(context));
}

wclk_status wclk_context_regain_memory(wclk_context *context) {
    wclk_status status = WCLK_OK;
    (void)pthread_mutex_lock(&context->lock);
    for (size_t i = 0; i < context->modules.read.count && status == WCLK_OK; i++)
        status = provide(context, &context->modules.read.items[i]);
    const wclk_status published = publish_all(context);
    return unlock_with(context, status == WCLK_OK ? published : status);
}

bool wclk_context_close(wclk_context *context, bool has_context) {
    if (has_context && context->modules.read.count > 0 && wclk_context_end_markers(context) == WCLK_OK) {
        (void)wclk_wait_for_device();
        wclk_modules_detach(&context->modules);
    }
    wclk_gate_abandon(&context->drain.passes.gate);
    if (!wclk_drain_stop(&context->drain))
        return false;
    (void)pthread_mutex_lock(&context->lock);
    context->is_ended = true;
    context->drain.passes.flight_table = NULL;
    wclk_buffers_free(&context->buffers, has_context);
    wclk_modules_free(&context->modules);
    wclk_pass_state_free(&context->drain.passes, has_context);
    if (has_context)
        wclk_copier_close(&context->copier);
    (void)pthread_mutex_unlock(&context->lock);
    return true;
}
