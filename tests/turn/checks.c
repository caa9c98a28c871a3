/* Calls and structured answers that break their schemas, and their correction. */
#include "turn/rig.h"

#define TOOLS                                                                                \
    "[{'name':'plan','input_schema':{'type':'object','properties':{'days':{'maximum':9}}}}," \
    "{'name':'book','input_schema':{}}]"
#define SCHEMA "{'type':'object','required':['ok']}"

static void
init(void)
{
    const char *tools = json_of(TOOLS);

    rig_init();
    ASSERT_OK(settle_config_set_tools(rig.config, tools, strlen(tools)));
}

TestSuite(checks, .init = init, .fini = rig_fini);

static const char *
call(int index, const char *id, const char *name, const char *input)
{
    return text_of("data: %s\n\ndata: %s\n\n",
                   json_of(text_of("{'type':'content_block_start','index':%d,'content_block':"
                                   "{'type':'tool_use','id':'%s','name':'%s','input':%s}}",
                                   index, id, name, input)),
                   json_of(text_of("{'type':'content_block_stop','index':%d}", index)));
}

#define PLANS(id, days) reply(call(0, id, "plan", "{'days':" #days "}"), "tool_use")

static void
begin_with(settle_settings settings)
{
    settings.size = sizeof settings;
    rig_begin("go");
    ASSERT_OK(settle_turn_set_settings(rig.turn, &settings));
}

static size_t
open_calls(void)
{
    settle_message *open;
    size_t count;

    ASSERT_OK(settle_history_open_calls(rig.history, CONVERSATION, &open));
    count = settle_message_call_count(open);
    settle_message_free(open);
    return count;
}

static void
mark_corrected(const settle_message *message, void *marks)
{
    if (settle_message_role(message) != SETTLE_ROLE_SYSTEM)
        buf_printf(marks, "%d%s ", (int)settle_message_turn(message),
                   settle_message_is_corrected(message) ? "x" : "");
}

Test(checks, a_breach_voids_every_call_and_commits_closed_with_its_correction)
{
    const char *first = reply(text_of("%s%s%s", text_block(0, "first"), call(1, "a", "book", "{}"),
                                      call(2, "b", "plan", "{'days':10}")),
                              "tool_use");
    struct buf marks = {0};

    ASSERT_OK(RUN("go", first, PLANS("c", 9)));
    assert_str(buf_str(&rig.decisions), "invalid_input:correct ");
    assert_has(rig_last_body(), "/days");
    assert_has(rig_last_body(), "Another call");
    cr_assert_str_eq(rig_answer(), "");
    cr_assert_eq(open_calls(), 1);
    ASSERT_STATUS(settle_history_add_result(rig.history, CONVERSATION, "a", "x", 1, false),
                  SETTLE_ERR_USAGE);
    ASSERT_OK(settle_history_messages(rig.history, CONVERSATION, mark_corrected, &marks));
    assert_str(buf_str(&marks), "1 1x 1x 1 ");
    cr_assert(settle_turn_attempt(rig.turn, 0)->is_kept);
    buf_fini(&marks);
}

Test(checks, a_third_breach_falls_back_without_the_corrected_exchanges)
{
    rig_add_model("small");
    ASSERT_OK(RUN("go", PLANS("a", 10), PLANS("b", 11), PLANS("c", 12), PLANS("d", 1)));
    assert_str(buf_str(&rig.decisions),
               "invalid_input:correct invalid_input:correct invalid_input:fallback ");
    assert_lacks(rig_last_body(), "tool_use");
    cr_assert_not(settle_turn_attempt(rig.turn, 0)->is_kept);
}

Test(checks, a_turn_that_is_never_corrected_stores_nothing)
{
    ASSERT_STATUS(RUN("go", reply(call(0, "a", "fly", "{}"), "tool_use")), SETTLE_ERR_FAULT);
    cr_assert_eq(rig.count, 3);
    assert_has(settle_turn_error(rig.turn), "no tool named fly. The tools are: plan, book.");
    cr_assert_str_eq(rig_transcript(CONVERSATION), "");
}

static size_t
occurrences(const char *text, const char *part)
{
    size_t count = 0;

    while ((text = strstr(text, part)) != NULL)
        count++, text++;
    return count;
}

Test(checks, a_server_that_reuses_an_id_never_gets_it_twice)
{
    ASSERT_OK(RUN("go", PLANS("same", 10), PLANS("same", 11), PLANS("same", 1)));
    cr_assert_eq(occurrences(rig_last_body(), "\"same\""), 2);
    cr_assert_str_neq(settle_block_id(settle_message_call(settle_turn_message(rig.turn), 0)),
                      "same");
}

Test(checks, a_result_follows_its_call_when_the_history_renames_it)
{
    ASSERT_OK(RUN("go", PLANS("same", 1)));
    ASSERT_OK(RUN(repeated("word ", 100), says("noted")));
    rig_begin(NULL);
    ASSERT_OK(settle_turn_compact(rig.turn));
    ASSERT_OK(DRIVE(says("summary")));
    ASSERT_OK(RUN("go", PLANS("same", 10), says("no plan")));
    ASSERT_OK(RUN("and?", says("ok")));
    assert_lacks(rig_last_body(), "\"same\"");
    assert_has(rig_last_body(), "/days");
}

Test(checks, a_structured_answer_is_held_to_its_schema_as_a_whole)
{
    begin_with((settle_settings){.schema = str_of(json_of(SCHEMA))});
    ASSERT_OK(DRIVE(says("In prose."), says("{}"), says("{`ok`:1}")));
    assert_str(buf_str(&rig.decisions), "invalid_input:correct invalid_input:correct ");
    cr_assert_str_eq(rig_answer(), "{\"ok\":1}");
    assert_str(buf_str(&rig.shown), "{\"ok\":1}");
}

