/* How committed answers go back: exactly to their origin, and mended to any other. */
#include "message/message.h"
#include "unit/frames.h"
#include "unit/talk.h"

TestSuite(answers, .init = talk_open, .fini = talk_close);

/* clang-format off */
#define SEARCH(index) A_OPEN(index, "'type':'server_tool_use','id':'s1','input':{}") A_CLOSE(index)
#define FOUND(index) A_OPEN(index, "'type':'web_search_tool_result','tool_use_id':'s1'") A_CLOSE(index)
#define SEALED(id) R_REASONING(id, "'summary':[],'encrypted_content':'SECRET'")
#define REJECTED(words) DATA("{'error':{'message':'" words "'}}")

/* Signed thinking, the text "Hi" and a call "a", in which all that is private says SECRET. */
static const struct origin_case {
    settle_model model;
    const char *response;
    const char *own, *foreign; /* how the model gets its own answer, and that of any other row */
} origins[] = {
    {{MODEL_DEFAULTS, .name = "claude-x", .dialect = SETTLE_DIALECT_ANTHROPIC},
        A_START A_THINKING(0, "SECRET", "SECRET") A_OPEN(1, "'type':'redacted_thinking','data':'SECRET'")
        A_OPEN(2, "'type':'text','text':'H','citations':['SECRET']") A_TEXT(3, "i")
        A_OPEN(4, "'type':'hologram','x':'SECRET'") A_CALL(5, "a", "{`n`: 1.0}") A_END("tool_use"),
        "{'role':'assistant','content':[{'type':'thinking','thinking':'SECRET','signature':'SECRET'},"
        "{'type':'redacted_thinking','data':'SECRET'},{'type':'text','text':'H','citations':['SECRET']},"
        "{'type':'text','text':'i'},{'type':'hologram','x':'SECRET'},"
        "{'type':'tool_use','id':'a','name':'ls','input':{'n': 1.0}}]}",
        "{'role':'assistant','content':[{'type':'text','text':'Hi'},"
        "{'type':'tool_use','id':'a','name':'ls','input':{'n': 1.0}}]}"},
    {{MODEL_DEFAULTS, .name = "chat-x", .dialect = SETTLE_DIALECT_OPENAI_CHAT},
        C_DETAIL("'type':'reasoning.text','text':'SECRET','signature':'SECRET'") C_TEXT("Hi")
        C_ENTRY("'id':'a','extra_content':'SECRET'," C_FUNCTION("ls", "{`n`: 1.0}")) C_END("stop"),
        "{'role':'assistant','content':'Hi',"
        "'reasoning_details':[{'type':'reasoning.text','signature':'SECRET','text':'SECRET'}],"
        "'tool_calls':[{'id':'a','type':'function'," C_FUNCTION("ls", "{`n`: 1.0}") ",'extra_content':'SECRET'}]}",
        "{'role':'assistant','content':'Hi',"
        "'tool_calls':[{'id':'a','type':'function'," C_FUNCTION("ls", "{`n`: 1.0}") "}]}"},
    {{MODEL_DEFAULTS, .name = "gpt-x", .dialect = SETTLE_DIALECT_OPENAI_RESPONSES},
        R_DONE(0, R_REASONING("rs", "'status':'completed','summary':[],'encrypted_content':'SECRET'"))
        R_TEXT(1, "SECRET", "Hi") R_CALL(2, "a", "{`n`: 1.0}") R_END,
        "{'type':'reasoning','id':'rs','encrypted_content':'SECRET','summary':[]},"
        R_MESSAGE("SECRET", "Hi") "," R_FUNCTION("a", "{`n`: 1.0}"),
        "]},{'type':'message','role':'assistant','content':[{'type':'output_text','text':'Hi'}]},"
        "{'type':'function_call','call_id':'a','name':'ls','arguments':'{`n`: 1.0}'}"},
    {{MODEL_DEFAULTS, .name = "gemini-x", .dialect = SETTLE_DIALECT_GEMINI},
        G_THOUGHT("SECRET") G_TEXT("Hi")
        G_PART("'functionCall':{'id':'a','name':'ls','args':{'n': 1.0}},'thoughtSignature':'SECRET'") G_END("STOP"),
        "{'role':'model','parts':[{'text':'SECRET','thought':true},{'text':'Hi'},"
        "{'functionCall':{'name':'ls','id':'a','args':{'n': 1.0}},'thoughtSignature':'SECRET'}]},"
        "{'role':'user','parts':[{'functionResponse':{'name':'ls','id':'a',",
        "{'role':'model','parts':[{'text':'Hi'},{'functionCall':{'name':'ls','args':{'n': 1.0}},"
        "'thoughtSignature':'skip_thought_signature_validator'}]}"},
};
/* clang-format on */

