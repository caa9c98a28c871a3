#include "stream/recorder.h"

/* In an answer, a short key is more likely a word, such as "none", than an echo. */
enum { SHORTEST_SECRET_IN_ANSWER = 8 };

void
recorder_status(struct recorder *recorder, int status)
{
    buf_clear(&recorder->held);
    buf_printf(&recorder->held, "HTTP/1.1 %03d \r\n", status);
    recorder->in_headers = true;
    recorder->shortest_secret = status / 100 == 2 ? SHORTEST_SECRET_IN_ANSWER : SHORTEST_SECRET;
}

void
recorder_header(struct recorder *recorder, settle_str name, settle_str value)
{
    for (size_t i = 0; i < value.size; i++)
        if (is_control(value.data[i]))
            value.size = i;
    if (recorder->in_headers)
        buf_printf(&recorder->held, "%.*s: %.*s\r\n", STR_ARG(name, 100), STR_ARG(value, 1000));
}

bool
recorder_body(struct recorder *recorder, settle_str piece, const struct secrets *secrets,
              bool more_follows)
{
    settle_str rest;

    if (recorder->in_headers)
        buf_add_text(&recorder->held, "\r\n");
    recorder->in_headers = false;
    buf_add(&recorder->held, piece);
    buf_clear(&recorder->masked);
    rest = mask_secrets(&recorder->masked, buf_str(&recorder->held), secrets,
                        MAX(recorder->shortest_secret, (size_t)SHORTEST_SECRET), more_follows);
    if (recorder->held.failed || recorder->masked.failed)
        return false;
    if (rest.size > 0)
        memmove(recorder->held.data, rest.data, rest.size);
    recorder->held.size = rest.size;
    if (recorder->masked.size > 0)
        recorder->sink.fn(recorder->sink.attempt, buf_str(&recorder->masked), recorder->sink.user);
    return true;
}

void
recorder_fini(struct recorder *recorder)
{
    buf_fini(&recorder->held);
    buf_fini(&recorder->masked);
}
