#include "remix.h"

enum { MOST_FRAMES = 256 };

/* What a hole in a shape must get right, or must refuse. */
static const char *const awkward_values[] = {
    "\"\"",
    "\"x\"",
    "\" \"",
    "\"{\"",
    "\"}\"",
    "\"{}\"",
    "\"null\"",
    "\"\\n\\\"\\\\\"",
    "\"\\u0000\"",
    "\"\\ud83d\"",
    "\"\\ude00\"",
    "\"\\ud83d\\ude00\"",
    "\"\xe2\x82\xac\xf0\x9f\x98\x80\"",
    "\"\xed\xa0\x80\xc3\"",
    "\"a text that is longer than one vector, \\t and than two of them as well\"",
    "0",
    "1",
    "2",
    "-1",
    "1.5",
    "1e2",
    "100",
    "99999999999999999999",
    "null",
    "true",
    "{}",
    "[]",
};

static size_t
split_frames(settle_str stream, settle_str frames[MOST_FRAMES])
{
    size_t count = 0, size = 0;

    while (stream.size > 0) {
        settle_str start = str_prefix(stream, ++size);

        if (count + 1 == MOST_FRAMES)
            start = stream;
        if (start.size == stream.size || str_ends(start, "\n\n") || str_ends(start, "\n\r\n")) {
            frames[count++] = start;
            stream = str_after(stream, start.size);
            size = 0;
        }
    }
    return count;
}

/* Roughly the string or number at the start of `text`; else nothing. */
static settle_str
leading_value(settle_str text)
{
    size_t size = 0;

    if (str_starts(text, "\"")) {
        for (size = 1; size < text.size && text.data[size] != '"'; size++)
            size += text.data[size] == '\\';
        return str_prefix(text, size + 1);
    }
    while (size < text.size && is_digit(text.data[size]))
        size++;
    return str_prefix(text, size);
}

/* One of a frame's members' values; if it has none, its end. */
static settle_str
pick_value(settle_str frame, struct dice *dice)
{
    settle_str picked = {frame.data + frame.size, 0};
    size_t count = 0;

    for (size_t at = 1; at < frame.size; at++) {
        settle_str value;

        if (frame.data[at] != ':' || frame.data[at - 1] != '"')
            continue;
        value = leading_value(str_trim(str_after(frame, at + 1)));
        if (value.size > 0 && one_in(dice, ++count))
            picked = value;
    }
    return picked;
}

static void
add_varied(struct buf *out, settle_str frame, settle_str donor, struct dice *dice)
{
    settle_str old = pick_value(frame, dice);

    buf_add(out, str_between(frame.data, old.data));
    if (old.size > 0)
        buf_add(out,
                one_in(dice, 3) ? pick_value(donor, dice) : str_of(PICK(dice, awkward_values)));
    buf_add(out, str_between(old.data + old.size, frame.data + frame.size));
}

void
remix(struct buf *out, settle_str stream, struct dice *dice)
{
    settle_str frames[MOST_FRAMES];
    size_t count = split_frames(stream, frames);
    /* The first fault ends a stream, so some remixes must be gentle. */
    size_t rarity = 2 + roll(dice, 2 * count + 1);

    for (size_t i = 0; i < count; i++) {
        bool is_delta = str_has(frames[i], "delta\"") || str_has(frames[i], "\"parts\"");

        if (one_in(dice, 4 * rarity))
            add_varied(out, frames[i], frames[roll(dice, count)], dice);
        else
            buf_add(out, frames[i]);
        for (size_t repeats = is_delta || one_in(dice, rarity) ? roll(dice, 4) : 0; repeats > 0;
             repeats--) {
            settle_str frame = frames[one_in(dice, rarity) ? roll(dice, i + 1) : i];

            if (one_in(dice, 1 + rarity / 4))
                add_varied(out, frame, frames[roll(dice, count)], dice);
            else
                buf_add(out, frame);
        }
        if (one_in(dice, 4 * rarity))
            buf_add(out, frames[roll(dice, count)]);
    }
}
