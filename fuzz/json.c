/*
 * JSON: the parser, strings in and out, and the view of unfinished arguments all agree with a plain
 * reading of the whole, in each version of the scans.
 */
#include "target.h"

#include "json/json.h"
#include "json/preview.h"
#include "json/text.h"
#include "json/write.h"

static void
check_byte_scans(settle_str input)
{
    struct buf mended = {0}, wanted = {0};

    REQUIRE(scans_portable.line(input) == scans_best()->line(input) &&
                scans_portable.valid_utf8(input) == scans_best()->valid_utf8(input),
            "the versions of the scans disagree");
    REQUIRE(utf8_is_valid(input) == reference_is_utf8(input), "UTF-8 is misjudged");
    utf8_add_mended(&mended, input);
    reference_mend(&wanted, input);
    require_same("mended text", buf_str(&mended), buf_str(&wanted));
    buf_fini(&mended);
    buf_fini(&wanted);
}

static void
check_decoding(const struct json_scans *scans, settle_str body, struct dice *dice)
{
    struct buf wanted = {0}, whole = {0}, pieced = {0};
    bool is_json = reference_decode(&wanted, body);
    settle_str rest = json_decode(scans, &whole, body, JSON_WHOLE);
    size_t done = 0;

    REQUIRE(is_json == (rest.size == 0), "a string is misjudged");
    require_same("a decoded string", buf_str(&whole), buf_str(&wanted));
    for (size_t end = 0; end < body.size; end += 1 + roll(dice, 40))
        if (end == 0 || !utf8_is_continuation(body.data[end]))
            done = end - json_decode(scans, &pieced, str_after(str_prefix(body, end), done),
                                     JSON_MORE_FOLLOWS)
                             .size;
    json_decode(scans, &pieced, str_after(body, done), JSON_WHOLE);
    require_same("a string decoded in pieces", buf_str(&pieced), buf_str(&wanted));
    buf_fini(&wanted);
    buf_fini(&whole);
    buf_fini(&pieced);
}

static void
check_escaping(const struct json_scans *scans, settle_str text)
{
    struct buf escaped = {0}, decoded = {0};

    buf_reserve(&escaped, JSON_ESCAPE_SIZE * text.size + JSON_SLACK);
    scans->escape(text, &escaped);
    REQUIRE(reference_decode(&decoded, buf_str(&escaped)), "escaped text is no JSON");
    require_same("text, escaped and decoded", buf_str(&decoded), text);
    buf_fini(&escaped);
    buf_fini(&decoded);
}

static void
add_text_by_reference(struct buf *out, const struct json *string)
{
    REQUIRE(reference_decode(out, (settle_str){string->at + 1, string->size - 2}),
            "a string on the tape is no JSON");
}

/* json_get() passes over an object by the sizes of its keys, which must never hide a member. */
static void
check_keys(struct json *object)
{
    JSON_EACH_MEMBER (key, object) {
        struct buf name = {0};

        add_text_by_reference(&name, key);
        REQUIRE((object->key_sizes & json_size_bit(name.size)) || !utf8_is_valid(json_raw(key)),
                "an object hides the key %.*s", SHOWN(json_raw(key)));
        buf_fini(&name);
    }
}

/* A copy mends only the strings that the tape has as doubtful. */
static void
check_copy(struct json *value)
{
    struct buf got = {0}, wanted = {0};

    json_add_raw(&got, value);
    json_add_mended(&wanted, json_raw(value));
    require_same("a value's copy", buf_str(&got), buf_str(&wanted));
    buf_fini(&got);
    buf_fini(&wanted);
}

static void
check_value(struct json *value)
{
    struct buf got = {0}, wanted = {0};

    REQUIRE(
        str_equal(json_raw(value), str_trim(json_raw(value))) &&
            (value->span > 8 || reference_is_json(json_raw(value), JSON_MAX_DEPTH, LENIENT_TEXT)),
        "a span is not one value: %.*s", SHOWN(json_raw(value)));
    check_keys(value);
    if (value->type != JSON_STRING)
        return;
    REQUIRE(value->has_escapes == (memchr(value->at, '\\', value->size) != NULL),
            "a string's escapes are misjudged");
    json_add_decoded(&got, value);
    add_text_by_reference(&wanted, value);
    require_same("a string on the tape", buf_str(&got), buf_str(&wanted));
    buf_fini(&got);
    buf_fini(&wanted);
}

