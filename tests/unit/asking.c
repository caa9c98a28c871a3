/* Effort, a tool choice and a schema, as each model takes them. */
#include "config/model.h"
#include "plan/concede.h"
#include "unit/frames.h"
#include "unit/talk.h"

static void
open_without_caching(void)
{
    talk_open();
    talk.settings.caching = SETTLE_CACHING_OFF;
}

TestSuite(asking, .init = open_without_caching, .fini = talk_close);

/* clang-format off */
#define NAMED(model) MODEL(.name = (model))
#define IN_CHAT(model) MODEL(.name = (model), .dialect = SETTLE_DIALECT_OPENAI_CHAT)
#define AT(model, server) MODEL(.name = (model), .url = (server))
#define LOCAL "http://127.0.0.1:1"
#define OPENROUTER "https://openrouter.ai/api/v1"
#define LS "[{'name':'ls','input_schema':{}}]"
#define ADAPTIVE(display, effort) "'thinking':{'type':'adaptive'" display "},'output_config':{'effort':'" effort "'}"
#define SHOWN ",'display':'summarized'"
#define BUDGET(tokens) "'thinking':{'type':'enabled','budget_tokens':" #tokens "},'messages'"
#define DISABLED "'thinking':{'type':'disabled'},'messages'"
#define CLOSED "{'type':'object','properties':{'n':{'type':'integer'}},'required':['n'],'additionalProperties':false}"
#define IN_WORDS "JSON that fits this JSON Schema"

struct row {
    settle_model model;
    const char *sent;
};

#define ASSERT_ROWS(...) assert_rows((const struct row[]){__VA_ARGS__, {.sent = NULL}})

static void
assert_rows(const struct row *row)
{
    for (; row->sent; row++)
        ASSERT_HAS_JSON(talk_export(row->model, "Go"), row->sent);
}

Test(asking, for_no_effort_gets_the_least_that_a_model_takes)
{
    talk.settings.effort = SETTLE_EFFORT_NONE;
    ASSERT_ROWS(
        {NAMED("claude-sonnet-4-20250514"), DISABLED},
        {NAMED("claude-opus-5"), DISABLED},
        {NAMED("claude-haiku-5-5"), DISABLED},
        {NAMED("claude-sonnet-5-5"), "'thinking':{'type':'between_tools'},'messages'"},
        {NAMED("claude-fable-5"), ADAPTIVE("", "low")},
        {NAMED("claude-sonnet-5-6"), ADAPTIVE("", "low")},
        {NAMED("claude-haiku-7"), ADAPTIVE("", "low")},
        {NAMED("gpt-5-2025-08-07"), "'reasoning':{'effort':'minimal'}"},
        {NAMED("gpt-5.6"), "'reasoning':{'effort':'none'}"},
        {NAMED("gpt-5.2-pro"), "'reasoning':{'effort':'medium'}"},
        {NAMED("gpt-6-sol"), "'reasoning':{'effort':'none'}"},
        {NAMED("gpt-6.1-terra"), "'reasoning':{'effort':'none'}"},
        {NAMED("gpt-6.3-luna"), "'reasoning':{'effort':'low'}"},
        {IN_CHAT("o4-mini"), "'reasoning_effort':'low'"},
        {NAMED("gemini-2.5-flash"), "'thinkingConfig':{'thinkingBudget':0}"},
        {NAMED("gemini-2.5-pro"), "'thinkingConfig':{'thinkingBudget':128}"},
        {NAMED("gemini-3-flash-preview"), "'thinkingConfig':{'thinkingLevel':'minimal'}"},
        {NAMED("gemini-3.8-flash"), "'thinkingConfig':{'thinkingLevel':'low'}"},
        {AT("anthropic/claude-sonnet-5.5", OPENROUTER), "'reasoning':{'effort':'low'}"},
        {AT("openai/gpt-5.2", OPENROUTER), "'reasoning':{'effort':'none'}"},
        {CHAT_MODEL, "'reasoning_effort':'none','chat_template_kwargs':{'enable_thinking':false}"});
}

