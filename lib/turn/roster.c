#include "turn/roster.h"

#include "config/params.h"
#include "config/reject.h"

#include <stdlib.h>

/* So few bits spread conversations over servers well enough, and many names share each key. */
enum { CACHE_KEY_MASK = 0xffffff };

struct roster {
    const settle_config *config;
    struct settings settings;
    struct model *first_model; /* It is NULL unless the turn has its own. */
    struct buf params;
    struct target *targets;
    struct arena arena;
};

struct roster *
roster_new(const settle_config *config)
{
    struct roster *roster = malloc(sizeof *roster);

    if (roster)
        *roster = (struct roster){.config = config};
    return roster;
}

void
roster_free(struct roster *roster)
{
    if (!roster)
        return;
    settings_fini(&roster->settings);
    model_free(roster->first_model);
    buf_fini(&roster->params);
    arena_fini(&roster->arena);
    free(roster);
}

settle_status
roster_set_settings(struct roster *roster, const settle_settings *settings, struct buf *error)
{
    return settings_set(&roster->settings, settings, error);
}

settle_status
roster_set_first_model(struct roster *roster, const settle_model *model, struct buf *error)
{
    struct model *made;
    settle_status status = model_new(&made, model, config_key_source(roster->config), error);

    model_free(status == SETTLE_OK ? roster->first_model : made);
    if (status == SETTLE_OK)
        roster->first_model = made;
    return status;
}

settle_status
roster_set_params(struct roster *roster, settle_str params, struct buf *error)
{
    struct arena scratch = {0};
    struct buf copy = {0};
    struct target first;
    settle_status status;

    if (roster_count(roster) == 0)
        return REJECT(error, NO_MODEL);
    first = *model_target(roster_model(roster, 0));
    status = params_add(&first, params, &scratch, error);
    arena_fini(&scratch);
    buf_add(&copy, params);
    if (status == SETTLE_OK)
        status = buf_status(&copy);
    buf_fini(status == SETTLE_OK ? &roster->params : &copy);
    if (status == SETTLE_OK)
        roster->params = copy;
    return status;
}

size_t
roster_count(const struct roster *roster)
{
    return MAX(config_model_count(roster->config), (size_t)(roster->first_model != NULL));
}

const struct model *
roster_model(const struct roster *roster, size_t index)
{
    return index == 0 && roster->first_model ? roster->first_model
                                             : config_model(roster->config, index);
}

const struct target *
roster_target(const struct roster *roster, size_t index)
{
    return &roster->targets[index];
}

static settle_status
draw_up_target(struct roster *roster, size_t index, struct asking asking, struct buf *error)
{
    struct target *target = &roster->targets[index];
    settle_status status = SETTLE_OK;

    *target = *model_target(roster_model(roster, index));
    /* Parameters are in one dialect's spelling, which another would reject. */
    if (roster->params.size > 0 && target->origin.dialect == roster->targets->origin.dialect)
        status = params_add(target, buf_str(&roster->params), &roster->arena, error);
    if (status == SETTLE_OK && asking.schema.size > 0 && target->has_structured_output)
        return REJECT(error,
                      "the answer has a schema, but the parameters of %s ask for a format too",
                      target->origin.model.data);
    target->asking = asking;
    target->has_structured_output |= asking.schema.size > 0;
    if (status == SETTLE_OK && asking_find_conflict(target))
        return REJECT(error, "for %s %s", target->origin.model.data, asking_find_conflict(target));
    return status;
}

settle_status
roster_draw_up(struct roster *roster, const char *conversation, struct buf *error)
{
    struct asking asking = settings_asking(&roster->settings, config_settings(roster->config));
    settle_status status = SETTLE_OK;

    if (roster_count(roster) == 0)
        return REJECT(error, NO_MODEL);
    asking.cache_key =
        arena_printf(&roster->arena, "settle-%06x",
                     (unsigned)(mix_bits(str_hash(str_of(conversation), 0)) & CACHE_KEY_MASK));
    roster->targets = arena_alloc(&roster->arena, roster_count(roster) * sizeof *roster->targets);
    for (size_t i = 0; !roster->arena.failed && status == SETTLE_OK && i < roster_count(roster);
         i++)
        status = draw_up_target(roster, i, asking, error);
    return roster->arena.failed ? SETTLE_ERR_NOMEM : status;
}

settle_status
roster_check_keys(const struct roster *roster, struct buf *error)
{
    bool has_hook = config_hooks(roster->config)->request != NULL;
    settle_status status = SETTLE_OK;

    for (size_t i = 0; status == SETTLE_OK && i < roster_count(roster); i++)
        status = access_check(model_access(roster_model(roster, i)), has_hook, error);
    return status;
}

settle_status
roster_check_choice(const struct roster *roster, const struct setup *setup, struct buf *error)
{
    const struct target *first = roster->targets;
    const struct asking *asking = &first->asking;

    /* Tools in the parameters are the server's to judge. */
    if (!asking_forces_call(asking) || first->has_server_tools)
        return SETTLE_OK;
    for (size_t i = 0; i < setup->tool_count; i++)
        if (asking->tool_choice == SETTLE_TOOL_CHOICE_REQUIRED ||
            str_equal(setup->tools[i].name, asking->tool))
            return SETTLE_OK;
    if (asking->tool_choice == SETTLE_TOOL_CHOICE_REQUIRED)
        return REJECT(error, "the tool choice requires a call, but no tool is declared");
    return REJECT(error, "the tool choice names %s, which is not a declared tool",
                  asking->tool.data);
}

void
roster_concede(struct roster *roster, size_t index, unsigned concessions)
{
    roster->targets[index].asking.concessions |= concessions;
}

bool
roster_wants_checks(const struct roster *roster)
{
    return settings_want_checks(&roster->settings, config_settings(roster->config));
}
