/* Writes a recording. */
#ifndef WCLK_FORMAT_WRITER_H
#define WCLK_FORMAT_WRITER_H

#include "core/catalog.h"
#include "core/coverage.h"
#include "core/summary.h"

typedef struct wclk_writer wclk_writer;
typedef struct wclk_encoder wclk_encoder;

/* Creates or truncates `path`. The writer reads `catalog` until it is closed.
 * While a file holds only bins, a copy with their sum takes its name whenever it has doubled and when it is closed, so
 * its size does not follow the length of the run. */
wclk_status wclk_writer_open(wclk_writer **writer, const char *path, const wclk_catalog *catalog);

/* Call it right after opening. Encoders then only bin, and launches are only summed. */
void wclk_writer_keep_histograms_only(wclk_writer *writer);

/* Call it right after opening. A warp's batches may then go through any encoder, if they all name one SM, no two
 * threads add one SM's at once, and the encoder before has been flushed. */
wclk_status wclk_writer_keep_warps_by_sm(wclk_writer *writer);

/* Writes what the catalog has gained, the rows that changed, and the bins that wait. An id must be synced before a
 * launch or a batch uses it. No encoder may be working meanwhile. */
wclk_status wclk_writer_sync(wclk_writer *writer);

/* Whether every row of the catalog has been synced at least once. */
bool wclk_writer_knows_all_ids(const wclk_writer *writer);

/* Queues a launch, which reaches the file before any later batch. No encoder may be working meanwhile. */
wclk_status wclk_writer_launch(wclk_writer *writer, const wclk_launch *launch);

/* Statistics of spans and launches that are not stored one by one. They add up over calls, reach the file at the next
 * sync or flush, and survive a cut file. The ids need only be in the catalog; if they are not yet synced, the bins wait
 * for the sync. A summary must be sound (see wclk_histogram_is_sound); its floor is taken from its device. A kernel's
 * calls may be untimed. Encoders may be working meanwhile. */
wclk_status wclk_writer_section_bins(wclk_writer *writer, uint32_t device, uint32_t section,
                                     const wclk_section_summary *summary);
wclk_status wclk_writer_kernel_bins(wclk_writer *writer, uint32_t device, uint32_t kernel,
                                    const wclk_kernel_summary *summary);

/* As wclk_writer_section_bins, for spans that were checked for overlap before they were binned. */
wclk_status wclk_writer_checked_bins(wclk_writer *writer, uint32_t device, uint32_t section,
                                     const wclk_section_summary *summary, const wclk_overlap *overlap);

/* Flushes every encoder, syncs, writes the summary and the closing index, and frees the writer and its encoders
 * whatever happens. Returns the first failure of the writer's life. Accepts NULL. */
wclk_status wclk_writer_close(wclk_writer *writer);

/* Frees the writer and its encoders and writes nothing more, so the file reads as unfinished. Leaves the thread's
 * message alone. Accepts NULL. */
void wclk_writer_abandon(wclk_writer *writer);

/* An encoder packs, bins and compresses batches on its caller's thread; several may work at once. The writer owns it.
 * One warp's batches go through one encoder, unless warps are kept by SM. */
wclk_status wclk_writer_new_encoder(wclk_writer *writer, wclk_encoder **encoder);
wclk_status wclk_encoder_add(wclk_encoder *encoder, const wclk_batch *batch);

/* Compresses what was added, so that the next flush is quick. It writes that only if some of what was added since the
 * last flush has filled a block, and so is in the file already. */
wclk_status wclk_encoder_pack(wclk_encoder *encoder);

/* Hands the kernel all that was added, so that it survives this process. */
wclk_status wclk_encoder_flush(wclk_encoder *encoder);

#endif
