#include "hooks.h"
#include "options.h"
#include "writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

struct binding_config {
    settle_config *core;
    size_t json_size;
    char json[];
};

static const struct {
    const char *name;
    settle_option option;
    bool is_time;
} budgets[] = {
    {"max_requests", SETTLE_OPTION_REQUESTS, false},
    {"max_backoffs", SETTLE_OPTION_BACKOFFS, false},
    {"max_raises", SETTLE_OPTION_RAISES, false},
    {"max_continues", SETTLE_OPTION_CONTINUES, false},
    {"max_pauses", SETTLE_OPTION_PAUSES, false},
    {"max_compactions", SETTLE_OPTION_COMPACTIONS, false},
    {"max_repairs", SETTLE_OPTION_REPAIRS, false},
    {"max_corrections", SETTLE_OPTION_CORRECTIONS, false},
    {"max_search_steps", SETTLE_OPTION_SEARCH_STEPS, false},
    {"max_turn_tokens", SETTLE_OPTION_TURN_TOKENS, false},
    {"backoff_base", SETTLE_OPTION_BACKOFF_BASE_MS, true},
    {"max_wait", SETTLE_OPTION_MAX_WAIT_MS, true},
    {"connect_timeout", SETTLE_OPTION_CONNECT_TIMEOUT_MS, true},
    {"stall_timeout", SETTLE_OPTION_STALL_TIMEOUT_MS, true},
    {"idle_timeout", SETTLE_OPTION_IDLE_TIMEOUT_MS, true},
    {"attempt_timeout", SETTLE_OPTION_ATTEMPT_TIMEOUT_MS, true},
    {"turn_timeout", SETTLE_OPTION_TURN_TIMEOUT_MS, true},
};

const char *const limit_names[] = {
    [SETTLE_LIMIT_EVENT_BYTES] = "max_event_bytes",
    [SETTLE_LIMIT_CONTENT_BYTES] = "max_content_bytes",
    [SETTLE_LIMIT_RESPONSE_BYTES] = "max_response_bytes",
    [SETTLE_LIMIT_DEPTH] = "max_depth",
    [SETTLE_LIMIT_BLOCKS] = "max_blocks",
    [SETTLE_LIMIT_ERROR_BYTES] = "max_error_bytes",
};
const size_t limit_count = COUNT_OF(limit_names);

static const char *const wording_names[] = {
    [SETTLE_WORDING_CONTINUE] = "continue_wording",
    [SETTLE_WORDING_SUMMARISE] = "summarise_wording",
    [SETTLE_WORDING_CARRY_ON] = "carry_on_wording",
};

/* Takes on the failure of a setter. `name` is the member's, or NULL if the cause names it. */
static void
check_setter(struct reader *reader, settle_config *config, const char *name, settle_status status)
{
    if (status != SETTLE_OK)
        reader_fail(reader, status, "%s%s%s", name ? name : "", name ? ": " : "",
                    settle_config_error(config));
}

static void
add_model(struct reader *reader, settle_config *config, settle_model model)
{
    if (reader_is_ok(reader))
        check_setter(reader, config, NULL, settle_config_add_model(config, &model));
}

/* With no model, a config still serves for reading a history, and for turns that name their own. */
static void
add_models(struct reader *reader, settle_config *config, struct value *options)
{
    settle_model first = read_first_model(reader, options);
    const struct value *fallbacks = read_array(reader, member(options, "fallbacks"));

    if (first.name || fallbacks)
        add_model(reader, config, first);
    for (const struct value *fallback = fallbacks; fallback; fallback = fallback->next)
        add_model(reader, config, read_other_model(reader, fallback, options));
}

static void
set_budgets(struct reader *reader, settle_config *config, struct value *options)
{
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        const struct value *value = member(options, budgets[i].name);
        bool is_seconds = value && budgets[i].is_time;
        char name_in_ms[LONGEST_NAME];
        int64_t number;

        snprintf(name_in_ms, sizeof name_in_ms, "%s_ms", budgets[i].name);
        if (!value && budgets[i].is_time)
            value = member(options, name_in_ms);
        number = is_seconds ? read_seconds(reader, value) : read_integer(reader, value, 0);
        if (value)
            check_setter(reader, config, value->name,
                         settle_config_set_option(config, budgets[i].option, number));
    }
}

static void
set_limits(struct reader *reader, settle_config *config, struct value *options)
{
    for (size_t i = 0; i < limit_count; i++) {
        const struct value *value = member(options, limit_names[i]);
        int64_t number = read_integer(reader, value, 0);

        if (value)
            check_setter(reader, config, value->name,
                         settle_config_set_limit(config, (settle_limit)i, number));
    }
}

static void
set_texts(struct reader *reader, settle_config *config, struct value *options)
{
    settle_str system = read_text(reader, member(options, "system"));
    settle_str tools = read_json(member(options, "tools"));

    if (system.data)
        check_setter(reader, config, "system",
                     settle_config_set_system(config, system.data, system.size));
    if (tools.data)
        check_setter(reader, config, "tools",
                     settle_config_set_tools(config, tools.data, tools.size));
    for (size_t i = 0; i < COUNT_OF(wording_names); i++) {
        const char *text = read_string(reader, member(options, wording_names[i]));

        if (text)
            check_setter(reader, config, wording_names[i],
                         settle_config_set_wording(config, (settle_wording)i, text));
    }
}

static void
set_environment(struct reader *reader, settle_config *config, struct value *options)
{
    const struct value *given = member(options, "variables");
    const struct value *variables = read_array(reader, given);
    const char **lines = reader_allocate(reader, (values_count(variables) + 1) * sizeof *lines);

    for (size_t i = 0; lines && variables; i++, variables = variables->next)
        lines[i] = read_string(reader, variables);
    if (!read_bool(reader, member(options, "environment"), true) || !reader_is_ok(reader))
        return;
    if (given)
        check_setter(reader, config, "variables", settle_config_use_variables(config, lines));
    else
        settle_config_use_environment(config);
}

static void
fill_config(struct reader *reader, settle_config *config, struct value *options)
{
    settle_settings settings = read_settings(reader, options);
    settle_hooks hooks = read_hooks(reader, member(options, "hooks"));

    set_environment(reader, config, options);
    add_models(reader, config, options);
    set_budgets(reader, config, options);
    set_limits(reader, config, options);
    set_texts(reader, config, options);
    check_setter(reader, config, NULL, settle_config_set_settings(config, &settings));
    check_setter(reader, config, "hooks", settle_config_set_hooks(config, &hooks));
    reject_unread_with(reader, options, EXTRA_BODY_ADVICE);
}

struct binding_reply
binding_config_new(struct binding_config **out, settle_str json)
{
    struct binding_config *config = malloc(sizeof *config + json.size);
    struct reader reader = {0};

    *out = NULL;
    if (!config)
        return reply_of_status(SETTLE_ERR_NOMEM, NULL);
    config->json_size = json.size;
    memcpy(config->json, json.data, json.size);
    reader_check(&reader, settle_config_new(&config->core), NULL);
    if (reader_is_ok(&reader))
        fill_config(&reader, config->core, config_options_of(&reader, config));
    if (reader_is_ok(&reader))
        *out = config;
    else
        binding_config_free(config);
    return reader_finish(&reader);
}

void
binding_config_free(struct binding_config *config)
{
    if (config)
        settle_config_free(config->core);
    free(config);
}

const settle_config *
config_core(const struct binding_config *config)
{
    return config->core;
}

struct value *
config_options_of(struct reader *reader, const struct binding_config *config)
{
    return read_root(reader, (settle_str){config->json, config->json_size});
}