static void
assert_foreign(const struct origin_case *to, settle_model model)
{
    const char *body = talk_export(model, "On");

    ASSERT_HAS_JSON(body, to->foreign);
    assert_lacks(body, "SECRET");
}

Test(answers, go_back_exactly_to_their_origin_and_bare_to_any_other)
{
    for (const struct origin_case *from = origins; from < END_OF(origins); from++) {
        settle_model other_model = from->model, other_server = from->model;

        talk_anew();
        talk_turn(from->model, "Go", NAMES(from->response));
        ASSERT_HAS_JSON(talk_export(from->model, "On"), from->own);
        for (const struct origin_case *to = origins; to < END_OF(origins); to++)
            if (to != from)
                assert_foreign(to, to->model);
        other_model.name = "other";
        assert_foreign(from, other_model);
        other_server.url = "http://127.0.0.1:2";
        assert_foreign(from, other_server);
    }
}

Test(answers, leave_each_request_a_prefix_of_the_next)
{
    talk.settings.caching = SETTLE_CACHING_OFF; /* Marks move on, and are no part of a prefix. */
    for (const struct origin_case *to = origins; to < END_OF(origins); to++) {
        const char *last = "{]}";

        talk_anew();
        talk.system = "Be brief.";
        for (const struct origin_case *from = origins; from < END_OF(origins); from++) {
            const char *next;

            talk_turn(from->model, "Go", NAMES(from->response));
            next = talk_export(to->model, "Go");
            cr_assert_eq(strncmp(last, next, strlen(last) - strlen("]}")), 0, "%s\n%s", last, next);
            last = next;
        }
    }
}

Test(answers, keep_their_commentary_set_off)
{
    talk_turn(GPT, "Go", NAMES(R_COMMENTARY(0, "So") R_TEXT(1, "m1", "Hi") R_END));
    ASSERT_HAS_JSON(talk_export(GPT, "On"), "'phase':'commentary'");
    ASSERT_HAS_JSON(talk_export(GPT, "On"), "'text':'So'");
    ASSERT_HAS_JSON(talk_export(CLAUDE, "On"), "'text':'So\\n\\nHi'");
}

static void
note_answer(const settle_message *message, void *user)
{
    if (settle_message_role(message) == SETTLE_ROLE_ASSISTANT)
        buf_printf(user, "%s (%d); ", settle_message_text(message).data,
                   (int)message->context_tokens);
}

Test(answers, read_back_with_the_text_and_the_context_that_they_had)
{
    const char *response = R_COMMENTARY(0, "So") R_TEXT(1, "m1", "{}")
        R_END_WITH("completed", "'usage':{'input_tokens':9,'output_tokens':5}");
    settle_model structured = GPT;
    struct buf texts = {0};

    structured.params = json_of("{'text':{'format':{'type':'json_schema'}}}");
    talk_turn(GPT, "Go", NAMES(response));
    talk_turn(structured, "Go", NAMES(response));
    ASSERT_OK(settle_history_messages(talk.history, talk.conversation, note_answer, &texts));
    assert_str(buf_str(&texts), "So\n\n{} (14); {} (14); ");
    buf_fini(&texts);
}

Test(answers, keep_their_signatures_when_the_setup_changes)
{
    for (const struct origin_case *row = origins; row < END_OF(origins); row++) {
        talk_anew();
        talk_turn(row->model, "Go", NAMES(row->response));
        talk.system = "Be brief.";
        ASSERT_HAS_JSON(talk_export(row->model, "On"), row->own);
    }
}

