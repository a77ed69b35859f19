/* The parts of a kernel that are to be timed. A span begins wherever control enters one, and ends wherever it leaves.
 */
#ifndef WCLK_REWRITE_REGIONS_H
#define WCLK_REWRITE_REGIONS_H

#include "rewrite/placeholders.h"
#include "rewrite/plan.h"

/* A marker is some hundred instructions, all inline. Past this many the driver takes minutes to assemble them. */
enum { WCLK_MOST_ENDS = 512 };
wclk_status wclk_refuse_ends(void);

/* A section, as a site describes it. */
typedef struct wclk_auto_section {
    char name[WCLK_RANGE_NAME_BYTES + 32];
    const char *file; /* the module's */
    uint32_t line;
} wclk_auto_section;

typedef struct wclk_region {
    wclk_node_list nodes;
    uint32_t head; /* of a loop, where one span ends and the next begins; otherwise 0 */
    uint32_t section;
} wclk_region;

/* Zeroed but for `graph`, it is empty. */
typedef struct wclk_regions {
    const wclk_graph *graph;
    uint32_t lean_for; /* as in wclk_rewrite_request */
    WCLK_ARRAY(wclk_region) all;
    WCLK_ARRAY(wclk_auto_section) sections;
    wclk_map section_by_origin;
    wclk_map count_of_name;
    wclk_placeholders placeholders; /* whose sections are among those */
} wclk_regions;

/* Copies the nodes. The section is a new one. */
wclk_status wclk_regions_add(wclk_regions *regions, const wclk_node_list *nodes, const wclk_auto_section *section);

/* Likewise, but the section is named for `kind` and the line of the node `named_by`. The copies that a compiler has
 * made of one wait share a section. Those of a loop do not, since they may be unrolled differently. */
wclk_status wclk_regions_add_found(wclk_regions *regions, const wclk_node_list *nodes, uint32_t head, const char *kind,
                                   uint32_t named_by);

void wclk_regions_free(wclk_regions *regions);

/* The file of a kernel or a section that has no line information. Its lines are the PTX's. */
#define WCLK_PTX_FILE "(ptx)"

#endif
