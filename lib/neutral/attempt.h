/* An attempt and its parts, for the objects that hold them. Names are as in members.h. */
#ifndef NEUTRAL_ATTEMPT_H
#define NEUTRAL_ATTEMPT_H

#include "neutral/members.h"

void neutral_fault(struct buf *out, const char *name, const settle_fault *fault,
                   settle_json_detail detail);
void neutral_decision(struct buf *out, const char *name, const settle_decision *decision);
void neutral_loss_members(struct buf *out, const settle_loss *loss);

/* These are elements of an array. */
void neutral_loss(struct buf *out, const settle_loss *loss);
void neutral_attempt(struct buf *out, const settle_attempt *attempt, settle_json_detail detail);

#endif
