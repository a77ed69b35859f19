/* Files that are missing, foreign, newer, cut, damaged or too large, and disks that are full. */
#include "core/limits.h"
#include "format/block.h"
#include "format/merge.h"
#include "format/rows.h"
#include "synthetic.h"
#include "unit.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LAUNCHES = 3 };

static const char *const path = "bad.wclk";
static const synthetic_plan small = {
    .seed = 5, .launches = LAUNCHES, .warps = 2, .most_spans = 12, .flush_each_launch = true};

static off_t size_of(const char *name) {
    struct stat about;
    EXPECT(stat(name, &about) == 0);
    return about.st_size;
}

static void flip(off_t offset, int mask) {
    FILE *file = fopen(path, "r+b");
    EXPECT(file && fseeko(file, offset, SEEK_SET) == 0);
    int byte = fgetc(file);
    EXPECT(fseeko(file, offset, SEEK_SET) == 0 && fputc(byte ^ mask, file) != EOF && fclose(file) == 0);
}

static void put_text(const char *mode, const char *text) {
    FILE *file = fopen(path, mode);
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void expect_refusal(const char *name, wclk_status status, const char *cause) {
    wclk_recording *recording = NULL;
    ck_assert_int_eq(wclk_recording_open(&recording, &name, 1, NULL), status);
    EXPECT(!recording && strstr(wclk_error_message(), name) && strstr(wclk_error_message(), cause));
}

/* The file must be refused by name, or give the spans of some first launches: all of them, or fewer with a warning.
 * Returns how many, or -1. */
static int expect_no_wrong_number(const digest *prefixes, bool must_warn) {
    wclk_recording *recording = NULL;
    if (wclk_recording_open(&recording, &path, 1, NULL) != WCLK_OK) {
        EXPECT(strstr(wclk_error_message(), path));
        return -1;
    }
    /* A launch is written before its spans, so the last may have come without them. */
    EXPECT(recording->launches <= LAUNCHES);
    int whole = (int)recording->launches;
    whole -= whole > 0 && prefixes[whole].spans != recording->spans;
    EXPECT(recording->spans == prefixes[whole].spans);
    EXPECT(recording->warnings.count == 1 || (!must_warn && whole == LAUNCHES));
    digest got;
    if (digest_scan(recording, &got) == WCLK_OK) {
        EXPECT(digest_matches_summaries(recording, &got) && got.cycles == prefixes[whole].cycles);
        EXPECT(digest_equal(&got, &prefixes[whole]) || got.launches == prefixes[whole].launches + 1);
    } else {
        EXPECT(!must_warn && strstr(wclk_error_message(), "bad.wclk: the recording is damaged"));
        EXPECT(digest_matches_summaries(recording, &prefixes[LAUNCHES]));
    }
    wclk_recording_close(recording);
    return whole;
}

START_TEST(a_missing_empty_foreign_or_newer_file_is_refused_by_name_and_cause)
{
    expect_refusal("missing.wclk", WCLK_ERR_IO, "No such file");
    EXPECT(mkdir("folder", 0700) == 0 && mkfifo("pipe", 0600) == 0);
    expect_refusal("folder", WCLK_ERR_IO, "directory");
    expect_refusal("pipe", WCLK_ERR_IO, "regular file");
    put_text("w", "");
    expect_refusal(path, WCLK_ERR_FORMAT, "empty");
    put_text("w", "Dear reader, this is a letter.\n");
    expect_refusal(path, WCLK_ERR_FORMAT, "not a warpclock recording");
    EXPECT_OK(synthetic_write(path, &small, NULL));
    flip(8, 3);
    expect_refusal(path, WCLK_ERR_VERSION, "format version 2");
}
END_TEST

START_TEST(a_file_cut_at_any_byte_gives_its_whole_blocks_and_a_warning)
{
    digest prefixes[LAUNCHES + 1] = {0};
    EXPECT_OK(synthetic_write(path, &small, prefixes));
    int before = LAUNCHES;
    for (int i = 0; i < LAUNCHES; i++)
        EXPECT(prefixes[i].spans < prefixes[i + 1].spans); /* or a count could not tell which blocks were read */
    for (off_t size = size_of(path) - 1; size >= 0; size--) {
        EXPECT(truncate(path, size) == 0);
        int whole = expect_no_wrong_number(prefixes, true);
        EXPECT((whole == before || whole == before - 1) && (whole < 0) == (size < WCLK_FILE_HEADER_BYTES));
        before = whole;
    }
}
END_TEST

START_TEST(a_flipped_bit_in_any_byte_never_gives_a_wrong_number)
{
    for (int unfinished = 0; unfinished < 2; unfinished++) {
        digest prefixes[LAUNCHES + 1] = {0};
        synthetic_plan plan = small;
        plan.unfinished = unfinished;
        EXPECT_OK(synthetic_write(path, &plan, prefixes));
        for (off_t offset = size_of(path) - 1; offset >= 0; offset--) {
            flip(offset, 1 << offset % 8);
            EXPECT((expect_no_wrong_number(prefixes, unfinished) < 0) == (offset < WCLK_FILE_HEADER_BYTES));
            flip(offset, 1 << offset % 8);
        }
    }
}
END_TEST

START_TEST(bytes_after_the_end_draw_a_warning)
{
    digest prefixes[LAUNCHES + 1] = {0};
    EXPECT_OK(synthetic_write(path, &small, prefixes));
    put_text("a", "more");
    ck_assert_int_eq(expect_no_wrong_number(prefixes, true), LAUNCHES);
}
END_TEST

START_TEST(a_file_that_is_replaced_after_it_was_opened_is_not_scanned)
{
    wclk_recording *recording = NULL;
    digest got;
    EXPECT_OK(synthetic_write(path, &small, NULL));
    EXPECT_OK(wclk_recording_open(&recording, &path, 1, NULL));
    EXPECT_OK(synthetic_write(path, &small, NULL));
    EXPECT(digest_scan(recording, &got) == WCLK_ERR_IO && strstr(wclk_error_message(), "replaced"));
    wclk_recording_close(recording);
}
END_TEST

/* A file of one block with right checksums. A `claimed_bytes` other than 0 replaces its unpacked size. */
static void write_block(uint32_t kind, uint32_t flags, wclk_buffer *payload, uint32_t claimed_bytes) {
    wclk_block_writer file;
    wclk_packer packer = {0};
    EXPECT_OK(wclk_block_writer_open(&file, path));
    EXPECT_OK(wclk_pack(&packer, kind, payload, 1));
    packer.block.flags = flags;
    packer.block.unpacked_bytes = claimed_bytes ? claimed_bytes : packer.block.unpacked_bytes;
    EXPECT_OK(wclk_block_write(&file, &packer.block, packer.packed.items));
    EXPECT_OK(wclk_block_writer_close(&file));
    wclk_packer_free(&packer);
    payload->count = 0;
}

START_TEST(new_blocks_tables_and_fields_are_skipped_unless_required)
{
    wclk_buffer payload = {0};
    wclk_buffer body = {0};
    wclk_recording *recording = NULL;
    write_block(99, WCLK_BLOCK_REQUIRED, &payload, 0);
    expect_refusal(path, WCLK_ERR_VERSION, "newer");
    write_block(99, 0, &payload, 0);
    EXPECT(wclk_recording_open_unfinished(&recording, &path, 1) == WCLK_OK && recording->warnings.count == 0);
    wclk_recording_close(recording);

    wclk_put(&body, 123456);
    wclk_payload_put_row(&payload, 99, 0, &body);
    wclk_catalog_row_put(&body, WCLK_CATALOG_ROLES, &(const char *){"producer"});
    wclk_put(&body, 123456);
    wclk_payload_put_row(&payload, WCLK_CATALOG_ROLES, 0, &body);
    write_block(WCLK_BLOCK_CATALOG, WCLK_BLOCK_REQUIRED, &payload, 0);
    EXPECT_OK(wclk_recording_open(&recording, &path, 1, NULL));
    ck_assert_str_eq(recording->catalog.roles.items[0], "producer");
    wclk_recording_close(recording);
    free(payload.items);
    free(body.items);
}
END_TEST

START_TEST(a_block_a_name_or_a_table_past_its_limit_is_refused)
{
    static char name[WCLK_MAX_STRING_BYTES + 2];
    wclk_buffer payload = {0};
    wclk_buffer body = {0};
    write_block(WCLK_BLOCK_SPANS, 0, &payload, WCLK_MAX_BLOCK_BYTES + 1);
    expect_refusal(path, WCLK_ERR_LIMIT, "16 MiB");

    memset(name, 'a', sizeof name - 1);
    wclk_catalog_row_put(&body, WCLK_CATALOG_ROLES, &(const char *){name});
    wclk_payload_put_row(&payload, WCLK_CATALOG_ROLES, 0, &body);
    write_block(WCLK_BLOCK_CATALOG, 0, &payload, 0);
    expect_refusal(path, WCLK_ERR_LIMIT, "65536 bytes");

    wclk_payload_put_row(&payload, WCLK_CATALOG_KERNELS, 0, &body);
    for (uint32_t id = 0; id <= WCLK_MAX_TABLE_ROWS; id++) {
        wclk_catalog_row_put(&body, WCLK_CATALOG_SECTIONS, &(wclk_section){.line = id});
        wclk_payload_put_row(&payload, WCLK_CATALOG_SECTIONS, id, &body);
    }
    write_block(WCLK_BLOCK_CATALOG, 0, &payload, 0);
    expect_refusal(path, WCLK_ERR_LIMIT, "65536 sections");
    free(payload.items);
    free(body.items);
}
END_TEST

START_TEST(a_full_disk_is_an_error_wherever_it_strikes_and_a_merge_then_keeps_the_older_file)
{
    digest prefixes[LAUNCHES + 1] = {0};
    EXPECT(synthetic_write("/dev/full", &small, NULL) == WCLK_ERR_IO);
    EXPECT(strstr(wclk_error_message(), "/dev/full") && strstr(wclk_error_message(), "No space"));
    EXPECT_OK(synthetic_write(path, &small, prefixes));
    EXPECT_OK(wclk_merge_files(&path, 1, NULL, false, "out.wclk"));
    rlim_t needed_bytes = (rlim_t)size_of("out.wclk");
    struct rlimit usual;
    EXPECT(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    for (rlim_t room = 0; room < needed_bytes; room += 23) {
        EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max}) == 0);
        wclk_status status = wclk_merge_files(&path, 1, NULL, false, path);
        EXPECT(setrlimit(RLIMIT_FSIZE, &usual) == 0 && status == WCLK_ERR_IO);
        EXPECT(expect_no_wrong_number(prefixes, false) == LAUNCHES);
    }
}
END_TEST

WCLK_TESTS(a_missing_empty_foreign_or_newer_file_is_refused_by_name_and_cause,
           a_file_cut_at_any_byte_gives_its_whole_blocks_and_a_warning,
           a_flipped_bit_in_any_byte_never_gives_a_wrong_number, bytes_after_the_end_draw_a_warning,
           a_file_that_is_replaced_after_it_was_opened_is_not_scanned,
           new_blocks_tables_and_fields_are_skipped_unless_required,
           a_block_a_name_or_a_table_past_its_limit_is_refused,
           a_full_disk_is_an_error_wherever_it_strikes_and_a_merge_then_keeps_the_older_file)
