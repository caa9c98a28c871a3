/* What a turn is told of a transfer that has failed. */
#ifndef CLIENT_FAILURE_H
#define CLIENT_FAILURE_H

#include <curl/curl.h>
#include <settle/stream.h>

struct failure {
    CURLcode result;
    const char *words; /* libcurl's or the transfer's own; "" if there are none. */
    bool has_connected;
    bool lacked_descriptor; /* A socket could not be opened, since too many files were. */
};

/* Ends the stream with the fault for a failure, in words that have no proxy's password. */
void failure_report(const struct failure *failure, settle_stream *stream);

#endif
