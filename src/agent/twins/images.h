/* The images from which the program's modules and libraries were loaded. Any thread may call these. */
#ifndef WCLK_AGENT_TWINS_IMAGES_H
#define WCLK_AGENT_TWINS_IMAGES_H

#include "capture/driver.h"
#include "core/cubin.h"

typedef struct agent_image {
    const void *handle; /* a CUmodule or a CUlibrary */
    CUcontext context;  /* of a module */
    wclk_cubin_bytes bytes;
    void *copy;
    bool is_nvidias; /* and then it has no bytes */
} agent_image;

/* Within the call that loaded it, from `path` or, if that is NULL, from `address`. Unless `wants_all`, only one
 * with placeholders is kept. */
void agent_images_add(const void *handle, CUcontext context, const char *path, const void *address, bool wants_all);
bool agent_images_any_was_kept(void);

void agent_images_remove(const void *handle);
void agent_images_forget_context(CUcontext context);

/* `launched` is the function or its CUkernel. The bytes last while the function does. Zeroed if no load was seen. */
agent_image agent_image_of(CUfunction launched, CUfunction function);

void agent_images_forget_all(void);

struct dl_phdr_info;
bool agent_object_holds(const struct dl_phdr_info *object, const void *address);
bool agent_is_called_by_nvidia(void);

#endif
