#include "turn/settings.h"

#include "shell/input.h"
#include "shell/print.h"

/* The words of each choice are in the order of its enum. */
static const struct flag request_rows[] = {
    {"effort", "none|low|medium|high", FLAG_CHOICE, 0, "how much the model is to think"},
    {"cache", "off|short|long", FLAG_CHOICE, 0, "prompt caching (short)"},
};

static const struct flag answer_rows[] = {
    {"tool-choice", "CHOICE", FLAG_TEXT, 0, "auto, none, required, or a tool's name (auto)"},
    {"schema", "FILE", FLAG_TEXT, 0, "the JSON Schema that the answer must fit"},
    {"unchecked", "", FLAG_SWITCH, 0, "do not hold calls or answers to their schemas"},
};

const struct flag_group request_flags = FLAG_GROUP("Request options", request_rows);
const struct flag_group answer_flags = FLAG_GROUP("Answer options", answer_rows);

static void
read_tool_choice(settle_settings *settings, const char *word)
{
    if (strcmp(word, "auto") == 0) {
        settings->tool_choice = SETTLE_TOOL_CHOICE_AUTO;
    } else if (strcmp(word, "none") == 0) {
        settings->tool_choice = SETTLE_TOOL_CHOICE_NONE;
    } else if (strcmp(word, "required") == 0) {
        settings->tool_choice = SETTLE_TOOL_CHOICE_REQUIRED;
    } else {
        settings->tool_choice = SETTLE_TOOL_CHOICE_NAMED;
        settings->tool = word;
    }
}

/* The other settings are good by now, so a failure is the file's. */
static bool
add_schema(settle_config *config, settle_settings settings, const char *path)
{
    struct text contents;
    bool is_added = input_read_text(path, &contents, &settings.schema);

    if (is_added && str_without_indent(settings.schema).size == 0)
        is_added = complain("%s: the schema is empty", input_name(path));
    if (is_added && settle_config_set_settings(config, &settings) != SETTLE_OK)
        is_added = complain("%s: %s", input_name(path), settle_config_error(config));
    text_close(&contents);
    return is_added;
}

bool
settings_apply(settle_config *config, const struct arguments *arguments)
{
    const char *tool_choice = flag_text(arguments, "tool-choice", NULL);
    const char *schema_path = flag_text(arguments, "schema", NULL);
    settle_settings settings = {
        .size = sizeof settings,
        .effort = (settle_effort)flag_number(arguments, "effort", SETTLE_EFFORT_UNSET),
        .caching = (settle_caching)flag_number(arguments, "cache", SETTLE_CACHING_UNSET),
    };

    if (tool_choice)
        read_tool_choice(&settings, tool_choice);
    if (flag_given(arguments, "unchecked"))
        settings.checking = SETTLE_CHECKING_OFF;
    if (settle_config_set_settings(config, &settings) != SETTLE_OK)
        return complain("%s", settle_config_error(config));
    return !schema_path || add_schema(config, settings, schema_path);
}
