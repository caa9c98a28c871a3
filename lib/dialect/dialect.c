#include "dialect/dialect.h"

#include "base/scan.h"
#include "dialect/anthropic/anthropic.h"
#include "dialect/bedrock/bedrock.h"
#include "dialect/gemini/gemini.h"
#include "dialect/openai-chat/chat.h"
#include "dialect/openai-responses/responses.h"

static const struct dialect dialects[] = {
    {SETTLE_DIALECT_ANTHROPIC, "anthropic", &anthropic_reader, &anthropic_writer},
    {SETTLE_DIALECT_OPENAI_CHAT, "openai-chat", &chat_reader, &chat_writer},
    {SETTLE_DIALECT_OPENAI_RESPONSES, "openai-responses", &responses_reader, &responses_writer},
    {SETTLE_DIALECT_GEMINI, "gemini", &gemini_reader, &gemini_writer},
    {SETTLE_DIALECT_BEDROCK, "bedrock", &bedrock_reader, &bedrock_writer},
};

const struct dialect *
dialect_of(settle_dialect id)
{
    return id != SETTLE_DIALECT_AUTO && (size_t)id <= COUNT_OF(dialects) ? &dialects[id - 1] : NULL;
}

const char *
settle_dialect_name(settle_dialect dialect)
{
    const struct dialect *row = dialect_of(dialect);

    return row ? row->name : NULL;
}

settle_status
settle_dialect_from_name(const char *name, settle_dialect *out)
{
    FOR_EACH_DIALECT (dialect) {
        if (strcmp(dialect->name, name) == 0) {
            *out = dialect->id;
            return SETTLE_OK;
        }
    }
    return SETTLE_ERR_USAGE;
}

settle_status
settle_message_json(const settle_message *message, char **json, size_t *size)
{
    const struct dialect *dialect = dialect_of(message->origin.dialect);
    struct buf out = {0};

    *json = NULL;
    *size = 0;
    if (message->role != SETTLE_ROLE_ASSISTANT || !dialect)
        return SETTLE_ERR_USAGE;
    dialect->writer->write_answer(&out, message);
    /* JSON that was kept as it came may have line ends, though only between its tokens. */
    for (size_t at = 0; (at += scans_best()->line(str_after(buf_str(&out), at))) < out.size;)
        out.data[at] = ' ';
    return buf_release(&out, json, size);
}
