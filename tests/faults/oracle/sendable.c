#include "oracle/sendable.h"

#include "base/map.h"
#include "base/utf8.h"
#include "oracle/reference.h"
#include "oracle/require.h"
#include "json/json.h"

#define REFUSE_UNLESS(request, condition, why) \
    REQUIRE(condition, "a provider would refuse this, as %s: %.*s", why, SHOWN((request)->body))

enum { MOST_ID_BYTES = 64, MOST_NAME_BYTES = 64 };

struct request {
    settle_str body;
    struct json *root;
    struct arena arena;
    struct map ids;
    struct buf calls; /* of settle_str: what their results must name */
    size_t answered;  /* so many of those have a result */
    bool has_prompt, is_in_answer;
};

static settle_str
text_at(struct request *request, struct json *object, const char *pointer)
{
    return json_copy_decoded(&request->arena, json_find(object, pointer));
}

static bool
says_something(struct request *request, struct json *object, const char *pointer)
{
    return !utf8_is_blank(text_at(request, object, pointer));
}

static bool
is_waiting(const struct request *request)
{
    return request->answered < BUF_COUNT(&request->calls, settle_str);
}

/* The start of a prompt or an answer. */
static void
begin_message(struct request *request, bool is_users)
{
    request->has_prompt |= is_users;
    request->is_in_answer = !is_users;
    REFUSE_UNLESS(request, request->has_prompt, "it starts with an answer");
    REFUSE_UNLESS(request, !is_waiting(request), "a call lacks its result");
}

static void
add_id(struct request *request, settle_str id)
{
    REFUSE_UNLESS(request, map_get(&request->ids, id) == MAP_NONE, "an id is repeated");
    map_set(&request->ids, id, 0);
}

/* Gemini also takes dots and colons, but not every first character. */
static bool
is_plain_name(const struct request *request, settle_str name)
{
    enum { MOST_GEMINI_NAME_BYTES = 128 };

    if (name.size > 0 && json_get(request->root, "contents"))
        return name.size <= MOST_GEMINI_NAME_BYTES && str_is_made_of(name, "_-.:") &&
               !strchr("0123456789-.:", name.data[0]);
    return name.size > 0 && name.size <= MOST_NAME_BYTES && str_is_made_of(name, "_-");
}

static void
add_call(struct request *request, settle_str key, settle_str name, settle_str arguments)
{
    bool is_plain = is_plain_name(request, name);

    /* A tool that the caller declares under another kind of name is the caller's affair. */
    REFUSE_UNLESS(request,
                  is_plain || (name.size > 0 && (json_get(request->root, "tools") ||
                                                 json_get(request->root, "toolConfig"))),
                  "a tool's name is not allowed");
    REFUSE_UNLESS(request,
                  str_starts(str_trim(arguments), "{") &&
                      reference_is_json(arguments, JSON_MAX_DEPTH, STRICT_TEXT),
                  "arguments are no JSON object");
    *BUF_PUSH(&request->calls, settle_str) = key;
}

static void
add_identified_call(struct request *request, settle_str id, settle_str name, settle_str arguments)
{
    REFUSE_UNLESS(request, id.size > 0 && (id.size <= MOST_ID_BYTES || str_has(id, "__thought__")),
                  "an id is empty or too long");
    add_id(request, id);
    add_call(request, id, name, arguments);
}

static void
add_result(struct request *request, settle_str key)
{
    request->is_in_answer = false;
    REFUSE_UNLESS(request,
                  is_waiting(request) &&
                      str_equal(key, BUF_ITEMS(&request->calls, settle_str)[request->answered++]),
                  "a result is not for the next call");
}

/* Only the last answer may leave a server's call open, for the next to finish. */
static bool
is_settled(struct request *request, struct json *server_call)
{
    settle_str id = text_at(request, server_call, "/id");
    bool is_in_last_answer = true;

    JSON_EACH (message, json_get(request->root, "messages")) {
        JSON_EACH (block, json_get(message, "content")) {
            if (json_is(json_get(block, "type"), "tool_result") &&
                json_is(json_get(message, "role"), "user"))
                continue;
            if (str_equal(text_at(request, block, "/tool_use_id"), id))
                return true;
            is_in_last_answer &= message < server_call;
        }
    }
    return is_in_last_answer;
}

