/* The files that the user names, where "-" is standard input. Each call reports its own failure. */
#ifndef SHELL_INPUT_H
#define SHELL_INPUT_H

#include "shell/text.h"

typedef bool input_fn(settle_str piece, void *user);

const char *input_name(const char *path);

/* Passes the file to `fn` in reads of at most `read_size`, until it ends or `fn` returns false. */
bool input_stream(const char *path, size_t read_size, input_fn *fn, void *user);

/* These read a whole file into `contents`, which the caller closes even after a failure. */
bool input_read(const char *path, struct text *contents);

/* `text` is the contents without a byte order mark. */
bool input_read_text(const char *path, struct text *contents, settle_str *text);

/* Small enough to stay in the processor's cache between the read and the parse. */
enum { INPUT_READ_SIZE = 64 * 1024 };

#endif
