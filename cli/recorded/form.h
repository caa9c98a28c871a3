/* Tells what a file is by its start, whatever its name. */
#ifndef RECORDED_FORM_H
#define RECORDED_FORM_H

#include "recorded/bytes.h"

enum form_kind {
    FORM_RESPONSES, /* in a row, bare or with their heads */
    FORM_PASTE,
    FORM_EVENT_LINES,
    FORM_JSON, /* a HAR file, a cassette, or a response that looks like one */
    FORM_CASSETTE,
    FORM_CURL_LOG,
    FORM_OTHER_BODY, /* no answer, though a server might send it */
    FORM_OTHER
};

struct form {
    enum form_kind kind;
    size_t start;         /* of what counts, after such lines as a shell's prompt */
    size_t ignored_lines; /* before that */
    settle_str margin;    /* of each line of a paste */
    const char *cause;    /* for the last two kinds */
};

/* `start` has the first 64 KiB, unless the file is shorter. */
struct form form_of(settle_str start);

/* Appends a paste without its margin. */
void form_unquote(settle_str paste, settle_str margin, struct bytes *out);

#endif
