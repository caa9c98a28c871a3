/* The options that configs, turns and results have in common. */
#ifndef BINDING_OPTIONS_H
#define BINDING_OPTIONS_H

#include "reader.h"

settle_model read_first_model(struct reader *reader, struct value *options);

/*
 * Reads a fallback or a turn's own model, which is a name or an object. Unless it names another
 * server, it has all that it does not set from the first model in `options`.
 */
settle_model read_other_model(struct reader *reader, const struct value *value,
                              struct value *options);

/* NULL for an absent value. */
const settle_aws_credentials *read_aws_credentials(struct reader *reader,
                                                   const struct value *object);

/* The official SDKs take a parameter such as `temperature` beside their own options. */
#define EXTRA_BODY_ADVICE "; a provider's own parameter goes in the extra body"

settle_settings read_settings(struct reader *reader, struct value *members);

/* The names of the members that set each settle_limit. */
extern const char *const limit_names[];
extern const size_t limit_count;

/* One PART: a text, or else media. */
struct part {
    settle_str text; /* Its `data` is NULL for media. */
    settle_media media;
};

struct part read_part(struct reader *reader, const struct value *value);

const settle_config *config_core(const struct binding_config *config);

/* Gives a turn that has not begun all that binding_turn_new() lists. */
void fill_turn(struct reader *reader, settle_turn *turn, struct binding_place place,
               struct value *members);

/* The members that a config was made from. */
struct value *config_options_of(struct reader *reader, const struct binding_config *config);

#endif
