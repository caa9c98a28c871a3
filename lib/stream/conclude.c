/* The end of a response: a valid message, or a fault with its decision. */
#include "stream/internal.h"

#include "base/utf8.h"
#include "message/validate.h"
#include "recovery/decide.h"

enum { MOST_MESSAGE_BYTES = 8192, MOST_CODE_BYTES = 200 };

struct fault *
stream_begin_fault(settle_stream *stream)
{
    stream->fault = fault_of(SETTLE_FAULT_SERVER, "");
    stream->fault.view.status = stream->headers.status;
    stream->fault.view.wait_ms = headers_wait_ms(&stream->headers);
    stream->fault.view.request_id = buf_text(&stream->headers.request_id);
    if (stream->headers.status >= 300)
        stream->fault.retry_advice = stream->headers.retry_advice;
    return &stream->fault;
}

/* Masks first and cuts second, so that no start of a key is left at the cut. */
static const char *
presentable(settle_stream *stream, const char *text, size_t most)
{
    struct buf masked = {0};
    settle_str valid;

    mask_secrets(&masked, str_of(text), &stream->options.secrets, SHORTEST_SECRET, false);
    valid = utf8_copy_mended(&stream->draft.arena, utf8_prefix(buf_str(&masked), most));
    stream->draft.arena.failed |= masked.failed;
    buf_fini(&masked);
    return valid.data;
}

static void
notice_hidden_max_tokens(settle_stream *stream)
{
    struct draft *draft = &stream->draft;
    bool seems_whole = !draft->stop.is_fault || draft->stop.fault == SETTLE_FAULT_CUT;

    if (stream->dialect->reader->hides_max_tokens && stream->options.max_tokens > 0 &&
        draft->stop.reason && seems_whole &&
        draft->counters[COUNTER_OUTPUT] == stream->options.max_tokens)
        draft->stop =
            (struct stop_row){.reason = draft->stop.reason, .stop = SETTLE_STOP_MAX_TOKENS};
}

static bool
has_text(const struct draft *draft)
{
    for (size_t i = 0; i < draft_block_count(draft); i++) {
        const struct draft_block *block = draft_block_at(draft, i);

        if (block->kind == SETTLE_BLOCK_TEXT && block->state != DRAFT_RETRACTED &&
            !utf8_is_blank(buf_str(&block->text)))
            return true;
    }
    return false;
}

/*
 * If the model ran, the text is its answer as the caller's own guardrail let it through, perhaps
 * with words masked. If it did not, the text is only the guardrail's notice.
 */
static void
accept_guarded_text(settle_stream *stream)
{
    struct draft *draft = &stream->draft;

    if (draft->has_failed || !draft->stop.is_guardrail || draft->ending == ENDING_NONE ||
        stream->usage.output <= 0 || !has_text(draft))
        return;
    draft_keep_only_text(draft, NULL);
    draft->stop = (struct stop_row){.reason = draft->stop.reason, .stop = SETTLE_STOP_REFUSAL};
}

/* A server's own totals leave out some of the runs that it bills, such as a compaction. */
static settle_usage
billed_usage(const settle_stream *stream)
{
    settle_usage totals = stream->dialect->reader->usage(stream->draft.counters),
                 runs = stream->draft.iterations;

    return (settle_usage){MAX(totals.input, runs.input), MAX(totals.output, runs.output),
                          MAX(totals.cache_read, runs.cache_read),
                          MAX(totals.cache_write, runs.cache_write),
                          MAX(totals.thinking, runs.thinking)};
}

static int64_t
context_tokens(const settle_stream *stream)
{
    if (stream->draft.context_tokens != SETTLE_UNREPORTED)
        return stream->draft.context_tokens;
    return stream->usage.input > 0 ? count_sum(stream->usage.input, stream->usage.output)
                                   : SETTLE_UNREPORTED;
}

static void
describe_fault(settle_stream *stream, bool is_piece, uint64_t offset)
{
    struct draft *draft = &stream->draft;
    settle_fault *view = &stream->fault.view;

    if (!stream->has_server_fault) {
        stream_begin_fault(stream)->has_piece =
            is_piece && !(stream->options.must_be_whole && draft->fault == SETTLE_FAULT_MAX_TOKENS);
        view->kind = draft->fault;
        view->message = draft->fault_text.data;
        view->stop = draft->stop.stop;
        if (view->kind == SETTLE_FAULT_PAUSED)
            stream->fault.continuation = draft->continuation;
        if (view->kind == SETTLE_FAULT_FILTERED) {
            stream->fault.is_about_input = draft->stop.is_about_input;
            stream->fault.is_guardrail = draft->stop.is_guardrail;
        }
    }
    /* A filter that let the answer begin had no objection to the request. */
    stream->fault.is_about_input &= draft_block_count(draft) == 0;
    if (utf8_is_blank(str_of(view->message)))
        view->message = "the server sent an error with no words";
    view->message = presentable(stream, view->message, MOST_MESSAGE_BYTES);
    view->code = presentable(stream, view->code, MOST_CODE_BYTES);
    stream->fault.param = presentable(stream, stream->fault.param, MOST_CODE_BYTES);
    stream->request_id = view->request_id = presentable(stream, view->request_id, MOST_CODE_BYTES);
    if (draft->arena.failed)
        stream->fault = out_of_memory();
    view->offset = offset;
    view->event = stream->shapes.frames;
    view->had_effects = draft->has_effects;
}

static settle_decision
first_decision(const settle_stream *stream)
{
    struct situation situation = {.options = &default_options,
                                  .spent.requests = 1,
                                  .random = mix_bits(stream->fault.view.offset)};

    return recovery_decide(&stream->fault, &situation);
}

settle_status
stream_conclude(settle_stream *stream, uint64_t offset)
{
    struct draft *draft = &stream->draft;
    struct verdict verdict;

    shapes_drop(&stream->shapes);
    if (stream->options.capture.fn &&
        !recorder_body(&stream->recorder, STR(""), &stream->options.secrets, false))
        draft_fail_memory(draft);
    if (stream->headers.request_id.size > 0)
        stream->request_id =
            presentable(stream, buf_text(&stream->headers.request_id), MOST_CODE_BYTES);
    if (stream->headers.request_id.failed || stream->headers.error_name.failed ||
        draft->arena.failed)
        draft_fail_memory(draft);
    if (stream->dialect) {
        stream->usage = billed_usage(stream);
        notice_hidden_max_tokens(stream);
        accept_guarded_text(stream);
    }
    draft->is_structured = stream->options.is_structured;
    verdict = draft_validate(draft);
    stream->message = verdict.message;
    if (stream->message) {
        stream->message->origin.dialect = settle_stream_dialect(stream);
        stream->message->usage = stream->usage;
        stream->message->context_tokens = context_tokens(stream);
    }
    if (!draft->has_failed) {
        stream->state = STREAM_VALID;
        stream->decision =
            (settle_decision){.kind = SETTLE_DECISION_COMMIT, .reason = "the answer is valid"};
        return SETTLE_OK;
    }
    describe_fault(stream, verdict.is_piece, offset);
    stream->state = STREAM_FAULTED;
    stream->decision = first_decision(stream);
    if (!stream->options.owner_retracts)
        draft_retract_all(draft);
    return stream_status(stream);
}