static void
check_anthropic_block(struct request *request, struct json *block, bool is_users)
{
    struct json *type = json_get(block, "type");

    if (json_is(type, "tool_result") && is_users) {
        add_result(request, text_at(request, block, "/tool_use_id"));
        REFUSE_UNLESS(request, !json_get(block, "is_error") || json_get(block, "content"),
                      "an error result is empty");
        return;
    }
    if (is_users)
        begin_message(request, true);
    REFUSE_UNLESS(request, json_has_text(type), "a block has no type");
    /* Some servers give the result of their own tool as a tool_result. */
    REFUSE_UNLESS(request,
                  is_users ? !json_is_any(type, NAMES("tool_use", "thinking"))
                           : !json_is(type, "tool_result") ||
                                 json_has_text(json_get(block, "tool_use_id")),
                  "a block is under the wrong role");
    if (json_is(type, "text")) {
        REFUSE_UNLESS(request, says_something(request, block, "/text"), "a text is blank");
    } else if (json_is(type, "thinking")) {
        REFUSE_UNLESS(request, json_has_text(json_get(block, "signature")), "thinking is unsigned");
    } else if (json_is(type, "server_tool_use") && !is_users) {
        REFUSE_UNLESS(request, is_settled(request, block), "a server's call lacks its result");
    } else if (json_is(type, "tool_use")) {
        REFUSE_UNLESS(request,
                      str_is_made_of(text_at(request, block, "/id"), "_-") ||
                          str_has(text_at(request, block, "/id"), "__thought__"),
                      "an id has a character that is not allowed");
        add_identified_call(request, text_at(request, block, "/id"),
                            text_at(request, block, "/name"), json_raw(json_get(block, "input")));
    }
}

static void
check_anthropic(struct request *request, struct json *message)
{
    bool is_users = json_is(json_get(message, "role"), "user");
    struct json *last = NULL;

    if (!is_users)
        begin_message(request, false);
    JSON_EACH (block, json_get(message, "content"))
        check_anthropic_block(request, last = block, is_users);
    REFUSE_UNLESS(request, last, "a message is empty");
    REFUSE_UNLESS(request, !json_is(json_get(last, "type"), "thinking"), "thinking comes last");
    REFUSE_UNLESS(request, !is_users || !is_waiting(request), "results are split");
}

static void
add_free_form_call(struct request *request, settle_str id, settle_str name, struct json *text)
{
    REFUSE_UNLESS(request, json_has_type(text, JSON_STRING), "a free-form call has no text");
    add_identified_call(request, id, name, STR("{}"));
}

static void
check_chat(struct request *request, struct json *message)
{
    struct json *role = json_get(message, "role"), *calls = json_get(message, "tool_calls");

    if (json_is(role, "system"))
        return;
    if (json_is(role, "tool")) {
        add_result(request, text_at(request, message, "/tool_call_id"));
        return;
    }
    begin_message(request, json_is(role, "user"));
    REFUSE_UNLESS(request,
                  calls ? json_first(calls, JSON_ARRAY) != NULL
                        : says_something(request, message, "/content") ||
                              json_first(json_get(message, "content"), JSON_ARRAY),
                  "a message is empty");
    JSON_EACH (call, calls) {
        if (json_is(json_get(call, "type"), "custom"))
            add_free_form_call(request, text_at(request, call, "/id"),
                               text_at(request, call, "/custom/name"),
                               json_find(call, "/custom/input"));
        else
            add_identified_call(request, text_at(request, call, "/id"),
                                text_at(request, call, "/function/name"),
                                text_at(request, call, "/function/arguments"));
    }
}

static bool
is_prompt_item(struct json *item)
{
    return json_is(json_get(item, "type"), "message") && json_is(json_get(item, "role"), "user");
}

static bool
is_result_item(struct json *item)
{
    return json_is_any(
        json_get(item, "type"),
        NAMES("function_call_output", "custom_tool_call_output", "apply_patch_call_output"));
}

