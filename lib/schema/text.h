/*
 * The text of a value on a tape. The readers in json/json.h note what they have seen, and these do
 * not, so that a check writes nothing.
 */
#ifndef SCHEMA_TEXT_H
#define SCHEMA_TEXT_H

#include "json/json.h"
#include "json/text.h"

static inline settle_str
raw_of(const struct json *value)
{
    return (settle_str){value->at, value->size};
}

static inline settle_str
body_of(const struct json *string)
{
    return (settle_str){string->at + 1, string->size - 2};
}

/* What a string stands for, as valid UTF-8. It lasts until `scratch` is next used. */
static inline settle_str
text_of(const struct json *string, struct buf *scratch)
{
    if (!string->has_escapes && (string->is_ascii || utf8_is_valid(body_of(string))))
        return body_of(string);
    buf_clear(scratch);
    json_decode(json_scans_best(), scratch, body_of(string), JSON_WHOLE);
    return scratch->failed ? STR("") : buf_str(scratch);
}

#endif
