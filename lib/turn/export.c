#include "turn/export.h"

#include "plan/body.h"

settle_status
export_request(struct buf *body, const struct roster *roster, const struct chain *chain,
               struct buf *error)
{
    struct target target = *roster_target(roster, 0);
    struct plan plan = {.target = &target};
    settle_status status;

    /* Without a URL the question is about the model, on whichever server it answered. */
    if (!model_location(roster_model(roster, 0))->has_own_url)
        target.origin.server = STR("");
    status = plan_make(&plan, chain);
    if (status == SETTLE_OK && plan.count == 0) {
        buf_add_text(error, "the conversation has no messages");
        status = SETTLE_ERR_USAGE;
    }
    if (status == SETTLE_OK)
        status = body_write(
            body, &plan,
            (struct body_settings){.params = target.params, .max_tokens = target.max_tokens});
    plan_fini(&plan);
    return status;
}
