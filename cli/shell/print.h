/*
 * Text from a model, a server or a store, printed so that a terminal shows it and obeys none of it.
 */
#ifndef SHELL_PRINT_H
#define SHELL_PRINT_H

#include "shell/text.h"

/* A C0 or C1 control, DEL, or a bidirectional embedding, override or isolate. */
struct control {
    size_t start, end; /* both the text's size if it has none */
    unsigned code;
};

struct control find_control(settle_str text);

/* Keeps line breaks and tabs, with `indent` after each line break; shows other controls escaped. */
void print_text(FILE *out, settle_str text, const char *indent);

/* These stay on one line: they show every control escaped, those in a format too. */
void print_inline(FILE *out, settle_str text);
void print_format(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* Says on standard error what is wrong. Returns false, for its caller to return. */
bool complain(const char *format, ...) PRINTF_LIKE(1, 2);

bool is_terminal(FILE *file);

#endif
