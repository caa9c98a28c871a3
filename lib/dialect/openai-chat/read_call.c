/* Which call a fragment belongs to. Servers leave out, repeat and reuse both indexes and ids. */
#include "dialect/openai-chat/chat.h"

#include "message/extras.h"

enum { KEY_INDEX, KEY_ID };

/* Far past any real name. Each piece copies all of it, so it must have an end. */
enum { MOST_NAME_BYTES = 1024 };

/* An absent, empty or "null" id, and an empty name, are NULL here. */
struct fragment {
    int64_t index; /* or -1 */
    struct json *id, *name, *arguments;
};

static struct draft_key
id_key(const struct fragment *fragment)
{
    return (struct draft_key){KEY_ID, draft_key_of(fragment->id), 0};
}

static struct draft_key
index_key(const struct fragment *fragment)
{
    return (struct draft_key){KEY_INDEX, fragment->index, 0};
}

static bool
is_empty(const struct fragment *fragment)
{
    return !fragment->id && !fragment->name && !json_has_text(fragment->arguments) &&
           !json_first(fragment->arguments, JSON_OBJECT);
}

/* The very same call again is no second call, or its tool would run twice. */
static bool
restarts_arguments(struct draft *draft, struct draft_block *call, const struct fragment *fragment)
{
    return (json_has_type(fragment->arguments, JSON_OBJECT) ||
            str_starts(str_trim(json_body(fragment->arguments)), "{")) &&
           draft_input_is_whole(draft, call) &&
           !(json_equals(fragment->id, call->id) && json_equals(fragment->name, call->name) &&
             json_equals(fragment->arguments, buf_str(&call->text)));
}

static bool
is_unfinished(struct draft *draft, struct draft_block *call)
{
    return !draft_input_is_whole(draft, call) && call->text.size > 0;
}

static bool
continues_at_index(struct draft *draft, struct draft_block *call, const struct fragment *fragment)
{
    bool has_new_id =
        fragment->name && fragment->id && call->id.size > 0 && !json_equals(fragment->id, call->id);

    if (has_new_id && (draft_input_is_whole(draft, call) ||
                       (call->name.size > 0 && !json_equals(fragment->name, call->name))))
        return false;
    return !fragment->name || !restarts_arguments(draft, call, fragment);
}

/* NULL if the fragment begins a call. */
static struct draft_block *
find_call(struct draft *draft, const struct fragment *fragment)
{
    struct chat_state *state = draft->state;
    struct draft_block *at_index =
        fragment->index >= 0 ? draft_lookup(draft, index_key(fragment)) : NULL;
    struct draft_block *with_id = fragment->id ? draft_lookup(draft, id_key(fragment)) : NULL;

    if (with_id && !(at_index && json_equals(fragment->id, at_index->id))) {
        if (fragment->name &&
            ((fragment->index >= 0 && !at_index) || restarts_arguments(draft, with_id, fragment)))
            return NULL;
        return with_id;
    }
    if (at_index)
        return continues_at_index(draft, at_index, fragment) ? at_index : NULL;
    if (fragment->index >= 0 || !state->call)
        return NULL;
    if (fragment->name)
        return !fragment->id && is_unfinished(draft, state->call) ? state->call : NULL;
    if (state->has_unfinished_call)
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL, "a fragment could belong to several calls");
    return state->call;
}

static struct draft_block *
begin_call(struct draft *draft, struct json *entry, const struct fragment *fragment)
{
    struct chat_state *state = draft->state;

    state->has_unfinished_call |= state->call && is_unfinished(draft, state->call);
    if (state->prose)
        draft_close(draft, state->prose);
    state->prose = NULL;
    state->call = draft_open(draft, SETTLE_BLOCK_CALL, fragment->name);
    extras_keep(draft, &state->call->own, entry,
                NAMES("index", "id", "type", "function", "extra_content"));
    if (fragment->index >= 0)
        draft_bind(draft, index_key(fragment), state->call);
    return state->call;
}

static void
extend_name(struct draft *draft, struct draft_block *call, struct json *name)
{
    struct buf joined = {0};

    if (call->name.size > MOST_NAME_BYTES) {
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL, "a tool's name is past %d bytes",
                   MOST_NAME_BYTES);
        return;
    }
    buf_add(&joined, call->name);
    json_add_decoded(&joined, name);
    call->name = draft_adopt(draft, &joined);
}

void
chat_read_call(struct draft *draft, struct json *entry, struct json *function, bool is_whole)
{
    struct json *id = json_get(entry, "id"), *name = json_get(function, "name");
    struct json *extra = json_get(entry, "extra_content");
    struct fragment fragment = {
        .index = json_count(json_get(entry, "index")),
        .id = chat_is_given(id) ? id : NULL,
        .name = json_has_text(name) ? name : NULL,
        .arguments = json_get(function, "arguments"),
    };
    struct draft_block *call;

    if (json_first(json_get(entry, "custom"), JSON_OBJECT))
        draft_fail(draft, SETTLE_FAULT_WRONG_FORMAT,
                   "a custom tool was called, and only functions are supported");
    if (is_empty(&fragment) && !extra)
        return;
    call = is_whole ? NULL : find_call(draft, &fragment);
    if (!call)
        call = begin_call(draft, entry, &fragment);
    else if (fragment.name && !json_equals(name, call->name))
        extend_name(draft, call, name);
    if (fragment.id && call->id.size == 0) {
        call->id = draft_copy(draft, id);
        draft_bind(draft, id_key(&fragment), call);
    }
    if (extra) {
        draft_touch(draft);
        extras_assign(draft, &call->wrapper, "extra_content", extra);
        call->flags |= DRAFT_SIGNED;
    }
    draft_append_arguments(draft, call, fragment.arguments);
}
