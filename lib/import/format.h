/* How one dialect's histories are read. Each describes what it finds to an importer. */
#ifndef IMPORT_FORMAT_H
#define IMPORT_FORMAT_H

#include "import/collect.h"

struct import_format {
    /* Whether a message, or a request's body, can only be this dialect's. */
    bool (*recognises)(struct json *object);
    void (*read_settings)(struct importer *importer, struct json *body);
    void (*read_message)(struct importer *importer, struct json *message);
};

extern const struct import_format anthropic_format, chat_format, responses_format, gemini_format,
    bedrock_format;

#endif
