#include "stream/tap.h"

/* In an answer, a short key is more likely a word, such as "none", than an echo. */
enum { SHORTEST_SECRET_IN_ANSWER = 8 };

void
tap_status(struct tap *tap, int status)
{
    buf_clear(&tap->held);
    buf_printf(&tap->held, "HTTP/1.1 %03d \r\n", status);
    tap->in_head = true;
    tap->shortest_secret = status / 100 == 2 ? SHORTEST_SECRET_IN_ANSWER : SHORTEST_SECRET;
}

void
tap_header(struct tap *tap, settle_str name, settle_str value)
{
    for (size_t i = 0; i < value.size; i++)
        if (is_control(value.data[i]))
            value.size = i;
    if (tap->in_head)
        buf_printf(&tap->held, "%.*s: %.*s\r\n", STR_ARG(name, 100), STR_ARG(value, 1000));
}

bool
tap_body(struct tap *tap, settle_str piece, const struct secrets *secrets, bool more_follows)
{
    settle_str rest;

    if (tap->in_head)
        buf_add_text(&tap->held, "\r\n");
    tap->in_head = false;
    buf_add(&tap->held, piece);
    buf_clear(&tap->masked);
    rest = mask_secrets(&tap->masked, buf_str(&tap->held), secrets,
                        MAX(tap->shortest_secret, (size_t)SHORTEST_SECRET), more_follows);
    if (tap->held.failed || tap->masked.failed)
        return false;
    if (rest.size > 0)
        memmove(tap->held.data, rest.data, rest.size);
    tap->held.size = rest.size;
    if (tap->masked.size > 0)
        tap->fn(tap->attempt, buf_str(&tap->masked), tap->user);
    return true;
}

void
tap_fini(struct tap *tap)
{
    buf_fini(&tap->held);
    buf_fini(&tap->masked);
}
