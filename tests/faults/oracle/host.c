/* The host's side of a story: the clock, the network, and a rival writer. */
#include "oracle/cast.h"

#include "oracle/answer.h"
#include "oracle/exposure.h"
#include "oracle/require.h"

enum { MOST_STEPS = 1000 };

struct delivery {
    struct cast *cast;
    settle_step step;
};

static settle_step
take_step(struct cast *cast)
{
    settle_step step;

    is_exposed = true;
    step = settle_turn_step(cast->turn, cast->now);
    end_exposure(settle_turn_status(cast->turn));
    return step;
}

static void
wait_for_deadline(struct cast *cast)
{
    int64_t deadline = settle_turn_deadline(cast->turn);

    REQUIRE(deadline < INT64_MAX, "the turn would wait for ever");
    cast->now = MAX(cast->now, deadline);
}

static bool
deliver_piece(settle_str piece, void *user)
{
    struct delivery *delivery = user;
    struct cast *cast = delivery->cast;

    EXPOSED(settle_stream_feed(settle_turn_stream(cast->turn), piece.data, piece.size));
    cast->now += 10;
    delivery->step = take_step(cast);
    return delivery->step == SETTLE_STEP_RECEIVE;
}

/* Returns the first step after it that is about something else. */
static settle_step
deliver(struct cast *cast, const struct reply *reply)
{
    static const size_t piece_sizes[] = {SIZE_MAX, 2000, 200};
    struct delivery delivery = {.cast = cast};
    struct dice cuts = {.state = cast->serial};
    settle_stream *stream = settle_turn_stream(cast->turn);

    if (reply->status == 0) {
        EXPOSED(settle_stream_abort(stream, SETTLE_FAULT_CONNECT, "refused"));
        return take_step(cast);
    }
    settle_stream_set_status(stream, reply->status);
    if (reply->retry_after)
        settle_stream_add_header(stream, "Retry-After", strlen("Retry-After"), reply->retry_after,
                                 strlen(reply->retry_after));
    delivery.step = take_step(cast);
    if (delivery.step == SETTLE_STEP_RECEIVE)
        in_pieces(buf_str(&reply->body), cast->stickler ? SIZE_MAX : PICK(cast->dice, piece_sizes),
                  &cuts, deliver_piece, &delivery);
    if (delivery.step != SETTLE_STEP_RECEIVE)
        return delivery.step;
    if (reply->closing == CLOSING_CLEAN)
        EXPOSED(settle_stream_finish(stream));
    else if (reply->closing == CLOSING_RESET)
        EXPOSED(settle_stream_abort(stream, SETTLE_FAULT_RESET, "reset"));
    else
        wait_for_deadline(cast);
    return take_step(cast);
}

static settle_step
serve(struct cast *cast)
{
    const settle_attempt *attempt =
        settle_turn_attempt(cast->turn, cast->promises.turn.requests - 1);
    settle_str body = settle_turn_request(cast->turn)->body;
    struct reply reply = cast->stickler
                             ? stickler_reply(cast->stickler, attempt, body, ++cast->serial)
                             : compose_reply(cast->dice, attempt, body.size, ++cast->serial);
    settle_step step;

    promises_on_request(&cast->promises, cast->turn, &reply);
    step = deliver(cast, &reply);
    REQUIRE(step != SETTLE_STEP_RECEIVE, "the turn goes on listening past its deadline");
    buf_fini(&reply.body);
    return step;
}

static void
overtake(struct cast *cast)
{
    struct answer answer = {SETTLE_DIALECT_GEMINI, ++cast->serial, "Words of a rival.",
                            .deltas = 1};
    settle_history *history = cast->promises.history;
    struct buf body = {0};
    settle_stream *stream;
    settle_head head;

    write_answer(&body, &answer);
    REQUIRE_OK(settle_stream_new(&stream, answer.dialect));
    REQUIRE_OK(settle_stream_feed(stream, body.data, body.size));
    REQUIRE_OK(settle_stream_finish(stream));
    REQUIRE_OK(settle_history_head(history, CONVERSATION, &head));
    REQUIRE_OK(settle_history_commit(history, CONVERSATION, head, "Me!", strlen("Me!"), stream));
    promises_on_rival(&cast->promises);
    settle_stream_free(stream);
    buf_fini(&body);
}

bool
drive_turn(struct cast *cast)
{
    settle_step step = take_step(cast);

    for (size_t steps = 0; step != SETTLE_STEP_DONE; steps++) {
        size_t chance = cast->stickler ? 0 : roll(cast->dice, 64);

        REQUIRE(steps < MOST_STEPS, "the turn does not end");
        if (chance == 63)
            return false;
        if (chance == 62)
            settle_turn_cancel(cast->turn);
        if (chance >= 60 && chance < 62 && !cast->promises.turn.is_overtaken)
            overtake(cast);
        if (step == SETTLE_STEP_SEND) {
            step = serve(cast);
            continue;
        }
        if (chance < 48) /* else it is called early */
            wait_for_deadline(cast);
        step = take_step(cast);
    }
    return true;
}
