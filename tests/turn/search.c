/* The search for a plainer request, step by step, against servers that reject something stored. */
#include "turn/talk.h"

#define SAME_AGAIN "bad_request:backoff "
#define PLAINER "bad_request:repair "

TestSuite(search, .init = rig_init, .fini = rig_fini);

/* The repair has committed, so the next turn starts from it. */
static void
assert_next_turn_needs_one_request(void)
{
    ASSERT_OK(RUN("next", says("ok")));
    cr_assert_eq(rig.count, 1);
    cr_assert_str_empty(loss_kinds());
}

Test(search, a_passing_rejection_costs_nothing)
{
    call_tool("look", "a", "seen");
    ASSERT_OK(RUN(NULL, NONSENSE, says("ok")));
    cr_assert_str_eq(rig.bodies[1], rig.bodies[0]);
    cr_assert_str_empty(loss_kinds());
    assert_lacks(rig_transcript(CONVERSATION), "repair");
}

Test(search, plain_answers_have_no_reasoning_or_server_blocks)
{
    const char *block = json_of("data: {'type':'content_block_start','index':1,'content_block':"
                                "{'type':'novel_block'}}\n\n"
                                "data: {'type':'content_block_stop','index':1}\n\n");

    ASSERT_OK(RUN("one", reply(text_of("%s%s%s", thinking_block(0, "hm", "signed"), block,
                                       text_block(2, "kept")),
                               "end_turn")));
    reject_requests_with("novel_block", NONSENSE);
    ASSERT_OK(RUN("two", says("ok")));
    assert_str(buf_str(&rig.decisions), SAME_AGAIN PLAINER);
    assert_lacks(rig_last_body(), "signed");
    assert_has(rig_last_body(), "kept");
    cr_assert_str_eq(loss_kinds(), "reasoning server_blocks ");
    assert_next_turn_needs_one_request();
}

static const char *
want_alternating_roles(const char *body)
{
    const char *user = "\"role\":\"user\"";

    for (const char *at = strstr(body, user); at; at = strstr(at + 1, user))
        if (strstr(at + 1, user) && strstr(at + 1, user) == strstr(at + 1, "\"role\":"))
            return refuses(500, "api_error", "Jinja Exception: roles must alternate");
    return NULL;
}

Test(search, roles_alternate_from_then_on_and_nothing_is_lost)
{
    rig.judge = want_alternating_roles;
    call_tool("look", "a", "seen");
    ASSERT_OK(RUN("and now", says("ok")));
    assert_str(buf_str(&rig.decisions), SAME_AGAIN PLAINER);
    cr_assert_str_empty(loss_kinds());
    call_tool("look again", "b", "seen again");
    assert_next_turn_needs_one_request();
}

Test(search, only_the_image_that_is_named_is_left_out)
{
    const char *first = show_image("first"), *second = show_image("second");
    const char *third = show_image("third");

    reject_requests_with(second, BAD_REQUEST("messages.2.content.1: no"));
    ASSERT_OK(RUN("now", says("ok")));
    assert_str(buf_str(&rig.decisions), PLAINER);
    assert_has(rig_last_body(), first);
    assert_has(rig_last_body(), third);
    cr_assert_str_eq(loss_kinds(), "media ");
    assert_next_turn_needs_one_request();
}

Test(search, the_older_half_of_the_images_goes_before_all_and_a_new_one_stays)
{
    const char *first = show_image("first"), *second = show_image("second"), *third;

    reject_requests_with(second, BAD_REQUEST("bad image"));
    third = show_image("third");
    assert_str(buf_str(&rig.decisions), PLAINER PLAINER);
    assert_lacks(rig.bodies[1], first);
    assert_has(rig.bodies[1], second);
    assert_has(rig_last_body(), third);
    assert_next_turn_needs_one_request();
    assert_has(rig_last_body(), third);
}

