#include "json/json.h"
#include "json/scan_string.h"
#include "json/shape.h"

static size_t
decode(settle_str body, struct buf *out)
{
    char *end = out->data + out->size;
    const char *stop =
        decode_string(body.data, (struct bounds){body.data, body.data + body.size}, &end);

    out->size = (size_t)(end - out->data);
    return (size_t)(stop - body.data);
}

const struct json_scans VECTOR_NAME(json_scans) = {
    decode, VECTOR_NAME(json_escape), VECTOR_NAME(json_lay_out), VECTOR_NAME(shapes_match)};
