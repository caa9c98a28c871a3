/* Turns a draft's blocks into a message's, mending what is harmless. */
#ifndef MESSAGE_SEAL_H
#define MESSAGE_SEAL_H

#include "message/draft.h"

/*
 * Closes every block, retracts those that add nothing, and moves the rest into a new message, in
 * the order that the draft's blocks then have. The message must outlive any later retraction. Its
 * calls are not checked yet. On failure, which is the draft's, the message is NULL or only fit to
 * be freed.
 */
settle_message *draft_seal(struct draft *draft);

/*
 * Makes a call's arguments a JSON object, if they are one but for being empty or null, or having
 * lone surrogates. Else gives SETTLE_ERR_INPUT, or SETTLE_ERR_LIMIT if they are too deep.
 */
settle_status mend_arguments(struct json_tape *tape, struct arena *arena, settle_str *arguments);

/* Whether a call's name or id can be handed out as a C string. */
bool is_usable_name(settle_str name);

/* Gives a call a fresh id if its own is unusable or in `taken`, and adds it to that. */
void mend_call_id(settle_message *message, struct call *call, struct map *taken);

#endif
