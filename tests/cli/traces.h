/* Small Anthropic responses. Strings are given as json_of() takes them, and come back as text. */
#ifndef CLI_TRACES_H
#define CLI_TRACES_H

#include "support/scratch.h"

/* The demo's files. Its trace has this text, and then the call toolu_demo to write_file. */
extern const char call_trace[], tools_file[];
#define CALL_TEXT "Two nights outdoors need shelter, warmth and water. I will save the list."

/* That trace for `settle serve`, cut in the middle of the call. */
extern const char cut_in_call[];

/* Each is three events. */
const char *text_block(int index, const char *text);
const char *thinking_block(int index, const char *text);
const char *call_block(int index, const char *id, const char *arguments);

/* One event before the blocks and two after. It reports 10 tokens in and 5 out. */
const char *stream_of(const char *blocks, const char *stop);

/* These write a file of its own, and return its path. */
const char *file_of(const char *contents);
const char *answer_file(const char *text);
const char *error_file(int status, const char *type, const char *message);

#endif
