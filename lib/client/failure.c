#include "client/failure.h"

#include "base/str.h"
#include "os/socket.h"

#include <stdlib.h>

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

/*
 * A bare "/", "?" or "#" ends a URL's host early, so libcurl takes a password for the host or port.
 */
static bool
spills_password(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    const char *authority = scheme_end ? scheme_end + strlen("://") : url;

    return strchr(authority + strcspn(authority, "/?#"), '@') != NULL;
}

static bool
may_quote_proxy_password(const char *words)
{
    static const char *const variables[] = {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy",
                                            "ALL_PROXY"};

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *url = getenv(variables[i]);

        if (url && spills_password(url))
            return true;
    }
    /* These words go on with the whole URL, cut off where no mask would know it. */
    return str_starts(str_of(words), "Unsupported proxy");
}

void
failure_report(const struct failure *failure, settle_stream *stream)
{
    settle_fault_kind kind = fault_for(failure->result);
    const char *words = *failure->words ? failure->words : curl_easy_strerror(failure->result);

    /* Without descriptors, libcurl blames the server's name or its certificate just as readily. */
    if (!failure->has_connected && (failure->lacked_descriptor || !descriptors_are_spare())) {
        kind = SETTLE_FAULT_CONNECT;
        words = "too many open files: the process has no descriptors left for a connection";
    } else if (!failure->has_connected && may_quote_proxy_password(words)) {
        words = "no connection was made, and a proxy variable has a URL that cannot be used: check "
                "its scheme, and percent-encode its password";
    }
    settle_stream_abort(stream, kind, words);
}
