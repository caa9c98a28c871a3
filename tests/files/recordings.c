#include "files/recordings.h"

#include "base/base64.h"
#include "json/write.h"

#include <stdlib.h>

static const char *
keep_buf(struct buf *buf)
{
    const char *kept = keep(buf_str(buf));

    buf_fini(buf);
    return kept;
}

const char *
claude_says(const char *text)
{
    return stream_of(text_block(0, text), "end_turn");
}

const char *
chat_says(const char *text)
{
    return json_of("data: {'id':'%s','choices':[{'delta':{'role':'assistant','content':'%s'}}]}\n\n"
                   "data: {'id':'%s','choices':[{'delta':{},'finish_reason':'stop'}]}\n\n"
                   "data: [DONE]\n\n",
                   text, text, text);
}

const char *
cut_before(const char *stream, const char *part)
{
    const char *end = strstr(stream, part);

    cr_assert_not_null(end);
    while (end > stream + 2 && strncmp(end - 2, "\n\n", 2) != 0)
        end--;
    return keep(str_between(stream, end));
}

const char *
with_margin(const char *margin, const char *text)
{
    struct buf out = {0};

    for (const char *at = text; *at; at++) {
        buf_add_text(&out, at == text || at[-1] == '\n' ? margin : "");
        buf_add_char(&out, *at);
    }
    return keep_buf(&out);
}

const char *
as_json_string(const char *text)
{
    struct buf out = {0};

    JSON_WRITE(&out, "%s", str_of(text));
    return keep_buf(&out);
}

const char *
as_base64(settle_str bytes)
{
    struct buf out = {0};

    base64_encode(&out, bytes);
    return keep_buf(&out);
}

settle_str
gzip_of_output(const char *command)
{
    const char *path = scratch_path("packed");

    /* NOLINTNEXTLINE(cert-env33-c): the command is the test's own. */
    cr_assert_eq(system(text_of("{ %s; } | gzip -1 >'%s'", command, path)), 0);
    return read_file(path);
}

settle_str
gzip_of(const char *text)
{
    return gzip_of_output(text_of("cat '%s'", file_of(text)));
}

const char *
verdicts_in(struct run replayed)
{
    struct json_tape tape = {0};
    struct buf out = {0};

    assert_lacks(text_of("%s%s", replayed.out, replayed.err), KEY);
    for (const char *line = replayed.out, *end; (end = strchr(line, '\n')) != NULL;
         line = end + 1) {
        struct json *turn, *fault;

        ASSERT_OK(json_parse(&tape, str_between(line, end), &turn));
        fault = json_find(turn, "/error/kind");
        buf_add_text(&out, fault ? "<" : "");
        json_add_decoded(&out, fault ? fault : json_get(turn, "text"));
        buf_add_text(&out, fault ? "> " : " ");
    }
    json_tape_fini(&tape);
    return keep_buf(&out);
}

void
assert_replays(settle_str contents, const char *verdicts)
{
    const char *path = scratch_file("saved", contents);
    int code = strchr(verdicts, '<') != NULL;

    assert_str(str_of(verdicts_in(SETTLE(code, "replay", "--json", path))), verdicts);
    assert_str(str_of(verdicts_in(SETTLE(code, "replay", "--json", "--chunk", "1", path))),
               verdicts);
}

void
assert_refused(const char *path, const char *fault, const char *words)
{
    struct run replayed = SETTLE(1, "replay", "--json", path);

    assert_str(str_of(verdicts_in(replayed)), text_of("<%s> ", fault));
    assert_has(replayed.out, words);
    assert_has(replayed.out, "\"decision\":{\"kind\":\"fail\"");
}