static void
check_responses(struct request *request, struct json *item)
{
    struct json *type = json_get(item, "type");

    REFUSE_UNLESS(request, json_has_text(type), "an item has no type");
    if (is_result_item(item)) {
        add_result(request, text_at(request, item, "/call_id"));
        return;
    }
    if (is_prompt_item(item)) {
        begin_message(request, true);
        REFUSE_UNLESS(request, json_first(json_get(item, "content"), JSON_ARRAY),
                      "a message is empty");
        return;
    }
    if (!request->is_in_answer)
        begin_message(request, false);
    if (json_is(type, "function_call")) {
        add_identified_call(request, text_at(request, item, "/call_id"),
                            text_at(request, item, "/name"), text_at(request, item, "/arguments"));
    } else if (json_is(type, "custom_tool_call")) {
        add_free_form_call(request, text_at(request, item, "/call_id"),
                           text_at(request, item, "/name"), json_get(item, "input"));
    } else if (json_is(type, "apply_patch_call")) {
        add_free_form_call(request, text_at(request, item, "/call_id"), STR("apply_patch"),
                           json_find(item, "/operation/path"));
    } else if (json_is(type, "reasoning")) {
        struct json *next = json_next(json_get(request->root, "input"), item);

        REFUSE_UNLESS(request, json_get(item, "summary"), "reasoning has no summary");
        REFUSE_UNLESS(request, next && !is_prompt_item(next),
                      "reasoning lacks what must follow it");
    }
}

static void
check_gemini(struct request *request, struct json *content)
{
    bool is_users = json_is(json_get(content, "role"), "user"), is_signed = false;

    if (!json_find(content, "/parts/0/functionResponse") || !is_users)
        begin_message(request, is_users);
    REFUSE_UNLESS(request, json_find(content, "/parts/0"), "a content has no parts");
    JSON_EACH (part, json_get(content, "parts")) {
        struct json *call = json_get(part, "functionCall"),
                    *result = json_get(part, "functionResponse");

        REFUSE_UNLESS(request, is_users ? !call : !result, "a part is under the wrong role");
        if (result)
            add_result(request, text_at(request, result, "/name"));
        if (!call)
            continue;
        is_signed |= json_has_text(json_get(part, "thoughtSignature"));
        REFUSE_UNLESS(request, is_signed, "the first call has no signature");
        if (json_get(call, "id"))
            add_id(request, text_at(request, call, "/id"));
        add_call(request, text_at(request, call, "/name"), text_at(request, call, "/name"),
                 json_raw(json_get(call, "args")));
    }
    REFUSE_UNLESS(request, !is_users || !is_waiting(request), "results are split");
}

static void
check_converse_block(struct request *request, struct json *block, bool is_users)
{
    struct json *key = json_first(block, JSON_OBJECT), *value;

    REFUSE_UNLESS(request, key && !json_next(block, key + 1), "a block has not just one member");
    value = key + 1;
    if (json_is(key, "toolResult") && is_users) {
        add_result(request, text_at(request, value, "/toolUseId"));
        REFUSE_UNLESS(request, !json_get(value, "status") || json_find(value, "/content/0"),
                      "an error result is empty");
    } else if (is_users && !json_is(key, "cachePoint")) {
        begin_message(request, true);
    }
    REFUSE_UNLESS(request, !is_users || !json_is_any(key, NAMES("toolUse", "reasoningContent")),
                  "a block is under the wrong role");
    if (json_is(key, "text")) {
        REFUSE_UNLESS(request, says_something(request, block, "/text"), "a text is blank");
    } else if (json_is(key, "reasoningContent")) {
        REFUSE_UNLESS(request,
                      json_has_text(json_find(value, "/reasoningText/signature")) ||
                          json_has_text(json_get(value, "redactedContent")),
                      "reasoning is unsigned");
    } else if (json_is(key, "toolUse")) {
        REFUSE_UNLESS(request, json_get(request->root, "toolConfig"), "it has calls but no tools");
        if (!json_is(json_get(value, "type"), "server_tool_use"))
            add_identified_call(request, text_at(request, value, "/toolUseId"),
                                text_at(request, value, "/name"),
                                json_raw(json_get(value, "input")));
    }
}

static void
check_converse(struct request *request, struct json *message)
{
    bool is_users = json_is(json_get(message, "role"), "user");
    struct json *last = NULL;

    REFUSE_UNLESS(request, is_users == (request->is_in_answer || !request->has_prompt),
                  "its roles do not take turns");
    if (!is_users)
        begin_message(request, false);
    JSON_EACH (block, json_get(message, "content"))
        check_converse_block(request, last = block, is_users);
    REFUSE_UNLESS(request, last, "a message is empty");
    REFUSE_UNLESS(request, !json_get(last, "reasoningContent"), "reasoning comes last");
    REFUSE_UNLESS(request, !is_users || !is_waiting(request), "results are split");
}

