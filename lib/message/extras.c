#include "message/extras.h"

#include "base/base64.h"
#include "json/text.h"
#include "json/write.h"

#define LIST "%s:[%r]"
#define STRING "%s:'%r'"

struct note {
    const char *name;
    const char *pattern; /* that writes it as a member */
    struct buf json;
};

void
extras_keep(struct draft *draft, struct extras *extras, struct json *object,
            const char *const *except)
{
    size_t size_before = extras->members.size;

    if (draft->has_failed)
        return;
    if (except)
        json_write_members_except(&extras->members, object, except);
    else
        JSON_EACH_MEMBER (key, object)
            json_write_member(&extras->members, key);
    if (extras->members.size > size_before)
        draft_touch(draft);
    draft_charge(draft, &extras->members, size_before);
}

/* NULL if there is nothing to do. Names are the dialects' own, so there are only ever a few. */
static struct buf *
find_note(struct draft *draft, struct extras *extras, const char *name, const char *pattern,
          const struct json *value)
{
    struct note *note = BUF_ITEMS(&extras->notes, struct note);

    if (!value || draft->has_failed)
        return NULL;
    for (size_t i = 0; i < BUF_COUNT(&extras->notes, struct note); i++)
        if (strcmp(note[i].name, name) == 0)
            return strcmp(note[i].pattern, pattern) == 0 ? &note[i].json : NULL;
    draft_touch(draft);
    note = BUF_PUSH(&extras->notes, struct note);
    if (!note) {
        draft_fail_memory(draft);
        return NULL;
    }
    *note = (struct note){.name = name, .pattern = pattern};
    return &note->json;
}

static void
add_to_note(struct draft *draft, struct buf *json, settle_str more)
{
    size_t size_before = json->size;

    json_add_mended(json, more);
    draft_touch(draft);
    draft_charge(draft, json, size_before);
}

void
extras_assign(struct draft *draft, struct extras *extras, const char *name, struct json *value)
{
    struct buf *json = find_note(draft, extras, name, "%s:%r", value);

    if (json && !str_equal(buf_str(json), json_raw(value))) {
        draft->sink.content_room += json->size;
        buf_clear(json);
        add_to_note(draft, json, json_raw(value));
    }
}

void
extras_push(struct draft *draft, struct extras *extras, const char *name, struct json *item)
{
    struct buf *json = find_note(draft, extras, name, LIST, item);

    if (json && json->size > 0)
        buf_add_char(json, ',');
    if (json)
        add_to_note(draft, json, json_raw(item));
}

void
extras_list(struct draft *draft, struct extras *extras, const char *name, struct json *array)
{
    find_note(draft, extras, name, LIST, array);
    JSON_EACH (item, array)
        extras_push(draft, extras, name, item);
}

void
extras_extend(struct draft *draft, struct extras *extras, const char *name, struct json *piece)
{
    struct buf *json = find_note(draft, extras, name, STRING, piece);
    settle_str body = json_body(piece);

    if (json && body.size > 0 && !str_equal(buf_str(json), body))
        add_to_note(draft, json, body);
}

void
extras_extend_base64(struct draft *draft, struct extras *extras, const char *name,
                     struct json *piece)
{
    struct buf *json = find_note(draft, extras, name, STRING, piece);
    struct buf text = {0}, bytes = {0};
    size_t size_before = json ? json->size : 0;
    /* A last group that is padded has to be encoded again, with the bytes that follow it. */
    size_t kept = size_before - (json && str_ends(buf_str(json), "=") ? base64_size(1) : 0);

    if (!json)
        return;
    draft_touch(draft);
    json_add_decoded(&text, piece);
    if (base64_decode(&bytes, str_after(buf_str(json), kept)) &&
        base64_decode(&bytes, buf_str(&text)) && !text.failed) {
        json->size = kept;
        base64_encode(json, buf_str(&bytes));
        draft_charge(draft, json, size_before);
    } else if (text.failed || bytes.failed) {
        draft_fail_memory(draft);
    } else {
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a block's %s is not base64", name);
    }
    buf_fini(&text);
    buf_fini(&bytes);
}

struct buf *
extras_gather(struct extras *extras)
{
    const struct note *notes = BUF_ITEMS(&extras->notes, struct note);

    for (size_t i = 0; i < BUF_COUNT(&extras->notes, struct note); i++)
        JSON_WRITE(&extras->members, notes[i].pattern, str_of(notes[i].name),
                   buf_str(&notes[i].json));
    return &extras->members;
}

void
extras_fini(struct extras *extras)
{
    for (size_t i = 0; i < BUF_COUNT(&extras->notes, struct note); i++)
        buf_fini(&BUF_ITEMS(&extras->notes, struct note)[i].json);
    buf_fini(&extras->notes);
    buf_fini(&extras->members);
}
