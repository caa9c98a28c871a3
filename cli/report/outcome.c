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
encode_outcome(const settle_turn *turn, enum outcome_form form)
{
    struct json json = json_start_line(stdout);

    if (form == OUTCOME_AFTER_EVENTS)
        json_text(&json, "type", "outcome");
    encode_turn_outcome(&json, turn);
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
