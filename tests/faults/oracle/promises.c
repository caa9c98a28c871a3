#include "oracle/promises.h"

#include "oracle/conversation.h"
#include "oracle/describe.h"
#include "oracle/exposure.h"
#include "oracle/require.h"
#include "oracle/sendable.h"

static void
replace(struct buf *buf, settle_str text)
{
    buf_clear(buf);
    buf_add(buf, text);
}

static void
require_unspoilt(const char *what, settle_str text)
{
    REQUIRE(!str_has(text, SPOILT), "%s has words of an error or of a discarded answer: %.*s", what,
            SHOWN(text));
}

static void
progress_fini(struct progress *turn)
{
    screen_fini(&turn->screen);
    buf_fini(&turn->at_start);
    for (size_t i = 0; i < MOST_MODELS; i++)
        buf_fini(&turn->sent[i]);
    *turn = (struct progress){0};
}

/* Pieces were dropped, or a record changed the rendering; so less is known of the next request. */
static void
rewind_requests(struct promises *promises)
{
    for (size_t i = 0; i < MOST_MODELS; i++)
        replace(&promises->turn.sent[i],
                promises->turn.is_reshaped ? STR("") : buf_str(&promises->settled[i]));
}

void
promises_begin_turn(struct promises *promises, const struct terms *terms)
{
    struct progress *turn = &promises->turn;

    progress_fini(turn);
    promises->terms = *terms;
    turn->is_reshaped = promises->has_new_setup || terms->only_compacts;
    turn->journalled = count_attempts(promises->history, CONVERSATION);
    replace(&turn->at_start, buf_str(&promises->stored));
    rewind_requests(promises);
}

static void
check_fault(const struct progress *turn, const settle_fault *fault)
{
    bool is_callers = fault->kind >= SETTLE_FAULT_VETOED;

    REQUIRE(*fault->message && !strstr(fault->message, DUMMY_KEY), "a fault says: %s",
            fault->message);
    REQUIRE(is_callers || !turn->reply_is_error || strstr(fault->message, SPOILT),
            "a fault lacks the server's words: %s", fault->message);
    REQUIRE(is_callers || !turn->reply_is_good || turn->is_summary,
            "a good answer was discarded: %s", fault->message);
}

static void
charge(struct promises *promises, const settle_attempt *attempt)
{
    struct progress *turn = &promises->turn;

    REQUIRE(budgets_charge(&turn->budgets, promises->terms.options, attempt) ||
                promises->terms.has_decide_hook,
            "a budget is overspent, as %s", attempt->decision->reason);
    turn->fallbacks += attempt->decision->kind == SETTLE_DECISION_FALLBACK;
    REQUIRE(turn->fallbacks < MOST_MODELS, "there are too many fallbacks");
}

static void
on_decision(struct promises *promises, const settle_attempt *attempt, int64_t now)
{
    struct progress *turn = &promises->turn;
    settle_decision_kind kind = attempt->decision->kind;
    settle_fault_kind fault = attempt->fault->kind;
    bool drops_pieces = kind == SETTLE_DECISION_FALLBACK || fault == SETTLE_FAULT_VETOED;
    bool reshapes = kind == SETTLE_DECISION_COMPACT ||
                    (kind == SETTLE_DECISION_REPAIR && fault != SETTLE_FAULT_LIMIT_TOO_HIGH);

    check_fault(turn, attempt->fault);
    charge(promises, attempt);
    turn->not_before = now + attempt->decision->wait_ms;
    REQUIRE(promises->terms.has_decide_hook || kind != SETTLE_DECISION_BACKOFF ||
                attempt->decision->wait_ms >= attempt->fault->wait_ms,
            "the wait is shorter than the server asked for");
    turn->is_reshaped |= reshapes;
    if (drops_pieces || reshapes)
        rewind_requests(promises);
    if (drops_pieces || kind == SETTLE_DECISION_CONTINUE) {
        turn->held_blocks = drops_pieces ? 0 : screen_standing(&turn->screen);
        turn->is_paused = !drops_pieces && fault == SETTLE_FAULT_PAUSED;
    }
}

void
promises_on_compact(struct promises *promises)
{
    promises->turn.is_reshaped = true;
    rewind_requests(promises);
}

