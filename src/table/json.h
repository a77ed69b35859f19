/* Jansson values, for a caller that embeds them in something larger. Each call returns a new reference, or NULL if
 * memory ran out, which json_pack's "o" and wclk_json_append pass on. */
#ifndef WCLK_TABLE_JSON_H
#define WCLK_TABLE_JSON_H

#include "table/table.h"

#include <jansson.h>

json_t *wclk_json_text(const char *text); /* null for NULL; bytes that are not UTF-8 become \xNN */
json_t *wclk_json_count(uint64_t count);  /* null for WCLK_UNKNOWN_64 */
json_t *wclk_json_real(double number);    /* null unless it is finite */

/* As wclk_write_json writes them, less any buckets: there may be millions, at 200 bytes each in Jansson. */
json_t *wclk_json_row(const wclk_table *table, size_t index); /* an object; of a document, give index 0 */
json_t *wclk_json_table(const wclk_table *table);             /* an array of them */

/* Takes both references. */
json_t *wclk_json_append(json_t *array, json_t *item);

#endif
