#include "turn/export.h"

#include "plan/body.h"

static settle_status
try_load(settle_history *history, void *pending)
{
    (void)history;
    return pending_load(pending);
}

static settle_status
write_request(struct buf *body, const struct model *model, const struct chain *chain,
              const char **problem)
{
    struct target target = *model_target(model);
    struct plan plan = {.target = &target};
    settle_status status;

    /* Without a URL the question is about the model, on whichever server it answered. */
    if (!model_has_own_url(model))
        target.origin.server = STR("");
    status = plan_make(&plan, chain);
    if (status == SETTLE_OK && plan.count == 0) {
        *problem = "the conversation has no messages";
        status = SETTLE_ERR_USAGE;
    }
    if (status == SETTLE_OK)
        status = body_write(
            body, &plan,
            (struct body_settings){.params = target.params, .max_tokens = target.max_tokens});
    plan_fini(&plan);
    return status;
}

settle_status
export_request(struct buf *body, const settle_config *config, settle_history *history,
               struct pending *pending, const char **problem)
{
    settle_status status;

    *problem = NULL;
    if (config_model_count(config) == 0) {
        *problem = NO_MODEL;
        return SETTLE_ERR_USAGE;
    }
    status = history_patiently(history, try_load, pending);
    if (status == SETTLE_OK)
        status = pending_add_input(pending, config, INPUT_FOR_EXPORT);
    if (status == SETTLE_OK)
        return write_request(body, config_model(config, 0), pending_chain(pending), problem);
    *problem = settle_history_error(history);
    return status;
}
