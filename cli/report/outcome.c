#include "report/outcome.h"

#include "report/describe.h"
#include "report/encode.h"
#include "shell/print.h"

/* A file or a program gets the text as it is. */
static void
print_answer_text(FILE *out, const settle_message *answer)
{
    settle_str text = settle_message_text(answer);

    if (is_terminal(out))
        print_text(out, text, "");
    else
        fwrite(text.data, 1, text.size, out);
    if (text.size > 0 && text.data[text.size - 1] != '\n')
        fputc('\n', out);
}

static void
print_calls(const settle_message *answer)
{
    for (size_t i = 0; i < settle_message_call_count(answer); i++) {
        const settle_block *call = settle_message_call(answer, i);
        struct json json = json_writer(stdout);

        print_format(stdout, "call %s %s ", settle_block_id(call), settle_block_name(call));
        json_value(&json, NULL, settle_block_text(call));
        putchar('\n');
    }
}

static void
describe_failure(const settle_turn *turn)
{
    const settle_attempt *attempt;

    fputs("settle: ", stderr);
    describe_fault(stderr, settle_turn_fault(turn));
    fputc('\n', stderr);
    for (size_t i = 0; (attempt = settle_turn_attempt(turn, i)); i++)
        describe_attempt(stderr, attempt);
}

static void
print_unstored_answer(const settle_message *answer)
{
    complain("the history did not take this answer, so here is its text:");
    print_answer_text(stderr, answer);
}

static void
add_count(int64_t *total, int64_t count)
{
    if (count != SETTLE_UNREPORTED)
        *total = (*total == SETTLE_UNREPORTED ? 0 : *total) + count;
}

static void
encode_failure(struct json *json, const settle_turn *turn)
{
    const settle_fault *fault = settle_turn_fault(turn);
    settle_usage spent = {SETTLE_UNREPORTED, SETTLE_UNREPORTED, SETTLE_UNREPORTED,
                          SETTLE_UNREPORTED, SETTLE_UNREPORTED};
    settle_decision decision = {SETTLE_DECISION_FAIL, 0,
                                settle_status_text(settle_turn_status(turn))};
    settle_dialect dialect = SETTLE_DIALECT_AUTO;
    const settle_attempt *attempt;

    for (size_t i = 0; (attempt = settle_turn_attempt(turn, i)); i++) {
        add_count(&spent.input, attempt->usage.input);
        add_count(&spent.output, attempt->usage.output);
        add_count(&spent.cache_read, attempt->usage.cache_read);
        add_count(&spent.cache_write, attempt->usage.cache_write);
        add_count(&spent.thinking, attempt->usage.thinking);
        dialect = attempt->dialect;
        if (attempt->decision && attempt->decision->kind == SETTLE_DECISION_FAIL)
            decision.reason = attempt->decision->reason;
    }
    encode_discarded(json, dialect, &spent, fault, &decision);
}

static void
encode_outcome(const settle_turn *turn, enum outcome_form form)
{
    struct json json = json_start_line(stdout);
    const settle_attempt *attempt;

    if (form == OUTCOME_AFTER_EVENTS)
        json_text(&json, "type", "outcome");
    if (settle_turn_status(turn) == SETTLE_OK)
        encode_committed(&json, settle_turn_message(turn));
    else
        encode_failure(&json, turn);
    json_open(&json, "losses", '[');
    for (size_t i = 0; settle_turn_loss(turn, i); i++)
        encode_loss(&json, settle_turn_loss(turn, i));
    json_close(&json, ']');
    json_open(&json, "attempts", '[');
    for (size_t i = 0; (attempt = settle_turn_attempt(turn, i)); i++)
        encode_attempt(&json, attempt);
    json_close(&json, ']');
    json_end_line(&json);
}

static enum exit_code
exit_code_of(settle_status status)
{
    if (status == SETTLE_OK)
        return EXIT_DONE;
    if (status == SETTLE_ERR_FAULT || status == SETTLE_ERR_CANCELLED ||
        status == SETTLE_ERR_CONFLICT)
        return EXIT_DISCARDED;
    return EXIT_TROUBLE;
}

enum exit_code
outcome_report(const settle_turn *turn, enum outcome_form form)
{
    const settle_message *answer = settle_turn_message(turn);
    enum exit_code code = exit_code_of(settle_turn_status(turn));
    bool is_json = form == OUTCOME_JSON || form == OUTCOME_AFTER_EVENTS;

    if (is_json) {
        encode_outcome(turn, form);
    } else if (code == EXIT_DONE) {
        if (form == OUTCOME_WHOLE)
            print_answer_text(stdout, answer);
        print_calls(answer);
    }
    fflush(stdout);
    if (!is_json && code == EXIT_DONE && settle_message_stop(answer) == SETTLE_STOP_INTERRUPTED)
        fputs("settle: interrupted; the prompt and any text so far are kept\n", stderr);
    for (size_t i = 0; !is_json && settle_turn_loss(turn, i); i++) {
        fputs("settle: ", stderr);
        describe_loss(stderr, settle_turn_loss(turn, i));
    }
    if (code == EXIT_TROUBLE || (code == EXIT_DISCARDED && !is_json))
        describe_failure(turn);
    if (code != EXIT_DONE && answer)
        print_unstored_answer(answer);
    return code;
}
