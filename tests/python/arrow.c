/* <warpclock/arrow.h> from C, where the sanitizers see who owns what. The Python tests check the cells. */
#include "core/clock.h"
#include "format/writer.h"
#include "unit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <warpclock/arrow.h>

enum { LAUNCHES = 4, WARPS = 16, SECTION_COLUMN = 1, CYCLES_COLUMN = 14 };

static const char *const path = "run.wclk";

static void write_launch(wclk_writer *writer, wclk_encoder *encoder, uint64_t number, size_t span_count) {
    static wclk_timed_span spans[WCLK_BATCH_SPANS];
    static const wclk_clock_pair pair = {0, 0, 500000};
    EXPECT_OK(wclk_writer_launch(writer, &(wclk_launch){.number = number, .end_ns = 1, .warps = WARPS}));
    for (uint32_t warp = 0; warp < WARPS; warp++) {
        const wclk_track track = {.launch = number, .role = WCLK_UNKNOWN_32, .warp = warp};
        for (size_t i = 0; i < span_count; i++)
            spans[i] = (wclk_timed_span){1000 * i, wclk_random(&(uint64_t){number << 32 | warp << 16 | i}) % 1000,
                                         .section = 0};
        wclk_clock_apply(&pair, 1, spans, span_count);
        EXPECT_OK(wclk_encoder_add(encoder, &(wclk_batch){track, true, spans, span_count, &pair, 1}));
    }
}

/* Gives the number of spans. */
static uint64_t write_run(size_t spans_a_warp) {
    wclk_catalog catalog = {0};
    wclk_writer *writer = NULL;
    wclk_encoder *encoder = NULL;
    uint32_t id = 0;
    EXPECT_OK(wclk_catalog_add_source(&catalog, &(wclk_source){0}, &id));
    EXPECT_OK(wclk_catalog_add_device(&catalog, &(wclk_device){0}, &id));
    EXPECT_OK(wclk_catalog_add_kernel(&catalog, &(wclk_kernel){.name = "work"}, &id));
    EXPECT_OK(wclk_catalog_add_section(&catalog, &(wclk_section){.name = "step"}, &id));
    EXPECT_OK(wclk_writer_open(&writer, path, &catalog));
    EXPECT_OK(wclk_writer_sync(writer));
    EXPECT_OK(wclk_writer_new_encoder(writer, &encoder));
    for (uint64_t number = 0; number < LAUNCHES; number++)
        write_launch(writer, encoder, number, spans_a_warp);
    EXPECT_OK(wclk_writer_close(writer));
    wclk_catalog_free(&catalog);
    return spans_a_warp * LAUNCHES * WARPS;
}

static wclk_arrow_reader *open_run(void) {
    wclk_arrow_reader *reader = NULL;
    EXPECT_OK(wclk_arrow_open(&reader, &path, 1));
    return reader;
}

static uint64_t count_rows(struct ArrowArrayStream *stream) {
    uint64_t rows = 0;
    struct ArrowArray batch;
    for (;;) {
        EXPECT(stream->get_next(stream, &batch) == 0);
        if (!batch.release)
            break;
        rows += (uint64_t)batch.length;
        batch.release(&batch);
    }
    stream->release(stream);
    return rows;
}

START_TEST(every_table_has_as_many_columns_as_its_schema)
{
    static const char *const tables[] = {"spans", "launches", "sections", "kernels", "devices", "totals", "histograms"};
    (void)write_run(20);
    wclk_arrow_reader *reader = open_run();
    for (size_t i = 0; i < WCLK_COUNT(tables); i++) {
        struct ArrowArrayStream stream;
        struct ArrowSchema schema;
        struct ArrowArray batch;
        ck_assert_msg(wclk_arrow_read(reader, tables[i], NULL, &stream) == WCLK_OK, "%s", wclk_arrow_error_message());
        EXPECT(stream.get_schema(&stream, &schema) == 0 && stream.get_next(&stream, &batch) == 0);
        EXPECT(batch.release && batch.length > 0 && batch.n_children == schema.n_children);
        stream.release(&stream);
        schema.release(&schema);
        batch.release(&batch);
    }
    wclk_arrow_close(reader);
}
END_TEST

