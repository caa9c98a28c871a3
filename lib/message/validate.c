#include "message/validate.h"

#include "base/utf8.h"
#include "message/echo.h"
#include "message/repetition.h"
#include "message/seal.h"

#include <assert.h>

static void
check_signal(struct draft *draft)
{
    const struct stop_row *stop = &draft->stop;

    if (stop->is_fault)
        draft_fail(draft, stop->fault, "the server stopped the answer with the reason %s",
                   stop->reason);
    else if (draft->ending == ENDING_NONE)
        draft_fail(draft, SETTLE_FAULT_CUT, "the stream ended before its last frame");
    else if (stop->stop == SETTLE_STOP_NONE)
        draft_fail(draft, SETTLE_FAULT_UNKNOWN_STOP, "the answer ended without a stop reason");
}

/* Takes the one lossless reading of a call's fragments, and shows that in place of them. */
static settle_status
read_echoes(struct draft *draft, struct draft_block *shown, struct arena *arena, settle_str *input)
{
    size_t start = shown->fragments == FRAGMENTS_CUMULATIVE ? shown->last_fragment : 0;
    struct buf reading = {0};
    settle_status status;

    echo_add_reading(&reading, draft->tape, str_after(*input, start));
    *input = arena_adopt(arena, &reading);
    if (input->size == 0)
        return arena->failed ? SETTLE_ERR_NOMEM : SETTLE_ERR_INPUT;
    status = mend_arguments(draft->tape, arena, input);
    if (status == SETTLE_OK) {
        shown = draft_restart(draft, shown);
        draft_append_text(draft, shown, *input);
        draft_close(draft, shown);
    }
    return status;
}

static void
check_call(struct draft *draft, struct draft_block *shown, settle_message *message,
           struct call *call)
{
    settle_status status = call->form == INPUT_JSON
                               ? mend_arguments(draft->tape, &message->arena, &call->input)
                               : SETTLE_OK;

    if (status == SETTLE_ERR_INPUT && shown->fragments != FRAGMENTS_UNWATCHED)
        status = read_echoes(draft, shown, &message->arena, &call->input);
    if (status == SETTLE_ERR_NOMEM)
        draft_fail_memory(draft);
    else if (status == SETTLE_ERR_LIMIT)
        draft_fail_limit(draft, SETTLE_LIMIT_DEPTH);
    else if (!is_usable_name(call->name))
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL, "a tool call has no name");
    else if (status != SETTLE_OK)
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL, "the arguments for %.*s are not a JSON object",
                   STR_ARG(call->name, 100));
}

static void
check_calls(struct draft *draft, settle_message *message)
{
    struct map taken = {0};
    size_t next_shown = 0;

    for (size_t i = 0; i < message->block_count && !draft->has_failed; i++) {
        struct draft_block *shown;

        do
            shown = draft_block_at(draft, next_shown++);
        while (shown->state == DRAFT_RETRACTED);
        if (message->blocks[i].kind == BLOCK_CALL) {
            assert(shown->kind == SETTLE_BLOCK_CALL);
            check_call(draft, shown, message, &message->blocks[i].call);
            mend_call_id(message, &message->blocks[i].call, &taken);
        }
    }
    map_fini(&taken);
}

/* Whether some block of the text is not blank. */
static bool
has_text(const settle_message *message, bool must_be_refusal)
{
    for (size_t i = 0; i < message->block_count; i++) {
        const struct block *block = &message->blocks[i];

        if (block->kind == BLOCK_TEXT && (block->prose.is_refusal || !must_be_refusal) &&
            !block->prose.is_aside && !utf8_is_blank(block->prose.text))
            return true;
    }
    return false;
}

/* A pause after nothing but commentary, even commentary that is left out of the text. */
static bool
is_work_in_progress(const settle_message *message)
{
    for (size_t i = 0; message->stop == SETTLE_STOP_PAUSE && i < message->block_count; i++)
        if (message->blocks[i].kind == BLOCK_TEXT && message->blocks[i].prose.is_aside)
            return true;
    return false;
}

/* Returns whether the message is a piece. */
static bool
check_content(struct draft *draft, settle_message *message)
{
    bool has_calls = message_has(message, BLOCK_CALL), says_something = has_text(message, false);

    if (message->stop == SETTLE_STOP_MAX_TOKENS && message_ends_in_repetition(message)) {
        draft_fail(draft, SETTLE_FAULT_REPETITION,
                   "the answer repeated one phrase until it reached the token limit");
        return false;
    }
    if (message->stop == SETTLE_STOP_PAUSE && draft->continuation.size > 0) {
        check_calls(draft, message);
        if (draft->has_failed)
            return false;
        draft_fail(draft, SETTLE_FAULT_PAUSED, "the server has more of the answer to send");
        return true;
    }
    if (message->stop == SETTLE_STOP_MAX_TOKENS) {
        draft_fail(draft, SETTLE_FAULT_MAX_TOKENS, "the answer reached the token limit %s",
                   has_calls        ? "with a tool call in it"
                   : says_something ? "in its text"
                                    : "before any text");
        return says_something && !has_calls;
    }
    if (has_calls) {
        check_calls(draft, message);
        message->stop = SETTLE_STOP_TOOL_USE;
    } else if (message->stop == SETTLE_STOP_TOOL_USE) {
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL,
                   "the answer stopped for a tool call, but has none");
    } else if (!says_something && !message_has(message, BLOCK_OPAQUE) &&
               message->stop != SETTLE_STOP_SEQUENCE && !is_work_in_progress(message)) {
        draft_fail(draft, SETTLE_FAULT_EMPTY, "the answer has nothing but blanks or thinking");
    } else if (message->stop == SETTLE_STOP_PAUSE) {
        draft_fail(draft, SETTLE_FAULT_PAUSED, "the server paused its own work on the answer");
        return true;
    } else if (has_text(message, true)) {
        message->stop = SETTLE_STOP_REFUSAL;
    }
    return false;
}

struct verdict
draft_validate(struct draft *draft)
{
    struct verdict verdict = {0};

    check_signal(draft);
    if (!draft->has_failed)
        verdict.message = draft_seal(draft);
    if (!verdict.message || draft->has_failed)
        return verdict;
    verdict.message->stop = draft->stop.stop;
    verdict.is_piece =
        check_content(draft, verdict.message) && draft->fault != SETTLE_FAULT_NO_MEMORY;
    if (message_index(verdict.message) != SETTLE_OK) {
        draft->has_failed = verdict.is_piece = false;
        draft_fail_memory(draft);
    }
    return verdict;
}
