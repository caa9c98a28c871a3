/* The view of a call's arguments while they stream. */
#include "support/scratch.h"
#include "unit/frames.h"
#include "json/text.h"

struct watch {
    bool looks_at_each_delta;
    const char *view; /* the last, as "name=text;" for each member, then "pointer>text" */
};

static void
look(const settle_event *event, void *user)
{
    struct watch *watch = user;
    const settle_preview *preview;

    if (event->block_kind != SETTLE_BLOCK_CALL) {
        ASSERT_STATUS(settle_event_preview(event, &preview), SETTLE_ERR_USAGE);
        return;
    }
    if (event->kind != SETTLE_EVENT_RETRACT && !watch->looks_at_each_delta)
        return;
    ASSERT_OK(settle_event_preview(event, &preview));
    cr_assert(utf8_is_valid(preview->text));
    watch->view = "";
    for (size_t i = 0; i < preview->member_count; i++)
        watch->view = text_of("%s%s%s%s;", watch->view, keep(preview->members[i].name),
                              preview->members[i].type == SETTLE_VALUE_STRING ? "=$" : "=",
                              keep(preview->members[i].text));
    if (preview->in_string)
        watch->view = text_of("%s%s>%s", watch->view, keep(preview->pointer), keep(preview->text));
}

static void
feed(settle_stream *stream, const char *frame)
{
    ASSERT_OK(settle_stream_feed(stream, frame, strlen(frame)));
}

/*
 * The view once all of `arguments` has come, in fragments of `size` bytes, and the stream is cut.
 */
static const char *
view_of(settle_str arguments, size_t size, bool looks_at_each_delta)
{
    struct watch watch = {looks_at_each_delta, NULL};
    settle_stream *stream;

    ASSERT_OK(settle_stream_new(&stream, SETTLE_DIALECT_ANTHROPIC));
    settle_stream_on_event(stream, look, &watch);
    feed(stream, json_of(A_START A_TEXT(0, "Hi") A_OPEN_CALL(1, "a")));
    for (; arguments.size > 0; arguments = str_after(arguments, size)) {
        struct buf escaped = {0};
        const char *frame = json_of(A_INPUT(1, "@")), *hole = strchr(frame, '@');

        json_add_escaped(&escaped, str_prefix(arguments, size));
        feed(stream, text_of("%.*s%s%s", (int)(hole - frame), frame, buf_text(&escaped), hole + 1));
        buf_fini(&escaped);
    }
    ASSERT_STATUS(settle_stream_finish(stream), SETTLE_ERR_FAULT);
    settle_stream_free(stream);
    return watch.view;
}

Test(preview, shows_finished_members_and_the_string_in_progress)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"{'pa", ""},
        {"{'path': '", "/path>"},
        {"{'path': 'a\\nb", "/path>a\nb"},
        {"{'path':'a'", "path=$a;"},
        {"{'n':12", ""},
        {"{'n': 12 ,'t':true,'z':null}", "n=12;t=true;z=null;"},
        {"{'l':[1,{'a':'}'}]", "l=[1,{'a':'}'}];"},
        {"{'n':1,'edits':[{},{'a':1,'a/b~':['x','y", "n=1;/edits/1/a~1b~0/1>y"},
        /* Only whole characters show. */
        {"{'s':'a\\", "/s>a"},
        {"{'s':'a\\u20a", "/s>a"},
        {"{'s':'a\\ud83d", "/s>a"},
        {"{'s':'a\\ud83d\\ude00", "/s>a\xf0\x9f\x98\x80"},
        {"{'s':'\\ud83d!", "/s>" FFFD "!"},
        /* It stops growing where they stop being JSON. */
        {"['a", ""},
        {"{'a':1,'b':oops,'c':'d", "a=1;"},
        {"{'a':1,'b':'\\x','c':2}", "a=1;"},
        {"{'a':1}{'b':'c", "a=1;"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        settle_str arguments = str_of(json_of("%s", cases[i][0]));

        for (size_t size = 1; size <= MAX(arguments.size, 1); size++) {
            assert_str(str_of(view_of(arguments, size, true)), json_of("%s", cases[i][1]));
            assert_str(str_of(view_of(arguments, size, false)), json_of("%s", cases[i][1]));
        }
    }
}