START_TEST(a_stream_outlives_its_reader_and_gives_every_span)
{
    const uint64_t written = write_run(5000);
    wclk_arrow_reader *reader = open_run();
    struct ArrowArrayStream spans;
    struct ArrowArrayStream launches;
    EXPECT_OK(wclk_arrow_read(reader, "spans", NULL, &spans));
    EXPECT_OK(wclk_arrow_read(reader, "launches", (const char *[]){"launch=1-", NULL}, &launches));
    wclk_arrow_close(reader);
    ck_assert_uint_eq(count_rows(&spans), written);
    ck_assert_uint_eq(count_rows(&launches), LAUNCHES - 1);
}
END_TEST

START_TEST(a_column_that_was_moved_out_outlives_everything_else)
{
    (void)write_run(WCLK_BATCH_SPANS);
    wclk_arrow_reader *reader = open_run();
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    EXPECT_OK(wclk_arrow_read(reader, "spans", NULL, &stream));
    EXPECT(stream.get_next(&stream, &batch) == 0);
    struct ArrowArray sections = *batch.children[SECTION_COLUMN];
    struct ArrowArray cycles = *batch.children[CYCLES_COLUMN];
    batch.children[SECTION_COLUMN]->release = batch.children[CYCLES_COLUMN]->release = NULL;
    int64_t first[64];
    memcpy(first, cycles.buffers[1], sizeof first);
    batch.release(&batch);
    EXPECT(count_rows(&stream) >= 3 * (uint64_t)cycles.length);
    wclk_arrow_close(reader);
    EXPECT(memcmp(first, cycles.buffers[1], sizeof first) == 0);
    cycles.release(&cycles);
    EXPECT(((const int32_t *)sections.dictionary->buffers[1])[sections.dictionary->length] > 0);
    EXPECT(((const int16_t *)sections.buffers[1])[sections.length - 1] == 0); /* a buffer that batches share */
    sections.release(&sections);
}
END_TEST

START_TEST(a_stream_that_failed_stays_failed)
{
    (void)write_run(200);
    wclk_arrow_reader *reader = open_run();
    FILE *file = fopen(path, "r+e");
    EXPECT(file && fseek(file, 0, SEEK_END) == 0 && fseek(file, ftell(file) / 2, SEEK_SET) == 0);
    EXPECT(fputs("not what was written", file) >= 0 && fclose(file) == 0);
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    EXPECT_OK(wclk_arrow_read(reader, "spans", NULL, &stream));
    for (int i = 0; i < 2; i++) {
        EXPECT(stream.get_next(&stream, &batch) == EIO && !batch.release);
        EXPECT(strstr(stream.get_last_error(&stream), "damaged"));
    }
    stream.release(&stream);
    wclk_arrow_close(reader);
}
END_TEST

START_TEST(a_refusal_leaves_nothing_to_release)
{
    (void)write_run(20);
    wclk_arrow_reader *reader = open_run();
    struct ArrowArrayStream stream;
    char *page = NULL;
    EXPECT(wclk_arrow_read(reader, "span", NULL, &stream) == WCLK_ERR_ARGUMENT && !stream.release);
    EXPECT(strstr(wclk_arrow_error_message(), "Did you mean spans?"));
    EXPECT(wclk_arrow_read(reader, "spans", (const char *[]){"sm=1", "kernel=none", NULL}, &stream) != WCLK_OK);
    EXPECT(wclk_arrow_diff(reader, reader, (const char *[]){"pair=a=b", NULL}, &stream) != WCLK_OK && !stream.release);
    EXPECT(wclk_arrow_html(reader, (const char *[]){"by=none", NULL}, &page) == WCLK_ERR_ARGUMENT && !page);
    EXPECT(wclk_arrow_read(NULL, "spans", NULL, &stream) == WCLK_ERR_ARGUMENT);
    wclk_arrow_close(reader);
    EXPECT(wclk_arrow_open(&reader, (const char *[]){"missing.wclk"}, 1) == WCLK_ERR_IO && !reader);
}
END_TEST

WCLK_TESTS(every_table_has_as_many_columns_as_its_schema, a_stream_outlives_its_reader_and_gives_every_span,
           a_column_that_was_moved_out_outlives_everything_else, a_stream_that_failed_stays_failed,
           a_refusal_leaves_nothing_to_release)
