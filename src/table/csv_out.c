#include "table/csv_out.h"

#include "core/formula.h"
#include "table/digits.h"
#include "table/escape.h"

#include <csv.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

static void start_field(wclk_csv_writer *csv) {
    if (csv->in_row)
        (void)fputc_unlocked(',', csv->out);
    csv->in_row = true;
}

void wclk_csv_text(wclk_csv_writer *csv, const char *text) {
    char *field = NULL;
    size_t bytes = 0;
    FILE *memory = open_memstream(&field, &bytes);
    if (memory) {
        (void)fputs(wclk_could_be_formula(text) ? "'" : "", memory);
        (void)wclk_write_escaped(memory, text, WCLK_ESCAPE_CONTROLS_BUT_LINES);
    }
    csv->out_of_memory |= !memory || fclose(memory) != 0;
    start_field(csv);
    if (!csv->out_of_memory)
        (void)csv_fwrite(csv->out, field, bytes);
    free(field);
}

void wclk_csv_plain(wclk_csv_writer *csv, const char *format, ...) {
    start_field(csv);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(csv->out, format, arguments);
    va_end(arguments);
}

void wclk_csv_count(wclk_csv_writer *csv, uint64_t count) {
    start_field(csv);
    if (count != WCLK_UNKNOWN_64)
        wclk_write_digits(csv->out, count, 0);
}

void wclk_csv_thousandths(wclk_csv_writer *csv, uint64_t thousandths) {
    start_field(csv);
    if (thousandths != WCLK_UNKNOWN_64)
        wclk_write_digits(csv->out, thousandths, 3);
}

void wclk_csv_ready(wclk_csv_writer *csv, const char *cells) {
    start_field(csv);
    (void)fputs_unlocked(cells, csv->out);
}

void wclk_csv_real(wclk_csv_writer *csv, long double number) {
    start_field(csv);
    if (!isnan(number))
        (void)fprintf(csv->out, number == floorl(number) ? "%.0Lf" : "%.15Lg", number);
}

void wclk_csv_end_row(wclk_csv_writer *csv) {
    (void)fputc_unlocked('\n', csv->out);
    csv->in_row = false;
}
