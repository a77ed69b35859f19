/* What every warpclock call returns. */
#ifndef WARPCLOCK_STATUS_H
#define WARPCLOCK_STATUS_H

#define WCLK_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions may add failures, so take any value that you do not know for one. */
typedef enum wclk_status {
    WCLK_OK = 0,
    WCLK_DONE = 1,                 /* not a failure: a walk has no more items */
    WCLK_ERR_ARGUMENT = 2,         /* a null handle, a struct with no size, a value out of range */
    WCLK_ERR_MEMORY = 3,           /* host or device memory ran out */
    WCLK_ERR_IO = 4,               /* a file could not be opened, read or written */
    WCLK_ERR_FORMAT = 5,           /* the input is empty, foreign or damaged */
    WCLK_ERR_VERSION = 6,          /* a file or a kernel was made by a warpclock that this one cannot work with */
    WCLK_ERR_LIMIT = 7,            /* the input is past a documented limit of size */
    WCLK_ERR_NO_GPU = 8,           /* no CUDA driver, or no device */
    WCLK_ERR_CUDA = 9,             /* a CUDA call failed */
    WCLK_ERR_CAPTURING = 10,       /* a stream is being captured into a graph */
    WCLK_ERR_BUSY = 11,            /* the device or the path already has a recorder */
    WCLK_ERR_EMPTY = 12,           /* the run recorded nothing, so no file was written */
    WCLK_ERR_FAULT = 13,           /* a kernel faulted, trapped or failed an assert; its context is lost */
    WCLK_STATUS_ROOM_ = 0x7fffffff /* never returned; it keeps those values inside the type */
} wclk_status;

/* Why this thread's latest failed call failed, and what to do about it. Never NULL. Valid until the thread's next
 * warpclock call. */
WCLK_API const char *wclk_error_message(void);

#ifdef __cplusplus
}
#endif
#endif
