/* One request on libcurl. */
#include "client/client.h"

/* NOLINTBEGIN(readability-non-const-parameter): libcurl sets the types of its callbacks. */

static size_t
on_header(char *bytes, size_t unit, size_t count, void *user)
{
    struct job *job = user;
    settle_stream *stream = settle_turn_stream(job->turn);
    settle_str line = {bytes, unit * count};
    const char *colon = memchr(line.data, ':', line.size);
    long status = 0;

    job_mark_due(job);
    if (str_starts(line, "HTTP/")) {
        curl_easy_getinfo(job->transfer.easy, CURLINFO_RESPONSE_CODE, &status);
        job->transfer.is_interim = status < 200;
        if (!job->transfer.is_interim)
            settle_stream_set_status(stream, (int)status);
    } else if (colon && !job->transfer.is_interim) {
        settle_str value = str_between(colon + 1, line.data + line.size);

        settle_stream_add_header(stream, line.data, (size_t)(colon - line.data), value.data,
                                 value.size);
    }
    return line.size;
}

/* Stops the transfer at once when the stream has failed, or nobody wants it any more. */
static size_t
on_body(char *bytes, size_t unit, size_t count, void *user)
{
    struct job *job = user;
    settle_status status = settle_stream_feed(settle_turn_stream(job->turn), bytes, unit * count);

    job_mark_due(job);
    return status == SETTLE_OK && !settle_turn_is_cancelled(job->turn) ? unit * count : 0;
}

/*
 * When a reused connection dies, libcurl posts again by itself. The first request may have been
 * acted on, so the second is stopped, and left for the turn to decide and to count.
 */
static int
before_sending(void *user, char *remote, char *local, int remote_port, int local_port)
{
    struct job *job = user;

    (void)remote, (void)local, (void)remote_port, (void)local_port;
    return job->transfer.sends++ == 0 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

/* NOLINTEND(readability-non-const-parameter) */

static bool
add_header(struct transfer *transfer, const char *line)
{
    struct curl_slist *headers = curl_slist_append(transfer->headers, line);

    if (headers)
        transfer->headers = headers;
    return headers != NULL;
}

static long
connect_timeout_ms(const settle_request *request)
{
    int64_t timeout = request->connect_timeout_ms;

    return timeout > 0 ? (long)timeout : INT32_MAX; /* to libcurl, 0 means its own default */
}

/* Only the options that copy a string can fail in a way that matters. */
static bool
configure(struct job *job, const settle_request *request)
{
    const char *ca_file = job->client->ca_file;
    CURL *easy = job->transfer.easy;

    curl_easy_setopt(easy, CURLOPT_PRIVATE, job);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, job->transfer.error);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, job->transfer.headers);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->body.data);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)request->is_tls);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, connect_timeout_ms(request));
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, job);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, job);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, job);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Else removing the handle waits for its name lookup. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    if (ca_file)
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    /* Compression would hold deltas back; one that comes unasked is still undone. */
    return curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity") == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_URL, request->url) == CURLE_OK &&
           (!ca_file || curl_easy_setopt(easy, CURLOPT_CAINFO, ca_file) == CURLE_OK);
}

void
transfer_start(struct job *job)
{
    const settle_request *request = settle_turn_request(job->turn);
    struct transfer *transfer = &job->transfer;
    /* Else libcurl waits a second for a 100 Continue before a large body. */
    bool is_ready = (transfer->easy = curl_easy_init()) != NULL && add_header(transfer, "Expect:");

    for (const char *const *line = request->headers; is_ready && *line; line++)
        is_ready = add_header(transfer, *line);
    if (!is_ready || !configure(job, request) ||
        curl_multi_add_handle(job->client->multi, transfer->easy) != CURLM_OK)
        transfer_conclude(job, CURLE_OUT_OF_MEMORY);
}

void
transfer_stop(struct job *job)
{
    struct transfer *transfer = &job->transfer;

    if (transfer->easy) {
        curl_multi_remove_handle(job->client->multi, transfer->easy);
        curl_easy_cleanup(transfer->easy);
    }
    curl_slist_free_all(transfer->headers);
    *transfer = (struct transfer){0};
}

static settle_fault_kind
fault_for(CURLcode result)
{
    switch (result) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_SSL_ISSUER_ERROR:
        return SETTLE_FAULT_CERTIFICATE;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_OPERATION_TIMEDOUT: /* libcurl has no other timeout */
        return SETTLE_FAULT_CONNECT;
    case CURLE_BAD_CONTENT_ENCODING:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return SETTLE_FAULT_MALFORMED;
    case CURLE_PARTIAL_FILE:
        return SETTLE_FAULT_CUT;
    case CURLE_URL_MALFORMAT:
        return SETTLE_FAULT_BAD_REQUEST;
    case CURLE_OUT_OF_MEMORY:
        return SETTLE_FAULT_NO_MEMORY;
    default:
        return SETTLE_FAULT_RESET;
    }
}

void
transfer_conclude(struct job *job, CURLcode result)
{
    const struct transfer *transfer = &job->transfer;
    settle_stream *stream = settle_turn_stream(job->turn);
    const char *words = transfer->error[0] ? transfer->error : curl_easy_strerror(result);

    if (result == CURLE_OK)
        settle_stream_finish(stream);
    else if (!settle_turn_is_cancelled(job->turn))
        settle_stream_abort(stream, fault_for(result),
                            transfer->sends > 1
                                ? "the server closed a reused connection without answering"
                                : words);
    transfer_stop(job);
    job_mark_due(job);
}
