/*
 * What the caller gives a turn: its prompt, note and metadata. A failure leaves them as they were.
 */
#ifndef TURN_INPUT_H
#define TURN_INPUT_H

#include "message/message.h"

#include <settle/turn.h>

struct input;

/* NULL if memory runs out. */
struct input *input_new(void);
void input_free(struct input *input);

/* These give the errors of settle_turn_add_text() and its like. */
settle_status input_add_text(struct input *input, settle_str text);
settle_status input_add_note(struct input *input, settle_str text);
settle_status input_add_image(struct input *input, settle_str bytes);
settle_status input_add_media(struct input *input, const settle_media *media, struct buf *error);
settle_status input_set_metadata(struct input *input, const settle_metadata *metadata,
                                 struct buf *error);

bool input_has_prompt(const struct input *input);
bool input_has_note(const struct input *input);

/* Hands the note over. NULL if there is none. */
settle_message *input_take_note(struct input *input);

/* Hands the prompt over, with its metadata, which is borrowed. NULL if there is none. */
settle_message *input_take_prompt(struct input *input);

/* As it was checked. Its strings last as long as the input. */
const settle_metadata *input_metadata(const struct input *input);

#endif
