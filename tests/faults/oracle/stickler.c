#include "oracle/stickler.h"

#include "oracle/answer.h"
#include "oracle/require.h"
#include "oracle/sendable.h"

/* Beside the turn's own input, the least window holds the setup and a note of what is left out. */
enum { LEAST_ROOM_BYTES = 1200, BYTES_PER_TOKEN = 4, MOST_SUMMARY_BYTES = 32 << 10 };

void
stickler_begin_turn(struct stickler *stickler, size_t grudges, settle_str own_input)
{
    stickler->grudges_to_take = grudges;
    stickler->own_input = own_input;
    stickler->rejections = 0;
    buf_clear(&stickler->setup);
    for (size_t i = 0; i < stickler->grudge_count; i++)
        stickler->grudges[i].most_bytes =
            MAX(stickler->grudges[i].most_bytes, own_input.size + LEAST_ROOM_BYTES);
}

void
stickler_leave_room(struct stickler *stickler, size_t bytes)
{
    for (size_t i = 0; i < stickler->grudge_count; i++)
        stickler->grudges[i].most_bytes =
            MAX(stickler->grudges[i].most_bytes, stickler->accepted.size + bytes);
}

static void
take_grudge(struct stickler *stickler, settle_dialect dialect, settle_str body)
{
    static const enum grudge_kind kinds[] = {GRUDGE_THING, GRUDGE_THING, GRUDGE_THING, GRUDGE_ROLES,
                                             GRUDGE_SIZE};
    struct dice *dice = stickler->dice;
    struct grudge grudge = {.kind = PICK(dice, kinds), .manner = roll(dice, 1 << 16)};
    const struct thing *thing = ledger_pick(stickler->ledger, dice, body, stickler->own_input);

    if (body.size > MOST_STRING_BYTES && !one_in(dice, 3))
        grudge.kind = GRUDGE_LONG_STRING;
    if (grudge.kind == GRUDGE_THING && !thing)
        return;
    grudge.thing = thing ? *thing : (struct thing){0};
    grudge.most_bytes =
        stickler->own_input.size + LEAST_ROOM_BYTES + body.size / (2 + roll(dice, 30));
    if (stickler->grudge_count < MOST_GRUDGES && grudge_applies(&grudge, dialect, body))
        stickler->grudges[stickler->grudge_count++] = grudge;
}

static void
check_setup(struct stickler *stickler, settle_dialect dialect, settle_str body)
{
    struct buf setup = {0};

    describe_setup(&setup, dialect, body);
    if (stickler->setup.size == 0)
        buf_add(&stickler->setup, buf_str(&setup));
    require_same("a request's setup and the first one's", buf_str(&setup),
                 buf_str(&stickler->setup));
    buf_fini(&setup);
}

static struct reply
answer_soundly(struct stickler *stickler, struct answer answer, settle_str body)
{
    static const size_t calls[] = {0, 1, 1, 2};
    struct reply reply = {.status = 200, .is_good = true};

    answer.words = "Answer $s. Answer $s. ";
    answer.has_thinking = one_in(stickler->dice, 2);
    answer.has_server_tool = one_in(stickler->dice, 3);
    answer.calls = PICK(stickler->dice, calls);
    write_answer(&reply.body, &answer);
    buf_clear(&stickler->accepted);
    buf_add(&stickler->accepted, body);
    return reply;
}

static struct reply
summarise(struct stickler *stickler, struct answer answer, settle_str body)
{
    enum summariser summariser = stickler->summariser;
    struct reply reply = {.status = 200};
    struct buf words = {0};

    buf_add_text(&words, summariser <= SUMMARISER_WORDY ? "Gist $s. Gist $s." : SPOILT);
    while (summariser == SUMMARISER_WORDY &&
           words.size < MIN(body.size, (size_t)MOST_SUMMARY_BYTES))
        buf_add_text(&words, " And more was said.");
    answer.words = buf_text(&words);
    answer.deltas = summariser != SUMMARISER_SILENT;
    answer.calls = summariser == SUMMARISER_CALLING;
    answer.finish = summariser == SUMMARISER_CUT ? FINISH_LENGTH : FINISH_END;
    write_answer(&reply.body, &answer);
    if (summariser <= SUMMARISER_WORDY) {
        ledger_note_summary(stickler->ledger, body);
        ledger_add(stickler->ledger, THING_SUMMARY, "Gist %zu.", answer.serial);
    }
    buf_fini(&words);
    return reply;
}

struct reply
stickler_reply(struct stickler *stickler, const settle_attempt *attempt, settle_str body,
               size_t serial)
{
    struct answer answer = {attempt->dialect, serial, .deltas = 1,
                            .prompt_tokens = body.size / BYTES_PER_TOKEN};

    if (!attempt->is_summary) {
        check_setup(stickler, attempt->dialect, body);
        if (attempt->number == 1)
            ledger_note_request(stickler->ledger, body);
        for (; stickler->grudges_to_take > 0 && attempt->number == 1; stickler->grudges_to_take--)
            take_grudge(stickler, attempt->dialect, body);
    }
    for (size_t i = 0; i < stickler->grudge_count; i++) {
        if (grudge_applies(&stickler->grudges[i], attempt->dialect, body)) {
            stickler->rejections++;
            return grudge_reject(&stickler->grudges[i], attempt->dialect, body);
        }
    }
    return attempt->is_summary ? summarise(stickler, answer, body)
                               : answer_soundly(stickler, answer, body);
}

void
stickler_fini(struct stickler *stickler)
{
    buf_fini(&stickler->setup);
    buf_fini(&stickler->accepted);
}