/* Returns where the text stops being JSON, if it does. */
static size_t
check_parsing(const struct json_scans *scans, settle_str input)
{
    struct json_tape tape = {.scans = scans};
    struct buf compact = {0}, mended = {0};
    struct json *root;

    /* What the tape remembers of other texts must not sway it. */
    (void)json_parse(&tape, STR("{\"a\":1}"), &root);
    (void)json_parse(&tape, str_prefix(input, input.size / 2), &root);
    REQUIRE((json_parse(&tape, input, &root) == SETTLE_OK) ==
                reference_is_json(input, JSON_DEFAULT_DEPTH, LENIENT_TEXT),
            "the text is misjudged");
    if (root) {
        require_same("the root's span", json_raw(root), str_trim(input));
        for (struct json *value = root; value < root + root->span; value++)
            check_value(value);
        check_copy(root);
        json_write_compact(&compact, root);
        json_add_mended(&mended, input);
        REQUIRE(reference_is_json(buf_str(&compact), JSON_DEFAULT_DEPTH, STRICT_TEXT) &&
                    reference_is_json(buf_str(&mended), JSON_DEFAULT_DEPTH, STRICT_TEXT),
                "a copy is not strict JSON: %.*s", SHOWN(buf_str(&compact)));
    }
    json_tape_fini(&tape);
    buf_fini(&compact);
    buf_fini(&mended);
    return tape.error_offset;
}

static bool
is_inside(const struct json *value, const char *end)
{
    return value->at < end && end < value->at + value->size;
}

static void
add_pointer_step(struct buf *pointer, const struct json *key)
{
    struct buf name = {0};

    add_text_by_reference(&name, key);
    buf_add_char(pointer, '/');
    for (size_t i = 0; i < name.size; i++)
        buf_add(pointer, name.data[i] == '~'   ? STR("~0")
                         : name.data[i] == '/' ? STR("~1")
                                               : (settle_str){name.data + i, 1});
    buf_fini(&name);
}

/* The string value that a text cut at `end` would be inside, or NULL; and its JSON Pointer. */
static struct json *
find_open_string(struct json *value, const char *end, struct buf *pointer)
{
    size_t index = 0;

    JSON_EACH (element, value) {
        if (is_inside(element, end)) {
            buf_printf(pointer, "/%zu", index);
            return find_open_string(element, end, pointer);
        }
        index++;
    }
    JSON_EACH_MEMBER (key, value) {
        if (is_inside(key + 1, end)) {
            add_pointer_step(pointer, key);
            return find_open_string(key + 1, end, pointer);
        }
    }
    return value->type == JSON_STRING ? value : NULL;
}

static void
check_open_string(const settle_preview *view, struct json *root, const char *end)
{
    struct buf pointer = {0}, text = {0};
    const struct json *string = find_open_string(root, end, &pointer);

    REQUIRE(view->in_string == (string != NULL), "the view is wrong about being in a string");
    if (string) {
        add_text_by_reference(&text, string);
        require_same("the view's pointer", view->pointer, buf_str(&pointer));
        require_prefix("the view's string", buf_str(&text), view->text);
    }
    buf_fini(&pointer);
    buf_fini(&text);
}

static void
check_members(const settle_preview *view, struct json *root)
{
    size_t count = 0;

    JSON_EACH_MEMBER (key, root) {
        struct buf name = {0}, text = {0};

        REQUIRE(count < view->member_count &&
                    view->members[count].type == json_public_type(key + 1),
                "the view lacks a member");
        add_text_by_reference(&name, key);
        json_add_public_text(&text, key + 1);
        require_same("a member's name", view->members[count].name, buf_str(&name));
        require_same("a member's value", view->members[count++].text, buf_str(&text));
        buf_fini(&name);
        buf_fini(&text);
    }
    REQUIRE(count == view->member_count, "the view has a member too many");
}

/* Arguments are always UTF-8, and grow by whole characters. */
static void
check_preview(settle_str text, struct dice *dice)
{
    struct json_preview *preview = NULL;
    const settle_preview *view;
    struct json_tape tape = {0};
    struct buf shown = {0};
    struct json *root;
    bool is_object = json_parse(&tape, text, &root) == SETTLE_OK && root->type == JSON_OBJECT;

    for (size_t end = 0; end < text.size; end += 1 + roll(dice, 2 + text.size / 16)) {
        settle_str start = utf8_prefix(text, end);

        REQUIRE_OK(json_preview_update(&preview, start, &view));
        if (is_object)
            check_open_string(view, root, start.data + start.size);
    }
    REQUIRE_OK(json_preview_update(&preview, text, &view));
    describe_preview(&shown, view);
    if (is_object)
        check_members(view, root);
    json_preview_free(preview);
    json_tape_fini(&tape);
    buf_fini(&shown);
}

void
check_input(settle_str input)
{
    struct dice dice = dice_for(input);
    struct buf text = {0};

    check_byte_scans(input);
    reference_mend(&text, input);
    check_decoding(&json_scans_portable, input, &dice);
    check_decoding(json_scans_best(), input, &dice);
    check_escaping(&json_scans_portable, buf_str(&text));
    check_escaping(json_scans_best(), buf_str(&text));
    REQUIRE(check_parsing(&json_scans_portable, input) == check_parsing(json_scans_best(), input),
            "the versions of the scans disagree on where JSON ends");
    check_preview(buf_str(&text), &dice);
    buf_fini(&text);
}
