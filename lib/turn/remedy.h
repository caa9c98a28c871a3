/* Carrying out decisions, and the other steps that change what the next request is. */
#ifndef TURN_REMEDY_H
#define TURN_REMEDY_H

#include "turn/parts.h"

/* Carries out a setback's decision. If it cannot be, the setback gets an obstacle. */
settle_status remedy_carry_out(const struct parts *parts, struct setback *setback);

/* Adds the message of an exchange to the answer, and with it the repairs that got it. */
settle_status remedy_hold(const struct parts *parts, struct exchange *exchange, unsigned flags);

/* Ends the answer with the text that has come, also in `exchange` unless that is NULL. */
settle_status remedy_interrupt(const struct parts *parts, struct exchange *exchange);

/* Leaves the pending write only the turn's input. */
void remedy_drop_all(const struct parts *parts);

/* Begins the compaction that the caller asked for. */
settle_status remedy_compact_on_request(const struct parts *parts, const char **obstacle);

/* Begins a compaction if the next request would nearly fill the model's window. */
settle_status remedy_look_ahead(const struct parts *parts);

#endif