Test(checks, a_call_is_not_held_to_the_schema)
{
    begin_with((settle_settings){.schema = str_of(json_of(SCHEMA))});
    ASSERT_OK(DRIVE(PLANS("a", 1)));
    cr_assert_eq(rig.count, 1);
}

Test(checks, an_answer_is_held_to_the_tool_choice)
{
    begin_with((settle_settings){.tool_choice = SETTLE_TOOL_CHOICE_NAMED, .tool = "plan"});
    ASSERT_OK(DRIVE(says("No."), reply(call(0, "a", "book", "{}"), "tool_use"), PLANS("b", 1)));
    cr_assert_eq(rig.count, 3);
    begin_with((settle_settings){.tool_choice = SETTLE_TOOL_CHOICE_NONE});
    ASSERT_OK(DRIVE(PLANS("c", 1), says("Done.")));
    cr_assert_eq(open_calls(), 0);
}

Test(checks, can_be_turned_off)
{
    begin_with((settle_settings){.checking = SETTLE_CHECKING_OFF});
    ASSERT_OK(DRIVE(PLANS("a", 10)));
    cr_assert_eq(rig.count, 1);
}

Test(checks, tools_in_the_parameters_are_known_and_checked)
{
    const char *params = json_of("{'tools':[{'name':'own','input_schema':{'required':['x']}},{'"
                                 "type':'bash_1','name':'bash'}]}");

    rig_begin("go");
    ASSERT_OK(settle_turn_set_params(rig.turn, params, strlen(params)));
    ASSERT_OK(DRIVE(reply(call(0, "a", "own", "{}"), "tool_use"),
                    reply(call(0, "b", "bash", "{}"), "tool_use")));
    assert_str(buf_str(&rig.decisions), "invalid_input:correct ");
}

Test(checks, only_a_declared_tools_envelope_at_the_end_is_a_call_gone_astray)
{
    static const struct {
        const char *text;
        size_t requests;
    } cases[] = {
        {"So. <tool_call>{`name`: `plan`}</tool_call> ", 2},
        {"<tool_call>{`name`:`plan`,`arguments`:{}}", 2},
        {"<tool_call><function=plan></function></tool_call>", 2},
        {"<tool_call>plan<arg_key>days</arg_key></tool_call>", 2},
        {"<calls><invoke name=`plan`></invoke></calls>", 2},
        {"<invoke name=`fly`></invoke>", 1},
        {"<invoke name=`plan`></invoke> is how it looks.", 1},
        {"Qwen writes <tool_call> plan and so on.", 1},
        {"<tool_call>", 1},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_OK(RUN("go", says(cases[i].text), says("ok")));
        cr_expect_eq(rig.count, cases[i].requests, "%s", cases[i].text);
    }
}

static bool
vetoes_calls(const settle_message *answer, const char **note, void *user)
{
    (void)user;
    *note = "Ask first.";
    return settle_message_call_count(answer) == 0;
}

Test(checks, a_veto_with_a_note_is_corrected_in_the_same_way)
{
    ASSERT_OK(settle_config_set_hooks(
        rig.config, &(settle_hooks){.size = sizeof(settle_hooks), .validate = vetoes_calls}));
    ASSERT_OK(RUN("go", PLANS("a", 1), says("May I?")));
    assert_str(buf_str(&rig.decisions), "vetoed:correct ");
    assert_has(rig_last_body(), "not run. Ask first.");
    cr_assert_eq(open_calls(), 0);
}

#define GEMINI_REPLY(parts, ending)                                                             \
    http(200, "",                                                                               \
         json_of("data: {'candidates':[{'content':{'role':'model','parts':[" parts "]}," ending \
                 "}]}\n\n"))

Test(checks, a_call_before_a_continuation_joins_the_rest_of_its_answer)
{
    const settle_model gemini = {.size = sizeof gemini,
                                 .name = "gemini-4-argon",
                                 .url = LOCAL_URL,
                                 .dialect = SETTLE_DIALECT_GEMINI};
    const char *hop = GEMINI_REPLY("{'text':'So.'},{'functionCall':{'name':'plan','args':{}}}",
                                   "'finishReason':'CONTINUATION','continuationToken':'dG9r'");
    const char *endings[] = {
        GEMINI_REPLY("{'functionCall':{'name':'book','args':{}}}", "'finishReason':'STOP'"),
        GEMINI_REPLY("", "'finishReason':'STOP'")};

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        rig_begin("go");
        ASSERT_OK(settle_turn_set_model(rig.turn, &gemini));
        ASSERT_OK(DRIVE(hop, endings[i]));
        assert_has(rig_last_body(), "dG9r");
        cr_assert_eq(settle_message_stop(settle_turn_message(rig.turn)), SETTLE_STOP_TOOL_USE);
        cr_assert_str_eq(settle_block_name(settle_message_call(settle_turn_message(rig.turn), 0)),
                         "plan");
        cr_assert_eq(open_calls(), 2 - i);
    }
}

Test(checks, a_correction_names_tools_as_the_model_knows_them)
{
    const char *tools = json_of("[{'name':'fs/read','input_schema':{}}]");

    ASSERT_OK(settle_config_set_tools(rig.config, tools, strlen(tools)));
    ASSERT_OK(RUN("go", PLANS("a", 1), says("ok")));
    assert_has(rig_last_body(), "The tools are: fs_read_");
    assert_lacks(rig_last_body(), "fs/read");
}
