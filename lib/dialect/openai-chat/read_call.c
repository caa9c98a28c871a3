/* Which call a fragment belongs to. Servers leave out, repeat and reuse both indexes and ids. */
#include "dialect/openai-chat/chat.h"

#include "message/echo.h"
#include "message/extras.h"
#include "message/free_form.h"

enum { KEY_INDEX, KEY_ID };

/* Far past any real name. Each piece copies all of it, so it must have an end. */
enum { MOST_NAME_BYTES = 1024 };

/* An absent, empty or "null" id, and an empty name, are NULL here. */
struct fragment {
    int64_t index; /* or -1 */
    struct json *id, *name, *arguments;
    bool is_custom; /* Its arguments are a piece of any text. */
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

static bool
has_arguments(const struct fragment *fragment)
{
    return json_has_text(fragment->arguments) || json_has_type(fragment->arguments, JSON_OBJECT);
}

/* Whether a fragment has the call's name, and no id but the call's. */
static bool
names_call(const struct fragment *fragment, const struct draft_block *call)
{
    return json_equals(fragment->name, call->name) &&
           (!fragment->id || call->id.size == 0 || json_equals(fragment->id, call->id));
}

/*
 * Whether a fragment begins arguments for a call that has them already. A placeholder is no second
 * call, whether it comes first or, from a server that gives each call an id, last.
 */
static bool
restarts_arguments(struct draft *draft, struct draft_block *call, const struct fragment *fragment)
{
    settle_str arguments = json_has_type(fragment->arguments, JSON_OBJECT)
                               ? json_raw(fragment->arguments)
                               : str_trim(json_body(fragment->arguments));

    if (!str_starts(arguments, "{") || !draft_input_is_whole(draft, call))
        return false;
    return !names_call(fragment, call) || !(echo_is_placeholder(buf_str(&call->text)) ||
                                            (call->id.size > 0 && echo_is_placeholder(arguments)));
}

static bool
is_unfinished(struct draft *draft, struct draft_block *call)
{
    return call->form == INPUT_JSON && !draft_input_is_whole(draft, call) && call->text.size > 0;
}

static bool
continues_at_index(struct draft *draft, struct draft_block *call, const struct fragment *fragment)
{
    bool has_new_id =
        fragment->name && fragment->id && call->id.size > 0 && !json_equals(fragment->id, call->id);

    if (has_new_id && (call->form != INPUT_JSON || draft_input_is_whole(draft, call) ||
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

/* The call that a fragment which begins another may only be sending again; or NULL. */
static const struct draft_block *
find_original(struct draft *draft, const struct fragment *fragment)
{
    const struct draft_block *call = NULL;

    if (fragment->index >= 0)
        call = draft_lookup(draft, index_key(fragment));
    else if (fragment->id)
        call = draft_lookup(draft, id_key(fragment));
    /* Where every call has the same index, one that brings an id of its own is another. */
    return call && names_call(fragment, call) && (!fragment->id || call->id.size > 0) ? call : NULL;
}

static struct draft_block *
begin_call(struct draft *draft, struct json *entry, const struct fragment *fragment, bool is_whole)
{
    struct chat_state *state = draft->state;

    state->has_unfinished_call |= state->call && is_unfinished(draft, state->call);
    if (state->prose)
        draft_close(draft, state->prose);
    state->prose = NULL;
    state->call = draft_open(draft, SETTLE_BLOCK_CALL, fragment->name);
    if (fragment->is_custom)
        state->call->form = INPUT_FREE_FORM;
    else
        state->call->fragments = FRAGMENTS_CUMULATIVE;
    state->call->original = is_whole ? NULL : find_original(draft, fragment);
    extras_keep(draft, &state->call->own, entry,
                NAMES("index", "id", "type", "function", "custom", "extra_content"));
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

/*
 * Appends a fragment's arguments, and notes whether they start with those of the fragment before.
 * While they do, no shape is learned. From the first that does not, fragments are only appended.
 */
static void
append_arguments(struct draft *draft, struct draft_block *call, const struct fragment *fragment)
{
    size_t start = call->text.size;
    settle_str before;

    if (call->lexer.is_closed && has_arguments(fragment)) {
        draft_touch(draft);
        /* What follows a placeholder is not whole just because the placeholder is. */
        if (echo_is_placeholder(buf_str(&call->text)))
            call->lexer = (struct json_lexer){.at = start};
    }
    draft_append_arguments(draft, call, fragment->arguments);
    if (call->fragments != FRAGMENTS_CUMULATIVE || !has_arguments(fragment))
        return;
    before = str_after(str_prefix(buf_str(&call->text), start), call->last_fragment);
    if (!echo_is_placeholder(before) &&
        !str_equal(str_prefix(str_after(buf_str(&call->text), start), before.size), before)) {
        call->fragments = FRAGMENTS_SEPARATE;
        return;
    }
    call->last_fragment = start;
    draft_touch(draft);
}

static void
append_input(struct draft *draft, struct draft_block *call, const struct fragment *fragment)
{
    if (fragment->is_custom && call->form == INPUT_JSON && call->text.size == 0) {
        draft_touch(draft);
        call->form = INPUT_FREE_FORM;
        call->fragments = FRAGMENTS_UNWATCHED;
    }
    if (call->form == INPUT_JSON && !fragment->is_custom)
        append_arguments(draft, call, fragment);
    else if (call->form == INPUT_JSON)
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL,
                   "a call has both arguments and a custom input");
    else if (fragment->arguments && !json_has_type(fragment->arguments, JSON_STRING))
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL, "the input of a custom tool is not a string");
    else
        free_form_append(draft, call, fragment->arguments);
}

/* Some gateways give each entry both members, and leave one of them empty. */
static bool
is_filled(struct json *custom)
{
    return json_has_text(json_get(custom, "name")) || json_has_text(json_get(custom, "input"));
}

void
chat_read_call(struct draft *draft, struct json *entry, struct json *function, bool is_whole)
{
    struct json *custom = json_get(entry, "custom");
    bool is_custom = custom && is_filled(custom);
    struct json *id = json_get(entry, "id"),
                *name = json_get(is_custom ? custom : function, "name");
    struct json *extra = json_get(entry, "extra_content");
    struct fragment fragment = {
        .index = json_count(json_get(entry, "index")),
        .id = chat_is_given(id) ? id : NULL,
        .name = json_has_text(name) ? name : NULL,
        .arguments = is_custom ? json_get(custom, "input") : json_get(function, "arguments"),
        .is_custom = is_custom,
    };
    struct draft_block *call;

    if (is_empty(&fragment) && !extra)
        return;
    call = is_whole ? NULL : find_call(draft, &fragment);
    if (!call)
        call = begin_call(draft, entry, &fragment, is_whole);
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
    append_input(draft, call, &fragment);
}