/* clang-format off */
Test(answers, leave_out_what_their_own_server_would_reject)
{
    const settle_model local = MODEL(.name = "m", .url = "http://127.0.0.1:1/anthropic");
    const settle_model open = MODEL(.name = "m", .url = "http://127.0.0.1:1", .dialect = SETTLE_DIALECT_OPENAI_RESPONSES);
    const struct {
        settle_model model;
        const char *response, *sent;
    } cases[] = {
        {CLAUDE, A_START A_THINKING(0, "Hm", "") A_TEXT(1, " ") A_TEXT(2, "Hi") A_THINKING(3, "Hm", "S") A_END("end_turn"),
         "{'role':'assistant','content':[{'type':'text','text':'Hi'}]}"},
        {local, A_START A_THINKING(0, "Hm", "") A_TEXT(1, "Hi") A_END("end_turn"),
         "[{'type':'thinking','thinking':'Hm','signature':''},"},
        {CLAUDE, A_START A_TEXT(0, "Hi") SEARCH(1) A_OPEN(2, "'type':'tool_result'") A_END("end_turn"),
         "{'role':'assistant','content':[{'type':'text','text':'Hi'}]}"},
        {CLAUDE, A_START A_END("stop_sequence"), "'Go'}]},{'role':'user'"},
        {CHAT_MODEL, C_DETAIL("'type':'reasoning.text','format':'anthropic-claude-v1','text':'Hm'")
                     C_DELTA("'images':[{'type':'image_url'}],'refusal':'No'") C_END("stop"),
         "{'role':'assistant','content':'No'}"},
        {CHAT_MODEL, C_CALL(0, "functions.ls:0", "my tool", "") C_END("stop"),
         "{'id':'functions.ls:0','type':'function','function':{'name':'my_tool_"},
        {GPT, R_DONE(0, R_REASONING("rs", "'content':[{'text':'Hm'}]")) R_DONE(1, "{'type':'web_search_call'}")
              R_TEXT(2, "m1", "Hi") R_CALL(3, "a", "{}") R_END,
         "'Go'}]},{'type':'message','role':'assistant','content':[{'type':'output_text','text':'Hi'}]},"
         "{'type':'function_call','call_id':'a'"},
        {open, R_DONE(0, R_REASONING("rs", "'content':[{'text':'Hm'}]")) R_TEXT(1, "m1", "Hi") R_END,
         "'content':[{'type':'reasoning_text','text':'Hm'}]},{'type':'message','id':'m1'"},
        {GPT, R_TEXT(0, "m1", "Hi") R_DONE(1, SEALED("rs")) R_END, "'text':'Hi'}]},{'type':'message','role':'user'"},
        {GEMINI_MODEL, G_CALL("'name':'ls'") G_CALL("'name':'ls'") G_END("STOP"),
         "'thoughtSignature':'skip_thought_signature_validator'},{'functionCall':{'name':'ls','args':{}}}]"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        talk_anew();
        talk_turn(cases[i].model, "Go", NAMES(cases[i].response));
        ASSERT_HAS_JSON(talk_export(cases[i].model, "On"), cases[i].sent);
    }
}

Test(answers, get_an_id_that_the_target_takes_in_call_and_result_alike)
{
    const char *const ids[] = {"functions.ls:0", repeated("x", 65), text_of("a__thought__%s", repeated("x", 99))};

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        const char *body, *id;

        talk_anew();
        talk_turn(CHAT_MODEL, "Go", NAMES(text_of(C_CALL(0, "%s", "ls", "") C_END("stop"), ids[i])));
        cr_assert_eq(strstr(talk_export(CHAT_MODEL, "On"), ids[i]) == NULL, i == 1);
        body = talk_export(CLAUDE, "On");
        id = keep((settle_str){strstr(body, "\"id\":\"") + strlen("\"id\":\""), 9});
        cr_assert(str_is_made_of(str_of(id), ""));
        assert_has(body, json_of("'tool_use_id':'%s'", id));
    }
}

Test(answers, keep_an_unusual_name_that_the_target_takes)
{
    talk_turn(GEMINI_MODEL, "Go", NAMES(G_CALL("'name':'fs.ls'") G_CALL("'name':'fs/rm'") G_END("STOP")));
    talk.tools = "[{'name':'fs.ls','input_schema':{}}]";
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, "On"), "'functionCall':{'name':'fs.ls'");
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, "On"), "'functionCall':{'name':'fs_rm_");
}

