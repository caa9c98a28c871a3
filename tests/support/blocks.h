/* Small Anthropic streams. Strings are given as json_of() takes them, and come back as text. */
#ifndef SUPPORT_BLOCKS_H
#define SUPPORT_BLOCKS_H

#include "support/scratch.h"

/* Each is three events. */
const char *text_block(int index, const char *text);
const char *thinking_block(int index, const char *text, const char *signature);
const char *call_block(int index, const char *id, const char *arguments);

/*
 * One event before the blocks and two after; without a stop reason, it is cut after the blocks. It
 * reports 10 tokens in and 5 out.
 */
const char *stream_of(const char *blocks, const char *stop_reason);

#endif
