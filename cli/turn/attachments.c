#include "turn/attachments.h"

#include "shell/input.h"
#include "shell/print.h"

#include <stdlib.h>

/* A log may have this many stray bytes, or one in so many. Binary data has far more. */
enum { FEW_STRAYS = 8, BYTES_PER_STRAY = 5 };

static settle_media
media_of(settle_str bytes)
{
    return (settle_media){.size = sizeof(settle_media), .bytes = bytes};
}

/* Why the library would not take these bytes, or NULL. */
static const char *
find_flaw(settle_str bytes)
{
    settle_media media = media_of(bytes);
    const char *cause;
    settle_status status = settle_media_check(&media, &cause);

    if (status != SETTLE_ERR_INPUT)
        must_succeed(status);
    return cause;
}

static bool
read_attachment(const char *path, struct text *contents)
{
    const char *flaw;

    if (!input_read(path, contents))
        return false;
    flaw = find_flaw(text_str(contents));
    return !flaw || complain("cannot attach %s: %s", input_name(path), flaw);
}

static void
add_copy(struct attachments *attachments, settle_str bytes)
{
    size_t index = attachments->count++;

    attachments->media = array_grow(attachments->media, index, sizeof *attachments->media);
    attachments->bytes = array_grow(attachments->bytes, index, sizeof *attachments->bytes);
    attachments->bytes[index] = memcpy(must_have(malloc(bytes.size)), bytes.data, bytes.size);
    attachments->media[index] = media_of((settle_str){attachments->bytes[index], bytes.size});
}

bool
attachments_add(struct attachments *attachments, const char *path)
{
    struct text contents;
    bool is_read = read_attachment(path, &contents);

    if (is_read)
        add_copy(attachments, text_str(&contents));
    text_close(&contents);
    return is_read;
}

static size_t
count_strays(settle_str bytes)
{
    size_t strays = 0;

    for (size_t at = 0, size; at < bytes.size; at += size) {
        struct character character = str_first_character(str_slice(bytes, at, bytes.size));

        size = character.size;
        strays += character.code == 0;
    }
    return strays;
}

static bool
accept_as_log(const char *path, settle_str text, const char *flaw)
{
    size_t strays = count_strays(text);

    if (strays > FEW_STRAYS && strays > text.size / BYTES_PER_STRAY)
        return complain("%s cannot be a result: %s", input_name(path), flaw);
    if (strays > 0)
        complain("%s is taken as text, though %zu of its bytes %s NUL or not UTF-8",
                 input_name(path), strays, strays == 1 ? "is" : "are");
    return true;
}

/* PowerShell saves an empty output as a byte order mark, and perhaps the end of a line. */
static bool
is_empty_utf16(settle_str bytes)
{
    static const char empty_line[] = {'\xff', '\xfe', '\r', '\0', '\n', '\0'};

    return bytes.size <= sizeof empty_line && memcmp(bytes.data, empty_line, bytes.size) == 0;
}

bool
attachments_add_output(struct attachments *attachments, const char *path, struct text *contents,
                       settle_str *text)
{
    const char *flaw;

    *text = str_from("");
    if (!input_read(path, contents))
        return false;
    flaw = find_flaw(text_str(contents));
    if (!flaw) {
        add_copy(attachments, text_str(contents));
        text_close(contents);
        return true;
    }
    if (is_empty_utf16(text_str(contents)))
        return true;
    *text = str_without_mark(text_str(contents));
    return accept_as_log(path, *text, flaw);
}

void
attachments_release(struct attachments *attachments)
{
    for (size_t i = 0; i < attachments->count; i++)
        free(attachments->bytes[i]);
    free(attachments->bytes);
    free(attachments->media);
}

bool
attach_to_prompt(settle_turn *turn, const char *path)
{
    struct text contents;
    bool is_read = read_attachment(path, &contents);

    if (is_read) {
        settle_media media = media_of(text_str(&contents));

        must_succeed(settle_turn_add_media(turn, &media));
    }
    text_close(&contents);
    return is_read;
}
