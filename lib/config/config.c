#include "config/config.h"

#include "base/utf8.h"
#include "config/header.h"
#include "config/tools.h"

#include <stdlib.h>

enum { WORDING_COUNT = SETTLE_WORDING_CARRY_ON + 1 };

struct settle_config {
    struct buf models; /* Of `struct model *`. */
    struct environment environment;
    settle_message *system; /* NULL unless it was set. */
    settle_message *tools;  /* NULL unless they were set. */
    struct options options;
    struct limits limits;
    settle_str wordings[WORDING_COUNT];
    settle_hooks hooks;
    struct settings settings;
    struct buf error;
    const char *error_text;
    struct arena arena;
};

static const char *const default_wordings[WORDING_COUNT] = {
    [SETTLE_WORDING_CONTINUE] =
        "Your last message was cut off by a length limit. Go on from the very spot where it "
        "stopped, even in the middle of a word. Do not apologise, and repeat nothing.",
    [SETTLE_WORDING_SUMMARISE] =
        "Summarise the conversation above, for an assistant that will carry on with it and will "
        "see nothing else of it. Keep the user's goal, the decisions made, the files touched and "
        "the work still open, with exact names and figures. Reply with the summary alone, and "
        "call no tool.",
    [SETTLE_WORDING_CARRY_ON] =
        "You are carrying on a conversation whose earlier part was replaced by this summary:",
};

settle_status
settle_config_new(settle_config **out)
{
    settle_config *config = *out = calloc(1, sizeof *config);

    if (!config)
        return SETTLE_ERR_NOMEM;
    config->error_text = "";
    config->options = default_options;
    config->limits = default_limits;
    for (size_t i = 0; i < WORDING_COUNT; i++)
        config->wordings[i] = str_of(default_wordings[i]);
    return SETTLE_OK;
}

void
settle_config_free(settle_config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config_model_count(config); i++)
        model_free(BUF_ITEMS(&config->models, struct model *)[i]);
    buf_fini(&config->models);
    settle_message_free(config->system);
    settle_message_free(config->tools);
    settings_fini(&config->settings);
    buf_fini(&config->error);
    arena_fini(&config->arena);
    free(config);
}

const char *
settle_config_error(const settle_config *config)
{
    return config->error_text;
}

/* Ends a setter, which has written to `error` if it failed, unless memory ran out. */
static settle_status
conclude(settle_config *config, settle_status status, struct buf *error)
{
    buf_fini(&config->error);
    config->error = *error;
    config->error_text = status == SETTLE_OK ? "" : buf_text(&config->error);
    if (status != SETTLE_OK && (status == SETTLE_ERR_NOMEM || error->failed))
        config->error_text = settle_status_text(status);
    return status;
}

static settle_status
check(settle_config *config, bool is_allowed, const char *otherwise)
{
    struct buf error = {0};

    if (!is_allowed)
        buf_add_text(&error, otherwise);
    return conclude(config, is_allowed ? SETTLE_OK : SETTLE_ERR_USAGE, &error);
}

void
settle_config_use_environment(settle_config *config)
{
    config->environment = (struct environment){.is_used = true};
}

settle_status
settle_config_use_variables(settle_config *config, const char *const *lines)
{
    struct arena *arena = &config->arena;
    const char *const *copy = lines_copy(arena, lines);
    settle_status status = arena->failed ? SETTLE_ERR_NOMEM : SETTLE_OK;

    if (status == SETTLE_OK)
        config->environment = (struct environment){true, copy};
    arena->failed = false;
    return conclude(config, status, &(struct buf){0});
}

settle_status
settle_config_add_model(settle_config *config, const settle_model *given)
{
    struct buf error = {0}, models = {0};
    struct model *model;
    settle_status status = model_new(&model, given, config_key_source(config), &error);

    /* A new array, so that a failure leaves the old one usable. */
    buf_add(&models, buf_str(&config->models));
    BUF_APPEND(&models, void *, model);
    if (status == SETTLE_OK)
        status = buf_status(&models);
    if (status == SETTLE_OK) {
        buf_fini(&config->models);
        config->models = models;
    } else {
        buf_fini(&models);
        model_free(model);
    }
    return conclude(config, status, &error);
}

