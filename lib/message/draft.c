#include "message/draft.h"

#include "message/extras.h"
#include "message/free_form.h"
#include "json/preview.h"
#include "json/text.h"

#include <inttypes.h>

/* What an entry of the index counts for against the limit on content. */
enum { BINDING_BYTES = 128 };

/* Few answers have more entries than this. */
enum { UNHASHED_BINDINGS = 64 };

struct binding {
    struct draft_key key;
    void *value;
};

void
draft_init(struct draft *draft, const struct limits *limits, struct json_tape *tape)
{
    *draft = (struct draft){.limits = limits,
                            .tape = tape,
                            .model = STR(""),
                            .iterations = USAGE_UNREPORTED,
                            .context_tokens = SETTLE_UNREPORTED,
                            .continuation = STR("")};
    draft->sink.content_room = (size_t)limits->of[SETTLE_LIMIT_CONTENT_BYTES];
    draft->spare.state = DRAFT_RETRACTED;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        draft->counters[i] = SETTLE_UNREPORTED;
    arena_expect(&draft->arena, DRAFT_USUAL_BYTES);
    draft->state = draft_alloc(draft, DRAFT_STATE_BYTES);
}

static void
block_fini(struct draft_block *block)
{
    buf_fini(&block->text);
    extras_fini(&block->own);
    extras_fini(&block->wrapper);
    json_preview_free(block->preview);
}

void
draft_fini(struct draft *draft)
{
    for (size_t i = 0; i < draft_block_count(draft); i++)
        block_fini(draft_block_at(draft, i));
    block_fini(&draft->spare);
    buf_fini(&draft->blocks);
    map_fini(&draft->keys);
    buf_fini(&draft->bindings);
    extras_fini(&draft->extras);
    arena_fini(&draft->arena);
}

void
draft_fail_memory(struct draft *draft)
{
    if (draft->has_failed)
        return;
    draft->has_failed = true;
    draft->fault = SETTLE_FAULT_NO_MEMORY;
    draft->fault_text = str_of(settle_status_text(SETTLE_ERR_NOMEM));
}

void
draft_fail(struct draft *draft, settle_fault_kind kind, const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;

    if (draft->has_failed)
        return;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    draft->fault = kind;
    draft->fault_text = arena_adopt(&draft->arena, &text);
    if (draft->arena.failed)
        draft_fail_memory(draft);
    draft->has_failed = true;
}

void
draft_fail_limit(struct draft *draft, settle_limit limit)
{
    draft_fail(draft, SETTLE_FAULT_TOO_LARGE, "the response is past the limit of %" PRId64 " %s",
               draft->limits->of[limit], limit_unit(limit));
}

static void
charge(struct draft *draft, size_t size, bool has_failed)
{
    if (has_failed)
        draft_fail_memory(draft);
    else if (size > draft->sink.content_room)
        draft_fail_limit(draft, SETTLE_LIMIT_CONTENT_BYTES);
    else
        draft->sink.content_room -= size;
}

void
draft_charge(struct draft *draft, const struct buf *grown, size_t size_before)
{
    charge(draft, grown->size - size_before, grown->failed);
}

void *
draft_alloc(struct draft *draft, size_t size)
{
    void *memory = arena_alloc(&draft->arena, size);

    draft_touch(draft);
    if (!memory) {
        draft_fail_memory(draft);
        return NULL;
    }
    return memset(memory, 0, size);
}

settle_str
draft_copy(struct draft *draft, struct json *string)
{
    settle_str copy = json_copy_decoded(&draft->arena, string);

    draft_touch(draft);
    charge(draft, copy.size, draft->arena.failed);
    return copy;
}

settle_str
draft_adopt(struct draft *draft, struct buf *text)
{
    settle_str adopted = arena_adopt(&draft->arena, text);

    draft_touch(draft);
    charge(draft, adopted.size, draft->arena.failed);
    return adopted;
}

static settle_str
text_of(const struct draft_block *block)
{
    return block->moved_text.size > 0 ? block->moved_text : buf_str(&block->text);
}

static settle_event
event_for(settle_event_kind kind, struct draft_block *block, settle_str text)
{
    return (settle_event){.kind = kind,
                          .block_kind = block->kind,
                          .block = block->number,
                          .text = text,
                          .internal = block,
                          .is_commentary = block->flags & DRAFT_COMMENTARY};
}

static void
emit(struct draft *draft, settle_event_kind kind, struct draft_block *block, settle_str text)
{
    settle_event event = event_for(kind, block, text);

    if (draft->sink.on_event)
        draft->sink.on_event(&event, draft->sink.user);
}

settle_str
draft_shown_name(const struct draft *draft, const struct draft_block *block)
{
    return block->kind == SETTLE_BLOCK_CALL ? aliases_own_name(draft->aliases, block->name)
                                            : block->name;
}

