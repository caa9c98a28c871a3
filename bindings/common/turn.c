#include "hooks.h"
#include "options.h"

#include <stdlib.h>

struct binding_turn {
    /* It comes first, as the hooks and the events get the same `user`. */
    struct question question;
    settle_event_queue *events;
    settle_runner runner;
};

static void
queue_event(const settle_event *event, void *user)
{
    const struct binding_turn *turn = user;

    settle_event_queue_add(event, turn->events);
}

/* The runner and the turn are freed together, so there is nothing to forget. */
static void
let_go(void *slot)
{
    (void)slot;
}

struct binding_reply
binding_turn_new(struct binding_turn **out, struct binding_place place,
                 struct binding_request request)
{
    struct binding_turn *turn = calloc(1, sizeof *turn);
    struct reader reader = {.request = request};
    settle_turn *core = NULL;

    *out = NULL;
    if (!turn)
        return reply_of_status(SETTLE_ERR_NOMEM, NULL);
    turn->runner = (settle_runner){.size = sizeof turn->runner,
                                   .wake = place.wake,
                                   .let_go = let_go,
                                   .user = place.user,
                                   .queues_store_work = true};
    reader_check(&reader, settle_event_queue_new(&turn->events), NULL);
    reader_check(
        &reader,
        settle_turn_new(&core, config_core(place.config), place.history, place.conversation), NULL);
    turn->question.turn = core;
    if (reader_is_ok(&reader)) {
        settle_turn_on_event(core, queue_event, turn);
        fill_turn(&reader, core, place, read_root(&reader, request.json));
        reader_check(&reader, settle_turn_set_runner(core, &turn->runner, NULL), NULL);
    }
    if (reader_is_ok(&reader))
        *out = turn;
    else
        binding_turn_free(turn);
    return reader_finish(&reader);
}

void
binding_turn_free(struct binding_turn *turn)
{
    if (!turn)
        return;
    settle_turn_free(turn->question.turn);
    settle_event_queue_free(turn->events);
    free(writer_finish(&turn->question.json).text);
    free(turn);
}

settle_turn *
binding_turn_core(struct binding_turn *turn)
{
    return turn->question.turn;
}

settle_event_queue *
binding_turn_events(struct binding_turn *turn)
{
    return turn->events;
}

struct binding_reply
binding_turn_preview(struct binding_turn *turn, uint64_t block)
{
    const settle_preview *preview;
    settle_status status = settle_event_queue_preview(turn->events, block, &preview);
    struct writer json = {0};

    if (status != SETTLE_OK)
        return reply_of_status(status, status == SETTLE_ERR_USAGE
                                           ? "that block is not a call that is being shown"
                                           : NULL);
    write_raw(&json, "{\"members\":{");
    for (size_t i = 0; i < preview->member_count; i++) {
        const settle_preview_member *finished = &preview->members[i];

        write_key(&json, finished->name);
        if (finished->type == SETTLE_VALUE_STRING)
            write_string(&json, finished->text);
        else
            write_bytes(&json, finished->text);
    }
    write_raw(&json, "}");
    if (preview->in_string) {
        write_c_key(&json, "pointer");
        write_string(&json, preview->pointer);
        write_c_key(&json, "text");
        write_string(&json, preview->text);
    }
    write_raw(&json, preview->in_string ? "}" : ",\"pointer\":null,\"text\":null}");
    return writer_finish(&json);
}

struct binding_reply
binding_turn_question(struct binding_turn *turn)
{
    return writer_finish(&turn->question.json);
}

struct binding_reply
binding_turn_answer(struct binding_turn *turn, settle_str json)
{
    return question_answer(&turn->question, json);
}