/* Puts `record` in `slot` if all went well, and else frees it. */
static settle_status
replace(settle_config *config, settle_message **slot, settle_message *record, settle_status status,
        struct buf *error)
{
    if (!record || record->arena.failed)
        status = SETTLE_ERR_NOMEM;
    settle_message_free(status == SETTLE_OK ? *slot : record);
    if (status == SETTLE_OK)
        *slot = record;
    return conclude(config, status, error);
}

settle_status
settle_config_set_system(settle_config *config, const char *text, size_t size)
{
    settle_message *record = message_new(SETTLE_ROLE_SYSTEM);
    settle_str system =
        record ? utf8_copy_mended(&record->arena, (settle_str){text, size}) : STR("");

    if (record && !utf8_is_blank(system))
        record->setup->system = system;
    return replace(config, &config->system, record, SETTLE_OK, &(struct buf){0});
}

settle_status
settle_config_set_tools(settle_config *config, const char *json, size_t size)
{
    settle_message *tools = message_new(SETTLE_ROLE_SYSTEM);
    struct json_tape tape = {0};
    struct buf error = {0};
    struct json *array;
    settle_status status;

    buf_add_text(&error, "the list of tools cannot be read: ");
    status = json_parse_file(&tape, (settle_str){json, size}, &array, &error);
    if (status == SETTLE_OK && tools)
        status = tools_read(tools, array, &error);
    json_tape_fini(&tape);
    return replace(config, &config->tools, tools,
                   status == SETTLE_ERR_LIMIT ? SETTLE_ERR_INPUT : status, &error);
}

settle_status
settle_config_set_option(settle_config *config, settle_option option, int64_t value)
{
    return check(config, options_set(&config->options, option, value), "the value is out of range");
}

settle_status
settle_config_set_limit(settle_config *config, settle_limit limit, int64_t value)
{
    return check(config, limits_set(&config->limits, limit, value), "the value is out of range");
}

settle_status
settle_config_set_wording(settle_config *config, settle_wording wording, const char *text)
{
    settle_str copy = utf8_copy_mended(&config->arena, str_of(text));
    bool is_allowed = (size_t)wording < WORDING_COUNT && !utf8_is_blank(copy);

    if (config->arena.failed) {
        config->arena.failed = false;
        return conclude(config, SETTLE_ERR_NOMEM, &(struct buf){0});
    }
    if (is_allowed)
        config->wordings[wording] = copy;
    return check(config, is_allowed, "the wording is blank or unknown");
}

settle_status
settle_config_set_hooks(settle_config *config, const settle_hooks *hooks)
{
    bool is_known = hooks->size == sizeof *hooks || hooks->size == offsetof(settle_hooks, request);

    if (is_known) {
        config->hooks = (settle_hooks){0};
        memcpy(&config->hooks, hooks, hooks->size);
    }
    return check(config, is_known, "the settle_hooks has an unknown size");
}

settle_status
settle_config_set_settings(settle_config *config, const settle_settings *settings)
{
    struct buf error = {0};

    return conclude(config, settings_set(&config->settings, settings, &error), &error);
}

struct setup
config_setup(const settle_config *config, struct setup stored)
{
    struct setup setup = config->tools ? setup_of(config->tools) : stored;

    setup.system = config->system ? setup_of(config->system).system : stored.system;
    return setup;
}

size_t
config_model_count(const settle_config *config)
{
    return BUF_COUNT(&config->models, void *);
}

const struct model *
config_model(const settle_config *config, size_t index)
{
    return BUF_ITEMS(&config->models, struct model *)[index];
}

const struct options *
config_options(const settle_config *config)
{
    return &config->options;
}

const struct limits *
config_limits(const settle_config *config)
{
    return &config->limits;
}

const settle_hooks *
config_hooks(const settle_config *config)
{
    return &config->hooks;
}

settle_str
config_wording(const settle_config *config, settle_wording wording)
{
    return config->wordings[wording];
}

const struct settings *
config_settings(const settle_config *config)
{
    return &config->settings;
}

struct key_source
config_key_source(const settle_config *config)
{
    return (struct key_source){config->environment, config_model_count(config) > 0
                                                        ? model_location(config_model(config, 0))
                                                        : NULL};
}