Test(asking, for_an_effort_asks_for_thinking_to_be_shown)
{
    talk.settings.effort = SETTLE_EFFORT_MEDIUM;
    ASSERT_ROWS(
        {NAMED("claude-3-5-haiku-20241022"), "'max_tokens':8192,'messages'"},
        {NAMED("claude-3-7-sonnet-latest"), BUDGET(12288)},
        {AT("us.anthropic.claude-haiku-4-5-20251001-v1:0", LOCAL "/anthropic"), BUDGET(12288)},
        {AT("glm-5", LOCAL "/anthropic"), BUDGET(12288)},
        {NAMED("claude-opus-4-6"), ADAPTIVE("", "medium")},
        {NAMED("claude-opus-4-7"), ADAPTIVE(SHOWN, "medium")},
        {NAMED("gpt-4o"), "'store':false,'input'"},
        {NAMED("gpt-5.2-chat-latest"), "'store':false,'input'"},
        {GPT, "'reasoning':{'effort':'medium','summary':'auto'}"},
        {MODEL(.name = "models/gemini-2.5-pro", .dialect = SETTLE_DIALECT_GEMINI),
         "{'thinkingBudget':12288,'includeThoughts':true}"},
        {NAMED("gemini-4-argon"), "{'thinkingLevel':'medium','includeThoughts':true}"},
        {AT("m", "https://api.groq.com/openai/v1"), "'reasoning_effort':'medium','messages'"},
        {CHAT_MODEL, "'chat_template_kwargs':{'enable_thinking':true,'reasoning_effort':'medium'}"});
}

Test(asking, keeps_a_budget_below_the_limit)
{
    talk.settings.effort = SETTLE_EFFORT_HIGH;
    ASSERT_ROWS(
        {MODEL(.name = "claude-haiku-4-5", .max_tokens = 4000), BUDGET(3000)},
        {MODEL(.name = "claude-haiku-4-5", .max_tokens = 1025), BUDGET(1024)},
        {MODEL(.name = "claude-haiku-4-5", .max_tokens = 1024), DISABLED},
        {MODEL(.name = "gemini-2.5-flash", .max_tokens = 1000), "'thinkingBudget':750,"});
}

Test(asking, for_a_call_gives_up_what_cannot_go_with_it)
{
    talk.tools = LS;
    talk.settings.effort = SETTLE_EFFORT_HIGH;
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_REQUIRED;
    talk.settings.schema = str_of(json_of(CLOSED));
    assert_lacks(talk_export(NAMED("claude-haiku-4-5"), "Go"), "thinking");
    assert_lacks(talk_export(GEMINI_MODEL, "Go"), "response");
    ASSERT_ROWS({IN_CHAT("gpt-5.4"), "'reasoning_effort':'none','tool_choice':'required'"},
                {IN_CHAT("gpt-5.2"), "'reasoning_effort':'high','tool_choice':'required'"});
}

Test(asking, for_a_tool_names_it_as_it_is_declared)
{
    talk.tools = "[{'name':'run','format':{'type':'text'}},{'type':'apply_patch'}]";
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_NAMED;
    talk.settings.tool = "run";
    ASSERT_ROWS(
        {NAMED("claude-opus-5"), "'tool_choice':{'type':'tool','name':'run'}"},
        {NAMED("claude-opus-5-6"), "'text':'Answer by calling the tool run.'"},
        {CHAT_MODEL, "'tool_choice':{'type':'function','function':{'name':'run'}}"},
        {IN_CHAT("gpt-5.2"), "'tool_choice':{'type':'custom','custom':{'name':'run'}}"},
        {GPT, "'tool_choice':{'type':'custom','name':'run'}"},
        {NAMED("gpt-4o"), "'tool_choice':{'type':'function','name':'run'}"},
        {GEMINI_MODEL, "{'functionCallingConfig':{'mode':'ANY','allowedFunctionNames':['run']}}"});
    assert_lacks(talk_export(NAMED("claude-opus-5-6"), "Go"), "tool_choice");
    talk.settings.tool = "apply_patch";
    ASSERT_ROWS({GPT, "'tool_choice':{'type':'apply_patch'}"});
    talk.tools = "[{'name':'fs.ls','input_schema':{}}]";
    talk.settings.tool = "fs.ls";
    assert_lacks(talk_export(GPT, "Go"), "fs.ls");
}

