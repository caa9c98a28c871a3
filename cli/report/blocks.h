/* What is remembered of blocks between their events. Zeroed, it is empty. */
#ifndef REPORT_BLOCKS_H
#define REPORT_BLOCKS_H

#include "shell/text.h"

struct blocks {
    struct block *by_id;
    size_t count;
    size_t retracted_count;
};

/* Takes a SETTLE_EVENT_BLOCK_START, the only event that has the block's name. */
void blocks_start(struct blocks *blocks, const settle_event *event);

/* Says which block an event is about, such as "text" or "call write_file". */
void blocks_describe(const struct blocks *blocks, FILE *out, const settle_event *event);

/* Takes a SETTLE_EVENT_RETRACT, with a remark on it. */
void blocks_retract(struct blocks *blocks, const settle_event *event, settle_str remark);

/* Lists the retracted blocks in the order of the answer, not of their events, and forgets them. */
void blocks_list_retracted(struct blocks *blocks, FILE *out, const char *separator);

void blocks_release(struct blocks *blocks);

#endif
