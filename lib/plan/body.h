/* A plan as the body of a request. */
#ifndef PLAN_BODY_H
#define PLAN_BODY_H

#include "plan/plan.h"

/* `params` is one of the target's two. With a `max_tokens` of 0, no limit is sent. */
settle_status body_write(struct buf *out, const struct plan *plan, settle_str params,
                         int64_t max_tokens);

/* For writers: an image's own URL, or a data URL, as a string. */
void write_image_url(struct buf *out, const settle_block *image);

/* For writers: a tool's name, its description if it has one, and its schema under `schema_name`. */
void write_tool_members(struct buf *out, const settle_block *tool, settle_str schema_name);

#endif
