/* What a turn is given: its prompt, its settings, its own model and its metadata. */
#include "options.h"

#include <string.h>

static const char *const efforts[] = {
    [SETTLE_EFFORT_NONE] = "none",
    [SETTLE_EFFORT_LOW] = "low",
    [SETTLE_EFFORT_MEDIUM] = "medium",
    [SETTLE_EFFORT_HIGH] = "high",
};

static const char *const cachings[] = {
    [SETTLE_CACHING_OFF] = "off",
    [SETTLE_CACHING_SHORT] = "short",
    [SETTLE_CACHING_LONG] = "long",
};

static const char *const tool_choices[] = {
    [SETTLE_TOOL_CHOICE_AUTO] = "auto",
    [SETTLE_TOOL_CHOICE_NONE] = "none",
    [SETTLE_TOOL_CHOICE_REQUIRED] = "required",
};

/* Any word but the choices' own is the name of a tool. */
static void
choose_tool(settle_settings *settings, const char *word)
{
    for (size_t i = 0; i < COUNT_OF(tool_choices); i++) {
        if (tool_choices[i] && strcmp(tool_choices[i], word) == 0) {
            settings->tool_choice = (settle_tool_choice)i;
            return;
        }
    }
    settings->tool_choice = SETTLE_TOOL_CHOICE_NAMED;
    settings->tool = word;
}

settle_settings
read_settings(struct reader *reader, struct value *members)
{
    const char *tool_choice = read_string(reader, member(members, "tool_choice"));
    const struct value *checked = member(members, "checked");
    settle_settings settings = {.size = sizeof settings,
                                .schema = read_json(member(members, "schema"))};

    settings.effort =
        (settle_effort)read_choice(reader, member(members, "effort"), efforts, COUNT_OF(efforts));
    settings.caching =
        (settle_caching)read_choice(reader, member(members, "cache"), cachings, COUNT_OF(cachings));
    if (tool_choice)
        choose_tool(&settings, tool_choice);
    if (checked)
        settings.checking =
            read_bool(reader, checked, true) ? SETTLE_CHECKING_ON : SETTLE_CHECKING_OFF;
    return settings;
}

struct part
read_part(struct reader *reader, const struct value *value)
{
    struct value *members = read_object(reader, value);
    struct part part = {.media.size = sizeof part.media};

    part.text = read_blob(reader, member(members, "text"));
    part.media.bytes = read_blob(reader, member(members, "bytes"));
    part.media.url = read_string(reader, member(members, "url"));
    part.media.file_id = read_string(reader, member(members, "file_id"));
    part.media.dialect = read_dialect(reader, member(members, "dialect"));
    part.media.type = read_string(reader, member(members, "type"));
    reject_unread(reader, members);
    return part;
}

/* Takes on the failure of a call that leaves its cause with the history. */
static void
check_with_history(struct reader *reader, const settle_history *history, settle_status status)
{
    reader_check(reader, status, settle_history_error(history));
}

static void
check_text(struct reader *reader, settle_status status, const char *cause_if_blank)
{
    reader_check(reader, status, status == SETTLE_ERR_USAGE ? cause_if_blank : NULL);
}

static void
add_prompt(struct reader *reader, settle_turn *turn, const settle_history *history,
           struct value *members)
{
    settle_str note = read_text(reader, member(members, "note"));

    if (note.data)
        check_text(reader, settle_turn_add_note(turn, note.data, note.size), "the note is blank");
    for (const struct value *value = read_array(reader, member(members, "prompt")); value;
         value = value->next) {
        struct part part = read_part(reader, value);

        if (part.text.data)
            check_text(reader, settle_turn_add_text(turn, part.text.data, part.text.size),
                       "the prompt is blank");
        else
            check_with_history(reader, history, settle_turn_add_media(turn, &part.media));
    }
    if (read_bool(reader, member(members, "compact"), false))
        reader_check(reader, settle_turn_compact(turn), "a turn that compacts takes no prompt");
}

void
fill_turn(struct reader *reader, settle_turn *turn, struct binding_place place,
          struct value *members)
{
    const struct value *own_model = member(members, "model");
    settle_str params = read_json(member(members, "extra_body"));
    settle_settings settings = read_settings(reader, members);
    settle_metadata metadata = {.size = sizeof metadata,
                                .conversation = read_json(member(members, "metadata")),
                                .prompt = read_json(member(members, "prompt_metadata")),
                                .answer = read_json(member(members, "answer_metadata"))};

    if (own_model) {
        settle_model model =
            read_other_model(reader, own_model, config_options_of(reader, place.config));

        check_with_history(reader, place.history, settle_turn_set_model(turn, &model));
    }
    if (params.data)
        check_with_history(reader, place.history,
                           settle_turn_set_params(turn, params.data, params.size));
    check_with_history(reader, place.history, settle_turn_set_settings(turn, &settings));
    check_with_history(reader, place.history, settle_turn_set_metadata(turn, &metadata));
    add_prompt(reader, turn, place.history, members);
    reject_unread_with(reader, members, EXTRA_BODY_ADVICE);
}
