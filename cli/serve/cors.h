/* What a browser must be told before it lets a page of any origin call the server. */
#ifndef SERVE_CORS_H
#define SERVE_CORS_H

#include "shell/text.h"

/* Writes the whole answer to a preflight that has asked leave to send these headers. */
void cors_write_preflight(FILE *out, settle_str asked_headers);

/* Copies a response's status line and headers, with its own CORS headers replaced. */
void cors_write_headers(FILE *out, settle_str status_and_headers);

#endif
