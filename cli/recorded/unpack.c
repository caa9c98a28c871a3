#include "recorded/unpack.h"

#include <limits.h>
#include <sodium.h>

enum {
    LEAST_ALLOWANCE = 128 << 20,
    MOST_ALLOWANCE = 1 << 30,
    MOST_GROWTH = 50,
    STEP_BYTES = 64 << 10,
    EITHER_FORMAT = MAX_WBITS + 32
};

uint64_t
unpack_allowance(uint64_t file_size)
{
    if (file_size > MOST_ALLOWANCE / MOST_GROWTH)
        return MOST_ALLOWANCE;
    return file_size > LEAST_ALLOWANCE / MOST_GROWTH ? file_size * MOST_GROWTH : LEAST_ALLOWANCE;
}

void
inflater_start(struct inflater *inflater)
{
    *inflater = (struct inflater){0};
    if (inflateInit2(&inflater->stream, EITHER_FORMAT) != Z_OK)
        must_succeed(SETTLE_ERR_NOMEM);
}

void
inflater_release(struct inflater *inflater)
{
    inflateEnd(&inflater->stream);
}

bool
inflater_run(struct inflater *inflater, settle_str *packed, struct bytes *out, size_t most,
             struct problem *problem)
{
    z_stream *stream = &inflater->stream;
    int status = Z_OK;

    stream->next_out = (Bytef *)bytes_reserve(out, most);
    stream->avail_out = (uInt)most;
    while (stream->avail_out > 0 && (status == Z_OK || status == Z_STREAM_END)) {
        if (inflater->is_at_end && packed->size == 0)
            break;
        if (inflater->is_at_end)
            inflateReset(stream);
        stream->next_in = (const Bytef *)packed->data;
        stream->avail_in = packed->size < UINT_MAX ? (uInt)packed->size : UINT_MAX;
        status = inflate(stream, Z_NO_FLUSH);
        *packed = str_past(*packed, (size_t)((const char *)stream->next_in - packed->data));
        inflater->is_at_end = status == Z_STREAM_END;
    }
    out->size += most - stream->avail_out;
    if (status == Z_MEM_ERROR)
        must_succeed(SETTLE_ERR_NOMEM);
    if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR)
        return true;
    return problem_note(problem, "its gzip data is damaged");
}

bool
unpack_gzip(struct bytes *bytes, uint64_t *allowance, struct problem *problem)
{
    settle_str packed = bytes_str(bytes);
    struct bytes out = {0};
    struct inflater inflater;
    size_t before;
    bool is_sound;

    inflater_start(&inflater);
    do {
        before = out.size;
        is_sound = inflater_run(&inflater, &packed, &out, STEP_BYTES, problem);
        if (out.size > *allowance)
            is_sound = problem_note_limit(problem, GZIP_TOO_LARGE);
    } while (is_sound && out.size - before == STEP_BYTES);
    if (is_sound && !inflater.is_at_end)
        is_sound = problem_note(problem, GZIP_IS_CUT);
    inflater_release(&inflater);
    *allowance -= out.size < *allowance ? out.size : *allowance;
    bytes_replace(bytes, &out);
    return is_sound;
}

bool
unpack_base64(struct bytes *bytes, struct problem *problem)
{
    settle_str text = bytes_str(bytes);
    struct bytes out = {0};
    bool is_sound =
        sodium_base642bin((unsigned char *)bytes_reserve(&out, text.size), text.size, text.data,
                          text.size, " \r\n", &out.size, NULL, sodium_base64_VARIANT_ORIGINAL) == 0;

    bytes_replace(bytes, &out);
    return is_sound || problem_note(problem, "the base64 of its body is cut or damaged");
}
