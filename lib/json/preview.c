#include "json/preview.h"

#include "json/json.h"
#include "json/lexer.h"
#include "json/text.h"

#include <stdlib.h>

/* An open container. */
struct level {
    bool is_array;
    size_t index;
    size_t pointer_size; /* of its own pointer */
};

struct json_preview {
    settle_preview view;
    struct json_lexer lexer;
    bool is_over;       /* the object has closed, or is not JSON */
    bool in_key;        /* the next string, or the open one, is a key */
    size_t decoded;     /* the open string is in `string` up to this offset */
    size_t value_start; /* of the top-level member in progress; 0 if none is */
    settle_str name;    /* of that member */
    struct buf levels, pointer, string, members;
    struct arena arena;
};

static struct level *
innermost(struct json_preview *preview)
{
    return BUF_ITEMS(&preview->levels, struct level) + BUF_COUNT(&preview->levels, struct level) -
           1;
}

static void
point_at_element(struct json_preview *preview)
{
    const struct level *level = innermost(preview);

    preview->in_key = !level->is_array;
    preview->pointer.size = MIN(preview->pointer.size, level->pointer_size);
    if (level->is_array)
        buf_printf(&preview->pointer, "/%zu", level->index);
}

static void
point_at_member(struct json_preview *preview)
{
    buf_add_char(&preview->pointer, '/');
    for (size_t i = 0; i < preview->string.size; i++)
        buf_add(&preview->pointer, json_pointer_spelling(&preview->string.data[i]));
    if (preview->lexer.depth == 1)
        preview->name = arena_copy(&preview->arena, buf_str(&preview->string));
}

static void
add_member(struct json_preview *preview, settle_value_type type, struct buf *text)
{
    settle_preview_member *member = BUF_PUSH(&preview->members, settle_preview_member);
    settle_str kept = arena_adopt(&preview->arena, text);

    if (member)
        *member = (settle_preview_member){preview->name, type, kept};
    preview->value_start = 0;
}

/* Ends the top-level member in progress, if there is one, before `end`. */
static void
end_member(struct json_preview *preview, settle_str text, size_t end)
{
    struct json_tape tape = {0};
    struct buf copy = {0};
    struct json *value;
    settle_status status;

    if (preview->value_start == 0)
        return;
    status = json_parse(&tape, str_after(str_prefix(text, end), preview->value_start), &value);
    if (status == SETTLE_OK) {
        json_add_public_text(&copy, value);
        add_member(preview, json_public_type(value), &copy);
    }
    preview->is_over |= status != SETTLE_OK;
    preview->arena.failed |= status == SETTLE_ERR_NOMEM;
    json_tape_fini(&tape);
}

static void
decode_up_to(struct json_preview *preview, settle_str text, size_t end, enum json_extent extent)
{
    settle_str body = str_after(str_prefix(text, end), preview->decoded);
    settle_str rest = json_decode(json_scans_best(), &preview->string, body, extent);

    preview->decoded = end - rest.size;
    preview->is_over |= rest.size >= (extent == JSON_WHOLE ? 1 : 2 * JSON_ESCAPE_SIZE);
}

static void
read_quote(struct json_preview *preview, settle_str text)
{
    if (preview->lexer.in_string) {
        buf_clear(&preview->string);
        preview->decoded = preview->lexer.at;
        return;
    }
    decode_up_to(preview, text, preview->lexer.at - 1, JSON_WHOLE);
    if (preview->is_over)
        return;
    if (preview->in_key)
        point_at_member(preview);
    else if (preview->lexer.depth == 1 && preview->value_start > 0)
        add_member(preview, SETTLE_VALUE_STRING, &preview->string);
}

static void
open_level(struct json_preview *preview, bool is_array)
{
    struct level *level = BUF_PUSH(&preview->levels, struct level);

    preview->is_over |= !level || preview->lexer.depth > JSON_MAX_DEPTH;
    if (level) {
        *level = (struct level){is_array, 0, preview->pointer.size};
        point_at_element(preview);
    }
}

static void
read_mark(struct json_preview *preview, settle_str text, char mark)
{
    size_t depth = preview->lexer.depth, after = preview->lexer.at;

    if (preview->levels.size == 0 && mark != '{') {
        preview->is_over = true;
    } else if (mark == '{' || mark == '[') {
        open_level(preview, mark == '[');
    } else if (mark == '"') {
        read_quote(preview, text);
    } else if (mark == ':') {
        preview->in_key = false;
        if (depth == 1)
            preview->value_start = after;
    } else if (mark == ',') {
        if (depth == 1)
            end_member(preview, text, after - 1);
        innermost(preview)->index++;
        point_at_element(preview);
    } else {
        preview->levels.size -= sizeof(struct level);
        if (depth <= 1)
            end_member(preview, text, depth == 1 ? after : after - 1);
        preview->is_over |= depth == 0;
    }
}

settle_status
json_preview_update(struct json_preview **slot, settle_str text, const settle_preview **view)
{
    struct json_preview *preview = *slot ? *slot : (*slot = calloc(1, sizeof *preview));
    bool in_string;
    char mark;

    *view = NULL;
    if (!preview)
        return SETTLE_ERR_NOMEM;
    while (!preview->is_over && (mark = json_next_mark(&preview->lexer, text)) != 0)
        read_mark(preview, text, mark);
    in_string = !preview->is_over && preview->lexer.in_string && !preview->in_key;
    if (in_string)
        decode_up_to(preview, text, text.size, JSON_MORE_FOLLOWS);
    in_string &= !preview->is_over;
    if (preview->levels.failed || preview->pointer.failed || preview->string.failed ||
        preview->members.failed || preview->arena.failed)
        return SETTLE_ERR_NOMEM;
    preview->view = (settle_preview){
        .members = BUF_ITEMS(&preview->members, settle_preview_member),
        .member_count = BUF_COUNT(&preview->members, settle_preview_member),
        .in_string = in_string,
        .pointer = in_string ? buf_str(&preview->pointer) : STR(""),
        .text = in_string ? buf_str(&preview->string) : STR(""),
    };
    *view = &preview->view;
    return SETTLE_OK;
}

void
json_preview_free(struct json_preview *preview)
{
    if (!preview)
        return;
    buf_fini(&preview->levels);
    buf_fini(&preview->pointer);
    buf_fini(&preview->string);
    buf_fini(&preview->members);
    arena_fini(&preview->arena);
    free(preview);
}
