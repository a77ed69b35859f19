/* What the simulated driver offers beyond CUDA's calls: the part of a GPU that kernels see. */
#ifndef WCLK_TESTS_SIM_DEVICE_H
#define WCLK_TESTS_SIM_DEVICE_H

#include "ptx/ptx.h"

#include <cuda.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SIM_MOST_GPUS = 2,
    SIM_SMS = 4,
    SIM_SLOTS = 8, /* of an SM, so also the most warps in a block */
    SIM_PARAMETERS = 8,
    SIM_PARAMETER_BYTES = 64
};

typedef ptx_dim3 sim_dim3;

/* What a warp's lane 0 knows of itself. */
typedef struct sim_registers {
    sim_dim3 thread;
    ptx_place place;
    CUdevice device;
    /* Its module's constants, as the worst of caches would show them: as they were when its grid began, but for a
     * kernel's switch, which each entry takes from `bank_in_memory`. */
    char *bank;
    const char *bank_in_memory;
    size_t bank_bytes;
} sim_registers;

extern __thread sim_registers sim_warp;

/* For kernels. After a fault none of these returns, which is how the other warps stop. */
uint64_t sim_read_cycles(void);
uint64_t sim_read_ns(void);
void sim_sleep(uint64_t ns);
__attribute__((noreturn)) void sim_fault(void);

/* The blocks of markers.h. All of a warp's lanes enter and leave, and lane 0 alone passes the markers between.
 * `control` and `kernel` are offsets in the bank. */
typedef struct sim_ring {
    uint64_t cursor;
    uint32_t key, entry;
    bool stores;
} sim_ring;

typedef struct sim_record {
    uint64_t a, b;
    uint32_t head, value;
    bool is_wanted, is_valued, is_span, is_role;
} sim_record;

sim_ring sim_enter_ring(bool is_lean, uint32_t control, uint32_t kernel);
sim_ring sim_put_record(bool is_lean, uint32_t control, sim_ring ring, const sim_record *record);
void sim_leave_ring(bool is_lean, uint32_t control, uint32_t kernel, sim_ring ring);
bool sim_is_recorded(uint32_t control, uint32_t kernel);
void sim_read_timers(uint64_t *cycles, uint64_t *ns);

/* GPU 0's globaltimer is unix + offset + (unix - origin) * drift, rounded down to a tick, and each further GPU's is
 * 11 s ahead of the last. This is the inverse for GPU 0. */
uint64_t sim_unix_ns_of(uint64_t device_ns);

/* The kernels of one program or library, as bank.ld has laid them out. */
typedef struct sim_image {
    char *bank, *bank_end;
    char *texts, *texts_end;
    void *control;
} sim_image;

typedef struct sim_arguments {
    __attribute__((aligned(16))) char value[SIM_PARAMETERS][SIM_PARAMETER_BYTES];
} sim_arguments;

typedef struct sim_kernel {
    void (*address)(void);
    void (*call)(void (*address)(void), const sim_arguments *arguments);
    size_t parameter_bytes[SIM_PARAMETERS]; /* 0 past the last */
} sim_kernel;

/* Each loads into the current context, or else GPU 0's, on first use and again after a reset. */
CUmodule sim_module_of(const sim_image *image);
void sim_set_resources(CUfunction function, int registers, int local_bytes);
CUfunction sim_function_of(const sim_image *image, const sim_kernel *kernel);
void *sim_control_of(const sim_image *image);

/* A function is known only once it has been asked for. This says that all are, so that the driver can list them. */
void sim_list_functions(CUmodule module);

/* What CUPTI is to show as the module's machine code, which is never run. It must last until the module's first launch.
 */
void sim_set_cubin(CUmodule module, const char *cubin, size_t bytes);

/* What cuModuleLoadDataEx is to do with PTX. Without one it refuses all. */
void sim_set_compiler(CUmodule (*compile)(const char *ptx));

#ifdef __cplusplus
}
#endif
#endif