Test(search, a_413_sheds_media_before_it_pays_for_a_summary)
{
    reject_requests_with(show_image("heavy"),
                         refuses(413, "request_too_large", "Request exceeds the maximum size"));
    ASSERT_OK(RUN("now", says("ok")));
    assert_str(buf_str(&rig.decisions), "overflow:repair ");
    cr_assert_str_eq(loss_kinds(), "media ");
}

Test(search, an_oversized_result_keeps_its_start_and_end)
{
    const char *half = repeated("word ", 120000);

    call_tool("look", "a", text_of("START%sMIDDLE%sEND", half, half));
    reject_requests_with("MIDDLE", BAD_REQUEST("string too long"));
    ASSERT_OK(RUN(NULL, says("ok")));
    assert_str(buf_str(&rig.decisions), PLAINER);
    assert_has(rig_last_body(), "STARTword");
    assert_has(rig_last_body(), "word END");
    cr_assert_str_eq(loss_kinds(), "clipped ");
    assert_next_turn_needs_one_request();
}

Test(search, the_newest_results_are_withheld_first_and_later_ones_are_sent)
{
    call_tool("look", "a", "harmless");
    call_tool(NULL, "b", "flagged");
    reject_requests_with("flagged", NONSENSE);
    call_tool(NULL, "c", "later");
    assert_has(rig_last_body(), "harmless");
    cr_assert_str_eq(loss_kinds(), "withheld ");
    assert_next_turn_needs_one_request();
    assert_has(rig_last_body(), "later");
    assert_has(rig_transcript(CONVERSATION), "repair");
}

Test(search, only_the_results_that_are_named_are_withheld)
{
    call_tool("look", "a", "flagged");
    call_tool(NULL, "b", "harmless");
    reject_requests_with("flagged", BAD_REQUEST("messages[2]: no"));
    ASSERT_OK(RUN(NULL, says("ok")));
    assert_str(buf_str(&rig.decisions), PLAINER);
    assert_has(rig_last_body(), "harmless");
}

Test(search, a_servers_error_starts_it_only_if_it_points_into_the_request)
{
    call_tool("look", "a", "flagged");
    reject_requests_with("flagged", SERVER_ERROR);
    ASSERT_STATUS(RUN(NULL, says("ok")), SETTLE_ERR_FAULT);
    assert_lacks(buf_text(&rig.decisions), "repair");
    reject_requests_with("flagged", refuses(500, "api_error", "failed at messages[2]"));
    ASSERT_OK(RUN(NULL, says("ok")));
    assert_str(buf_str(&rig.decisions), "server_error:backoff server_error:repair ");
}

Test(search, calls_that_are_told_as_text_keep_their_results)
{
    call_tool("look", "a", "seen");
    reject_requests_with("tool_use", NONSENSE);
    ASSERT_OK(RUN(NULL, says("ok")));
    assert_has(rig_last_body(), "gave this result:]\\nseen");
    cr_assert_str_empty(loss_kinds());
    assert_next_turn_needs_one_request();
}

Test(search, stored_text_that_is_rejected_is_left_out_even_of_the_summary)
{
    ASSERT_OK(RUN("harmless", says("ok")));
    ASSERT_OK(RUN("flagged", says("ok")));
    reject_requests_with("flagged", NONSENSE);
    ASSERT_OK(RUN("now", says("gist")));
    assert_has(rig_last_body(), "gist");
    assert_has(rig_last_body(), "could not be sent");
    cr_assert_str_eq(loss_kinds(), "summarised dropped ");
    assert_next_turn_needs_one_request();
}

Test(search, a_stored_summary_that_is_rejected_is_left_out)
{
    ASSERT_OK(RUN("one", says("ok")));
    rig_begin(NULL);
    ASSERT_OK(settle_turn_compact(rig.turn));
    ASSERT_OK(DRIVE(says("flagged")));
    reject_requests_with("flagged", NONSENSE);
    ASSERT_OK(RUN("now", says("ok")));
    cr_assert_str_eq(loss_kinds(), "summarised dropped ");
    assert_next_turn_needs_one_request();
}

