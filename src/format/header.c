#include "format/header.h"

#include "core/hash.h"
#include "format/recording.h"

/* The high bit and the line ends show a transfer that treated the file as text. */
static const uint8_t magic[WCLK_MAGIC_BYTES] = {0x89, 'W', 'C', 'L', 'K', '\r', '\n', 0x1a};

static void store(uint8_t *at, unsigned bytes, uint64_t value) {
    for (unsigned i = 0; i < bytes; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

static uint64_t load(const uint8_t *at, unsigned bytes) {
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value |= (uint64_t)at[i] << 8 * i;
    return value;
}

bool wclk_is_recording(const void *start, size_t bytes) {
    return bytes != 0 && memcmp(start, magic, bytes < sizeof magic ? bytes : sizeof magic) == 0;
}

void wclk_file_header_encode(uint8_t bytes[WCLK_FILE_HEADER_BYTES], uint32_t salt) {
    memcpy(bytes, magic, sizeof magic);
    store(bytes + 8, 4, WCLK_FORMAT_VERSION);
    store(bytes + 12, 4, salt);
    store(bytes + 16, 4, wclk_hash_more(WCLK_HASH_START, bytes, 16));
}

wclk_status wclk_file_header_decode(const uint8_t *bytes, size_t count, uint32_t *salt) {
    if (count == 0)
        return wclk_fail(WCLK_ERR_FORMAT, "the file is empty. Make a recording with `warpclock record`.");
    if (!wclk_is_recording(bytes, count))
        return wclk_fail(WCLK_ERR_FORMAT, "this is not a warpclock recording, or its first bytes are damaged. Make "
                                          "one with `warpclock record`.");
    if (count < WCLK_FILE_HEADER_BYTES)
        return wclk_fail(WCLK_ERR_FORMAT, "the recording is cut short inside its header. Copy or record it again.");
    uint32_t version = (uint32_t)load(bytes + 8, 4);
    bool sound = load(bytes + 16, 4) == wclk_hash_more(WCLK_HASH_START, bytes, 16);
    if (version > WCLK_FORMAT_VERSION)
        return wclk_fail(WCLK_ERR_VERSION,
                         "the recording has format version %u and this warpclock reads up to %d, so a newer warpclock "
                         "made it%s. Upgrade warpclock.",
                         version, WCLK_FORMAT_VERSION, sound ? "" : " or its header is damaged");
    if (!sound || version == 0)
        return wclk_fail(WCLK_ERR_FORMAT, "the recording's header is damaged. Copy or record it again.");
    *salt = (uint32_t)load(bytes + 12, 4);
    return WCLK_OK;
}

static uint32_t block_checksum(const uint8_t *header, uint32_t salt, uint64_t offset) {
    uint8_t place[12];
    store(place, 4, salt);
    store(place + 4, 8, offset);
    return wclk_hash_more(wclk_hash_more(WCLK_HASH_START, place, sizeof place), header, 20);
}

void wclk_block_header_encode(uint8_t bytes[WCLK_BLOCK_HEADER_BYTES], const wclk_block *block, uint32_t salt,
                              uint64_t offset) {
    store(bytes, 2, block->kind);
    store(bytes + 2, 2, block->flags);
    store(bytes + 4, 4, block->packed_bytes);
    store(bytes + 8, 4, block->unpacked_bytes);
    store(bytes + 12, 8, block->link);
    store(bytes + 20, 4, block_checksum(bytes, salt, offset));
}

bool wclk_block_header_decode(const uint8_t bytes[WCLK_BLOCK_HEADER_BYTES], wclk_block *block, uint32_t salt,
                              uint64_t offset) {
    *block = (wclk_block){.kind = (uint32_t)load(bytes, 2),
                          .flags = (uint32_t)load(bytes + 2, 2),
                          .packed_bytes = (uint32_t)load(bytes + 4, 4),
                          .unpacked_bytes = (uint32_t)load(bytes + 8, 4),
                          .link = load(bytes + 12, 8)};
    return load(bytes + 20, 4) == block_checksum(bytes, salt, offset);
}
