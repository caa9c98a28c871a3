#include "config/params.h"

#include "config/reject.h"
#include "json/write.h"

static bool
asks_for_structure(struct json *value)
{
    return value && value->type != JSON_NULL && !json_is(value, "text/plain") &&
           !json_is(json_get(value, "type"), "text");
}

/* Whether a top-level parameter is, or holds, one of those that the pointers name. */
static bool
holds_any(struct json *params, struct json *key, const char *const *pointers)
{
    for (; *pointers; pointers++)
        if (json_equals(key, (settle_str){*pointers + 1, strcspn(*pointers + 1, "/")}) &&
            json_find(params, *pointers))
            return true;
    return false;
}

static bool
would_spoil_summary(const struct target *target, struct json *params, struct json *key)
{
    static const char *const stops[] = {"/stop", "/stop_sequences",
                                        "/generationConfig/stopSequences",
                                        "/inferenceConfig/stopSequences", NULL};

    return holds_any(params, key, stops) ||
           (target->has_structured_output &&
            holds_any(params, key, target->writer->structured_output_params));
}

/* A summary is plain text, whatever the answers are. With the cached prefix, all else stays. */
static settle_str
params_for_summary(const struct target *target, struct json *params, bool repeats_prefix,
                   struct arena *arena)
{
    struct buf text = {0};

    json_write(&text, "{");
    JSON_EACH_MEMBER (key, params)
        if (repeats_prefix ? !would_spoil_summary(target, params, key)
                           : !json_is_any(key, target->writer->answer_params))
            json_write_member(&text, key);
    json_write(&text, "}");
    return arena_adopt(arena, &text);
}

static bool
has_any(struct json *params, const char *const *pointers)
{
    for (; *pointers; pointers++)
        if (json_find(params, *pointers))
            return true;
    return false;
}

static unsigned
find_presets(const struct dialect_writer *writer, struct json *params)
{
    const struct {
        enum preset preset;
        const char *const *pointers;
    } rows[] = {
        {PRESET_EFFORT, writer->effort_params},
        {PRESET_TOOL_CHOICE, writer->tool_choice_params},
        {PRESET_SYSTEM, NAMES("/system")},
        {PRESET_CACHE_KEY, NAMES("/prompt_cache_key")},
        {PRESET_CACHE_TIME, NAMES("/prompt_cache_retention", "/prompt_cache_options/ttl")},
        {PRESET_CONTAINER, NAMES("/container/id")},
    };
    struct json *container = json_find(params, "/container");
    unsigned presets = 0;

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (has_any(params, rows[i].pointers))
            presets |= rows[i].preset;
    if (container)
        presets |= container->type == JSON_OBJECT ? PRESET_CONTAINER_OPTIONS : PRESET_CONTAINER;
    return presets;
}

static settle_status
read_params(struct target *target, struct json *params, struct arena *arena, struct buf *error)
{
    const struct dialect_writer *writer = target->writer;
    struct buf text = {0};

    target->has_structured_output = false;
    for (const char *const *pointer = writer->reserved_params; *pointer; pointer++)
        if (json_find(params, *pointer))
            return REJECT(error, "the parameter %s is settle's to set%s", *pointer + 1,
                          str_has(str_of(*pointer), "okens") ? "; give it as the token limit" : "");
    for (const char *const *pointer = writer->structured_output_params; *pointer; pointer++)
        target->has_structured_output |= asks_for_structure(json_find(params, *pointer));
    target->has_server_tools =
        json_find(params, "/mcp_servers") || json_find(params, writer->tools_param);
    target->presets = find_presets(writer, params);
    json_write_compact(&text, params);
    target->params = arena_adopt(arena, &text);
    target->transcript_params = params_for_summary(target, params, false, arena);
    target->prefix_params = params_for_summary(target, params, true, arena);
    return arena->failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

/* Reads the target's parameters again, with a patch merged into them. */
static settle_status
read_merged(struct target *target, struct json *patch, struct arena *arena, struct buf *error)
{
    struct json_tape base_tape = {0}, merged_tape = {0};
    struct json *base, *merged;
    struct buf text = {0};
    settle_status status = json_parse(&base_tape, target->params, &base);

    if (status == SETTLE_OK) {
        json_write(&text, "{");
        json_write_combined(&text, base, patch);
        json_write(&text, "}");
        status = text.failed ? SETTLE_ERR_NOMEM : json_parse(&merged_tape, buf_str(&text), &merged);
    }
    if (status == SETTLE_OK)
        status = read_params(target, merged, arena, error);
    json_tape_fini(&base_tape);
    json_tape_fini(&merged_tape);
    buf_fini(&text);
    return status;
}

settle_status
params_add(struct target *target, settle_str given, struct arena *arena, struct buf *error)
{
    struct json_tape tape = {0};
    struct buf cause = {0};
    struct json *params;
    settle_status status = json_parse_file(&tape, given, &params, &cause);

    if (status == SETTLE_OK && params->type != JSON_OBJECT)
        status = REJECT(error, "the parameters are not a JSON object");
    else if (status == SETTLE_OK)
        status =
            (target->params.size > 0 ? read_merged : read_params)(target, params, arena, error);
    else if (status != SETTLE_ERR_NOMEM)
        status = REJECT(error, "the object of parameters cannot be read: %s", buf_text(&cause));
    json_tape_fini(&tape);
    buf_fini(&cause);
    return status;
}

const char *
asking_find_conflict(const struct target *target)
{
    if (target->asking.effort != SETTLE_EFFORT_UNSET && (target->presets & PRESET_EFFORT))
        return "an effort is set, but the parameters say how much to think too";
    if (target->asking.tool_choice != SETTLE_TOOL_CHOICE_UNSET &&
        (target->presets & PRESET_TOOL_CHOICE))
        return "a tool choice is set, but the parameters have one too";
    return NULL;
}