struct draft_block *
draft_open_named(struct draft *draft, settle_block_kind kind, settle_str name)
{
    struct draft_block *block = draft_alloc(draft, sizeof *block);

    if ((int64_t)draft_block_count(draft) >= draft->limits->of[SETTLE_LIMIT_BLOCKS])
        draft_fail_limit(draft, SETTLE_LIMIT_BLOCKS);
    if (!buf_reserve(&draft->blocks, sizeof(void *)))
        draft_fail_memory(draft);
    if (!block || draft->has_failed)
        return &draft->spare;
    BUF_APPEND(&draft->blocks, void *, block);
    block->kind = kind;
    block->number = ++draft->last_number;
    block->rank = 2 * (int64_t)block->number;
    block->id = STR("");
    block->name = name;
    if (kind == SETTLE_BLOCK_OTHER)
        buf_add_char(&block->own.members, '{'); /* they become its text, without a copy */
    emit(draft, SETTLE_EVENT_BLOCK_START, block, draft_shown_name(draft, block));
    return block;
}

struct draft_block *
draft_open(struct draft *draft, settle_block_kind kind, struct json *name)
{
    return draft_open_named(draft, kind, draft_copy(draft, name));
}

static bool
takes_text(struct draft *draft, const struct draft_block *block)
{
    if (block->state != DRAFT_OPEN)
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "content arrived for a block that had ended");
    return !draft->has_failed;
}

static void
report_growth(struct draft *draft, struct draft_block *block, size_t size_before)
{
    draft_charge(draft, &block->text, size_before);
    if (draft->has_failed)
        block->text.size = size_before; /* a retraction carries only what was shown */
    else if (block->text.size > size_before)
        emit(draft, SETTLE_EVENT_DELTA, block, str_after(buf_str(&block->text), size_before));
}

/* Joins the surrogate that ended the last delta with the start of `body`, or gives up on it. */
static settle_str
resolve_surrogate(struct draft *draft, struct draft_block *block, settle_str body)
{
    int32_t low = json_code_unit(body.data, body.data + body.size);
    char bytes[4];

    if (block->high_surrogate == 0)
        return body;
    if (is_low_surrogate(low)) {
        buf_add(
            &block->text,
            str_between(bytes, utf8_encode(bytes, join_surrogates(block->high_surrogate, low))));
        body = str_after(body, JSON_ESCAPE_SIZE);
    } else {
        buf_add(&block->text, STR(UTF8_REPLACEMENT));
    }
    block->high_surrogate = 0;
    draft_touch(draft);
    return body;
}

void
draft_append(struct draft *draft, struct draft_block *block, struct json *string)
{
    size_t size_before = block->text.size;
    settle_str rest;

    if (!json_has_text(string) || !takes_text(draft, block))
        return;
    if (draft->effect.payload)
        draft_touch(draft);
    draft->effect.payload = string;
    draft->effect.text = &block->text;
    draft->effect.delta = event_for(SETTLE_EVENT_DELTA, block, STR(""));

    /* Not json_body(): passing the string on is not looking at it. */
    rest = resolve_surrogate(draft, block, (settle_str){string->at + 1, string->size - 2});
    rest = json_decode(draft->tape->scans, &block->text, rest, JSON_MORE_FOLLOWS);
    if (rest.size > 0) {
        block->high_surrogate = MAX(json_code_unit(rest.data, rest.data + rest.size), 0);
        draft_touch(draft);
    }
    report_growth(draft, block, size_before);
}

void
draft_append_text(struct draft *draft, struct draft_block *block, settle_str text)
{
    size_t size_before = block->text.size;

    draft_touch(draft);
    if (!takes_text(draft, block))
        return;
    resolve_surrogate(draft, block, STR(""));
    buf_add(&block->text, text);
    report_growth(draft, block, size_before);
}

void
draft_append_arguments(struct draft *draft, struct draft_block *block, struct json *value)
{
    struct buf mended = {0};

    if (!value || value->type == JSON_STRING) {
        draft_append(draft, block, value);
        return;
    }
    json_add_raw(&mended, value);
    charge(draft, 0, mended.failed);
    draft_append_text(draft, block, buf_str(&mended));
    buf_fini(&mended);
}

struct draft_block *
draft_restart(struct draft *draft, struct draft_block *block)
{
    struct draft_block *fresh;

    draft_retract(draft, block);
    fresh = draft_open_named(draft, block->kind, block->name);
    fresh->flags = block->flags;
    fresh->form = block->form;
    fresh->rank = block->rank;
    fresh->id = block->id;
    return fresh;
}

struct draft_block *
draft_replace_text(struct draft *draft, struct draft_block *block, settle_str whole)
{
    block->high_surrogate = 0;
    if (!str_equal(str_prefix(whole, block->text.size), buf_str(&block->text)) &&
        !draft->has_failed)
        block = draft_restart(draft, block);
    draft_append_text(draft, block, str_after(whole, block->text.size));
    return block;
}

