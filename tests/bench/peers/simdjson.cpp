// The least work that reads a turn, on simdjson On Demand. It splits lines with memchr, pulls out
// each text, reasoning and argument delta, and parses the tool input once. It skips the edge cases
// of SSE, events and validation.
//
// usage: bench-simdjson BUDGET_MS DIALECT TRACE...
#include "../programs/measure.h"

#include <simdjson.h>

#include <cstdio>
#include <cstring>
#include <string>

using namespace simdjson;
using std::string_view;

struct Turn {
    std::string text, arguments;
};

static bool
append(std::string &to, simdjson_result<ondemand::value> value)
{
    string_view piece;
    if (value.get(piece) != SUCCESS)
        return false;
    to += piece;
    return true;
}

// An array of {"text": ...}. Mistral nests its reasoning in one as {"thinking": [...]}.
static void
append_parts(std::string &to, simdjson_result<ondemand::value> value)
{
    ondemand::array parts;
    if (value.get(parts) != SUCCESS)
        return;
    for (auto part : parts)
        if (!append(to, part["text"]))
            append_parts(to, part["thinking"]);
}

static void
anthropic(ondemand::document &event, Turn &turn)
{
    ondemand::raw_json_string type;
    if (event["type"].get(type) != SUCCESS || type != "content_block_delta")
        return;
    for (ondemand::field field : event["delta"].get_object()) {
        if (field.key() == "text" || field.key() == "thinking")
            append(turn.text, ondemand::value(field.value()));
        else if (field.key() == "partial_json")
            append(turn.arguments, ondemand::value(field.value()));
    }
}

static void
openai_chat(ondemand::document &event, Turn &turn)
{
    ondemand::array choices;
    if (event["choices"].get(choices) != SUCCESS)
        return;
    for (auto choice : choices) {
        ondemand::object delta;
        if (choice["delta"].get(delta) != SUCCESS)
            continue;
        for (ondemand::field field : delta) {
            ondemand::array calls;
            if (field.key() == "content") {
                if (!append(turn.text, ondemand::value(field.value())))
                    append_parts(turn.text, ondemand::value(field.value()));
            } else if (field.key() == "tool_calls") {
                if (field.value().get(calls) == SUCCESS)
                    for (auto call : calls)
                        append(turn.arguments, call["function"]["arguments"]);
            } else if (field.key() == "reasoning_content" || field.key() == "reasoning" ||
                       field.key() == "refusal") {
                append(turn.text, ondemand::value(field.value()));
            }
        }
    }
}

static void
openai_responses(ondemand::document &event, Turn &turn)
{
    ondemand::raw_json_string type;
    if (event["type"].get(type) != SUCCESS)
        return;
    if (type == "response.function_call_arguments.delta")
        append(turn.arguments, event["delta"]);
    else if (type == "response.output_text.delta" ||
             type == "response.reasoning_summary_text.delta" ||
             type == "response.reasoning_text.delta" || type == "response.refusal.delta")
        append(turn.text, event["delta"]);
}

static void
gemini(ondemand::document &event, Turn &turn)
{
    ondemand::array candidates, parts;
    if (event["candidates"].get(candidates) != SUCCESS)
        return;
    for (auto candidate : candidates)
        if (candidate["content"]["parts"].get(parts) == SUCCESS)
            for (auto part : parts)
                append(turn.text, part["text"]);
}

// The inputs of several calls lie end to end.
static void
parse_inputs(dom::parser &parser, const std::string &inputs)
{
    if (inputs.empty() || parser.parse(inputs).error() == SUCCESS)
        return;
    const padded_string padded(inputs);
    for (auto input : parser.parse_many(padded, padded.size()))
        if (input.error() != SUCCESS)
            return;
}

struct Reading {
    void (*read)(ondemand::document &, Turn &) = nullptr;
    padded_string trace;
    ondemand::parser events;
    dom::parser inputs;
    size_t content_bytes = 0;
};

static void
read_turn(Reading &reading)
{
    const char *end = reading.trace.data() + reading.trace.size();
    Turn turn;

    for (const char *line = reading.trace.data(), *stop;
         (stop = static_cast<const char *>(memchr(line, '\n', end - line))) != nullptr;
         line = stop + 1) {
        if (stop - line < 7 || memcmp(line, "data:", 5) != 0 || (line[5] != '{' && line[6] != '{'))
            continue;
        const char *json = line + (line[5] == ' ' ? 6 : 5);
        ondemand::document event =
            reading.events.iterate(json, stop - json, end - json + SIMDJSON_PADDING);
        reading.read(event, turn);
    }
    parse_inputs(reading.inputs, turn.arguments);
    reading.content_bytes = turn.text.size() + turn.arguments.size();
}

static double
read_once(void *reading)
{
    const double start = wall_seconds();

    read_turn(*static_cast<Reading *>(reading));
    return wall_seconds() - start;
}

int
main(int argc, char **argv)
try {
    if (argc < 4)
        fail("usage: BUDGET_MS DIALECT TRACE...");
    const settle_dialect dialect = parse_dialect(argv[2]);
    Reading reading;

    reading.read = dialect == SETTLE_DIALECT_ANTHROPIC          ? anthropic
                   : dialect == SETTLE_DIALECT_OPENAI_CHAT      ? openai_chat
                   : dialect == SETTLE_DIALECT_OPENAI_RESPONSES ? openai_responses
                                                                : gemini;
    for (int i = 3; i < argc; i++) {
        reading.trace = padded_string::load(argv[i]);
        const double seconds = best_seconds(read_once, &reading, parse_count(argv[1]));
        printf("{\"seconds\": %g, \"content_bytes\": %zu}\n", seconds, reading.content_bytes);
    }
} catch (const simdjson_error &error) {
    fail(error.what());
}
