/*
 * Codex's transcripts, which it calls rollouts: items of the Responses API, among its own events.
 */
#include "import/source.h"

#include <inttypes.h>

/* Codex also speaks as the user, to describe the machine and the project. */
static bool
is_typed_by_user(struct json *item)
{
    settle_str text = json_body(json_find(item, "/content/0/text"));

    return json_is(json_get(item, "role"), "user") && !str_starts(text, "<environment_context>") &&
           !str_starts(text, "<user_instructions>") && !str_starts(text, "<turn_aborted>") &&
           !str_starts(text, "# AGENTS.md");
}

static void
roll_back(struct source *source, struct importer *importer, int64_t turns, int64_t index)
{
    const struct source_message *messages = BUF_ITEMS(&source->messages, struct source_message);
    size_t count = BUF_COUNT(&source->messages, struct source_message), kept = count;

    if (turns < 0)
        import_fail(importer, SETTLE_ERR_INPUT, "element %" PRId64 " rolls back no number of turns",
                    index);
    while (turns > 0 && kept > 0)
        turns -= is_typed_by_user(messages[--kept].json);
    if (kept < count)
        import_report(importer, "left_out", index,
                      "what was rolled back was left out: %zu of its lines", count - kept);
    source->messages.size = kept * sizeof *messages;
}

static bool
is_wrapped(struct json *line)
{
    return json_get(line, "payload") &&
           json_is_any(json_get(line, "type"), NAMES("session_meta", "response_item"));
}

/* The first versions saved bare items, after a line about the session. */
static bool
is_old_heading(struct json *line)
{
    return json_get(line, "record_type") || (json_get(line, "id") && json_get(line, "timestamp") &&
                                             !json_get(line, "role") && !json_get(line, "type"));
}

static struct json *
item_in(struct json *line)
{
    struct json *payload = json_get(line, "payload");

    if (!payload)
        return is_old_heading(line) ? NULL : line;
    /* A snapshot is a commit of the user's files, and is never sent. */
    return json_is(json_get(line, "type"), "response_item") &&
                   !json_is(json_get(payload, "type"), "ghost_snapshot")
               ? payload
               : NULL;
}

bool
codex_read(struct source *source, struct importer *importer)
{
    struct json *model = NULL;
    int64_t index = 0;
    bool is_transcript = false;

    JSON_EACH (line, source->root)
        is_transcript |= is_wrapped(line) || json_is(json_get(line, "record_type"), "state");
    if (!is_transcript)
        return false;
    source->dialect = SETTLE_DIALECT_OPENAI_RESPONSES;
    JSON_EACH (line, source->root) {
        struct json *type = json_get(line, "type"), *payload = json_get(line, "payload");

        if (item_in(line))
            source_add(source, (struct source_message){item_in(line), index, model, false});
        else if (json_is(type, "session_meta") && !source->system)
            source->system = json_find(payload, "/base_instructions/text");
        else if (json_is(type, "turn_context"))
            model = json_get(payload, "model");
        else if (json_is(type, "compacted"))
            import_report(
                importer, "left_out", index,
                "a summary was left out, since the turns that it stands for are all here");
        else if (json_is(json_get(payload, "type"), "thread_rolled_back"))
            roll_back(source, importer, json_count(json_get(payload, "num_turns")), index);
        index++;
    }
    return true;
}
