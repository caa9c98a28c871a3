/* Storing the outcome of a stream that the caller ran, without a turn. */
#include "base/utf8.h"
#include "history/history.h"
#include "message/seal.h"
#include "recovery/decide.h"
#include "stream/stream.h"

struct outcome {
    settle_history *history;
    struct history_write write;
    settle_message *answer;
    struct chain tail; /* what was read, then the closing results and the prompt */
    settle_message *records[3];
};

static settle_status
add_prompt(struct chain *chain, settle_str text)
{
    settle_message *prompt = message_new(SETTLE_ROLE_USER);
    settle_status status = chain_close_calls(chain);

    if (prompt)
        message_add_text(prompt, text);
    return chain_add(chain, prompt) == SETTLE_OK ? status : SETTLE_ERR_NOMEM;
}

static settle_status
check_awaits_answer(settle_history *history, const struct chain *tail)
{
    const settle_message *last = chain_last_dialogue(tail);
    settle_message *open;
    settle_status status = chain_open_calls(tail, &open);

    if (open && (open->block_count > 0 || !last || last->role == SETTLE_ROLE_ASSISTANT))
        status = history_fail(history, SETTLE_ERR_USAGE,
                              "the answer needs a prompt, or a result for each open call");
    settle_message_free(open);
    return status;
}

static settle_status
list_records(struct history_write *write, struct chain *tail, void *context)
{
    struct outcome *outcome = context;
    size_t read = tail->count;
    settle_status status = write->prompt.size > 0 ? add_prompt(tail, write->prompt)
                                                  : check_awaits_answer(outcome->history, tail);

    while (read < tail->count)
        write->records[write->record_count++] = tail->records[read++];
    write->records[write->record_count++] = outcome->answer;
    return status;
}

static settle_status
try_commit(settle_history *history, void *write)
{
    return history_commit(history, write);
}

static settle_status
try_journal(settle_history *history, void *write)
{
    return history_journal(history, write);
}

static settle_attempt
attempt_of(const settle_stream *stream)
{
    return (settle_attempt){
        .number = 1,
        .dialect = settle_stream_dialect(stream),
        .model = is_usable_name(stream->draft.model) ? stream->draft.model.data : "",
        .request_id = stream->request_id,
        .fault = settle_stream_fault(stream),
        .decision = settle_stream_decision(stream),
        .usage = stream->usage,
        .prompt = STR(""),
        .duration_ms = SETTLE_UNREPORTED,
        .first_content_ms = SETTLE_UNREPORTED,
    };
}

/* An answer that lost was paid for all the same. The conflict stays the error, whatever else fails.
 */
static settle_status
journal_conflict(settle_history *history, struct history_write *write)
{
    struct buf words = {0};
    struct fault conflict;

    buf_add_text(&words, settle_history_error(history));
    conflict = fault_of(SETTLE_FAULT_CONFLICT, buf_text(&words));
    write->attempts[0]->view.fault = &conflict.view;
    write->attempts[0]->view.decision = &answer_is_kept;
    history_patiently(history, try_journal, write);
    history_fail(history, SETTLE_ERR_CONFLICT, "%s", conflict.view.message);
    write->attempts[0]->view.fault = NULL;
    buf_fini(&words);
    return SETTLE_ERR_CONFLICT;
}

static settle_status
store_outcome(settle_history *history, struct outcome *outcome)
{
    settle_status status;

    if (!outcome->answer) {
        status = history_patiently(history, try_journal, &outcome->write);
        return status == SETTLE_OK
                   ? history_fail(history, SETTLE_ERR_FAULT, "the response had a fault")
                   : status;
    }
    status = history_patiently(history, try_commit, &outcome->write);
    return status == SETTLE_ERR_CONFLICT ? journal_conflict(history, &outcome->write) : status;
}

settle_status
settle_history_commit(settle_history *history, const char *conversation, settle_head head,
                      const char *prompt, size_t prompt_size, settle_stream *stream)
{
    struct history_attempt attempt = {.view = attempt_of(stream), .is_useful = true},
                           *attempts = &attempt;
    struct outcome outcome = {.history = history,
                              .answer = stream->state == STREAM_VALID ? stream->message : NULL};
    struct buf text = {0};
    settle_status status;

    if (!stream_has_ended(stream))
        return history_fail(history, SETTLE_ERR_USAGE, "the stream has not ended");
    utf8_add_mended(&text, prompt_size > 0 ? (settle_str){prompt, prompt_size} : STR(""));
    outcome.write = (struct history_write){
        .conversation = conversation,
        .base.head = head,
        .token = stream->write_token,
        .prompt = utf8_is_blank(buf_str(&text)) ? STR("") : buf_str(&text),
        .records = outcome.records,
        .attempts = &attempts,
        .attempt_count = 1,
        .complete = list_records,
        .context = &outcome,
        .tail = &outcome.tail,
    };
    status = text.failed ? history_fail(history, SETTLE_ERR_NOMEM, "out of memory")
                         : store_outcome(history, &outcome);
    stream->write_token = outcome.write.token;
    chain_fini(&outcome.tail);
    buf_fini(&text);
    return status;
}
