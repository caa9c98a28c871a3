#include "eventstream/split.h"

#include "base/bytes.h"

#include <zlib.h>

enum { WORD = 4, SIZES = 2 * WORD, PRELUDE = SIZES + WORD, OVERHEAD = PRELUDE + WORD };

static uint32_t
word_at(settle_str bytes, size_t offset)
{
    return (uint32_t)read_big_endian(bytes.data + offset, WORD);
}

/* The CRC of earlier bytes, which is 0 if there are none, and of `bytes` after them. */
static uint32_t
crc_extend(uint32_t crc, settle_str bytes)
{
    return (uint32_t)crc32(crc, (const Bytef *)bytes.data, (uInt)bytes.size);
}

static enum eventstream_result
check_prelude(settle_str bytes, size_t max_bytes)
{
    uint32_t size = word_at(bytes, 0), headers_size = word_at(bytes, WORD);

    if (crc_extend(0, str_prefix(bytes, SIZES)) != word_at(bytes, SIZES))
        return EVENTSTREAM_BAD_FIRST_CRC;
    if (size < OVERHEAD || headers_size > size - OVERHEAD)
        return EVENTSTREAM_BAD_SIZES;
    if (size > max_bytes)
        return EVENTSTREAM_PAST_MAX_BYTES;
    if (headers_size > EVENTSTREAM_MOST_HEADER_BYTES ||
        size - OVERHEAD - headers_size > EVENTSTREAM_MOST_PAYLOAD_BYTES)
        return EVENTSTREAM_PAST_OWN_LIMIT;
    return EVENTSTREAM_FRAME;
}

/* Reads the frame that `bytes` start with. If they end first, `*needed` gets how many it takes. */
static enum eventstream_result
read_frame(settle_str bytes, size_t max_bytes, struct eventstream_frame *frame, size_t *needed)
{
    enum eventstream_result result;
    const char *end;

    *needed = PRELUDE;
    if (bytes.size < PRELUDE)
        return EVENTSTREAM_NEEDS_MORE;
    result = check_prelude(bytes, max_bytes);
    if (result != EVENTSTREAM_FRAME)
        return result;
    *needed = word_at(bytes, 0);
    if (bytes.size < *needed)
        return EVENTSTREAM_NEEDS_MORE;
    end = bytes.data + *needed - WORD;
    if (crc_extend(word_at(bytes, SIZES), str_between(bytes.data + SIZES, end)) !=
        word_at(bytes, *needed - WORD))
        return EVENTSTREAM_BAD_LAST_CRC;
    frame->bytes = str_prefix(bytes, *needed);
    frame->headers = (settle_str){bytes.data + PRELUDE, word_at(bytes, WORD)};
    frame->payload = str_between(frame->headers.data + frame->headers.size, end);
    return EVENTSTREAM_FRAME;
}

enum eventstream_result
eventstream_split(struct eventstream_splitter *splitter, settle_str *input, size_t max_bytes,
                  struct eventstream_frame *frame)
{
    struct buf *pending = &splitter->pending;
    bool is_straddling = pending->size > 0;
    size_t needed;
    enum eventstream_result result =
        read_frame(is_straddling ? buf_str(pending) : *input, max_bytes, frame, &needed);

    if (result == EVENTSTREAM_FRAME && !is_straddling)
        *input = str_after(*input, needed);
    while (result == EVENTSTREAM_NEEDS_MORE && input->size > 0) {
        settle_str piece = str_prefix(*input, needed - pending->size);

        buf_add(pending, piece);
        if (pending->failed)
            return EVENTSTREAM_NO_MEMORY;
        *input = str_after(*input, piece.size);
        if (pending->size == needed)
            result = read_frame(buf_str(pending), max_bytes, frame, &needed);
    }
    if (result == EVENTSTREAM_FRAME) {
        splitter->offset += frame->bytes.size;
        buf_clear(pending);
    }
    return result;
}

void
eventstream_reseal(char *frame, size_t size)
{
    write_big_endian(frame + size - WORD, WORD, crc_extend(0, (settle_str){frame, size - WORD}));
}
