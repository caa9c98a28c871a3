/* Declaring tools: their spellings, and the names that stand for them on the wire. */
#include "message/aliases.h"
#include "unit/frames.h"
#include "unit/talk.h"

TestSuite(tools, .init = talk_open, .fini = talk_close);

#define SCHEMA "{'type':'object','properties':{'n':{}}}"
#define TITLE "'name':'ls','description':'List'"

static void
assert_declared_as(const char *given, const char *wanted)
{
    talk.tools = given;
    ASSERT_HAS_JSON(talk_export(MODEL(.name = "m", .dialect = SETTLE_DIALECT_ANTHROPIC), "Go"),
                    text_of("'tools':[%s]", wanted));
}

Test(tools, each_spelling_declares_the_same_function)
{
    static const char *const spellings[] = {
        "[{" TITLE ",'input_schema':" SCHEMA "}]",
        "[{'type':'function','function':{" TITLE ",'parameters':" SCHEMA "}}]",
        "[{'type':'function'," TITLE ",'parameters':" SCHEMA ",'strict':false}]",
        "[{" TITLE ",'parameters':{'properties':{'n':{}}}}]",
        "{'tools':[{" TITLE ",'title':'T','inputSchema':" SCHEMA
        ",'outputSchema':{},'annotations':{'readOnlyHint':true}}],'nextCursor':'1'}",
        "{'jsonrpc':'2.0','result':{'tools':[{" TITLE ",'inputSchema':" SCHEMA "}]}}",
    };

    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_declared_as(spellings[i], "{" TITLE ",'input_schema':" SCHEMA "}");
}

Test(tools, a_function_may_have_no_parameters)
{
    static const char wanted[] = "{'name':'ls','input_schema':{'type':'object','properties':{}}}";

    assert_declared_as("[{'name':'ls'}]", wanted);
    assert_declared_as("[{'type':'function','function':{'name':'ls'}}]", wanted);
    assert_declared_as("[{'type':'function','name':'ls','parameters':null}]", wanted);
    assert_declared_as("[{'name':'ls','parameters':{}}]",
                       "{'name':'ls','input_schema':{'type':'object'}}");
}

Test(tools, anthropics_custom_tool_is_a_function_that_keeps_its_members)
{
    assert_declared_as("[{'type':'custom','name':'ls','input_schema':{},'defer_loading':true}]",
                       "{'name':'ls','input_schema':{},'type':'custom','defer_loading':true}");
}

Test(tools, a_bad_declaration_is_rejected_with_its_cause)
{
    static const char *const cases[][2] = {
        {"{'tools':{}}", "not a JSON array"},
        {"[1]", "tool 1 has no name"},
        {"[{'type':'web_search_20250305','name':'web_search'}]", "go in the parameters"},
        {"[{'name':'a','parameters':'{}'}]", "not an object"},
        {"[{'name':'a','inputschema':{}}]", "no input_schema"},
        {"[{'name':'a\\u0000b'}]", "NUL"},
        {"[{'name':'a'},{'function':{'name':'\\u0061'}}]", "tool 2 has the name"},
        {"[{'type':'apply_patch'},{'name':'apply_patch'}]", "tool 2 has the name"},
        {"[{'name':'a','format':'text'}]", "format"},
        {"[{'name':'a','format':{'type':'grammar','syntax':'ebnf','definition':'x'}}]", "lark"},
        {"[{'name':'a','format':{'type':'text'},'parameters':{}}]", "has a schema"},
    };
    settle_config *config;

    ASSERT_OK(settle_config_new(&config));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *json = json_of("%s", cases[i][0]);

        ASSERT_STATUS(settle_config_set_tools(config, json, strlen(json)), SETTLE_ERR_INPUT);
        assert_has(settle_config_error(config), cases[i][1]);
    }
    settle_config_free(config);
}

static const struct name_rule strictest = {64, "_-", true};

static const char *
alias_for(const char *name)
{
    struct arena arena = {0};
    const char *alias = keep(alias_of(&arena, str_of(name)));

    arena_fini(&arena);
    return alias;
}

