/* Reads recordings and CSVs as Arrow tables: their spans and launches in batches, and what `report`, `sched` and `diff`
 * work out. Needs no GPU, no CUDA library and no Arrow library. docs/api.md lists the tables and their options.
 *
 * One thread at a time may use a reader. A stream may go to another thread, and may outlive its reader; an array may
 * outlive both. Files are opened again by their paths for each scan, which fails if one has been replaced. */
#ifndef WARPCLOCK_ARROW_H
#define WARPCLOCK_ARROW_H

#include <stddef.h>
#include <stdint.h>
#include <warpclock/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Arrow's C data interface and C stream interface. Its specification fixes these, and the guards that let them meet
 * another header's. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

typedef struct wclk_arrow_reader wclk_arrow_reader;

/* Several files are read as one, as the command line does. On failure *reader is NULL. */
WCLK_API wclk_status wclk_arrow_open(wclk_arrow_reader **reader, const char *const *paths, size_t path_count);

/* Accepts NULL. */
WCLK_API void wclk_arrow_close(wclk_arrow_reader *reader);

/* `options` is NULL, or ends with NULL. Each is a long option of the command line without its dashes, such as
 * "section=load*" or "self". The caller releases the stream; on failure there is none to release. */
WCLK_API wclk_status wclk_arrow_read(wclk_arrow_reader *reader, const char *table, const char *const *options,
                                     struct ArrowArrayStream *stream);

/* The rows of `diff`. A failed gate is a cell of the column `gate`, not a failure. With one reader on both sides, only
 * the kernels that "pair=A=B" names are compared. The warnings go to `after`. */
WCLK_API wclk_status wclk_arrow_diff(wclk_arrow_reader *before, wclk_arrow_reader *after, const char *const *options,
                                     struct ArrowArrayStream *stream);

/* The HTML report. The caller frees *page with free(); on failure it is NULL. */
WCLK_API wclk_status wclk_arrow_html(wclk_arrow_reader *reader, const char *const *options, char **page);

/* The warnings of the reader's latest call above, the recording's own among them. They last until its next one. `code`
 * is "" for a remark on how a file was read. Returns WCLK_DONE once `index` is past the last. */
WCLK_API wclk_status wclk_arrow_warning(wclk_arrow_reader *reader, uint32_t index, const char **code,
                                        const char **message);

/* As wclk_error_message, for the calls of this header. */
WCLK_API const char *wclk_arrow_error_message(void);

#ifdef __cplusplus
}
#endif
#endif
