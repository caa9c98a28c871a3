/* The responses, in the order in which requests get them. */
#ifndef SERVE_SCRIPT_H
#define SERVE_SCRIPT_H

#include "serve/response.h"

struct script {
    int64_t pace_ms;
    bool repeats;
    bool is_verbose;
    struct responses responses;
    struct response past_the_last, for_malformed;
    size_t request_count;
};

/* Set the first three members before. Release it even after a failure, which is reported. */
bool script_load(struct script *script, char *const *arguments, size_t count);
const struct response *script_next(struct script *script);
void script_release(struct script *script);

#endif
