/*
 * Invariants:
 * 1. libcurl holds no pointer into the turn, which a callback of another turn may free at any time.
 * 2. A transfer starts over only while it is connecting, when the server has had none of it.
 * 3. A request goes a second time only if the server has promised that it did nothing with it.
 */
#include "client/transfer.h"

#include "base/str.h"
#include "client/failure.h"
#include "os/socket.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* libcurl sends a body up to this size in one piece with its headers, if it has a copy. */
    MOST_COPIED_BYTES = 64 * 1024,
    /* How long another transfer's handshake is awaited, in the hope of sharing it under HTTP/2. */
    MOST_QUEUED_MS = 500,
    /* Enough for one refused stream and one demand for HTTP/1.1. */
    MOST_SENDS = 3
};

enum state { CONNECTING, CONNECTED, CONCLUDED };

enum send { SEND_OVER_HTTP1, SEND_OVER_HTTP2, SEND_OVER_HTTP2_IN_VAIN /* HTTP/1.1 is required. */ };

struct transfer {
    struct transfer_terms terms; /* Its turn is NULL once that has been freed. */
    CURL *easy;
    struct pool *pool;
    struct curl_slist *headers;
    enum state state;
    bool has_news;

    int64_t connect_by;
    int64_t queued_until; /* INT64_MAX once it has a connection, or is making its own. */
    enum trust_source trust_source;
    bool has_outlived_libcurls_timeout, lacked_descriptor;

    int sends;
    size_t body_offset;
    enum send last_send;
    bool is_interim; /* The headers that are arriving are those of a 1xx. */

    bool has_ended; /* libcurl is done with it, and `result` says how. */
    CURLcode result;
    const char *own_words; /* Why the transfer has stopped libcurl, or NULL. */
    char error[CURL_ERROR_SIZE];
};

static settle_stream *
stream_for_news(struct transfer *transfer)
{
    transfer->has_news = true;
    transfer->terms.notify(transfer->terms.owner);
    return settle_turn_stream(transfer->terms.turn);
}

/* NOLINTBEGIN(readability-non-const-parameter): libcurl sets the types of its callbacks. */

static int
before_resolving(void *resolver, void *reserved, void *user)
{
    struct transfer *transfer = user;

    (void)resolver, (void)reserved;
    transfer->queued_until = INT64_MAX;
    return 0;
}

static curl_socket_t
open_socket(void *user, curlsocktype purpose, struct curl_sockaddr *address)
{
    struct transfer *transfer = user;
    curl_socket_t opened = socket_open(address->family, address->socktype, address->protocol);

    (void)purpose;
    transfer->lacked_descriptor = opened == CURL_SOCKET_BAD && socket_lacked_descriptor();
    transfer->queued_until = INT64_MAX;
    return opened;
}

/*
 * libcurl sends a request again by itself in three cases, and does not say which it has met. Its
 * trace names HTTP_1_1_REQUIRED. For REFUSED_STREAM it has no words at all, as it has for an HTTP/2
 * connection that died, perhaps after the server had acted.
 */
static bool
was_refused(const struct transfer *transfer)
{
    return transfer->last_send == SEND_OVER_HTTP2_IN_VAIN ||
           (transfer->last_send == SEND_OVER_HTTP2 && transfer->error[0] == '\0');
}

/* A request that is stopped here is left for the turn to decide on, and to count. */
static int
before_sending(void *user, char *remote, char *local, int remote_port, int local_port)
{
    struct transfer *transfer = user;

    (void)remote, (void)local, (void)remote_port, (void)local_port;
    if (transfer->sends > 0 && !was_refused(transfer))
        transfer->own_words = "the server closed a reused connection without answering";
    else if (transfer->sends == MOST_SENDS)
        transfer->own_words = "the server keeps refusing the request's HTTP/2 stream";
    if (transfer->own_words || !transfer->terms.turn)
        return CURL_PREREQFUNC_ABORT;
    if (transfer->sends++ > 0)
        transfer->error[0] = '\0';
    transfer->state = CONNECTED;
    transfer->body_offset = 0;
    transfer->last_send = SEND_OVER_HTTP1;
    if (settle_turn_request(transfer->terms.turn)->is_tls) {
        trust_note_success(transfer->terms.trust, transfer->trust_source);
        curl_easy_setopt(transfer->easy, CURLOPT_VERBOSE, 1L);
    }
    return CURL_PREREQFUNC_OK;
}

/*
 * The trace is on from a send over TLS until its response, which would show the version too late.
 */
