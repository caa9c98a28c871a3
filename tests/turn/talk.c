#include "turn/talk.h"

#include "base/base64.h"

#define GIF "GIF89a"

static const char *hated_text, *rejection;

static const char *
judge_by_text(const char *body)
{
    return strstr(body, hated_text) ? rejection : NULL;
}

void
reject_requests_with(const char *text, const char *response)
{
    hated_text = text;
    rejection = response;
    rig.judge = judge_by_text;
}

void
call_tool(const char *prompt, const char *id, const char *result)
{
    cr_assert_eq(RUN(prompt, CALLS(id)), SETTLE_OK, "%s: %s", id, buf_text(&rig.decisions));
    ASSERT_OK(
        settle_history_add_result(rig.history, CONVERSATION, id, result, strlen(result), false));
}

const char *
show_image(const char *name)
{
    const char *image = text_of(GIF "%-12s", name), *encoded;
    struct buf text = {0};

    rig_begin("see");
    ASSERT_OK(settle_turn_add_image(rig.turn, image, strlen(image)));
    ASSERT_OK(DRIVE(says("seen")));
    base64_encode(&text, str_of(image));
    encoded = keep(buf_str(&text));
    buf_fini(&text);
    return encoded;
}

const char *
says_after(size_t prompt_tokens, const char *text)
{
    return http(
        200, "",
        json_of("{'type':'message','role':'assistant','stop_reason':'end_turn','content':[{"
                "'type':'text','text':'%s'}],'usage':{'input_tokens':%zu,'output_tokens':5}}",
                text, prompt_tokens));
}

const char *
too_long(size_t tokens, size_t window)
{
    return BAD_REQUEST(text_of("prompt is too long: %zu tokens > %zu maximum", tokens, window));
}

void
add_model_with_window(const char *name, int64_t window)
{
    settle_model model = {.size = sizeof model,
                          .name = name,
                          .dialect = SETTLE_DIALECT_ANTHROPIC,
                          .url = LOCAL_URL,
                          .key = "dummy-key-1",
                          .context_window = window};

    ASSERT_OK(settle_config_add_model(rig.config, &model));
}

const char *
loss_kinds(void)
{
    const char *kinds = "";

    for (size_t i = 0; settle_turn_loss(rig.turn, i); i++)
        kinds = text_of("%s%s ", kinds, settle_loss_kind_name(settle_turn_loss(rig.turn, i)->kind));
    return kinds;
}
