/* Reads the rows of summary and bins blocks. */
#ifndef WCLK_FORMAT_SUMMARIES_H
#define WCLK_FORMAT_SUMMARIES_H

#include "format/input.h"

/* Sends each row of `payload` to `sink`, with the merged catalog's ids. */
wclk_status wclk_summaries_take(const wclk_catalog *catalog, const wclk_input *input, wclk_bytes payload,
                                const wclk_summary_sink *sink);

/* Gives a summary of one device's spans that device's floor. */
void wclk_summary_set_floor(wclk_section_summary *summary, const wclk_catalog *catalog, uint32_t device,
                            uint32_t section);

#endif
