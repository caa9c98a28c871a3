#include "report/encode.h"

/* What one of the library's functions has written. */
struct written {
    char *data;
    size_t size;
};

static void
take_value(struct json *json, const char *name, struct written value)
{
    json_one_line_value(json, name, (settle_str){value.data, value.size});
    settle_free(value.data);
}

/* Leaves out the braces, so that the command can add members of its own. */
static void
take_members(struct json *json, struct written object)
{
    json_one_line_value(json, NULL, (settle_str){object.data + 1, object.size - 2});
    settle_free(object.data);
}

void
encode_usage(struct json *json, const char *name, const settle_usage *usage)
{
    struct written out;

    must_succeed(settle_json_usage(usage, &out.data, &out.size));
    take_value(json, name, out);
}

void
encode_calls(struct json *json, const char *name, const settle_message *message)
{
    struct written out;

    must_succeed(settle_json_calls(message, &out.data, &out.size));
    take_value(json, name, out);
}

void
encode_message(struct json *json, const settle_message *message)
{
    struct written out;

    must_succeed(settle_json_message(message, SETTLE_JSON_BRIEF, &out.data, &out.size));
    take_value(json, NULL, out);
}

void
encode_attempt(struct json *json, const settle_attempt *attempt)
{
    struct written out;

    must_succeed(settle_json_attempt(attempt, SETTLE_JSON_BRIEF, &out.data, &out.size));
    take_value(json, NULL, out);
}

void
encode_conversation(struct json *json, const settle_conversation *conversation)
{
    struct written out;

    must_succeed(settle_json_conversation(conversation, &out.data, &out.size));
    take_value(json, NULL, out);
}

void
encode_finding(struct json *json, const settle_finding *finding)
{
    struct written out;

    must_succeed(settle_json_finding(finding, &out.data, &out.size));
    take_value(json, NULL, out);
}

void
encode_event(struct json *json, const settle_event *event)
{
    struct written out;

    must_succeed(settle_json_event(event, SETTLE_JSON_BRIEF, &out.data, &out.size));
    take_value(json, NULL, out);
}

void
encode_committed(struct json *json, const settle_message *answer)
{
    struct written out;

    must_succeed(settle_json_committed(answer, SETTLE_JSON_BRIEF, &out.data, &out.size));
    take_members(json, out);
}

void
encode_discarded(struct json *json, settle_dialect dialect, const settle_usage *usage,
                 const settle_fault *fault, const settle_decision *decision)
{
    struct written out;

    must_succeed(settle_json_discarded(dialect, usage, fault, decision, SETTLE_JSON_BRIEF,
                                       &out.data, &out.size));
    take_members(json, out);
}

void
encode_turn_outcome(struct json *json, const settle_turn *turn)
{
    struct written out;

    must_succeed(settle_json_turn_outcome(turn, SETTLE_JSON_BRIEF, &out.data, &out.size));
    take_members(json, out);
}