static int
on_trace(CURL *easy, curl_infotype type, char *bytes, size_t size, void *user)
{
    struct transfer *transfer = user;
    const char *line_end = type == CURLINFO_HEADER_OUT ? memchr(bytes, '\r', size) : NULL;

    if (line_end && str_ends(str_between(bytes, line_end), " HTTP/2"))
        transfer->last_send = SEND_OVER_HTTP2;
    else if (type == CURLINFO_TEXT && transfer->last_send == SEND_OVER_HTTP2 &&
             str_has((settle_str){bytes, size}, "HTTP_1_1_REQUIRED"))
        transfer->last_send = SEND_OVER_HTTP2_IN_VAIN;
    else if (type == CURLINFO_HEADER_IN)
        curl_easy_setopt(easy, CURLOPT_VERBOSE, 0L);
    return 0;
}

static size_t
read_body(char *bytes, size_t unit, size_t count, void *user)
{
    struct transfer *transfer = user;
    settle_str piece;

    if (!transfer->terms.turn)
        return CURL_READFUNC_ABORT;
    piece = str_after(settle_turn_request(transfer->terms.turn)->body, transfer->body_offset);
    piece = str_prefix(piece, unit * count);
    memcpy(bytes, piece.data, piece.size);
    transfer->body_offset += piece.size;
    return piece.size;
}

static int
seek_body(void *user, curl_off_t offset, int origin)
{
    struct transfer *transfer = user;

    if (origin != SEEK_SET)
        return CURL_SEEKFUNC_CANTSEEK;
    transfer->body_offset = (size_t)offset;
    return CURL_SEEKFUNC_OK;
}

static size_t
on_header(char *bytes, size_t unit, size_t count, void *user)
{
    struct transfer *transfer = user;
    settle_str line = {bytes, unit * count};
    const char *colon = memchr(line.data, ':', line.size);
    long status = 0;

    if (!transfer->terms.turn)
        return CURL_WRITEFUNC_ERROR;
    if (str_starts(line, "HTTP/")) {
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
        transfer->is_interim = status < 200;
        if (!transfer->is_interim)
            settle_stream_set_status(stream_for_news(transfer), (int)status);
    } else if (colon && !transfer->is_interim) {
        settle_str value = str_between(colon + 1, line.data + line.size);

        settle_stream_add_header(stream_for_news(transfer), line.data, (size_t)(colon - line.data),
                                 value.data, value.size);
    }
    return line.size;
}

/* Stops the transfer at once when the stream has failed, or nobody wants it any more. */
static size_t
on_body(char *bytes, size_t unit, size_t count, void *user)
{
    struct transfer *transfer = user;
    const settle_turn *turn = transfer->terms.turn;
    bool goes_on =
        turn && settle_stream_feed(stream_for_news(transfer), bytes, unit * count) == SETTLE_OK &&
        !settle_turn_is_cancelled(turn);

    return goes_on ? unit * count : CURL_WRITEFUNC_ERROR;
}

/* NOLINTEND(readability-non-const-parameter) */

static void
set_callbacks(struct transfer *transfer)
{
    CURL *easy = transfer->easy;

    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->error);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, before_resolving);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_DATA, transfer);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_DEBUGFUNCTION, on_trace);
    curl_easy_setopt(easy, CURLOPT_DEBUGDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, read_body);
    curl_easy_setopt(easy, CURLOPT_READDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_SEEKFUNCTION, seek_body);
    curl_easy_setopt(easy, CURLOPT_SEEKDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
}

static void
set_connection_options(CURL *easy, const settle_request *request)
{
    /* To libcurl, 0 means its own default. It needs the timeout to divide it among addresses. */
    int64_t timeout_ms = request->connect_timeout_ms > 0 ? request->connect_timeout_ms : INT32_MAX;

    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)MIN(timeout_ms, INT32_MAX));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)request->is_tls);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    /* Else removing the handle waits for its name lookup. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
}

static bool
add_header(struct transfer *transfer, const char *line)
{
    struct curl_slist *headers = curl_slist_append(transfer->headers, line);

    if (headers)
        transfer->headers = headers;
    return headers != NULL;
}

/* Only the options that copy a string can fail in a way that matters. */
static bool
set_request(struct transfer *transfer, const settle_request *request)
{
    CURL *easy = transfer->easy;
    /* Else libcurl waits a second for a 100 Continue before a large body. */
    bool has_headers = add_header(transfer, "Expect:");

    for (const char *const *line = request->headers; has_headers && *line; line++)
        has_headers = add_header(transfer, *line);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_POST, 1L);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
    /* Compression would hold deltas back; one that comes unasked is still undone. */
    return has_headers && curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity") == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_URL, request->url) == CURLE_OK &&
           (request->body.size > MOST_COPIED_BYTES ||
            curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body.data) == CURLE_OK);
}

static bool
launch(struct transfer *transfer)
{
    return trust_apply(transfer->terms.trust, transfer->trust_source, transfer->easy) &&
           network_add(transfer->terms.network, transfer->easy);
}

