/* What a turn reads of its config. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/model.h"
#include "config/settings.h"
#include "message/limits.h"
#include "message/setup.h"
#include "recovery/options.h"

#define NO_MODEL "no model is set"

size_t config_model_count(const settle_config *config);
const struct model *config_model(const settle_config *config, size_t index);
const struct options *config_options(const settle_config *config);
const struct limits *config_limits(const settle_config *config);
const settle_hooks *config_hooks(const settle_config *config);
const struct settings *config_settings(const settle_config *config);
settle_str config_wording(const settle_config *config, settle_wording wording);

static inline int64_t
config_option(const settle_config *config, settle_option option)
{
    return config_options(config)->of[option];
}

/* The setup that a turn has, on a conversation that had `stored`. */
struct setup config_setup(const settle_config *config, struct setup stored);

/* Where a further model may get its URL and its key. */
struct key_source config_key_source(const settle_config *config);

#endif
