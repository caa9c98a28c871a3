/* Noticing that a model was stuck in a loop. */
#ifndef MESSAGE_REPETITION_H
#define MESSAGE_REPETITION_H

#include "message/message.h"

/* Whether the last 2 KiB of its text, thinking and calls' input only repeat a short phrase. */
bool message_ends_in_repetition(const settle_message *message);

#endif
