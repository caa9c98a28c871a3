#include "stream/recorder.h"

#include "base/base64.h"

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

static size_t
shortest_secret(const struct recorder *recorder)
{
    return MAX(recorder->shortest_secret, (size_t)SHORTEST_SECRET);
}

static void
add_text(struct recorder *recorder, settle_str text, const struct secrets *secrets,
         bool more_follows)
{
    settle_str rest;

    buf_add(&recorder->held, text);
    rest = mask_secrets(&recorder->masked, buf_str(&recorder->held), secrets,
                        shortest_secret(recorder), more_follows);
    if (rest.size > 0)
        memmove(recorder->held.data, rest.data, rest.size);
    if (!recorder->held.failed)
        recorder->held.size = rest.size;
}

/* InvokeModel's events are base64, in which a secret would still be there to read. */
static void
mask_chunk(struct recorder *recorder, char *frame, size_t size, const struct secrets *secrets)
{
    const settle_str lead = STR("\"bytes\":");
    const char *member = str_find((settle_str){frame, size}, lead), *end = frame + size;
    const char *open =
        member ? memchr(member + lead.size, '"', (size_t)(end - member) - lead.size) : NULL;
    const char *close = open ? memchr(open + 1, '"', (size_t)(end - open) - 1) : NULL;
    struct buf event = {0}, text = {0};

    if (close && base64_decode(&event, str_between(open + 1, close)) &&
        mask_in_place(event.data, event.size, secrets, shortest_secret(recorder))) {
        base64_encode(&text, buf_str(&event));
        memcpy(frame + (open + 1 - frame), buf_str(&text).data, text.size);
    }
    if (event.failed || text.failed)
        buf_fail(&recorder->masked);
    buf_fini(&event);
    buf_fini(&text);
}

static void
add_frame(struct recorder *recorder, const struct eventstream_frame *frame,
          const struct secrets *secrets)
{
    size_t inner_size = frame->headers.size + frame->payload.size;
    char *copy, *inner;

    buf_add(&recorder->masked, frame->bytes);
    if (recorder->masked.failed)
        return;
    copy = recorder->masked.data + recorder->masked.size - frame->bytes.size;
    inner = copy + (frame->headers.data - frame->bytes.data);
    mask_in_place(inner, inner_size, secrets, shortest_secret(recorder));
    mask_chunk(recorder, inner, inner_size, secrets);
    eventstream_reseal(copy, frame->bytes.size);
}

/* Takes whole frames off `piece`. From one that is flawed or cut, the body is masked as text. */
static void
add_frames(struct recorder *recorder, settle_str *piece, const struct secrets *secrets,
           bool more_follows)
{
    struct eventstream_frame frame;
    enum eventstream_result result;

    add_text(recorder, STR(""), secrets, false);
    while ((result = eventstream_split(&recorder->splitter, piece, SIZE_MAX, &frame)) ==
           EVENTSTREAM_FRAME)
        add_frame(recorder, &frame, secrets);
    if (result == EVENTSTREAM_NO_MEMORY)
        buf_fail(&recorder->masked);
    if (result != EVENTSTREAM_NEEDS_MORE || !more_follows) {
        recorder->is_binary = false;
        buf_add(&recorder->held, buf_str(&recorder->splitter.pending));
    }
}

bool
recorder_body(struct recorder *recorder, settle_str piece, const struct secrets *secrets,
              bool more_follows)
{
    if (recorder->in_headers)
        buf_add_text(&recorder->held, "\r\n");
    recorder->in_headers = false;
    buf_clear(&recorder->masked);
    if (recorder->is_binary)
        add_frames(recorder, &piece, secrets, more_follows);
    add_text(recorder, piece, secrets, more_follows);
    if (recorder->held.failed || recorder->masked.failed)
        return false;
    if (recorder->masked.size > 0)
        recorder->sink.fn(recorder->sink.attempt, buf_str(&recorder->masked), recorder->sink.user);
    return true;
}

void
recorder_fini(struct recorder *recorder)
{
    buf_fini(&recorder->splitter.pending);
    buf_fini(&recorder->held);
    buf_fini(&recorder->masked);
}
