/* Errors into faults, in one way for every dialect, under any status and inside a stream. */
#ifndef CLASSIFY_ERROR_H
#define CLASSIFY_ERROR_H

#include "classify/classify.h"
#include "json/json.h"

/* The part of a frame that reports an error, or NULL. */
struct json *error_in_frame(struct json *frame);

/*
 * These fill in a fault that already has its HTTP status, and any wait and request id that the
 * headers gave. Its strings go in `arena`, whose failure is theirs.
 */
void error_read_json(struct json *frame, const struct error_request *request, struct arena *arena,
                     struct fault *fault);
void error_read_body(settle_str body, const struct error_request *request, struct arena *arena,
                     struct fault *fault);

#endif
