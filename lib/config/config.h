#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/model.h"
#include "message/limits.h"
#include "message/setup.h"
#include "recovery/options.h"

enum { WORDING_COUNT = SETTLE_WORDING_CARRY_ON + 1 };

struct settle_config {
    struct buf models;
    bool uses_environment;
    settle_message *system; /* this and the next are NULL unless they were set */
    settle_message *tools;
    struct options options;
    struct limits limits;
    settle_str wordings[WORDING_COUNT];
    settle_hooks hooks;
    struct buf error;
    const char *error_text;
    struct arena arena;
};

static inline size_t
config_model_count(const settle_config *config)
{
    return BUF_COUNT(&config->models, struct model);
}

static inline const struct model *
config_model(const settle_config *config, size_t index)
{
    return BUF_ITEMS(&config->models, struct model) + index;
}

/* The setup that a turn has, on a conversation that had `stored`. */
struct setup config_setup(const settle_config *config, struct setup stored);

#endif