static const char *
reject_all_but_summaries(const char *body)
{
    if (strstr(body, SUMMARISE))
        return says("flagged");
    return strstr(body, "flagged") ? NONSENSE : NULL;
}

Test(search, a_note_stands_for_the_past_if_each_new_summary_is_rejected)
{
    ASSERT_OK(RUN("flagged", says("ok")));
    rig.judge = reject_all_but_summaries;
    ASSERT_OK(RUN("now", says("ok")));
    assert_has(rig_last_body(), "could not be sent");
    cr_assert_str_eq(loss_kinds(), "summarised dropped ");
    assert_next_turn_needs_one_request();
}

static const char *
hide_a_small_window(const char *body)
{
    return strlen(body) > 6000 ? NONSENSE : NULL;
}

Test(search, a_history_of_many_windows_goes_on_though_the_words_mean_nothing)
{
    for (int i = 0; i < 40; i++)
        call_tool(repeated("word ", 1000), text_of("c%d", i), repeated("more ", 1000));
    rig.judge = hide_a_small_window;
    ASSERT_OK(RUN("now", says("ok")));
    assert_has(loss_kinds(), "summarised dropped ");
    assert_next_turn_needs_one_request();
}

Test(search, a_repair_binds_only_the_model_that_rejected)
{
    call_tool("look", "a", "flagged");
    rig_add_model("other");
    reject_requests_with("flagged", NONSENSE);
    ASSERT_OK(RUN(NULL, says("ok")));
    rig.judge = NULL;
    ASSERT_OK(RUN("next", OVERLOADED, OVERLOADED, says("ok")));
    assert_lacks(rig.bodies[0], "flagged");
    assert_has(rig_last_body(), "\"other\"");
    assert_has(rig_last_body(), "flagged");
}

Test(search, a_filter_goes_to_a_fallback_first)
{
    call_tool("look", "a", "flagged");
    rig_add_model("other");
    reject_requests_with("flagged", BAD_REQUEST("Content Exists Risk"));
    ASSERT_OK(RUN(NULL, says("ok")));
    cr_assert(str_starts(buf_str(&rig.decisions), "filtered:fallback "));
    cr_assert_str_eq(loss_kinds(), "withheld ");
}

Test(search, the_turns_own_input_and_settings_fail_it_at_once)
{
    ASSERT_STATUS(RUN("nothing is stored", NONSENSE), SETTLE_ERR_FAULT);
    cr_assert_str_eq(settle_turn_fault(rig.turn)->message, "E1042");
    ASSERT_OK(RUN("one", says("ok")));
    ASSERT_STATUS(RUN("two", BAD_REQUEST("messages.2.content.0: no")), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 1);
    ASSERT_STATUS(RUN("two", BAD_REQUEST("tools.0.name: no")), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 1);
}

Test(search, it_can_be_turned_off)
{
    call_tool("look", "a", "flagged");
    ASSERT_OK(settle_config_set_option(rig.config, SETTLE_OPTION_SEARCH_STEPS, 0));
    ASSERT_STATUS(RUN(NULL, NONSENSE), SETTLE_ERR_FAULT);
    assert_str(buf_str(&rig.decisions), "bad_request:fail ");
}

Test(search, a_failure_has_the_first_words_what_was_tried_and_the_ways_out)
{
    const char *first_request, *words;

    call_tool("look", "a", "seen");
    ASSERT_STATUS(RUN(NULL, BAD_REQUEST("first words"), BAD_REQUEST("later words")),
                  SETTLE_ERR_FAULT);
    words = settle_turn_fault(rig.turn)->message;
    cr_assert(str_starts(str_of(words), "first words (Tried in vain: the same request again, "),
              "%s", words);
    assert_has(words, "results withheld, calls told as text, a summary.");
    assert_has(words, "rewind the conversation, fork it at an earlier turn, or compact it");
    cr_assert_str_empty(loss_kinds());
    first_request = rig.bodies[0];
    ASSERT_OK(RUN(NULL, says("ok")));
    cr_assert_str_eq(rig_last_body(), first_request);
}
