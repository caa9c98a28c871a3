/* Follows the brackets and quotes of a JSON text as it grows. It validates nothing. */
#ifndef JSON_LEXER_H
#define JSON_LEXER_H

#include "base/str.h"

/* Zeroed, it is at the start. */
struct json_lexer {
    size_t at; /* just past the last mark */
    size_t depth;
    bool in_string;
    bool is_closed; /* the outermost bracket has been closed */
};

/* The next of { } [ ] : , and of the quotes around strings; 0 at the end of the text so far. */
char json_next_mark(struct json_lexer *lexer, settle_str text);

/* Whether the text has begun with a bracket, and has closed it. */
bool json_is_closed(struct json_lexer *lexer, settle_str text);

#endif
