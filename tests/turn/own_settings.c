/* What one turn may have of its own: parameters, a first model, a note and a budget of tokens. */
#include "turn/rig.h"

TestSuite(own_settings, .init = rig_init, .fini = rig_fini);

static settle_status
set_params(const char *params)
{
    return settle_turn_set_params(rig.turn, json_of(params), strlen(json_of(params)));
}

Test(own_settings, a_first_model_and_parameters_last_for_one_turn)
{
    const settle_model own = {.size = sizeof own,
                              .name = "own",
                              .dialect = SETTLE_DIALECT_ANTHROPIC,
                              .url = LOCAL_URL,
                              .params = "{\"top_k\":1,\"top_p\":1}"};
    const settle_model other = {
        .size = sizeof other, .name = "other", .dialect = SETTLE_DIALECT_GEMINI, .url = LOCAL_URL};

    rig_add_model("small");
    ASSERT_OK(settle_config_add_model(rig.config, &other));
    rig_begin("hi");
    ASSERT_OK(settle_turn_set_model(rig.turn, &own));
    ASSERT_OK(set_params("{'top_k':2,'top_p':null}"));
    ASSERT_STATUS(DRIVE(refuses(404, "not_found_error", "model: gone")), SETTLE_ERR_FAULT);
    assert_has(rig.bodies[0], "\"model\":\"own\"");
    assert_has(rig.bodies[0], "\"top_k\":2");
    assert_lacks(rig.bodies[0], "top_p");
    assert_has(rig.bodies[1], "\"model\":\"small\"");
    assert_has(rig.bodies[1], "\"top_k\":2");
    assert_lacks(rig.bodies[2], "top_k");
    ASSERT_OK(RUN("hi", says("ok")));
    assert_has(rig_last_body(), "\"model\":\"large\"");
    assert_lacks(rig_last_body(), "top_k");
}

static void
assert_turned_down(settle_settings settings, settle_status status, const char *cause)
{
    settings.size = sizeof settings;
    rig_begin("hi");
    ASSERT_STATUS(settle_turn_set_settings(rig.turn, &settings), status);
    assert_has(settle_history_error(rig.history), cause);
    ASSERT_STATUS(settle_config_set_settings(rig.config, &settings), status);
    assert_has(settle_config_error(rig.config), cause);
}

Test(own_settings, bad_ones_are_turned_down_with_their_cause)
{
    assert_turned_down((settle_settings){.schema = STR("{")}, SETTLE_ERR_INPUT,
                       "the schema cannot be read");
    assert_turned_down((settle_settings){.schema = STR("[]")}, SETTLE_ERR_INPUT,
                       "not a JSON object");
    assert_turned_down((settle_settings){.tool = "x"}, SETTLE_ERR_USAGE, "a tool is named");
    assert_turned_down((settle_settings){.tool_choice = SETTLE_TOOL_CHOICE_NAMED}, SETTLE_ERR_USAGE,
                       "needs a tool's name");
    ASSERT_STATUS(set_params("{'messages':[]}"), SETTLE_ERR_USAGE);
    assert_has(settle_history_error(rig.history), "settle's to set");
}

Test(own_settings, a_contradiction_fails_the_turn_before_any_request)
{
    settle_settings settings = {.size = sizeof settings,
                                .tool_choice = SETTLE_TOOL_CHOICE_REQUIRED};

    rig_begin("hi");
    ASSERT_OK(settle_turn_set_settings(rig.turn, &settings));
    ASSERT_STATUS(DRIVE(says("never")), SETTLE_ERR_USAGE);
    assert_has(settle_turn_error(rig.turn), "no tool is declared");
    settings = (settle_settings){.size = sizeof settings, .schema = STR("{}")};
    rig_begin("hi");
    ASSERT_OK(settle_turn_set_settings(rig.turn, &settings));
    ASSERT_OK(set_params("{'output_config':{'format':{'type':'json_schema'}}}"));
    ASSERT_STATUS(DRIVE(says("never")), SETTLE_ERR_USAGE);
    cr_assert_eq(rig.count, 0);
}

