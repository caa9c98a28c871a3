/*
 * A response as people save it, made into one that llhttp reads. It rejects "HTTP/2 200" and bare
 * LFs, and curl -i keeps the headers of an encoding that it has already undone.
 */
#ifndef CAPTURE_SAVED_H
#define CAPTURE_SAVED_H

#include "capture/http.h"

/* Enough to tell a status line, or a chunk's size, from a body. */
enum { LOOKAHEAD = 20 };

enum saved_state {
    SAVED_START, /* Does a status line come first? */
    SAVED_HEADERS,
    SAVED_AFTER_HEADERS, /* Does another follow, and is the body still in chunks? */
    SAVED_CHUNKS,
    SAVED_BODY
};

/* Zeroed, it is ready. Its errors are the reader's. */
struct saved_reader {
    enum saved_state state;
    char ahead[LOOKAHEAD];
    size_t ahead_size;
    struct buf line;
    struct buf headers; /* the last status line with its headers, as llhttp takes them */
    size_t header_bytes;
    bool says_chunked;
};

void saved_feed(struct saved_reader *saved, struct http_reader *reader, settle_str input);
void saved_finish(struct saved_reader *saved, struct http_reader *reader);
void saved_fini(struct saved_reader *saved);

#endif
