/* A libFuzzer target for the recording reader. An input is read twice: as a file, and as a list of unpacked blocks
 * (each a kind and bytes with their length) that is given right checksums, so that mutations reach the decoders. */
#include "format/recording.h"
#include "format/block.h"
#include "format/merge.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds) {
    if (!holds)
        abort();
}

static void write_blocks(const char *path, wclk_bytes input) {
    static wclk_packer packer;
    wclk_block_writer file;
    require(wclk_block_writer_open(&file, path) == WCLK_OK);
    uint64_t catalog_offset = 0;
    while (input.at < input.end && !input.failed) {
        uint32_t kind = (uint32_t)wclk_take(&input);
        wclk_bytes bytes = wclk_take_bytes(&input);
        wclk_buffer payload = {.items = (uint8_t *)bytes.at, .count = (size_t)(bytes.end - bytes.at)};
        catalog_offset = kind == WCLK_BLOCK_CATALOG ? file.offset : catalog_offset;
        require(wclk_pack(&packer, kind, &payload, 1) == WCLK_OK);
        if (kind == WCLK_BLOCK_END)
            packer.block = (wclk_block){.kind = kind, .link = catalog_offset};
        require(wclk_block_write(&file, &packer.block, packer.packed.items) == WCLK_OK);
    }
    require(wclk_block_writer_close(&file) == WCLK_OK);
}

static void read_all(const char *path) {
    wclk_reader *reader = NULL;
    if (wclk_reader_open(&reader, path) != WCLK_OK) {
        require(strstr(wclk_error_message(), path));
        return;
    }
    wclk_section_info section = {.size = sizeof section};
    uint32_t sections = 0;
    for (; wclk_reader_section(reader, sections, &section) == WCLK_OK; sections++) {
        uint64_t median = 0;
        require(wclk_reader_percentile(reader, sections, 50, &median) == WCLK_OK);
        require(section.min_cycles <= median && median <= section.max_cycles);
    }
    wclk_span_info span = {.size = sizeof span};
    while (wclk_reader_next(reader, &span) == WCLK_OK)
        require(span.section < sections);
    wclk_reader_close(reader);
    (void)wclk_merge_files(&path, 1, &(wclk_stream_position){.launches = 1}, false, "/dev/null");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int fd = memfd_create("recording", 0);
    char path[32];
    require(fd >= 0 && write(fd, data, size) == (ssize_t)size);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    read_all(path);
    write_blocks(path, (wclk_bytes){data, data + size, false});
    read_all(path);
    return close(fd);
}
