/*
 * A request's body, which is kept so that the conversation's next request writes only its new end.
 *
 * Invariants:
 * 1. A body has the same bytes whether or not it was made from an earlier one.
 * 2. The plans that are rendered through one shelf are all made from one line of stored records.
 * 3. A rendering has one user. While it is off its shelf, another request starts from nothing.
 */
#ifndef PLAN_RENDERING_H
#define PLAN_RENDERING_H

#include "plan/body.h"

#include <stdatomic.h>

struct rendering;

/* Where a rendering waits between two requests. Zeroed, it takes none. Any thread may use it. */
struct rendering_shelf {
    _Atomic(struct rendering *) kept;
    atomic_size_t most_bytes;
};

/* From now on the shelf takes a rendering of up to this size. */
void rendering_shelf_allow(struct rendering_shelf *shelf, size_t most_bytes);

void rendering_shelf_fini(struct rendering_shelf *shelf);

/*
 * Renders a plan, from what the shelf has if that helps. `shelf` may be NULL, and must outlast the
 * rendering. On failure `*out` is NULL.
 */
settle_status rendering_make(struct rendering **out, struct rendering_shelf *shelf,
                             const struct plan *plan, struct body_settings settings);

/* The body, which ends with a NUL. */
settle_str rendering_body(const struct rendering *rendering);

/* Puts it on its shelf, or else frees it. */
void rendering_release(struct rendering *rendering);

#endif
