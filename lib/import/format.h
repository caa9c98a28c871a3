/* How one dialect's histories are read. Each describes what it finds to an importer. */
#ifndef IMPORT_FORMAT_H
#define IMPORT_FORMAT_H

#include "import/parts.h"

struct import_format {
    /* Whether a message, or a request's body, can only be this dialect's. */
    bool (*recognises)(struct json *object);
    void (*read_settings)(struct importer *importer, struct json *body);
    void (*read_message)(struct importer *importer, struct json *message);
    /* Whether its provider has blocks of this type in answers, beside text, thinking and calls. */
    bool (*knows_block)(settle_str type);
};

extern const struct import_format anthropic_format, chat_format, responses_format, gemini_format,
    bedrock_format;

#endif
