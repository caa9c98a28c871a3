#include "json/lexer.h"

char
json_next_mark(struct json_lexer *lexer, settle_str text)
{
    while (lexer->at < text.size) {
        char c = text.data[lexer->at++];

        if (c == '"') {
            lexer->in_string = !lexer->in_string;
            return c;
        }
        if (lexer->in_string) {
            lexer->at += c == '\\'; /* even past the end: what it escapes is still to come */
        } else if (c == '{' || c == '[') {
            lexer->depth++;
            return c;
        } else if ((c == '}' || c == ']') && lexer->depth > 0) {
            lexer->is_closed |= --lexer->depth == 0;
            return c;
        } else if (c == ':' || c == ',') {
            return c;
        }
    }
    return 0;
}

bool
json_is_closed(struct json_lexer *lexer, settle_str text)
{
    while (!lexer->is_closed && json_next_mark(lexer, text))
        continue;
    return lexer->is_closed;
}
