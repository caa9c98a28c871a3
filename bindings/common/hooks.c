#include "hooks.h"

#include "options.h"

#include <settle/json.h>

#include <stdlib.h>
#include <string.h>

enum hook { VALIDATE, DECIDE, COMPACT, REQUEST };

static const char *const hook_names[] = {
    [VALIDATE] = "validate",
    [DECIDE] = "decide",
    [COMPACT] = "compact",
    [REQUEST] = "request",
};

static const char *const decision_names[] = {SETTLE_DECISION_KINDS(NAME_ROW)};

/* Defers the hook that is running, and opens the object of its question. */
static struct writer *
ask(struct question *question, enum hook hook)
{
    struct writer *json = &question->json;

    free(writer_finish(json).text);
    json->status = settle_turn_defer(question->turn);
    write_raw(json, "{\"hook\":");
    write_c_string(json, hook_names[hook]);
    return json;
}

static bool
ask_to_validate(const settle_message *answer, const char **note, void *question)
{
    struct writer *json = ask(question, VALIDATE);

    (void)note;
    write_c_key(json, "message");
    WRITE_NEUTRAL(json, settle_json_message, answer, SETTLE_JSON_FULL);
    write_raw(json, "}");
    return false;
}

static void
ask_to_decide(const settle_fault *fault, settle_choice *choice, void *user)
{
    struct question *question = user;
    struct writer *json = ask(question, DECIDE);

    question->choice = *choice;
    write_c_key(json, "fault");
    WRITE_NEUTRAL(json, settle_json_fault, fault, SETTLE_JSON_FULL);
    write_c_key(json, "decision");
    write_c_string(json, settle_decision_kind_name(choice->kind));
    write_c_key(json, "wait_ms");
    write_integer(json, choice->wait_ms);
    write_raw(json, "}");
}

static const char *
ask_to_compact(settle_str transcript, void *question)
{
    struct writer *json = ask(question, COMPACT);

    write_c_key(json, "transcript");
    write_string(json, transcript);
    write_raw(json, "}");
    return NULL;
}

static const char *const *
ask_for_headers(const settle_request *request, void *question)
{
    struct writer *json = ask(question, REQUEST);

    write_c_key(json, "url");
    write_c_string(json, request->url);
    write_raw(json, ",\"headers\":{");
    for (const char *const *line = request->headers; *line; line++) {
        size_t name_size = strcspn(*line, ":");
        const char *value = *line + name_size + 1;

        write_key(json, (settle_str){*line, name_size});
        write_c_string(json, value + strspn(value, " \t"));
    }
    write_raw(json, "}}");
    return NULL;
}

settle_hooks
read_hooks(struct reader *reader, const struct value *names)
{
    bool is_named[COUNT_OF(hook_names)] = {0};

    for (const struct value *name = read_array(reader, names); name; name = name->next)
        is_named[read_choice(reader, name, hook_names, COUNT_OF(hook_names))] = true;
    return (settle_hooks){.size = sizeof(settle_hooks),
                          .validate = is_named[VALIDATE] ? ask_to_validate : NULL,
                          .decide = is_named[DECIDE] ? ask_to_decide : NULL,
                          .compact = is_named[COMPACT] ? ask_to_compact : NULL,
                          .request = is_named[REQUEST] ? ask_for_headers : NULL};
}

static settle_choice
read_changed_choice(struct reader *reader, struct value *members, settle_choice choice)
{
    const struct value *decision = member(members, "decision");

    if (decision)
        choice.kind = (settle_decision_kind)read_choice(reader, decision, decision_names,
                                                        COUNT_OF(decision_names));
    choice.wait_ms = read_integer(reader, member(members, "wait_ms"), choice.wait_ms);
    choice.reason = read_string(reader, member(members, "reason"));
    choice.key = read_string(reader, member(members, "api_key"));
    return choice;
}

struct binding_reply
question_answer(struct question *question, settle_str json)
{
    struct reader reader = {0};
    struct value *members = read_root(&reader, json);
    settle_choice choice = read_changed_choice(&reader, members, question->choice);
    settle_hook_answer answer = {.size = sizeof answer, .choice = &choice};

    answer.is_vetoed = read_bool(&reader, member(members, "is_vetoed"), false);
    answer.note = read_string(&reader, member(members, "note"));
    answer.summary = read_string(&reader, member(members, "summary"));
    answer.headers = read_headers(&reader, member(members, "headers"));
    answer.aws_credentials = read_aws_credentials(&reader, member(members, "aws_credentials"));
    reject_unread(&reader, members);
    if (reader_is_ok(&reader))
        reader_check(&reader, settle_turn_resume(question->turn, &answer),
                     "no hook waits for an answer");
    return reader_finish(&reader);
}
