/* JSON values that keep unknown apart from zero, and a report as JSON. */
#ifndef WCLK_VIEWS_REPORT_JSON_H
#define WCLK_VIEWS_REPORT_JSON_H

#include "views/report/view.h"

#include <jansson.h>
#include <stdio.h>

/* Each returns a new reference, or NULL if memory ran out, which json_pack's "o" passes on. */
json_t *wclk_json_text(const char *text); /* null for NULL; bytes that are not UTF-8 become \xNN */
json_t *wclk_json_count(uint64_t count);  /* null for WCLK_UNKNOWN_64 */
json_t *wclk_json_real(double number);    /* null for NaN */
json_t *wclk_json_report(const wclk_report *report, const wclk_view *view);

/* Prints an object with a line for each member and for each item of its arrays. Takes the reference; NULL fails. */
wclk_status wclk_json_print(FILE *out, json_t *object);

/* Prints what wclk_json_report gives, and holds only one section or group of it at a time. */
wclk_status wclk_json_write_report(FILE *out, const wclk_report *report, const wclk_view *view);

#endif
