/* What the command says of losses, and how it clears. */
#include "cli/command.h"
#include "cli/traces.h"

#define WITHHELD "1 tool result is replaced by a note"

static void
store_a_result(void)
{
    SETTLE(0, "replay", "--history", "h", "--prompt", "Pack.", call_trace);
    SETTLE(0, "result", "--history", "h", "toolu_demo=flagged");
}

static const char *
serve_a_rejection(void)
{
    return SERVE(error_file(400, "invalid_request_error", "messages.2: no"), answer_file("Done."));
}

Test(losses, are_lines_on_standard_error_and_in_the_log)
{
    struct run ended;

    store_a_result();
    ended = SETTLE(0, SEND_TO(serve_a_rejection()), "Go on.");
    cr_assert_str_eq(ended.out, "Done.\n");
    assert_has(ended.err, "settle: withheld: " WITHHELD "\n");
    assert_has(SETTLE(0, "log", "--history", "h").out, "withheld: " WITHHELD "\n");
    cr_assert_eq(count_of(log_json(), WITHHELD), 1);
    assert_has(log_json(), "flagged");
}

Test(losses, are_a_member_of_the_json_even_when_there_are_none)
{
    store_a_result();
    assert_has(SETTLE(0, SEND_TO(serve_a_rejection()), "--json", "Go on.").out,
               json_of("'losses':[{'kind':'withheld','message':'" WITHHELD "'}],'attempts'"));
    assert_has(SETTLE(0, SEND_TO(SERVE(answer_file("Hi."))), "--json", "Hi").out,
               json_of("'losses':[]"));
}

Test(losses, are_not_risked_with_no_search_steps)
{
    store_a_result();
    assert_has(SETTLE(1, SEND_TO(serve_a_rejection()), "--max-search-steps", "0", "Go on.").err,
               "bad_request: messages.2: no (");
}

Test(losses, of_clear_are_printed)
{
    store_a_result();
    cr_assert_str_eq(SETTLE(0, "clear", "--history", "h", "--results").out,
                     "there is nothing to clear\n");
    cr_assert_str_eq(SETTLE(0, "clear", "--history", "h", "--results", "--keep-turns", "0").out,
                     "withheld: " WITHHELD "\n");
    assert_lacks(SETTLE(0, "export", "--history", "h", "--model", "claude-x").out, "flagged");
    assert_has(log_json(), "flagged");
    assert_has(SETTLE(2, "clear", "--history", "h").err, "say what to clear");
    assert_has(SETTLE(2, "clear", "--history", "h", "--media", "--conversation", "other").err,
               "no conversation");
}
