#include "plan/body.h"

#include "base/pages.h"
#include "message/media.h"
#include "plan/names.h"
#include "json/write.h"

static settle_status
write_merged_settings(struct buf *out, const struct plan *plan, settle_str params,
                      int64_t max_tokens)
{
    struct json_tape own_tape = {.max_depth = JSON_MAX_REQUEST_DEPTH}, params_tape = {0};
    struct json *own = NULL, *patch = NULL;
    struct buf settings = {0};
    settle_status status;

    json_write(&settings, "{");
    plan->target->writer->write_settings(&settings, plan, max_tokens);
    json_write(&settings, "}");
    status = buf_status(&settings);
    if (status == SETTLE_OK)
        status = json_parse(&own_tape, buf_str(&settings), &own);
    if (status == SETTLE_OK)
        status = json_parse(&params_tape, params, &patch);
    if (status == SETTLE_OK)
        json_write_merged(out, own, patch);
    json_tape_fini(&own_tape);
    json_tape_fini(&params_tape);
    buf_fini(&settings);
    return status;
}

settle_status
body_open(struct buf *out, const struct plan *plan, struct body_settings settings)
{
    const struct dialect_writer *writer = plan->target->writer;
    settle_status status = SETTLE_OK;

    json_write(out, "{");
    if (settings.params.size > 0)
        status = write_merged_settings(out, plan, settings.params, settings.max_tokens);
    else
        writer->write_settings(out, plan, settings.max_tokens);
    if (settings.continuation.size > 0)
        JSON_WRITE(out, "%s:%r", str_of(writer->continuation_member), settings.continuation);
    JSON_WRITE(out, "%s:[", str_of(writer->conversation_member));
    return status;
}

void
body_reserve(struct buf *out, const struct plan *plan, size_t first)
{
    size_t size = 0;

    for (size_t i = first; i < plan->count; i++)
        for (size_t j = 0; j < plan->messages[i].count; j++)
            size += block_size(&plan->messages[i].blocks[j]);
    if (buf_reserve(out, size + size / 8))
        prefer_huge_pages(out->data + out->size, out->capacity - out->size);
}

void
body_add_messages(struct buf *out, const struct plan *plan, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        plan->target->writer->write_planned(out, &plan->messages[i], plan);
}

void
body_close(struct buf *out, const struct plan *plan, size_t first)
{
    body_add_messages(out, plan, first, plan->count);
    json_write(out, "]}");
}

settle_status
body_write(struct buf *out, const struct plan *plan, struct body_settings settings)
{
    settle_status status = body_open(out, plan, settings);

    body_reserve(out, plan, 0);
    body_close(out, plan, 0);
    return status == SETTLE_OK ? buf_status(out) : status;
}

void
write_media_text(struct buf *out, const struct media *media)
{
    buf_add_char(out, '"');
    media_add_escaped(out, media);
    buf_add_char(out, '"');
}

void
write_media_url(struct buf *out, const struct media *media)
{
    if (!media_is_inline(media)) {
        write_media_text(out, media);
        return;
    }
    JSON_WRITE(out, "'data:%e;base64,", media->type);
    media_add_escaped(out, media);
    buf_add_char(out, '"');
}

settle_str
document_file_name(const struct media *document)
{
    return str_is(document->type, "application/pdf") ? STR("document.pdf") : STR("document");
}

void
write_tool_title(struct buf *out, const struct plan *plan, const struct tool *tool)
{
    JSON_WRITE(out, "'name':%s", tool_wire_name(plan, tool->name));
    if (tool->description.size > 0)
        JSON_WRITE(out, "'description':%s", tool->description);
}

void
write_grammar_members(struct buf *out, const struct tool *tool)
{
    JSON_WRITE(out, "'syntax':%s,'definition':%s", tool->has_regex ? STR("regex") : STR("lark"),
               tool->grammar);
}

void
write_cache_key(struct buf *out, const struct plan *plan)
{
    if (plan->caching.key.size > 0)
        JSON_WRITE(out, "'prompt_cache_key':%s", plan->caching.key);
    if (plan->caching.is_long)
        json_write(out, plan->target->family.quirks & QUIRK_CACHE_RETENTION
                            ? "'prompt_cache_retention':'24h'"
                            : "'prompt_cache_options':{'ttl':'30m'}");
}

void
write_schema_members(struct buf *out, struct reduced_schema schema)
{
    JSON_WRITE(out, "'name':'answer','schema':%r,'strict':%r", schema.json,
               schema.is_strict ? STR("true") : STR("false"));
}

settle_str
tool_choice_word(settle_tool_choice choice)
{
    if (choice == SETTLE_TOOL_CHOICE_REQUIRED)
        return STR("required");
    return choice == SETTLE_TOOL_CHOICE_NONE ? STR("none") : STR("auto");
}
