/* The half of a case that runs on the GPU. Harness.cmake says how to add one. */
#ifndef GPU_HARNESS_WORKLOAD_H
#define GPU_HARNESS_WORKLOAD_H

#include "harness/cases.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* After each workload the harness waits for the device, and fails if a launch or a kernel did. */
#define WORKLOAD(name) DEFINE_CASE(name)

/* A program may define this. It is given the first workload's name once CUDA has started. */
__attribute__((weak)) void before_first_context(const char *workload);

#define CUDA_OK(call) require_runtime_success((call), #call, __FILE__, __LINE__)
void require_runtime_success(cudaError_t error, const char *call, const char *file, int line);

/* DRIVER_OK(cuModuleLoad, &module, path). The driver is not linked, so that a machine without one can skip. */
#define DRIVER_OK(function, ...)                                                                                       \
    require_driver_success(((__typeof__(&(function)))driver_symbol(DRIVER_NAME(function)))(__VA_ARGS__), #function,    \
                           __FILE__, __LINE__)
#define DRIVER_NAME(versioned_function) #versioned_function
void *driver_symbol(const char *name);
void require_driver_success(CUresult error, const char *call, const char *file, int line);

/* Hands a figure to the check, which asks for it with noted(). */
void note(const char *key, double value);

/* The path of a file in the program's own folder, valid until the next call. */
const char *beside_program(const char *name);

/* Ends the whole test as skipped. */
__attribute__((noreturn)) void skip(const char *reason);

/* Zeroed device memory that lasts as long as the context. */
void *device_zeros(size_t bytes);

/* An attribute of the current device. */
int device_attribute(enum cudaDeviceAttr attribute);

/* What a user of the host API has to call, and a user of `warpclock record` does not: there these do nothing. The
 * harness opens and closes the recorder itself. */
void api_open(void);
void api_attach_module(CUmodule module);
void api_drain(void);
void api_pause(void);
void api_resume(void);
void api_close(void);

/* By the host API, or under `warpclock record` by its signal. */
void ask_for_snapshot(void);

#ifdef __cplusplus
}
#endif
#endif
