/* The headers of one binary frame. */
#ifndef EVENTSTREAM_FIELDS_H
#define EVENTSTREAM_FIELDS_H

#include "base/str.h"

/* Each points into the headers, and is empty unless they have it as a string. */
struct eventstream_fields {
    settle_str message_type; /* It is "event", "exception" or "error". */
    settle_str event_type, exception_type, content_type;
    settle_str error_code, error_message;
};

/* False if a header has an unknown type, or runs past the end. */
bool eventstream_read_fields(settle_str headers, struct eventstream_fields *fields);

#endif
