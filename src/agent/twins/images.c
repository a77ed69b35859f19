#include "agent/twins/images.h"

#include "agent/twins/driver.h"
#include "rewrite/image.h"

#include <execinfo.h>
#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_FRAMES = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* never held across a CUDA call */
static WCLK_ARRAY(agent_image) images;
static atomic_bool any_was_kept;

typedef struct origin {
    const void *addresses[MOST_FRAMES + 1]; /* the image's, and then its loader's callers */
    size_t count;
    bool is_in_object;
    bool is_nvidias;
} origin;

bool agent_object_holds(const struct dl_phdr_info *object, const void *address) {
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    return false;
}

static int look_in(struct dl_phdr_info *object, size_t size, void *found) {
    static const char nvidias[] =
        "lib@(cublas|cudnn|cudss|cufft|curand|cusolver|cusparse|cutensor|nccl|npp|nvinfer|nvjpeg|nvshmem)*";
    const char *slash = strrchr(object->dlpi_name, '/');
    origin *o = found;
    (void)size;
    o->is_in_object |= agent_object_holds(object, o->addresses[0]);
    if (slash && fnmatch(nvidias, slash + 1, FNM_EXTMATCH) == 0)
        for (size_t i = 0; i < o->count; i++)
            o->is_nvidias |= agent_object_holds(object, o->addresses[i]);
    return 0;
}

/* Those libraries also load what they have unpacked or compiled, which lies in no file of theirs. */
static origin origin_of(const void *address) {
    origin found = {.addresses = {address}};
    found.count = 1 + (size_t)backtrace((void **)found.addresses + 1, MOST_FRAMES);
    (void)dl_iterate_phdr(look_in, &found);
    return found;
}

bool agent_is_called_by_nvidia(void) {
    return origin_of(NULL).is_nvidias;
}

static void read_file(agent_image *image, const char *path) {
    struct stat about;
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    if (fstat(fileno(file), &about) == 0 && (image->copy = malloc((size_t)about.st_size + 1)))
        image->bytes = (wclk_cubin_bytes){image->copy, fread(image->copy, 1, (size_t)about.st_size, file)};
    (void)fclose(file);
}

/* What nvcc has put into a program stays there, behind its wrapper. Any other image may be freed once it is loaded. */
static void read_memory(agent_image *image, const void *address, bool is_in_object) {
    const wclk_cubin_bytes bytes = wclk_image_at(address);
    if (is_in_object && bytes.start != address)
        image->bytes = bytes;
    else if ((image->copy = malloc(bytes.count + 1)))
        image->bytes = (wclk_cubin_bytes){memcpy(image->copy, bytes.start, bytes.count), bytes.count};
}

static void remove_where(const void *handle, CUcontext context) {
    (void)pthread_mutex_lock(&lock);
    for (size_t i = images.count; i-- > 0;) {
        if (handle ? images.items[i].handle == handle : images.items[i].context == context) {
            free(images.items[i].copy);
            images.items[i] = images.items[--images.count];
        }
    }
    (void)pthread_mutex_unlock(&lock);
}

void agent_images_add(const void *handle, CUcontext context, const char *path, const void *address, bool wants_all) {
    const origin from = origin_of(path ? NULL : address);
    agent_images_remove(handle);
    if (!wants_all && from.is_in_object)
        return; /* with no search of what may be hundreds of megabytes: it was compiled before this recording */
    agent_image image = {handle, context, .is_nvidias = from.is_nvidias};
    if (path && !from.is_nvidias)
        read_file(&image, path);
    else if (!from.is_nvidias)
        read_memory(&image, address, from.is_in_object);
    const bool is_wanted = wants_all || wclk_image_has_placeholders(image.bytes);
    (void)pthread_mutex_lock(&lock);
    const bool is_kept = is_wanted && WCLK_PUSH(images, image) == WCLK_OK;
    (void)pthread_mutex_unlock(&lock);
    if (is_kept)
        any_was_kept = true;
    else
        free(image.copy);
}

bool agent_images_any_was_kept(void) {
    return any_was_kept;
}

void agent_images_remove(const void *handle) {
    if (handle)
        remove_where(handle, NULL);
}

void agent_images_forget_context(CUcontext context) {
    if (context)
        remove_where(NULL, context);
}

void agent_images_forget_all(void) {
    (void)pthread_mutex_lock(&lock);
    while (images.count > 0)
        free(images.items[--images.count].copy);
    (void)pthread_mutex_unlock(&lock);
}

/* Zeroed past the oldest. */
static agent_image newest_but(size_t newer) {
    (void)pthread_mutex_lock(&lock);
    const agent_image image = newer < images.count ? images.items[images.count - 1 - newer] : (agent_image){0};
    (void)pthread_mutex_unlock(&lock);
    return image;
}

static agent_image with_handle(const void *handle) {
    agent_image image = {0};
    (void)pthread_mutex_lock(&lock);
    for (size_t i = 0; i < images.count; i++)
        if (images.items[i].handle == handle)
            image = images.items[i];
    (void)pthread_mutex_unlock(&lock);
    return image;
}

static bool is_library_of(const agent_image *image, CUfunction function) {
    CUkernel kernel = NULL;
    CUfunction own = NULL;
    return !image->context &&
           agent_cu.cuLibraryGetKernel(&kernel, (CUlibrary)image->handle, agent_symbol_of(function)) == CUDA_SUCCESS &&
           wclk_cu.cuKernelGetFunction(&own, kernel) == CUDA_SUCCESS && own == function;
}

/* No call leads from a library's function back to the library, so each is asked for it. */
agent_image agent_image_of(CUfunction launched, CUfunction function) {
    CUlibrary library = NULL;
    CUmodule module = NULL;
    if (launched != function && agent_cu.cuKernelGetLibrary(&library, (CUkernel)launched) == CUDA_SUCCESS)
        return with_handle(library);
    agent_image image =
        wclk_cu.cuFuncGetModule(&module, function) == CUDA_SUCCESS ? with_handle(module) : (agent_image){0};
    for (size_t newer = 0; !image.handle; newer++) {
        const agent_image other = newest_but(newer);
        if (!other.handle || is_library_of(&other, function))
            return other;
    }
    return image;
}
