/* Device memory and pinned memory, both of which are the host's. */
#include "driver/gpu.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GARBAGE_BYTES = 1 << 20 };

typedef enum range_kind { ALLOCATED, OF_MODULE, ALLOCATED_HOST, REGISTERED_HOST } range_kind;

typedef struct range {
    char *start;
    size_t bytes;
    range_kind kind;
    CUcontext context;
    struct range *next;
} range;

static range *ranges;

static void add(CUcontext context, void *start, size_t bytes, range_kind kind) {
    range *added = sim_allocate(sizeof *added);
    *added = (range){start, bytes, kind, context, ranges};
    ranges = added;
    context->used_bytes += kind == ALLOCATED ? bytes : 0;
}

static range **link_to(const void *address) {
    range **link = &ranges;
    while (*link && (uintptr_t)address - (uintptr_t)(*link)->start >= (*link)->bytes)
        link = &(*link)->next;
    return link;
}

/* The pages go and their addresses stay taken. After munmap the next mapping would get them, and a kernel that wrote
 * to freed memory would go unnoticed. */
static void drop(range **link) {
    range *gone = *link;
    if ((gone->kind == ALLOCATED || gone->kind == ALLOCATED_HOST) &&
        mmap(gone->start, gone->bytes, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        abort();
    gone->context->used_bytes -= gone->kind == ALLOCATED ? gone->bytes : 0;
    *link = gone->next;
    free(gone);
}

void sim_add_device_range(CUcontext context, void *start, const void *end) {
    if (start != end)
        add(context, start, (size_t)((const char *)end - (char *)start), OF_MODULE);
}

/* NULL stands for all of the context's. */
void sim_remove_device_range(CUcontext context, const void *start) {
    for (range **link = &ranges; *link;) {
        if ((*link)->context == context && (!start || (*link)->start == start))
            drop(link);
        else
            link = &(*link)->next;
    }
}

void sim_free_all_memory(CUcontext context) {
    sim_remove_device_range(context, NULL);
}

sim_place sim_place_of(const void *start, size_t bytes) {
    const range *found = *link_to(start);
    if (!found || bytes > found->bytes - (size_t)((const char *)start - found->start))
        return SIM_PAGEABLE;
    return found->kind == ALLOCATED || found->kind == OF_MODULE ? SIM_DEVICE : SIM_PINNED;
}

/* CUDA does not clear what it hands out. Private mappings of one file cost nothing until they are written. */
static void fill_with_garbage(char *start, size_t bytes) {
    static uint64_t garbage[GARBAGE_BYTES / sizeof(uint64_t)];
    for (uint64_t i = garbage[0] ? sizeof garbage / sizeof *garbage : 0, state = 1;
         i < sizeof garbage / sizeof *garbage; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        garbage[i] = state ^ state >> 32;
    }
    const size_t file_bytes = bytes < GARBAGE_BYTES ? bytes : GARBAGE_BYTES;
    const int file = memfd_create("garbage", MFD_CLOEXEC);
    if (file < 0 || write(file, garbage, file_bytes) != (ssize_t)file_bytes)
        abort();
    for (size_t done = 0; done < bytes; done += file_bytes) {
        const size_t piece_bytes = bytes - done < file_bytes ? bytes - done : file_bytes;
        if (mmap(start + done, piece_bytes, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE, file, 0) == MAP_FAILED)
            abort();
    }
    (void)close(file);
}

static CUresult allocate(void **start, size_t bytes, range_kind kind) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    if (bytes == 0)
        return CUDA_ERROR_INVALID_VALUE;
    if (kind == ALLOCATED && bytes > sim_settings()->memory_bytes - sim_context()->used_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    fill_with_garbage(mapped, bytes);
    add(sim_context(), mapped, bytes, kind);
    *start = mapped;
    return CUDA_SUCCESS;
}

static CUresult release(const void *start, range_kind kind) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    if (!start)
        return CUDA_SUCCESS;
    SIM_TRY(sim_finish_all(sim_context()));
    range **link = link_to(start);
    if (!*link || (*link)->start != start || (*link)->kind != kind)
        return CUDA_ERROR_INVALID_VALUE;
    drop(link);
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    *free = sim_settings()->memory_bytes - sim_context()->used_bytes;
    *total = sim_settings()->memory_bytes;
    return CUDA_SUCCESS;
}

static CUresult allocate_on_device(CUdeviceptr *address, size_t bytes) {
    void *start = NULL;
    SIM_TRY(allocate(&start, bytes, ALLOCATED));
    *address = (CUdeviceptr)start;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    SIM_RETURN_HOOKED(cuMemAlloc_v2, allocate_on_device(dptr, bytesize), dptr, bytesize);
}

CUresult cuMemFree(CUdeviceptr dptr) {
    (void)usleep(sim_settings()->free_us);
    return release((void *)dptr, ALLOCATED);
}

CUresult cuMemAllocHost(void **pp, size_t bytesize) {
    return allocate(pp, bytesize, ALLOCATED_HOST);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned int Flags) {
    (void)Flags;
    return allocate(pp, bytesize, ALLOCATED_HOST);
}

CUresult cuMemFreeHost(void *p) {
    return release(p, ALLOCATED_HOST);
}

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned int Flags) {
    (void)Flags;
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    if (sim_settings()->cannot_pin)
        return CUDA_ERROR_NOT_SUPPORTED;
    if (*link_to(p))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    add(sim_context(), p, bytesize, REGISTERED_HOST);
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *p) {
    return release(p, REGISTERED_HOST);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *pdptr, void *p, unsigned int Flags) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    if (Flags != 0 || sim_place_of(p, 1) != SIM_PINNED)
        return CUDA_ERROR_INVALID_VALUE;
    *pdptr = (CUdeviceptr)p;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr) {
    SIM_LOCK();
    SIM_TRY(sim_check_context());
    const range *found = *link_to((void *)dptr);
    if (!found)
        return CUDA_ERROR_NOT_FOUND;
    if (pbase)
        *pbase = (CUdeviceptr)found->start;
    if (psize)
        *psize = found->bytes;
    return CUDA_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): as cuda.h declares it */
CUresult cuPointerGetAttributes(unsigned int numAttributes, CUpointer_attribute *attributes, void **data,
                                CUdeviceptr ptr) {
    SIM_LOCK();
    const sim_place place = sim_place_of((const void *)ptr, 1);
    if (numAttributes != 1 || *attributes != CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        return CUDA_ERROR_INVALID_VALUE;
    *(unsigned *)*data = place == SIM_PAGEABLE ? 0 : place == SIM_DEVICE ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    return CUDA_SUCCESS;
}