Test(answers, that_paused_stay_in_pieces_unless_the_target_rejects_that)
{
    talk_turn(CLAUDE, "Go", NAMES(A_START A_TEXT(0, "A") SEARCH(1) A_END("pause_turn"),
                                  A_START FOUND(0) A_TEXT(1, "B") A_CALL(2, "a", "") A_END("tool_use")));
    ASSERT_HAS_JSON(talk.body, "'id':'s1','input':{}," MARK "}]}]}");
    ASSERT_HAS_JSON(talk_export(CLAUDE, "On"), "]},{'role':'assistant','content':[{'type':'web_search_tool_result'");
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, "On"), "{'role':'model','parts':[{'text':'A'},{'text':'B'},{'functionCall'");
    ASSERT_HAS_JSON(talk_export(CHAT_MODEL, "On"), "'Go'},{'role':'assistant','content':'AB','tool_calls'");
}

Test(answers, from_code_execution_get_their_results_in_its_container)
{
    talk_turn(CLAUDE, "Go", NAMES(A_START_WITH("'container':{'id':'box'}") A_CALL(0, "a", "") A_END("tool_use")));
    talk_result("a", "Done", false);
    ASSERT_HAS_JSON(talk_export(CLAUDE, NULL), "'container':'box'");
    assert_lacks(talk_export(MODEL(.name = "claude-x", .url = "http://127.0.0.1:2"), NULL), "box");
}

Test(answers, lose_the_reasoning_that_an_error_names_and_all_later)
{
    const struct {
        settle_model model;
        const char *format, *error;
    } cases[] = {
        {CLAUDE, A_START A_THINKING(0, "Hm", "@") A_TEXT(1, "Hi") A_END("end_turn"),
         REJECTED("messages.3.content.0: Invalid signature in thinking block")},
        {GPT, R_DONE(0, SEALED("@")) R_TEXT(1, "m", "Hi") R_END,
         REJECTED("The encrypted content for item seal2 could not be verified.")},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *format = cases[i].format, *hole = strchr(format, '@'), *body;

        talk_anew();
        for (int turn = 1; turn <= 4; turn++) {
            const char *answer = text_of("%.*sseal%d%s", (int)(hole - format), format, turn, hole + 1);

            talk_turn(cases[i].model, "Go", turn < 4 ? NAMES(answer) : NAMES(cases[i].error, answer));
        }
        body = talk_export(cases[i].model, "On");
        cr_assert(strstr(body, "seal1") && !strstr(body, "seal2") && !strstr(body, "seal3") &&
                  strstr(body, "seal4"), "%s", body);
    }
}

Test(answers, give_way_to_a_summary_and_lose_their_reasoning)
{
    const char *old = repeated("old ", 500), *body;

    for (int turn = 0; turn < 3; turn++)
        talk_turn(CHAT_MODEL, old, NAMES(C_THOUGHT("SECRET") C_TEXT("Hi") C_END("stop")));
    talk_turn(CHAT_MODEL, "Go", NAMES(REJECTED("prompt is too long"), C_TEXT("In short") C_END("stop")));
    body = talk_export(CHAT_MODEL, "On");
    ASSERT_HAS_JSON(body, "'messages':[{'role':'user','content':'You are carrying on");
    assert_has(body, "summary:\\n\\nIn short");
    assert_lacks(body, "SECRET");
    cr_assert_lt(strlen(body), 2 * strlen(old));
}

Test(answers, have_a_result_that_cannot_fit_clipped)
{
    talk_turn(CHAT_MODEL, "Go", NAMES(C_CALL(0, "a", "ls", "") C_END("stop")));
    talk_result("a", text_of("start%send", repeated("\xe2\x82\xac", 50000)), false);
    talk_turn(CHAT_MODEL, NULL, NAMES(REJECTED("prompt is too long: 4000 tokens > 1000"), C_TEXT("Hi") C_END("stop")));
    ASSERT_HAS_JSON(talk.body, "'start\xe2\x82\xac");
    assert_has(talk.body, "\xe2\x82\xac\\n[... ");
    ASSERT_HAS_JSON(talk.body, "\xe2\x82\xac" "end'");
    cr_assert_lt(strlen(talk.body), 150000 / 4);
}
/* clang-format on */
