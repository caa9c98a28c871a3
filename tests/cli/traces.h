/* Files of Anthropic responses, for `settle serve` and `settle replay`. */
#ifndef CLI_TRACES_H
#define CLI_TRACES_H

#include "support/blocks.h"

/* The demo's files. Its trace has this text, and then the call toolu_demo to write_file. */
extern const char call_trace[], tools_file[];
#define CALL_TEXT "Two nights outdoors need shelter, warmth and water. I will save the list."

/* That trace for `settle serve`, cut in the middle of the call. */
extern const char cut_in_call[];

/* These write a file of its own, and return its path. */
const char *file_of(const char *contents);
const char *answer_file(const char *text);
const char *error_file(int status, const char *type, const char *message);

#endif
