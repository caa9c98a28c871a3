#include "message/seal.h"

#include "message/echo.h"
#include "message/extras.h"
#include "message/free_form.h"
#include "json/text.h"
#include "json/write.h"

#include <stdlib.h>

settle_status
mend_arguments(struct json_tape *tape, struct arena *arena, settle_str *arguments)
{
    settle_str trimmed = str_trim(*arguments);
    struct buf mended = {0};
    struct json *root;
    settle_status status;

    if (trimmed.size == 0 || str_is(trimmed, "null")) {
        *arguments = STR("{}");
        return SETTLE_OK;
    }
    status = json_parse(tape, *arguments, &root);
    if (status != SETTLE_OK)
        return status;
    if (root->type != JSON_OBJECT)
        return SETTLE_ERR_INPUT;
    if (!json_is_ascii(root)) {
        json_add_mended(&mended, *arguments);
        *arguments = arena_adopt(arena, &mended);
    }
    return arena->failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

bool
is_usable_name(settle_str name)
{
    return name.size > 0 && !memchr(name.data, '\0', name.size);
}

void
mend_call_id(settle_message *message, struct call *call, struct map *taken)
{
    if (call->id.size == 0)
        call->has_local_id = true;
    while (!message->arena.failed &&
           (!is_usable_name(call->id) || map_get(taken, call->id) != MAP_NONE))
        message_rename_call(message, call, str_hash(call->name, taken->count));
    map_set(taken, call->id, 0);
    message->arena.failed |= taken->failed;
}

static bool
is_empty(const struct draft_block *block)
{
    if (block->text.size > 0 || (block->flags & DRAFT_SIGNED))
        return false;
    if (block->kind == SETTLE_BLOCK_THINKING)
        return block->id.size == 0 && extras_are_empty(&block->own) &&
               extras_are_empty(&block->wrapper);
    return block->kind == SETTLE_BLOCK_TEXT;
}

/* The very same call again is no second call, or its tool would run twice. */
static bool
is_sent_again(const struct draft_block *block)
{
    return block->original && echo_is_same(buf_str(&block->original->text), buf_str(&block->text));
}

static int
by_rank(const void *left, const void *right)
{
    const struct draft_block *a = *(struct draft_block *const *)left,
                             *b = *(struct draft_block *const *)right;

    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->number > b->number) - (a->number < b->number);
}

/* The neutral view of a block that has none is its own JSON. */
static settle_str
release_other(struct draft_block *from, settle_str input, struct arena *arena)
{
    struct buf *json = extras_gather(&from->own);

    if (from->has_input)
        JSON_WRITE(json, "'input':%r", input);
    json_write(json, "}");
    return arena_adopt(arena, json);
}

static enum server_step
server_step_of(const struct draft_block *block)
{
    if (block->flags & DRAFT_SERVER_CALL)
        return SERVER_STEP_CALL;
    return block->flags & DRAFT_SERVER_RESULT ? SERVER_STEP_RESULT : SERVER_STEP_NONE;
}

static settle_str
input_of(const struct draft *draft, const struct draft_block *call, settle_str json,
         struct arena *arena)
{
    struct buf text = {0};

    if (call->form == INPUT_JSON)
        return json;
    free_form_add_input(&text, draft, json);
    return arena_adopt(arena, &text);
}

static struct block
release_block(const struct draft *draft, struct draft_block *from, settle_str text,
              struct arena *arena)
{
    settle_str id = arena_copy(arena, from->id),
               name = arena_copy(arena, draft_shown_name(draft, from));
    struct block block = {.form = from->flags & DRAFT_FORM_BITS,
                          .is_signed = from->flags & DRAFT_SIGNED,
                          .is_joined = from->flags & DRAFT_JOINED,
                          .members = STR(""),
                          .wrapper = arena_adopt(arena, extras_gather(&from->wrapper))};

    if (from->kind == SETTLE_BLOCK_OTHER) {
        block.kind = BLOCK_OPAQUE;
        block.opaque =
            (struct opaque){name, release_other(from, text, arena), server_step_of(from), id};
        return block;
    }
    if (from->kind == SETTLE_BLOCK_CALL) {
        block.kind = BLOCK_CALL;
        block.call = (struct call){.id = id,
                                   .name = name,
                                   .input = input_of(draft, from, text, arena),
                                   .form = from->form};
    } else {
        block.kind = from->kind == SETTLE_BLOCK_TEXT ? BLOCK_TEXT : BLOCK_THINKING;
        block.prose = (struct prose){.text = text,
                                     .item_id = id,
                                     .is_refusal = from->flags & DRAFT_REFUSAL,
                                     .is_commentary = from->flags & DRAFT_COMMENTARY};
        block.prose.is_aside = block.prose.is_commentary && draft->is_structured;
    }
    block.members = arena_adopt(arena, extras_gather(&from->own));
    return block;
}

static void
move_block(struct draft *draft, struct draft_block *from, settle_message *message)
{
    struct arena *arena = &message->arena;
    settle_str text = from->moved_text = arena_try_adopt(arena, &from->text);
    settle_status status = from->has_input ? mend_arguments(draft->tape, arena, &text) : SETTLE_OK;

    if (status == SETTLE_OK) {
        message_add(message, release_block(draft, from, text, arena));
    } else if (status == SETTLE_ERR_NOMEM) {
        draft_fail_memory(draft);
    } else {
        /* Only a cut leaves a server's own call unfinished, and then it never ran. */
        if (draft->stop.stop != SETTLE_STOP_MAX_TOKENS)
            draft_fail(draft, SETTLE_FAULT_INVALID_CALL,
                       "the input of a server's tool is not JSON");
        draft_retract(draft, from);
    }
}

settle_message *
draft_seal(struct draft *draft)
{
    size_t count = draft_block_count(draft);
    settle_message *message;

    for (size_t i = 0; i < count; i++) {
        draft_close(draft, draft_block_at(draft, i));
        if (is_empty(draft_block_at(draft, i)) || is_sent_again(draft_block_at(draft, i)))
            draft_retract(draft, draft_block_at(draft, i));
    }
    message = draft->has_failed ? NULL : message_new(SETTLE_ROLE_ASSISTANT);
    if (!message) {
        draft_fail_memory(draft);
        return NULL;
    }
    if (count > 1)
        qsort(draft->blocks.data, count, sizeof(void *), by_rank);
    arena_expect(&message->arena, DRAFT_USUAL_BYTES);
    message_reserve(message, count);
    for (size_t i = 0; i < count; i++)
        if (draft_block_at(draft, i)->state != DRAFT_RETRACTED)
            move_block(draft, draft_block_at(draft, i), message);
    message->members = arena_adopt(&message->arena, extras_gather(&draft->extras));
    if (is_usable_name(draft->model))
        message->origin.model = arena_copy(&message->arena, draft->model);
    if (message->arena.failed)
        draft_fail_memory(draft);
    return message;
}
