/*
 * Calls whose input is any text, in a draft. A block has its text as the JSON {"input": TEXT}, so
 * that its events and previews are those of any call. It is decoded again for the message.
 */
#ifndef MESSAGE_FREE_FORM_H
#define MESSAGE_FREE_FORM_H

#include "message/draft.h"

/* Appends a JSON string's text. Any other value adds nothing. */
void free_form_append(struct draft *draft, struct draft_block *block, struct json *string);

/* Appends valid UTF-8. */
void free_form_append_text(struct draft *draft, struct draft_block *block, settle_str text);

/* Makes `text` the whole input. If that contradicts what was shown, gives a new block. */
struct draft_block *free_form_replace(struct draft *draft, struct draft_block *block,
                                      settle_str text);

/* What closes the JSON of a block that is open. */
settle_str free_form_ending(const struct draft_block *block);

/* Appends the input that a block's JSON holds, whether or not that is closed. */
void free_form_add_input(struct buf *out, const struct draft *draft, settle_str json);

#endif
