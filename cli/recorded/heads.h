/* Where responses and their frames begin. A head is a status line with its headers. */
#ifndef RECORDED_HEADS_H
#define RECORDED_HEADS_H

#include "recorded/bytes.h"

#define HEADER_NAME_BYTES \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.!#$%&'*+^`|~"

enum { MOST_HEAD_BYTES = 256 << 10 };

struct head_place {
    size_t offset; /* No head begins before it. */
    bool is_found; /* Else it takes more bytes to tell. */
};

/* A head may begin in the middle of a line, after a body that was cut or has no last line end. */
struct head_place head_search(settle_str text, bool is_last);

/* The head at the start of a text, with its blank line; or nothing, if that has not come. */
settle_str head_at(settle_str text);

/* The status in a status line, or 0. */
int head_status(settle_str head);

/* The value of the first header of that name, or nothing. */
settle_str head_value(settle_str head, const char *name);

/* Whether a body is in the frames of AWS's binary event stream. */
bool body_is_binary(settle_str body);

/* The Content-Type that a body's start shows. */
settle_str body_type(settle_str body);

/* The size of the whole frame of AWS's binary event stream that starts a text, or 0. */
size_t binary_frame_size(settle_str text);

#endif