static void
on_request_event(struct promises *promises, const settle_attempt *attempt, int64_t now)
{
    struct progress *turn = &promises->turn;

    REQUIRE((int64_t)++turn->requests <= promises->terms.options[SETTLE_OPTION_REQUESTS],
            "the cap on requests is passed");
    REQUIRE(now >= turn->not_before, "a request comes before its wait is over");
    REQUIRE(screen_standing(&turn->screen) == turn->held_blocks,
            "%zu blocks stand at a request, though %zu are held", screen_standing(&turn->screen),
            turn->held_blocks);
    turn->model = (size_t)(attempt->model[0] - 'a');
    turn->is_summary = attempt->is_summary;
    if (turn->is_summary)
        promises_on_compact(promises);
}

void
promises_on_event(struct promises *promises, const settle_event *event, int64_t now)
{
    struct progress *turn = &promises->turn;

    REQUIRE(turn->endings == 0, "an event comes after the turn's end");
    REQUIRE(event->block == 0 || !turn->is_summary || event->kind == SETTLE_EVENT_RETRACT,
            "a summary is shown");
    screen_on_event(event, &turn->screen);
    if (event->kind == SETTLE_EVENT_REQUEST)
        on_request_event(promises, event->attempt, now);
    if (event->kind == SETTLE_EVENT_DECISION)
        on_decision(promises, event->attempt, now);
    if (event->kind == SETTLE_EVENT_FAIL)
        screen_require(&turn->screen, NULL);
    turn->endings += event->kind == SETTLE_EVENT_FAIL || event->kind == SETTLE_EVENT_COMMIT;
}

void
promises_on_request(struct promises *promises, const settle_turn *turn, const struct reply *reply)
{
    struct progress *progress = &promises->turn;
    settle_str body = settle_turn_request(turn)->body;
    struct sendable request =
        require_sendable(settle_turn_attempt(turn, progress->requests - 1)->dialect, body);

    require_unspoilt("a request", body);
    REQUIRE(!settle_turn_message(turn), "a turn under way has a message");
    progress->reply_is_good = reply->is_good;
    progress->reply_is_error = reply->is_error;
    REQUIRE(!request.ends_with_answer || (progress->is_paused && !progress->is_summary),
            "a request ends with an answer: %.*s", SHOWN(body));
    if (progress->is_summary)
        return;
    REQUIRE(!promises->terms.prompt || str_has(request.elements, promises->terms.prompt),
            "a request lacks its prompt: %.*s", SHOWN(body));
    require_prefix("a request and the one before it", request.elements,
                   buf_str(&progress->sent[progress->model]));
    replace(&progress->sent[progress->model],
            progress->may_abandon_call ? STR("") : request.elements);
    progress->may_abandon_call |= reply->leaves_server_call;
}

void
promises_on_validate(const struct promises *promises, const settle_message *answer)
{
    struct buf text = {0};

    REQUIRE(!promises->turn.is_summary && !promises->turn.reply_is_error,
            "the validate hook runs on what is no answer");
    describe_message(&text, answer);
    require_unspoilt("an answer to validate", buf_str(&text));
    buf_fini(&text);
}

/* Reads the conversation again, and returns what it has gained. */
static settle_str
read_growth(struct promises *promises)
{
    struct buf before = promises->stored;
    size_t size_before = before.size;

    promises->stored = (struct buf){0};
    describe_conversation(&promises->stored, promises->history, CONVERSATION);
    require_prefix("the conversation and its past", buf_str(&promises->stored), buf_str(&before));
    buf_fini(&before);
    return str_after(buf_str(&promises->stored), size_before);
}

void
promises_on_result(struct promises *promises, const char *call_id)
{
    settle_str growth = read_growth(promises);

    REQUIRE(call_id ? str_has(growth, call_id) : growth.size == 0,
            "a result is not stored as was reported");
}

void
promises_on_clear(struct promises *promises, bool has_losses)
{
    REQUIRE((read_growth(promises).size > 0) == has_losses, "a clearing is not as was reported");
    for (size_t i = 0; has_losses && i < MOST_MODELS; i++)
        buf_clear(&promises->settled[i]);
}

void
promises_on_rival(struct promises *promises)
{
    REQUIRE(read_growth(promises).size > 0, "a rival's commit is not there");
    promises->turn.is_overtaken = true;
}

