/* What kind of fault a server's error is. */
#ifndef CLASSIFY_CLASSIFY_H
#define CLASSIFY_CLASSIFY_H

#include "classify/figures.h"

/* What is known of an error besides its body, and of its request. Zeroed, nothing is. */
struct error_request {
    unsigned server_traits;
    int64_t max_tokens;
    settle_str error_name; /* AWS gives it in a header, and not in the error's body. */
};

/* What an error has to go by. */
struct error_evidence {
    settle_str words;       /* Its code, type, message and details, in lower case. */
    settle_str plain;       /* The same, as plain_add() gives them. */
    settle_str type;        /* In lower case. */
    int status;             /* It is 0 for an error inside a stream that names none. */
    struct figures figures; /* Those that it has as members, and not in its words. */
    const struct error_request *request;
};

/* Sets a fault's kind, and what else the words say. The fault already has the wait it asks for. */
void classify_error(const struct error_evidence *evidence, struct fault *fault);

#endif