struct draft_block *
draft_replace(struct draft *draft, struct draft_block *block, struct json *string)
{
    struct buf whole = {0};

    block->high_surrogate = 0;
    draft_touch(draft);
    if (json_equals(string, buf_str(&block->text)))
        return block;
    json_decode(draft->tape->scans, &whole, json_body(string), JSON_WHOLE);
    charge(draft, 0, whole.failed);
    block = draft_replace_text(draft, block, buf_str(&whole));
    buf_fini(&whole);
    return block;
}

bool
draft_input_is_whole(struct draft *draft, struct draft_block *block)
{
    draft_touch(draft); /* the answer may differ the next time that the same bytes come */
    return json_is_closed(&block->lexer, buf_str(&block->text));
}

void
draft_close(struct draft *draft, struct draft_block *block)
{
    if (block->state != DRAFT_OPEN)
        return;
    if (block->form != INPUT_JSON)
        draft_append_text(draft, block, free_form_ending(block));
    else
        draft_append_text(draft, block, block->text.size == 0 ? block->whole_input : STR(""));
    if (draft->has_failed)
        return;
    block->state = DRAFT_CLOSED;
    emit(draft, SETTLE_EVENT_BLOCK_END, block, STR(""));
}

void
draft_retract(struct draft *draft, struct draft_block *block)
{
    if (block->state == DRAFT_RETRACTED)
        return;
    draft_touch(draft);
    block->state = DRAFT_RETRACTED;
    emit(draft, SETTLE_EVENT_RETRACT, block, text_of(block));
}

void
draft_retract_all(struct draft *draft)
{
    for (size_t i = draft_block_count(draft); i-- > 0;)
        draft_retract(draft, draft_block_at(draft, i));
}

size_t
draft_written_size(const struct draft *draft)
{
    size_t size = 0;

    for (size_t i = 0; i < draft_block_count(draft); i++)
        size += text_of(draft_block_at(draft, i)).size;
    return size;
}

void
draft_keep_only_text(struct draft *draft, settle_message *into)
{
    for (size_t i = draft_block_count(draft); i-- > 0;) {
        struct draft_block *block = draft_block_at(draft, i);

        if (block->kind != SETTLE_BLOCK_TEXT || utf8_is_blank(text_of(block)))
            draft_retract(draft, block);
    }
    for (size_t i = 0; into && i < draft_block_count(draft); i++) {
        const struct draft_block *block = draft_block_at(draft, i);
        struct block *copy =
            block->state != DRAFT_RETRACTED ? message_add_text(into, text_of(block)) : NULL;

        if (copy)
            copy->prose.is_commentary = block->flags & DRAFT_COMMENTARY;
    }
}

static settle_str
bytes_of(const struct draft_key *key)
{
    return (settle_str){(const char *)key, sizeof *key};
}

static bool
is_same_key(struct draft_key a, struct draft_key b)
{
    return a.major == b.major && a.space == b.space && a.minor == b.minor;
}

/*
 * A frame nearly always means one of the latest, so those are compared, and only the rest hashed.
 */
static struct binding *
find_binding(const struct draft *draft, struct draft_key key)
{
    struct binding *bindings = BUF_ITEMS(&draft->bindings, struct binding);
    size_t index = BUF_COUNT(&draft->bindings, struct binding);

    while (index-- > draft->keys.count)
        if (is_same_key(bindings[index].key, key))
            return &bindings[index];
    index = draft->keys.count > 0 ? map_get(&draft->keys, bytes_of(&key)) : MAP_NONE;
    return index == MAP_NONE ? NULL : &bindings[index];
}

void
draft_bind(struct draft *draft, struct draft_key key, void *value)
{
    struct binding *known = find_binding(draft, key), fresh = {key, value};
    size_t hashed = draft->keys.count;

    if (draft->has_failed || (known ? known->value : NULL) == value)
        return;
    draft_touch(draft);
    if (known)
        known->value = value;
    else
        BUF_APPEND(&draft->bindings, struct binding, fresh);
    if (BUF_COUNT(&draft->bindings, struct binding) > hashed + UNHASHED_BINDINGS)
        map_set(&draft->keys, bytes_of(&BUF_ITEMS(&draft->bindings, struct binding)[hashed].key),
                hashed);
    charge(draft, BINDING_BYTES, draft->keys.failed || draft->bindings.failed);
}

void *
draft_lookup(const struct draft *draft, struct draft_key key)
{
    const struct binding *binding = find_binding(draft, key);

    return binding ? binding->value : NULL;
}

int64_t
draft_key_of(struct json *string)
{
    return str_key(json_body(string));
}

settle_status
settle_event_preview(const settle_event *event, const settle_preview **out)
{
    struct draft_block *block = event->internal;

    *out = NULL;
    if (!block || block->kind != SETTLE_BLOCK_CALL)
        return SETTLE_ERR_USAGE;
    return json_preview_update(&block->preview, text_of(block), out);
}
