#include "views/export/csv.h"

#include "query/group.h"
#include "table/csv_out.h"

#include <stdlib.h>

/* Quoting is slow, so the cells of each section and role are made once, when first needed. */
typedef struct exporter {
    wclk_csv_writer csv;
    const wclk_catalog *catalog;
    bool has_header;
    char **cells; /* the sections', then the roles' */
} exporter;

static void write_header(exporter *to) {
    if (to->has_header)
        return;
    wclk_csv_plain(&to->csv, "kernel,section,file,line,kind,rank,device,launch,block,warp,sm,slot,role,start,cycles,"
                             "start_ns,ns,value,mixed");
    wclk_csv_end_row(&to->csv);
    to->has_header = true;
}

static void write_section(wclk_csv_writer *csv, const wclk_catalog *catalog, const wclk_section *section) {
    wclk_csv_text(csv, catalog->kernels.items[section->kernel].name);
    wclk_csv_text(csv, section->name);
    wclk_csv_text(csv, section->file);
    wclk_csv_count(csv, section->line ? wclk_widen(section->line) : WCLK_UNKNOWN_64);
    wclk_csv_plain(csv, "%s", wclk_kind_name(section->kind));
}

static wclk_status write_cells(exporter *to, size_t index) {
    const wclk_catalog *catalog = to->catalog;
    if (!to->cells[index]) {
        size_t bytes = 0;
        wclk_csv_writer memory = {.out = open_memstream(&to->cells[index], &bytes)};
        if (!memory.out)
            return wclk_out_of_memory();
        if (index < catalog->sections.count)
            write_section(&memory, catalog, &catalog->sections.items[index]);
        else
            wclk_csv_text(&memory, catalog->roles.items[index - catalog->sections.count]);
        if (fclose(memory.out) != 0 || memory.out_of_memory)
            return wclk_out_of_memory();
    }
    wclk_csv_ready(&to->csv, to->cells[index]);
    return WCLK_OK;
}

static wclk_status write_rows(void *context, const wclk_slice *slice) {
    exporter *to = context;
    const wclk_track *track = &slice->batch.track;
    const uint64_t who[] = {wclk_group_of(WCLK_BY_RANK, to->catalog, slice, 0),
                            wclk_widen(track->device),
                            track->launch,
                            wclk_widen(track->block),
                            wclk_widen(track->warp),
                            wclk_widen(track->sm),
                            wclk_widen(track->slot)};
    write_header(to);
    for (size_t i = 0; i < slice->batch.span_count; i++) {
        const wclk_timed_span *span = &slice->batch.spans[i];
        WCLK_TRY(write_cells(to, span->section));
        for (size_t j = 0; j < WCLK_COUNT(who); j++)
            wclk_csv_count(&to->csv, who[j]);
        if (track->role < to->catalog->roles.count)
            WCLK_TRY(write_cells(to, to->catalog->sections.count + track->role));
        else
            wclk_csv_ready(&to->csv, "");
        wclk_csv_count(&to->csv, span->start_cycles);
        wclk_csv_count(&to->csv, span->cycles);
        wclk_csv_count(&to->csv, span->start_ns);
        wclk_csv_thousandths(&to->csv, span->ps);
        wclk_csv_count(&to->csv, span->flags & WCLK_SPAN_HAS_VALUE ? span->value : WCLK_UNKNOWN_64);
        wclk_csv_count(&to->csv, span->flags & WCLK_SPAN_MIXED ? 1 : WCLK_UNKNOWN_64);
        wclk_csv_end_row(&to->csv);
    }
    return WCLK_OK;
}

wclk_status wclk_export_csv(FILE *out, wclk_selection *selection) {
    const wclk_catalog *catalog = &selection->recording->catalog;
    size_t count = catalog->sections.count + catalog->roles.count;
    exporter to = {.csv = {.out = out}, .catalog = catalog, .cells = calloc(count + 1, sizeof(char *))};
    if (!to.cells)
        return wclk_out_of_memory();
    wclk_status status = wclk_selection_scan(selection, false, &(wclk_visitor){.context = &to, .slice = write_rows});
    if (status == WCLK_OK)
        write_header(&to);
    for (size_t i = 0; i < count; i++)
        free(to.cells[i]);
    free(to.cells);
    return status;
}
