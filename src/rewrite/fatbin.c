#include "rewrite/fatbin.h"

#include "rewrite/bytes.h"

#include <stdlib.h>
#include <zstd.h>

/* Offsets in an entry's header. */
enum {
    KIND = 0,
    HEADER_BYTES = 4,
    PADDED_BYTES = 8,
    PACKED_BYTES = 16,
    OPTIONS = 20, /* the offset of their offset and size, or 0 */
    ARCHITECTURE = 28,
    FLAGS = 40,
    UNPACKED_BYTES = 56,
    LEAST_HEADER_BYTES = 48
};
enum { IS_LZ4 = 0x2000, IS_ZSTD = 0x8000, IS_SPECIFIC = 0x100000, IS_FOR_FAMILY = 0x200000 };
enum { MOST_UNPACKED_BYTES = 1 << 28, LZ4_LEAST_MATCH = 4 };

uint64_t wclk_fatbin_bytes(wclk_cubin_bytes header) {
    return wclk_bytes_number_at(header, 6, 2) + wclk_bytes_number_at(header, 8, 8);
}

static wclk_cubin_bytes options_in(wclk_cubin_bytes header) {
    const uint64_t at = wclk_bytes_number_at(header, OPTIONS, 4);
    wclk_byte_reader options = wclk_bytes_from(header, wclk_bytes_number_at(header, at, 4));
    return wclk_bytes_take(&options, at ? wclk_bytes_number_at(header, at + 4, 4) : 0);
}

static wclk_fatbin_entry take_entry(wclk_byte_reader *entries) {
    const wclk_cubin_bytes header = wclk_bytes_take(entries, wclk_bytes_number_at(entries->rest, HEADER_BYTES, 4));
    const uint64_t flags = wclk_bytes_number_at(header, FLAGS, 8);
    wclk_byte_reader padded = {wclk_bytes_take(entries, wclk_bytes_number_at(header, PADDED_BYTES, 8)), false};
    const wclk_cubin_bytes stored = wclk_bytes_take(
        &padded, flags & (IS_LZ4 | IS_ZSTD) ? wclk_bytes_number_at(header, PACKED_BYTES, 4) : padded.rest.count);
    entries->is_cut |= padded.is_cut || header.count < LEAST_HEADER_BYTES;
    return (wclk_fatbin_entry){(uint32_t)wclk_bytes_number_at(header, KIND, 2),
                               (uint32_t)wclk_bytes_number_at(header, ARCHITECTURE, 4),
                               (char)(flags & IS_SPECIFIC     ? 'a'
                                      : flags & IS_FOR_FAMILY ? 'f'
                                                              : 0),
                               options_in(header),
                               stored,
                               flags,
                               flags & (IS_LZ4 | IS_ZSTD) ? wclk_bytes_number_at(header, UNPACKED_BYTES, 8)
                                                          : stored.count};
}

wclk_status wclk_fatbin_list(wclk_cubin_bytes fatbin, wclk_fatbin_entries *entries) {
    wclk_byte_reader rest = wclk_bytes_from(fatbin, wclk_bytes_number_at(fatbin, 6, 2));
    rest.rest = wclk_bytes_take(&rest, wclk_bytes_number_at(fatbin, 8, 8));
    while (rest.rest.count > 0 && !rest.is_cut)
        WCLK_TRY(WCLK_PUSH(*entries, take_entry(&rest)));
    return rest.is_cut || fatbin.count < WCLK_FATBIN_HEADER_BYTES
               ? wclk_fail(WCLK_ERR_FORMAT, "its fatbin cannot be read")
               : WCLK_OK;
}

/* A length of 15 goes on in the bytes that follow, until one is not 255. */
static uint64_t lz4_length(wclk_byte_reader *block, uint64_t length) {
    for (uint64_t more = length == 15 ? UINT8_MAX : 0; more == UINT8_MAX; length += more)
        more = wclk_bytes_number(block, 1);
    return length;
}

/* A block is runs of literals, each but the last followed by a copy of earlier output. */
static bool unpack_lz4(wclk_cubin_bytes stored, unsigned char *out, size_t bytes) {
    size_t made = 0;
    for (wclk_byte_reader block = {stored, false};;) {
        const uint64_t token = wclk_bytes_number(&block, 1);
        const wclk_cubin_bytes literals = wclk_bytes_take(&block, lz4_length(&block, token >> 4));
        if (!literals.start || literals.count > bytes - made)
            return false;
        memcpy(out + made, literals.start, literals.count);
        made += literals.count;
        if (block.rest.count == 0)
            return made == bytes;
        const uint64_t distance = wclk_bytes_number(&block, 2);
        const uint64_t length = lz4_length(&block, token & 15) + LZ4_LEAST_MATCH;
        if (distance == 0 || distance > made || length > bytes - made)
            return false;
        for (const size_t end = made + length; made < end; made++)
            out[made] = out[made - distance];
    }
}

wclk_status wclk_fatbin_unpack(const wclk_fatbin_entry *entry, unsigned char **contents, size_t *bytes) {
    *contents = NULL;
    if (entry->unpacked_bytes > MOST_UNPACKED_BYTES)
        return wclk_fail(WCLK_ERR_LIMIT, "its module takes more than 256 MiB");
    *bytes = entry->unpacked_bytes;
    if (!(*contents = malloc(*bytes + 1)))
        return wclk_out_of_memory();
    bool is_whole = true;
    if (entry->flags & IS_ZSTD)
        is_whole = ZSTD_decompress(*contents, *bytes, entry->stored.start, entry->stored.count) == *bytes;
    else if (entry->flags & IS_LZ4)
        is_whole = unpack_lz4(entry->stored, *contents, *bytes);
    else
        memcpy(*contents, entry->stored.start, *bytes);
    return is_whole ? WCLK_OK : wclk_fail(WCLK_ERR_FORMAT, "its fatbin cannot be unpacked");
}