static const struct {
    const char *member;
    void (*check)(struct request *request, struct json *element);
} forms[] = {
    [SETTLE_DIALECT_ANTHROPIC] = {"messages", check_anthropic},
    [SETTLE_DIALECT_OPENAI_CHAT] = {"messages", check_chat},
    [SETTLE_DIALECT_OPENAI_RESPONSES] = {"input", check_responses},
    [SETTLE_DIALECT_GEMINI] = {"contents", check_gemini},
    [SETTLE_DIALECT_BEDROCK] = {"messages", check_converse},
};

enum speaker { SPEAKER_SYSTEM, SPEAKER_USER, SPEAKER_MODEL, SPEAKER_TOOL };

static enum speaker
speaker_of(struct json *element)
{
    struct json *role = json_get(element, "role");

    if (json_is(role, "tool") || is_result_item(element))
        return SPEAKER_TOOL;
    if (json_is(role, "system"))
        return SPEAKER_SYSTEM;
    return json_is(role, "user") ? SPEAKER_USER : SPEAKER_MODEL;
}

/* Each result may be an element of its own, and in Responses so is each item of an answer. */
static bool
roles_alternate(settle_dialect dialect, struct json *conversation)
{
    enum speaker last = SPEAKER_SYSTEM;

    JSON_EACH (element, conversation) {
        enum speaker speaker = speaker_of(element);

        if (speaker == SPEAKER_USER ? last == SPEAKER_USER || last == SPEAKER_TOOL
                                    : speaker == SPEAKER_MODEL && last == SPEAKER_MODEL &&
                                          dialect != SETTLE_DIALECT_OPENAI_RESPONSES)
            return false;
        last = speaker;
    }
    return true;
}

struct sendable
require_sendable(settle_dialect dialect, settle_str body)
{
    struct json_tape tape = {.max_depth = JSON_MAX_DEPTH};
    struct request request = {.body = body};
    struct json *conversation;
    struct sendable sendable;

    REFUSE_UNLESS(&request, reference_is_json(body, JSON_MAX_DEPTH, STRICT_TEXT), "it is no JSON");
    REQUIRE_OK(json_parse(&tape, body, &request.root));
    conversation = json_get(request.root, forms[dialect].member);
    JSON_EACH (element, conversation)
        forms[dialect].check(&request, element);
    REFUSE_UNLESS(&request, request.has_prompt, "it has no prompt");
    REFUSE_UNLESS(&request, !is_waiting(&request), "the last call lacks its result");
    sendable = (struct sendable){{conversation->at + 1, conversation->size - 2},
                                 request.is_in_answer,
                                 roles_alternate(dialect, conversation)};
    json_tape_fini(&tape);
    arena_fini(&request.arena);
    map_fini(&request.ids);
    buf_fini(&request.calls);
    return sendable;
}

const char *
conversation_member(settle_dialect dialect)
{
    return forms[dialect].member;
}

int64_t
element_with(settle_dialect dialect, settle_str body, const char *text)
{
    struct json_tape tape = {.max_depth = JSON_MAX_DEPTH};
    struct json *root;
    int64_t index = 0, found = -1;

    REQUIRE_OK(json_parse(&tape, body, &root));
    JSON_EACH (element, json_get(root, forms[dialect].member)) {
        if (found < 0 && str_has(json_raw(element), text))
            found = index;
        index++;
    }
    json_tape_fini(&tape);
    return found;
}

void
describe_setup(struct buf *out, settle_dialect dialect, settle_str body)
{
    struct json_tape tape = {.max_depth = JSON_MAX_DEPTH};
    struct json *root;

    REQUIRE_OK(json_parse(&tape, body, &root));
    for (const char *const *name = NAMES("system", "instructions", "systemInstruction", "tools");
         *name; name++)
        buf_add(out, json_raw(json_get(root, *name)));
    buf_add(out, json_raw(json_find(root, "/toolConfig/tools")));
    JSON_EACH (element, json_get(root, forms[dialect].member))
        if (speaker_of(element) == SPEAKER_SYSTEM)
            buf_add(out, json_raw(element));
    json_tape_fini(&tape);
}
