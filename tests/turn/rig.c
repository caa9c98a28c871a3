#include "turn/rig.h"

#include "support/jobs.h"

struct rig rig;

void
rig_init_bare(void)
{
    ASSERT_OK(settle_config_new(&rig.config));
    ASSERT_OK(settle_history_open(&rig.history, scratch_path("history"), SETTLE_HISTORY_CREATE));
}

void
rig_add_model(const char *name)
{
    settle_model model = {.size = sizeof model,
                          .name = name,
                          .dialect = SETTLE_DIALECT_ANTHROPIC,
                          .url = LOCAL_URL,
                          .key = "dummy-key-1"};

    ASSERT_OK(settle_config_add_model(rig.config, &model));
}

void
rig_init(void)
{
    rig_init_bare();
    rig_add_model("large");
}

void
rig_fini(void)
{
    settle_turn_free(rig.turn);
    settle_history_close(rig.history);
    settle_config_free(rig.config);
    buf_fini(&rig.decisions);
    buf_fini(&rig.shown);
}

/* Blocks are retracted newest first, so each is at the end of what is shown. */
static void
on_event(const settle_event *event, void *user)
{
    (void)user;
    if (event->kind == SETTLE_EVENT_DELTA) {
        buf_add(&rig.shown, event->text);
    } else if (event->kind == SETTLE_EVENT_RETRACT) {
        cr_assert(str_ends(buf_str(&rig.shown), keep(event->text)));
        rig.shown.size -= event->text.size;
    } else if (event->kind == SETTLE_EVENT_DECISION) {
        cr_assert_str_not_empty(event->attempt->decision->reason);
        buf_printf(&rig.decisions, "%s:%s ", settle_fault_kind_name(event->fault->kind),
                   settle_decision_kind_name(event->attempt->decision->kind));
    } else if (event->kind == SETTLE_EVENT_FAIL) {
        assert_str(buf_str(&rig.shown), "");
    }
    if (rig.on_event)
        rig.on_event(event);
}

void
rig_begin(const char *prompt)
{
    settle_turn_free(rig.turn);
    rig.count = 0;
    buf_clear(&rig.decisions);
    buf_clear(&rig.shown);
    ASSERT_OK(settle_turn_new(&rig.turn, rig.config, rig.history, CONVERSATION));
    settle_turn_on_event(rig.turn, on_event, NULL);
    if (prompt)
        ASSERT_OK(settle_turn_add_text(rig.turn, prompt, strlen(prompt)));
}

static void
note_request(void)
{
    const settle_request *request = settle_turn_request(rig.turn);
    const char *head = request->url;

    cr_assert_lt(rig.count, MOST_REQUESTS);
    for (const char *const *line = request->headers; *line; line++)
        head = text_of("%s\n%s", head, *line);
    rig.heads[rig.count] = head;
    rig.bodies[rig.count] = keep(request->body);
    rig.sent_at[rig.count++] = rig.now;
}

void
rig_respond(const char *response)
{
    settle_capture *capture;
    settle_status status;

    note_request();

    ASSERT_OK(settle_capture_new(&capture, SETTLE_CAPTURE_WIRE, settle_turn_stream(rig.turn)));
    status = settle_capture_feed(capture, response, strlen(response));
    cr_assert(status == SETTLE_OK || status == SETTLE_ERR_FAULT);
    settle_capture_free(capture);
}

settle_status
rig_drive(const char *const *responses)
{
#ifdef RIG_QUEUES
    settle_turn_set_runner(rig.turn, &queueing_runner, NULL); /* unless the test has begun it */
#endif
    for (settle_step step; (step = settle_turn_step(rig.turn, rig.now)) != SETTLE_STEP_DONE;) {
        if (step == SETTLE_STEP_SEND) {
            const char *verdict =
                rig.judge ? rig.judge(keep(settle_turn_request(rig.turn)->body)) : NULL;

            rig_respond(verdict ? verdict : *responses);
            responses += !verdict && responses[1] != NULL;
        } else {
            jobs_await(rig.history);
            cr_assert_lt(settle_turn_deadline(rig.turn), INT64_MAX);
            rig.now = MAX(rig.now, settle_turn_deadline(rig.turn));
        }
    }
    return settle_turn_status(rig.turn);
}

const char *
rig_answer(void)
{
    cr_assert_not_null(settle_turn_message(rig.turn));
    return settle_message_text(settle_turn_message(rig.turn)).data;
}

const char *
rig_last_body(void)
{
    return rig.bodies[rig.count - 1];
}

static void
transcribe(const settle_message *message, void *user)
{
    const char **transcript = user;

    *transcript = text_of("%s%s:%s ", *transcript, settle_role_name(settle_message_role(message)),
                          settle_message_text(message).data);
}

const char *
rig_transcript(const char *conversation)
{
    const char *transcript = "";
    settle_status status =
        settle_history_messages(rig.history, conversation, transcribe, &transcript);

    cr_assert(status == SETTLE_OK || status == SETTLE_ERR_NOT_FOUND);
    return transcript;
}
