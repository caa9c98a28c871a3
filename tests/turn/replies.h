/* Responses for tests of turns, in the anthropic dialect, as HTTP/1.1. */
#ifndef TURN_REPLIES_H
#define TURN_REPLIES_H

#include "support/blocks.h"

/* `headers` is whole lines, or "". Without a length, the body runs on until the connection ends. */
const char *http(int status, const char *headers, const char *body);
const char *http_unended(const char *body);

const char *reply(const char *blocks, const char *stop_reason);
const char *says(const char *text);
const char *error_json(const char *type, const char *message);
const char *refuses(int status, const char *type, const char *message);

#define OVERLOADED refuses(529, "overloaded_error", "Overloaded")
#define SERVER_ERROR refuses(500, "api_error", "Internal server error")
#define BAD_KEY refuses(401, "authentication_error", "invalid x-api-key")
#define CUT(text) reply(text_block(0, text), NULL)
#define UNFINISHED(text) reply(text_block(0, text), "max_tokens")
#define CALLS(id) reply(call_block(0, id, "{}"), "tool_use")
#define BAD_REQUEST(message) refuses(400, "invalid_request_error", message)

#endif