Test(tools, aliases_are_valid_and_distinct_and_lead_back)
{
    const char *const names[] = {"fs.read",
                                 "fs/read",
                                 "fs_read",
                                 alias_for("fs.read"),
                                 "9lives",
                                 "-",
                                 "天気",
                                 "天空",
                                 text_of("%s.one", repeated("x", 140)),
                                 text_of("%s.two", repeated("x", 140))};
    struct tool tools[COUNT_OF(names)];
    struct aliases *aliases;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        tools[i] = (struct tool){.name = str_of(names[i])};
    ASSERT_OK(aliases_new(&aliases, &(struct setup){.tools = tools, .tool_count = COUNT_OF(tools)},
                          &strictest));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        settle_str wire_name = aliases_wire_name(aliases, tools[i].name);

        cr_assert(name_rule_takes(&strictest, wire_name), "%s", wire_name.data);
        cr_assert_eq(str_is(wire_name, names[i]), name_rule_takes(&strictest, tools[i].name));
        assert_str(aliases_own_name(aliases, wire_name), names[i]);
    }
    aliases_free(aliases);
}

Test(tools, a_name_is_mapped_only_for_a_target_that_would_reject_it)
{
    talk.tools = "[{'name':'fs.ls'},{'name':'9'}]";
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, "Go"), "{'name':'fs.ls',");
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, "Go"), text_of("{'name':'%s',", alias_for("9")));
    ASSERT_HAS_JSON(talk_export(CLAUDE, "Go"), text_of("{'name':'%s',", alias_for("fs.ls")));
    ASSERT_HAS_JSON(talk_export(CLAUDE, "Go"), "{'name':'9',");
}

static void
note_start(const settle_event *event, void *shown)
{
    if (event->kind == SETTLE_EVENT_BLOCK_START)
        *(const char **)shown = keep(event->text);
}

Test(tools, events_and_messages_have_the_callers_name)
{
    const char *tools = json_of("[{'name':'fs/ls'}]"), *shown = NULL;
    const char *reply = json_of(C_CALL(0, "a", "%s", "{") C_CALL(0, "a", "%s", "}") C_END("stop"),
                                alias_for("fs/ls"), alias_for("fs/ls"));
    settle_config *config;
    settle_turn *turn;

    ASSERT_OK(settle_config_new(&config));
    ASSERT_OK(settle_config_add_model(config, &CHAT_MODEL));
    ASSERT_OK(settle_config_set_tools(config, tools, strlen(tools)));
    ASSERT_OK(settle_turn_new(&turn, config, talk.history, talk.conversation));
    ASSERT_OK(settle_turn_add_text(turn, "Go", 2));
    settle_turn_on_event(turn, note_start, (void *)&shown);
    cr_assert_eq(settle_turn_step(turn, 0), SETTLE_STEP_SEND);
    ASSERT_OK(settle_stream_feed(settle_turn_stream(turn), reply, strlen(reply)));
    ASSERT_OK(settle_stream_finish(settle_turn_stream(turn)));
    cr_assert_eq(settle_turn_step(turn, 0), SETTLE_STEP_DONE);
    cr_assert_str_eq(shown, "fs/ls");
    cr_assert_str_eq(settle_block_name(settle_message_call(settle_turn_message(turn), 0)), "fs/ls");
    settle_turn_free(turn);
    settle_config_free(config);
}

Test(tools, a_stored_call_keeps_its_alias_as_tools_come_and_go)
{
    static const char *const setups[] = {
        "[{'name':'fs/ls'}]", "[{'name':'fs_ls'},{'name':'fs/ls'}]", "[{'name':'fs_ls'}]"};
    const char *alias = alias_for("fs/ls");

    talk.tools = setups[0];
    talk_turn(GEMINI_MODEL, "Go", NAMES(text_of(G_CALL("'name':'%s'") G_END("STOP"), alias)));
    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        const char *body;

        talk.tools = setups[i];
        body = talk_export(GEMINI_MODEL, "On");
        ASSERT_HAS_JSON(body, text_of("'functionCall':{'name':'%s'", alias));
        ASSERT_HAS_JSON(body, text_of("'functionResponse':{'name':'%s'", alias));
        assert_lacks(body, "fs/ls");
    }
}
