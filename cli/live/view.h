/*
 * A turn while it runs. On a terminal that is the answer as it arrives; anywhere else it is only
 * the decisions, on standard error.
 */
#ifndef LIVE_VIEW_H
#define LIVE_VIEW_H

#include "live/prose.h"
#include "report/blocks.h"

struct view {
    struct screen screen;
    bool shows_answer;
    struct blocks blocks;
    struct prose prose;
    settle_decision_kind last_decision;
    settle_fault_kind last_fault;
    int64_t wait_ends_ms; /* 0 unless it is waiting */
};

void view_init(struct view *view, bool shows_answer);
void view_show(struct view *view, const settle_event *event);

/* Moves a countdown on. Returns the time at which to call it again, or NEVER. */
int64_t view_tick(struct view *view);

void view_release(struct view *view);

#endif
