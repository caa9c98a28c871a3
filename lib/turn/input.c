/* What a turn starts from: the conversation, and the caller's input. */
#include "turn/turn.h"

#include "base/utf8.h"
#include "message/media.h"
#include "plan/body.h"

/* Adds a block that takes over `text`. A failure leaves the prompt as it was. */
static settle_status
add_block(settle_turn *turn, settle_str bytes, const char *media_type)
{
    settle_message *prompt =
        turn->prompt ? turn->prompt : (turn->prompt = message_new(SETTLE_ROLE_USER));
    size_t count = prompt ? prompt->block_count : 0;

    if (!prompt)
        return SETTLE_ERR_NOMEM;
    if (media_type)
        message_add_media(prompt,
                          media_copy(&prompt->arena, &(struct media){MEDIA_IMAGE, MEDIA_BYTES,
                                                                     str_of(media_type), bytes}));
    else
        message_add_text(prompt, bytes);
    if (!prompt->arena.failed)
        return SETTLE_OK;
    prompt->block_count = count;
    prompt->arena.failed = false;
    return SETTLE_ERR_NOMEM;
}

static bool
takes_input(const settle_turn *turn)
{
    return turn->state == TURN_NEW && !turn->only_compacts && !atomic_load(&turn->runner);
}

static bool
has_prompt(const settle_turn *turn)
{
    return turn->prompt && turn->prompt->block_count > 0;
}

settle_status
settle_turn_add_text(settle_turn *turn, const char *text, size_t size)
{
    if (!takes_input(turn) ||
        (utf8_is_blank((settle_str){text, size}) && utf8_is_valid((settle_str){text, size})))
        return SETTLE_ERR_USAGE;
    return add_block(turn, (settle_str){text, size}, NULL);
}

settle_status
settle_turn_add_image(settle_turn *turn, const void *bytes, size_t size)
{
    const char *media_type = image_type_of((settle_str){bytes, size});

    if (!takes_input(turn) || !media_type)
        return takes_input(turn) ? SETTLE_ERR_INPUT : SETTLE_ERR_USAGE;
    return add_block(turn, (settle_str){bytes, size}, media_type);
}

settle_status
settle_turn_compact(settle_turn *turn)
{
    if (!takes_input(turn) || has_prompt(turn))
        return SETTLE_ERR_USAGE;
    turn->only_compacts = true;
    return SETTLE_OK;
}

settle_status
turn_load(settle_turn *turn)
{
    settle_status status = history_load(turn->history, turn->write.conversation, HISTORY_NEEDED,
                                        &turn->chain, &turn->write.base);

    if (status != SETTLE_OK)
        chain_fini(&turn->chain);
    turn->first_new = turn->chain.count;
    return status;
}

static settle_status
add_setup(settle_turn *turn)
{
    struct setup stored = setup_of(chain_last(&turn->chain, SETTLE_ROLE_SYSTEM));
    struct setup wanted = config_setup(turn->config, stored);

    return setup_equal(&stored, &wanted) ? SETTLE_OK
                                         : chain_add(&turn->chain, setup_record(&wanted));
}

static settle_status
check_resumable(settle_turn *turn, const char **problem)
{
    const settle_message *last = chain_last_dialogue(&turn->chain);
    settle_message *open;
    settle_status status = chain_open_calls(&turn->chain, &open);

    if (status != SETTLE_OK)
        return status;
    if (open->block_count > 0)
        *problem =
            arena_printf(&turn->arena,
                         "the call %s to %s waits for its result: hand one in, or give a prompt",
                         open->blocks[0].call.id.data, open->blocks[0].call.name.data)
                .data;
    else if (!last || last->role == SETTLE_ROLE_ASSISTANT)
        *problem = "there is nothing to send: give a prompt";
    settle_message_free(open);
    return *problem ? SETTLE_ERR_USAGE : SETTLE_OK;
}

settle_status
turn_add_input(settle_turn *turn, bool is_export, const char **problem)
{
    settle_status status = has_prompt(turn) || is_export ? chain_close_calls(&turn->chain)
                                                         : check_resumable(turn, problem);

    if (status == SETTLE_OK)
        status = add_setup(turn);
    if (status != SETTLE_OK || !has_prompt(turn))
        return status;
    if (message_index(turn->prompt) == SETTLE_OK)
        turn->write.prompt = settle_message_text(turn->prompt);
    status = chain_add(&turn->chain, turn->prompt);
    turn->prompt = NULL;
    if (status != SETTLE_OK)
        turn->write.prompt = STR("");
    return status;
}

static settle_status
load_for_export(settle_history *history, void *turn)
{
    (void)history;
    return turn_load(turn);
}

static settle_status
write_export(settle_turn *turn, struct buf *body, const char **problem)
{
    const struct model *model = config_model(turn->config, 0);
    struct target target = model->target;
    struct plan plan = {.target = &target};
    settle_status status = turn_add_input(turn, true, problem);

    /* Without a URL the question is about the model, on whichever server it answered. */
    if (!model->has_own_url)
        target.origin.server = STR("");
    if (status == SETTLE_OK)
        status = plan_make(&plan, &turn->chain);
    if (status == SETTLE_OK && plan.count == 0) {
        *problem = "the conversation has no messages";
        status = SETTLE_ERR_USAGE;
    }
    if (status == SETTLE_OK)
        status = body_write(body, &plan, target.params, target.max_tokens);
    plan_fini(&plan);
    return status;
}

settle_status
settle_turn_export(settle_turn *turn, char **body, size_t *size)
{
    const char *problem = NO_MODEL;
    settle_status status = SETTLE_ERR_USAGE;

    *body = NULL;
    *size = 0;
    if (!takes_input(turn))
        return SETTLE_ERR_USAGE;
    if (config_model_count(turn->config) > 0) {
        status = history_patiently(turn->history, load_for_export, turn);
        problem = status == SETTLE_OK ? NULL : settle_history_error(turn->history);
    }
    if (status == SETTLE_OK)
        status = write_export(turn, &turn->body, &problem);
    if (status == SETTLE_OK)
        status = buf_release(&turn->body, body, size);
    if (status != SETTLE_OK)
        turn_set_fault(turn, status, problem);
    turn_enter(turn, TURN_DONE);
    return status;
}
