/* A message and its parts, for the objects that hold them. Names are as in members.h. */
#ifndef NEUTRAL_MESSAGE_H
#define NEUTRAL_MESSAGE_H

#include "neutral/members.h"

void neutral_usage(struct buf *out, const char *name, const settle_usage *usage);
void neutral_message(struct buf *out, const char *name, const settle_message *message,
                     settle_json_detail detail);

/* The members of an answer that is valid, but for "outcome". */
void neutral_answer_members(struct buf *out, const settle_message *answer,
                            settle_json_detail detail);

#endif
