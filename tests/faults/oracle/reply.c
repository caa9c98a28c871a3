#include "oracle/reply.h"

#include "oracle/answer.h"

static const struct error {
    int status;
    const char *words; /* NULL for an overflow with numbers that suit the request */
    const char *retry_after;
} errors[] = {
    {400, NULL, NULL},
    {400, "prompt is too long", NULL},
    {400, NULL, NULL},
    {413, "too much", NULL},
    {529, "Overloaded", NULL},
    {500, "oops", NULL},
    {503, "Overloaded", "2"},
    {429, "slow_down", "20"},
    {429, "slow_down", "86400"},
    {429, "requests per day", NULL},
    {404, "model_not_found", NULL},
    {400, "messages.1.content.0: Invalid `signature` in `thinking` block", NULL},
    {400, "The encrypted content for item rs_1 could not be verified", NULL},
    {400, "max_tokens: 32000 > 50, which is the maximum", NULL},
    {400, "input length and `max_tokens` exceed context limit: 9000 + 32000 > 20000", NULL},
    {401, "Incorrect API key", NULL},
    {400, "credit balance is too low", NULL},
    {400, "no such parameter", NULL},
};

static const struct error *
write_error(struct buf *out, struct dice *dice, size_t request_size)
{
    const struct error *error = &PICK(dice, errors);

    buf_add_text(out, "{\"type\":\"error\",\"error\":{\"message\":\"");
    if (error->words)
        buf_add_text(out, error->words);
    else
        buf_printf(out, "prompt is too long: %zu tokens > %zu maximum", request_size,
                   request_size / 16 * (15 - roll(dice, 15)));
    buf_add_text(out, "; " SPOILT " " DUMMY_KEY "\"}}");
    return error;
}

static struct answer
choose_answer(struct dice *dice, const settle_attempt *attempt)
{
    static const enum finish finishes[] = {
        FINISH_END,    FINISH_END,    FINISH_END,   FINISH_END,    FINISH_END,
        FINISH_LENGTH, FINISH_LENGTH, FINISH_PAUSE, FINISH_FILTER, FINISH_UNKNOWN};
    static const size_t deltas[] = {1, 3, 0, 12}, calls[] = {0, 0, 0, 1, 2};
    static const char *const ids[] = {NULL, NULL, "call_0", "", "functions.look:0"};
    struct answer answer = {.dialect = attempt->dialect};

    answer.is_invoked = answer.dialect == SETTLE_DIALECT_ANTHROPIC && one_in(dice, 3);
    answer.finish = PICK(dice, finishes);
    answer.deltas = PICK(dice, deltas);
    answer.has_thinking = one_in(dice, 2);
    answer.has_server_tool = one_in(dice, 6);
    answer.finishes_server_call = one_in(dice, 3);
    answer.calls = attempt->is_summary ? 0 : PICK(dice, calls);
    if (answer.calls > 0) {
        answer.call_id = PICK(dice, ids);
        answer.has_cut_arguments = one_in(dice, 8);
    } else if (answer.finish == FINISH_PAUSE) {
        answer.leaves_server_call = one_in(dice, 2);
    }
    return answer;
}

/* By the design's own table, whether nothing of this answer may be kept even if it all arrives. */
static bool
must_be_discarded(const struct answer *answer, bool is_summary)
{
    if (answer->finish == FINISH_LENGTH)
        return is_summary || answer->calls > 0 || answer->deltas == 0;
    return answer->finish >= FINISH_FILTER || answer->has_cut_arguments;
}

enum mishap { MISHAP_NONE, MISHAP_STATUS, MISHAP_CUT, MISHAP_ERROR_EVENT, MISHAP_NO_CONNECTION };

static void
compose_answer(struct reply *reply, struct dice *dice, const settle_attempt *attempt,
               struct answer answer, bool is_cut)
{
    static const enum closing closings[] = {CLOSING_CLEAN, CLOSING_CLEAN, CLOSING_RESET,
                                            CLOSING_NEVER};
    bool is_spoilt = is_cut || answer.error || must_be_discarded(&answer, attempt->is_summary);
    size_t signal_end;

    answer.words = is_spoilt ? SPOILT " $s " : "These are sound words of reply $s. ";
    signal_end = write_answer(&reply->body, &answer);
    if (is_cut)
        reply->body.size = roll(dice, signal_end);
    reply->leaves_server_call = answer.leaves_server_call;
    reply->closing = PICK(dice, closings);
    reply->is_good = !is_spoilt && answer.finish == FINISH_END && answer.deltas + answer.calls > 0;
}

struct reply
compose_reply(struct dice *dice, const settle_attempt *attempt, size_t request_size, size_t serial)
{
    static const enum mishap mishaps[] = {MISHAP_NONE,   MISHAP_NONE,        MISHAP_NONE,
                                          MISHAP_NONE,   MISHAP_NONE,        MISHAP_NONE,
                                          MISHAP_STATUS, MISHAP_STATUS,      MISHAP_STATUS,
                                          MISHAP_CUT,    MISHAP_ERROR_EVENT, MISHAP_NO_CONNECTION};
    enum mishap mishap = PICK(dice, mishaps);
    struct reply reply = {.status = mishap == MISHAP_NO_CONNECTION ? 0 : 200};

    if (mishap == MISHAP_STATUS) {
        const struct error *error = write_error(&reply.body, dice, request_size);

        reply.status = error->status;
        reply.retry_after = error->retry_after;
        reply.is_error = true;
    } else if (mishap != MISHAP_NO_CONNECTION) {
        struct answer answer = choose_answer(dice, attempt);
        struct buf error = {0};

        answer.serial = serial;
        answer.prompt_tokens = request_size / 4;
        if (mishap == MISHAP_ERROR_EVENT) {
            write_error(&error, dice, request_size);
            answer.error = buf_text(&error);
        }
        compose_answer(&reply, dice, attempt, answer, mishap == MISHAP_CUT);
        buf_fini(&error);
    }
    return reply;
}