Test(asking, for_no_call_says_so_only_beside_tools)
{
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_NONE;
    assert_lacks(talk_export(GPT, "Go"), "tool_choice");
    talk.tools = LS;
    ASSERT_ROWS({CLAUDE, "'tool_choice':{'type':'none'}"}, {GPT, "'tool_choice':'none'"},
                {CHAT_MODEL, "'tool_choice':'none'"}, {GEMINI_MODEL, "{'mode':'NONE'}"});
}

Test(asking, in_words_follows_the_results)
{
    talk.tools = LS;
    talk_turn(CLAUDE, "Go", NAMES(A_START A_CALL(0, "a", "") A_END("tool_use")));
    talk_result("a", "Done", false);
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_REQUIRED;
    ASSERT_HAS_JSON(talk_export(CLAUDE, NULL), "'Done'}]},{'role':'user','content':[{'type':'text','text':'Answer by");
}

Test(asking, for_a_schema_is_strict_only_where_the_schema_allows)
{
    talk.settings.schema = str_of(json_of(CLOSED));
    ASSERT_ROWS(
        {CLAUDE, "'output_config':{'format':{'type':'json_schema','schema':" CLOSED "}}"},
        {GPT, "'text':{'format':{'type':'json_schema','name':'answer','schema':" CLOSED ",'strict':true}}"},
        {CHAT_MODEL, "{'type':'json_schema','json_schema':{'name':'answer','schema':" CLOSED ",'strict':true}}"},
        {CHAT_MODEL, IN_WORDS},
        {GEMINI_MODEL, "'responseMimeType':'application/json','responseJsonSchema':" CLOSED});
    assert_lacks(talk_export(GPT, "Go"), IN_WORDS);
    talk.settings.schema = str_of(json_of("{'type':'object','properties':{'n':" CLOSED "},'additionalProperties':false}"));
    ASSERT_ROWS({GPT, "'strict':false"});
    talk.tools = LS;
    assert_lacks(talk_export(NAMED("gemini-2.5-pro"), "Go"), "responseJsonSchema");
    ASSERT_ROWS({NAMED("gemini-2.5-pro"), IN_WORDS}, {GEMINI_MODEL, "'responseJsonSchema'"});
}

Test(asking, for_a_schema_moves_what_a_provider_lacks_into_descriptions)
{
    talk.settings.schema = str_of(json_of(
        "{'$schema':'https://json-schema.org/draft/2020-12/schema','type':'object','properties':{"
        "'maximum':{'description':'Days','type':'integer','maximum':9},"
        "'kind':{'oneOf':[{'const':1},{'$ref':'#/$defs/word'}]}},"
        "'$defs':{'word':{'type':'string','pattern':'^a'}}}"));
    ASSERT_ROWS(
        {CLAUDE, "'schema':{'type':'object','properties':{"
                 "'maximum':{'type':'integer','description':'Days\\nmaximum: 9'},"
                 "'kind':{'anyOf':[{'const':1},{'$ref':'#/$defs/word'}]}},"
                 "'$defs':{'word':{'type':'string','description':'pattern: `^a`'}},'additionalProperties':false}"},
        {GEMINI_MODEL, "'maximum':{'type':'integer','maximum':9,'description':'Days'},"
                       "'kind':{'oneOf':[{'enum':[1]},{'$ref':'#/$defs/word'}]}},"
                       "'$defs':{'word':{'type':'string','description':'pattern: `^a`'}}}"});
}

Test(asking, for_a_schema_that_claude_cannot_hold_is_done_in_words)
{
    const char *const schemas[] = {
        "{'type':'object','properties':{'next':{'$ref':'#'}}}",
        "{'$ref':'#/$defs/a','$defs':{'a':{'type':'array','items':{'$ref':'#/$defs/a'}}}}",
        "{'type':'object','additionalProperties':{'type':'integer'}}",
        "{'type':'object','properties':{'any':true}}",
        "{'type':'object','properties':{'a':{'type':'null'}},'required':['b']}",
        "{'allOf':[" CLOSED "," CLOSED "]}",
    };

    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        talk.settings.schema = str_of(json_of("%s", schemas[i]));
        assert_lacks(talk_export(CLAUDE, "Go"), "output_config");
        ASSERT_ROWS({CLAUDE, IN_WORDS});
    }
}