static void
check_stored_turn(const struct promises *promises, const settle_turn *turn, settle_str growth)
{
    struct buf answer = {0};
    const char *first_answer = str_find(growth, STR(" role=assistant\n"));

    require_unspoilt("the history", growth);
    describe_message(&answer, settle_turn_message(turn));
    REQUIRE(str_find(growth, buf_str(&answer)), "the history lacks the answer\n%s\nand has\n%.*s",
            buf_text(&answer), SHOWN(growth));
    REQUIRE(!first_answer || !str_has(str_between(first_answer + 1, growth.data + growth.size),
                                      " role=assistant"),
            "one turn stored two answers: %.*s", SHOWN(growth));
    REQUIRE(!promises->terms.prompt || str_has(growth, promises->terms.prompt),
            "an answer is stored without its prompt");
    buf_fini(&answer);
}

static void
check_open_calls(settle_history *history, const settle_message *answer)
{
    settle_message *open;

    REQUIRE_OK(settle_history_open_calls(history, CONVERSATION, &open));
    REQUIRE(settle_message_call_count(open) == settle_message_call_count(answer),
            "the open calls are not the answer's");
    settle_message_free(open);
}

static void
check_commit(struct promises *promises, const settle_turn *turn, settle_str growth)
{
    struct progress *progress = &promises->turn;
    const settle_message *message = settle_turn_message(turn);

    REQUIRE(message && !settle_turn_fault(turn), "a commit has no message, or has a fault");
    REQUIRE(!progress->is_overtaken, "a turn committed over another writer");
    check_stored_turn(promises, turn, growth);
    screen_require(&progress->screen, promises->terms.only_compacts ? NULL : message);
    if (!promises->terms.only_compacts) {
        check_open_calls(promises->history, message);
        promises->has_new_setup = false;
    }
    for (size_t i = 0; i < MOST_MODELS; i++)
        if (i == progress->model || progress->is_reshaped)
            replace(&promises->settled[i],
                    i == progress->model ? buf_str(&progress->sent[i]) : STR(""));
}

static void
check_failure(const settle_turn *turn)
{
    const settle_message *kept = settle_turn_message(turn);

    REQUIRE(settle_turn_fault(turn) && *settle_turn_fault(turn)->message, "a failure has no words");
    REQUIRE(!kept || settle_message_call_count(kept) == 0, "an uncommitted call can be run");
    REQUIRE(kept || has_been_starved || settle_turn_status(turn) != SETTLE_ERR_CONFLICT,
            "an answer that lost is not kept");
}

void
promises_end_turn(struct promises *promises, const settle_turn *turn)
{
    const struct progress *progress = &promises->turn;
    settle_str growth = read_growth(promises);
    bool has_committed = turn && settle_turn_status(turn) == SETTLE_OK;

    if (has_committed)
        check_commit(promises, turn, growth);
    else
        REQUIRE(growth.size == 0, "a turn that did not commit has stored: %.*s", SHOWN(growth));
    if (!turn)
        return;
    REQUIRE(progress->endings == 1, "a turn ended without its event");
    if (!has_committed)
        check_failure(turn);
    /* The journal of a failed turn is the one thing that may be lost for want of memory. */
    REQUIRE((!has_committed && has_been_starved) ||
                count_attempts(promises->history, CONVERSATION) ==
                    progress->journalled + progress->requests + progress->is_overtaken,
            "the journal has not one entry for each request");
}

void
promises_on_fork(struct promises *promises, const settle_turn *turn, const char *fork)
{
    settle_str at_start = buf_str(&promises->turn.at_start);
    struct buf forked = {0};

    describe_conversation(&forked, promises->history, fork);
    require_prefix("a fork and its past", buf_str(&forked), at_start);
    check_stored_turn(promises, turn, str_after(buf_str(&forked), at_start.size));
    REQUIRE(read_growth(promises).size == 0, "a fork changed its source");
    buf_fini(&forked);
}

void
promises_fini(struct promises *promises)
{
    progress_fini(&promises->turn);
    buf_fini(&promises->stored);
    for (size_t i = 0; i < MOST_MODELS; i++)
        buf_fini(&promises->settled[i]);
}