struct transfer *
transfer_new(const struct transfer_terms *terms, int64_t now)
{
    const settle_request *request = settle_turn_request(terms->turn);
    int64_t timeout_ms = request->connect_timeout_ms;
    int64_t queued_ms = timeout_ms > 0 ? MIN(timeout_ms / 2, MOST_QUEUED_MS) : MOST_QUEUED_MS;
    struct transfer *transfer = malloc(sizeof *transfer);

    if (!transfer)
        return NULL;
    *transfer = (struct transfer){.terms = *terms,
                                  .easy = curl_easy_init(),
                                  .connect_by = timeout_ms > 0 ? now + timeout_ms : INT64_MAX,
                                  .queued_until = request->is_tls ? now + queued_ms : INT64_MAX,
                                  .trust_source = trust_first_source(terms->trust)};
    if (transfer->easy) {
        transfer->pool = network_join_pool(terms->network, transfer->easy);
        set_callbacks(transfer);
        set_connection_options(transfer->easy, request);
    }
    if (!transfer->pool || !set_request(transfer, request) || !launch(transfer)) {
        transfer_free(transfer);
        return NULL;
    }
    return transfer;
}

void
transfer_free(struct transfer *transfer)
{
    if (!transfer)
        return;
    if (transfer->easy) {
        network_remove(transfer->terms.network, transfer->easy);
        curl_easy_cleanup(transfer->easy);
    }
    pool_release(transfer->pool);
    curl_slist_free_all(transfer->headers);
    free(transfer);
}

void
transfer_note_end(void *ended, CURLcode result)
{
    struct transfer *transfer = ended;

    transfer->has_ended = true;
    transfer->result = result;
    transfer->terms.notify(transfer->terms.owner);
}

static void
conclude(struct transfer *transfer, CURLcode result, const char *words)
{
    struct failure failure = {result, words, transfer->state == CONNECTED,
                              transfer->lacked_descriptor};
    settle_stream *stream = settle_turn_stream(transfer->terms.turn);

    transfer->state = CONCLUDED;
    transfer->has_news = true;
    if (result == CURLE_OK)
        settle_stream_finish(stream);
    else if (!settle_turn_is_cancelled(transfer->terms.turn))
        failure_report(&failure, stream);
}

/* It has waited once already, so this time it waits for no other transfer's handshake. */
static void
start_over(struct transfer *transfer)
{
    assert(transfer->state == CONNECTING);
    network_remove(transfer->terms.network, transfer->easy);
    curl_easy_setopt(transfer->easy, CURLOPT_PIPEWAIT, 0L);
    transfer->queued_until = INT64_MAX;
    transfer->has_ended = false;
    if (!launch(transfer))
        conclude(transfer, CURLE_OUT_OF_MEMORY, "");
}

/* Says whether a connection that libcurl has given up is worth another try, and prepares that. */
static bool
prepare_another_try(struct transfer *transfer)
{
    if (transfer->result == CURLE_PEER_FAILED_VERIFICATION ||
        transfer->result == CURLE_SSL_CACERT_BADFILE)
        return trust_next_source(&transfer->trust_source);
    /* libcurl's clock runs on while a callback blocks, so its timeout may have come too soon. */
    if (transfer->result != CURLE_OPERATION_TIMEDOUT || transfer->has_outlived_libcurls_timeout)
        return false;
    transfer->has_outlived_libcurls_timeout = true;
    return true;
}

bool
transfer_tend(struct transfer *transfer, int64_t now)
{
    bool is_connecting = transfer->state == CONNECTING;
    bool is_late = is_connecting && now >= transfer->connect_by;
    bool has_news;

    assert(transfer->terms.turn);
    if (transfer->state == CONCLUDED)
        return true;
    if (transfer->has_ended && (!is_connecting || is_late || !prepare_another_try(transfer)))
        conclude(transfer, transfer->result,
                 transfer->own_words ? transfer->own_words : transfer->error);
    else if (is_late)
        conclude(transfer, CURLE_OPERATION_TIMEDOUT,
                 "no connection was made within the connect timeout");
    else if (is_connecting && (transfer->has_ended || now >= transfer->queued_until))
        start_over(transfer);
    has_news = transfer->has_news;
    transfer->has_news = false;
    return has_news;
}

int64_t
transfer_deadline(const struct transfer *transfer)
{
    return transfer->state == CONNECTING ? MIN(transfer->connect_by, transfer->queued_until)
                                         : INT64_MAX;
}

void
transfer_forget_turn(struct transfer *transfer)
{
    transfer->terms.turn = NULL;
}

void
transfer_shun_connection(struct transfer *transfer)
{
    if (transfer->state == CONNECTED)
        network_retire_pool(transfer->terms.network, transfer->pool);
}