Test(asking, twice_is_rejected)
{
    const settle_model models[] = {
        MODEL(.name = "claude-x", .params = json_of("{'thinking':{'type':'adaptive'}}")),
        MODEL(.name = "gpt-x", .params = json_of("{'tool_choice':'auto'}")),
        MODEL(.name = "gemini-x", .params = json_of("{'generationConfig':{'thinkingConfig':{'thinkingBudget':1}}}")),
    };

    talk.settings.effort = SETTLE_EFFORT_LOW;
    talk.settings.tool_choice = SETTLE_TOOL_CHOICE_AUTO;
    for (size_t i = 0; i < COUNT_OF(models); i++)
        assert_has(talk_export_error(models[i], "Go"), "is set, but the parameters");
    ASSERT_ROWS({MODEL(.name = "gpt-x", .params = json_of("{'reasoning':{'summary':'detailed'}}")),
                 "'reasoning':{'effort':'low','summary':'detailed'}"});
}

/* What the same rejection, again and again, makes a target concede in all. */
static unsigned
concede_all(settle_model given, struct asking asking, const char *words, unsigned first)
{
    struct fault fault = fault_of(SETTLE_FAULT_BAD_REQUEST, words);
    struct buf error = {0};
    struct model *model;
    struct target target;

    ASSERT_OK(model_new(&model, &given, (struct key_source){0}, &error));
    target = *model_target(model);
    target.asking = asking;
    cr_assert_eq(concessions_for(&target, &fault), first, "%s", words);
    for (unsigned more; (more = concessions_for(&target, &fault)) != 0; target.asking.concessions |= more)
        cr_assert_eq(more & target.asking.concessions, 0);
    model_free(model);
    return target.asking.concessions;
}

Test(asking, concedes_only_what_a_rejection_names)
{
    const struct asking none = {.effort = SETTLE_EFFORT_NONE}, nothing = {0};
    const struct asking all = {SETTLE_EFFORT_HIGH, SETTLE_TOOL_CHOICE_REQUIRED, .schema = STR("{}")};
    const struct {
        settle_model model;
        struct asking asking;
        const char *words;
        unsigned first, later;
    } cases[] = {
        {CHAT_MODEL, none, "Unsupported value: 'reasoning_effort' does not support 'none'", CONCEDE_NONE, CONCEDE_EFFORT},
        {CHAT_MODEL, all, "Unrecognized request argument: chat_template_kwargs", CONCEDE_TEMPLATE, CONCEDE_EFFORT},
        {CHAT_MODEL, all, "Function tools with reasoning_effort are not supported", CONCEDE_THINKING, CONCEDE_EFFORT},
        {GPT, all, "You must be verified to generate reasoning summaries.", CONCEDE_SHOWING, CONCEDE_EFFORT},
        {CLAUDE, all, "adaptive thinking is not supported on this model", CONCEDE_FORM, CONCEDE_EFFORT},
        {GEMINI_MODEL, all, "Thinking level is not supported for this model.", CONCEDE_FORM, CONCEDE_EFFORT},
        {CHAT_MODEL, all, "tool_choice param requires --jinja flag", CONCEDE_CHOICE, 0},
        {CHAT_MODEL, all, "This response_format type is unavailable now", CONCEDE_SCHEMA, 0},
        {CHAT_MODEL, nothing, "reasoning_effort, tool_choice and response_format", 0, 0},
        {CLAUDE, all, "messages.1.content.0.thinking.signature: Field required", 0, 0},
        {CLAUDE, all, "tools.0.custom.input_schema: JSON schema is invalid", 0, 0},
        {CHAT_MODEL, all, "The reasoning_content in the thinking mode must be passed back to the API.", 0, 0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_eq(concede_all(cases[i].model, cases[i].asking, cases[i].words, cases[i].first),
                     cases[i].first | cases[i].later, "%s", cases[i].words);
}
/* clang-format on */
