/* The SSE reader: any split gives the same frames, and its events are those of the standard. */
#include "target.h"

#include "base/utf8.h"

struct reading {
    struct buf frames; /* all that was reported */
    struct buf events; /* only what the standard defines */
};

static void
add_event(struct buf *out, settle_str type, settle_str id, settle_str data)
{
    describe_text(out, "type", type.size > 0 ? type : STR("message"));
    describe_text(out, "id", id);
    describe_text(out, "data", data);
}

static void
on_frame(const settle_sse_frame *frame, void *user)
{
    struct reading *reading = user;

    describe_frame(frame, &reading->frames);
    if (frame->kind == SETTLE_SSE_EVENT)
        add_event(&reading->events, frame->type, frame->id, frame->data);
}

static bool
feed(settle_str piece, void *sse)
{
    return settle_sse_feed(sse, piece.data, piece.size) == SETTLE_OK;
}

static struct reading
read_in_pieces(settle_str input, size_t max_event_bytes, size_t most, struct dice *dice)
{
    struct reading reading = {0};
    settle_sse *sse;

    REQUIRE_OK(settle_sse_new(&sse, max_event_bytes, on_frame, &reading));
    in_pieces(input, most, dice, feed, sse);
    buf_add_text(&reading.frames, settle_status_text(settle_sse_finish(sse)));
    settle_sse_free(sse);
    return reading;
}

static void
reading_fini(struct reading *reading)
{
    buf_fini(&reading->frames);
    buf_fini(&reading->events);
}

/* False if no whole line is left. */
static bool
take_line(settle_str *text, settle_str *line)
{
    size_t size = 0;

    while (size < text->size && text->data[size] != '\r' && text->data[size] != '\n')
        size++;
    if (size == text->size)
        return false;
    *line = str_prefix(*text, size);
    *text = str_after(*text, size + (str_starts(str_after(*text, size), "\r\n") ? 2 : 1));
    return true;
}

/* WHATWG HTML, section 9.2.6, step by step. */
static void
read_by_standard(struct buf *events, settle_str text)
{
    settle_str line, type = STR(""), id = STR("");
    struct buf data = {0};

    text = str_after(text, str_starts(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
    while (take_line(&text, &line)) {
        const char *colon = memchr(line.data, ':', line.size);
        settle_str name = colon ? str_between(line.data, colon) : line;
        settle_str value = str_after(line, name.size + 1);

        value = str_after(value, str_starts(value, " "));
        if (line.size == 0) {
            if (data.size > 0)
                add_event(events, type, id, str_prefix(buf_str(&data), data.size - 1));
            buf_clear(&data);
            type = STR("");
        } else if (str_is(name, "data")) {
            buf_add(&data, value);
            buf_add_char(&data, '\n');
        } else if (str_is(name, "event")) {
            type = value;
        } else if (str_is(name, "id") && !memchr(value.data, '\0', value.size)) {
            id = value;
        }
    }
    buf_fini(&data);
}

static void
check_standard(settle_str input, settle_str events)
{
    struct buf text = {0}, wanted = {0};

    reference_mend(&text, input);
    read_by_standard(&wanted, buf_str(&text));
    require_same("the events and the standard's", events, buf_str(&wanted));
    buf_fini(&text);
    buf_fini(&wanted);
}

void
check_input(settle_str input)
{
    static const size_t piece_sizes[] = {1, 7, 100};
    struct dice dice = dice_for(input);
    const size_t limits[] = {0, 1 + roll(&dice, 80)};

    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct reading whole = read_in_pieces(input, limits[i], SIZE_MAX, &dice);

        if (limits[i] == 0)
            check_standard(input, buf_str(&whole.events));
        for (size_t j = 0; j < COUNT_OF(piece_sizes); j++) {
            struct reading split = read_in_pieces(input, limits[i], piece_sizes[j], &dice);

            require_same("split and whole", buf_str(&split.frames), buf_str(&whole.frames));
            reading_fini(&split);
        }
        reading_fini(&whole);
    }
}
