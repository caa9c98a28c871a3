/* What `settle serve` answers with, made ready for the wire before it listens. */
#ifndef SERVE_RESPONSE_H
#define SERVE_RESPONSE_H

#include "recorded/bytes.h"

/* What follows the last byte. Only a whole response has its last chunk. */
enum ending { ENDING_WHOLE, ENDING_CUT, ENDING_RESET, ENDING_STALL };

/* Zeroed, it can be released. */
struct response {
    char *name;
    struct bytes wire;
    size_t body_offset, size;
    size_t *pauses; /* the offsets in `wire` between frames, if it is paced */
    size_t pause_count;
    enum ending ending;
};

/* Zeroed, it is empty. */
struct responses {
    struct response *items;
    size_t count;
};

/* Adds those that an argument describes: one for each in its file. A failure is reported. */
bool responses_add(struct responses *responses, const char *argument, bool is_paced);

/* Makes an error that clients of every dialect can read. */
void response_from_error(struct response *response, int status, const char *message);

void response_release(struct response *response);

#endif
