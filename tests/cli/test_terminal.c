/* What `settle send` draws. The terminal turns each line feed into CR LF. */
#include "cli/command.h"
#include "cli/traces.h"

#include <signal.h>

#define DIM(text) "\033[2m" text "\033[0m"
#define ERASE_ROW "\r\033[K\033[A"
#define ERASE_FROM(column) "\033[" #column "G\033[K"

static const char *
draw(const char *url, const char *variable)
{
    return expect(0, run((struct launch){WORDS(SEND_TO(url), "Hi"), variable, .on_terminal = true}))
        .out;
}

/* A text that is cut after its block, and then a whole answer. */
static const char *
serve_retraction(const char *text)
{
    return SERVE(text_of("cut:4e:%s", answer_file(text)), answer_file("Done."));
}

Test(terminal, dims_thinking_and_prints_the_answer_once)
{
    const char *blocks = text_of("%s%s", thinking_block(0, "Hm.", "c2ln"), text_block(1, "Hello."));

    cr_assert_str_eq(draw(SERVE(file_of(stream_of(blocks, "end_turn"))), NULL),
                     DIM("Hm.") "\r\nHello.\r\n");
}

Test(terminal, sets_commentary_off_from_the_answer)
{
    const char *url = SERVE(
        file_of(json_of("data: {'type':'response.completed','response':{'output':["
                        "{'type':'message','phase':'commentary','content':[{'text':'Counting.'}]},"
                        "{'type':'message','content':[{'text':'Nine.'}]}]}}\n\n")));
    struct launch launch = {WORDS(SEND_TO(url), "--dialect", "openai-responses", "Hi"),
                            .on_terminal = true};

    cr_assert_str_eq(expect(0, run(launch)).out, "Counting.\r\n\r\nNine.\r\n");
}

Test(terminal, shows_the_pieces_of_an_answer_as_one)
{
    const char *url =
        SERVE(file_of(stream_of(text_block(0, "Hel"), "max_tokens")), answer_file("lo."));

    cr_assert_str_eq(draw(url, NULL), "Hello.\r\n");
}

Test(terminal, previews_a_call_and_gives_its_id_only_once_it_is_committed)
{
    const char *out = draw(SERVE(cut_in_call, call_trace), NULL);

    assert_has(out, DIM("call write_file  path: pack"));
    assert_has(out, text_of("took back text (%zu bytes), call write_file (", strlen(CALL_TEXT)));
    cr_assert_eq(count_of(out, "toolu_demo"), 1);
    assert_has(strstr(out, "attempt 1"), "call toolu_demo write_file {");
}

Test(terminal, erases_exactly_the_rows_that_it_takes_back)
{
    assert_has(draw(serve_retraction(text_of("%s\\nend", repeated("x", 40))), NULL),
               "end" ERASE_ROW ERASE_FROM(1));
    assert_has(draw(serve_retraction(text_of("%send", repeated("x", 78))), NULL),
               "end" ERASE_ROW ERASE_ROW ERASE_FROM(1));
    assert_has(draw(serve_retraction(text_of("%send", repeated("\\u4e16", 20))), NULL),
               "end" ERASE_ROW ERASE_FROM(1));
    assert_has(draw(serve_retraction("\\t\\t\\t\\t1234567end"), NULL),
               "end" ERASE_ROW ERASE_FROM(1));
}

Test(terminal, keeps_a_held_piece_when_the_next_is_taken_back)
{
    const char *url = SERVE(file_of(stream_of(text_block(0, "Held "), "max_tokens")),
                            text_of("cut:4e:%s", answer_file("and\\nlost")), answer_file("Done."));

    assert_has(draw(url, NULL), "Held and\r\nlost" ERASE_ROW ERASE_FROM(6));
}

Test(terminal, draws_again_what_stands_after_a_block_that_is_taken_back)
{
    const char *handover = json_of(
        "data: {'type':'content_block_start','index':2,'content_block':{'type':'fallback'}}\n\n"
        "data: {'type':'content_block_stop','index':2}\n\n");
    const char *blocks =
        text_of("%s%s%s", thinking_block(0, "Hm.", "c2ln"), text_block(1, "Stands."), handover);

    assert_has(draw(SERVE(file_of(stream_of(blocks, "end_turn"))), NULL),
               "Stands." ERASE_ROW ERASE_FROM(1) "Stands.");
}

Test(terminal, says_nothing_of_an_empty_block)
{
    const char *blocks = text_of("%s%s", text_block(0, ""), text_block(1, "Hello."));

    cr_assert_str_eq(draw(SERVE(file_of(stream_of(blocks, "end_turn"))), NULL), "Hello.\r\n");
}

Test(terminal, says_from_where_text_that_has_scrolled_away_is_void)
{
    const char *out = draw(serve_retraction(text_of("Start%s", repeated("\\nmore", 12))), NULL);

    assert_has(out, "took back text (all above from \"Start\\nmore");
    assert_lacks(out, ERASE_ROW);
}

Test(terminal, a_dumb_one_gets_no_escapes)
{
    const char *out = draw(serve_retraction("Lost"), "TERM=dumb");

    assert_has(out, "Lost\r\nsettle: took back text (all above from \"Lost\")\r\n");
    assert_lacks(out, "\033");
}

Test(terminal, counts_a_wait_down)
{
    struct process send =
        start((struct launch){WORDS(SEND_TO(SERVE("status:429:200")), "Hi"), .on_terminal = true});

    await_output(&send, "rate_limit: trying again in 19");
    kill(send.pid, SIGINT);
    assert_has(expect(1, finish(&send)).out, "settle: cancelled: ");
}