static void
count_notes(const settle_message *message, void *count)
{
    *(int *)count += settle_message_is_note(message);
}

Test(own_settings, a_note_needs_no_prompt_but_closes_no_call)
{
    int notes = 0;

    ASSERT_OK(RUN("hi", CALLS("a")));
    rig_begin(NULL);
    ASSERT_OK(settle_turn_add_note(rig.turn, "Hurry.", 6));
    ASSERT_STATUS(DRIVE(says("never")), SETTLE_ERR_USAGE);
    ASSERT_OK(settle_history_add_result(rig.history, CONVERSATION, "a", "seen", 4, false));
    for (int i = 0; i < 2; i++) {
        rig_begin(NULL);
        ASSERT_OK(settle_turn_add_note(rig.turn, "Hurry.", 6));
        ASSERT_OK(DRIVE(says("ok")));
        assert_has(rig_last_body(), "Hurry.");
    }
    ASSERT_OK(settle_history_messages(rig.history, CONVERSATION, count_notes, &notes));
    cr_assert_eq(notes, 2);
}

Test(own_settings, the_budget_of_tokens_bounds_each_limit_and_ends_the_turn)
{
    /* Each response reports 5 tokens. */
    ASSERT_OK(settle_config_set_option(rig.config, SETTLE_OPTION_TURN_TOKENS, 25));
    ASSERT_OK(RUN("hi", UNFINISHED("more ")));
    assert_has(rig.bodies[0], "\"max_tokens\":25");
    assert_has(rig.bodies[1], "\"max_tokens\":20");
    assert_str(buf_str(&rig.decisions), "max_tokens:continue max_tokens:commit ");
}

Test(own_settings, output_that_is_not_reported_is_estimated)
{
    ASSERT_OK(settle_config_set_option(rig.config, SETTLE_OPTION_TURN_TOKENS, 200));
    ASSERT_STATUS(RUN("hi", CUT(repeated("word", 100))), SETTLE_ERR_FAULT);
    assert_has(rig.bodies[1], "\"max_tokens\":100");
    cr_assert_eq(rig.count, 2);
    cr_assert_str_eq(settle_turn_attempt(rig.turn, 1)->decision->reason,
                     "the turn's budget of tokens is spent");
}

Test(own_settings, a_server_that_rejects_a_schema_is_asked_in_words_and_still_checked)
{
    const settle_settings settings = {
        .size = sizeof settings,
        .schema = str_of(json_of("{'type':'object','properties':{'verdict':{'type':'number'}},'"
                                 "required':['verdict']}"))};

    rig_begin("hi");
    ASSERT_OK(settle_turn_set_settings(rig.turn, &settings));
    ASSERT_OK(DRIVE(BAD_REQUEST("output_config.format: Extra inputs are not permitted"), says("{}"),
                    says("{`verdict`:1}")));
    assert_str(buf_str(&rig.decisions), "bad_request:repair invalid_input:correct ");
    assert_has(rig.bodies[0], "output_config");
    assert_lacks(rig.bodies[1], "output_config");
    assert_has(rig.bodies[1], "verdict");
}

Test(own_settings, a_server_that_rejects_marks_in_any_words_gets_none_from_then_on)
{
    const settle_model claude = {.size = sizeof claude,
                                 .name = "claude-opus-5",
                                 .url = LOCAL_URL,
                                 .dialect = SETTLE_DIALECT_ANTHROPIC};

    rig_begin("hi");
    ASSERT_OK(settle_turn_set_model(rig.turn, &claude));
    ASSERT_OK(DRIVE(BAD_REQUEST("Flarn."), BAD_REQUEST("Flarn."), says("ok")));
    assert_has(rig.bodies[1], "cache_control");
    assert_lacks(rig.bodies[2], "cache_control");
    cr_assert_null(settle_turn_loss(rig.turn, 0));
    assert_has(rig_transcript(CONVERSATION), "repair:Requests ask for no caching.");
    rig_begin("again");
    ASSERT_OK(settle_turn_set_model(rig.turn, &claude));
    ASSERT_OK(DRIVE(says("ok")));
    assert_lacks(rig.bodies[0], "cache_control");
}
