/* Converse names the formats of media by their usual file endings. */
#include "dialect/bedrock/bedrock.h"

#include "message/media.h"

#define OFFICE "application/vnd.openxmlformats-officedocument."

static const struct {
    enum media_kind kind;
    const char *format, *type;
} formats[] = {
    {MEDIA_IMAGE, "png", "image/png"},
    {MEDIA_IMAGE, "jpeg", "image/jpeg"},
    {MEDIA_IMAGE, "gif", "image/gif"},
    {MEDIA_IMAGE, "webp", "image/webp"},
    {MEDIA_DOCUMENT, "pdf", "application/pdf"},
    {MEDIA_DOCUMENT, "txt", "text/plain"},
    {MEDIA_DOCUMENT, "md", "text/markdown"},
    {MEDIA_DOCUMENT, "csv", "text/csv"},
    {MEDIA_DOCUMENT, "html", "text/html"},
    {MEDIA_DOCUMENT, "doc", "application/msword"},
    {MEDIA_DOCUMENT, "docx", OFFICE "wordprocessingml.document"},
    {MEDIA_DOCUMENT, "xls", "application/vnd.ms-excel"},
    {MEDIA_DOCUMENT, "xlsx", OFFICE "spreadsheetml.sheet"},
};

const char *
bedrock_format_of(const struct media *media)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].kind == media->kind && str_is(media->type, formats[i].type))
            return formats[i].format;
    return NULL;
}

const char *
bedrock_type_of(enum media_kind kind, settle_str format)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].kind == kind && str_is(format, formats[i].format))
            return formats[i].type;
    return NULL;
}

bool
bedrock_takes_media(const struct media *media)
{
    return media_is_inline(media) && bedrock_format_of(media);
}
