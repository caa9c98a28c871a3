#include "operations.h"

#include "options.h"
#include "writer.h"

#include <settle/json.h>

#include <stdlib.h>
#include <string.h>

struct work {
    struct reader *reader;
    struct value *members;
    struct binding_place place;
    struct writer reply;
};

/* Whether all members were right and have been read, so that the history may be touched. */
static bool
may_start(struct work *work)
{
    reject_unread(work->reader, work->members);
    return reader_is_ok(work->reader);
}

static void
check(struct work *work, settle_status status)
{
    reader_check(work->reader, status, settle_history_error(work->place.history));
}

/* A package opens a conversation that need not exist yet, and reads such a one as empty. */
static void
check_reading(struct work *work, settle_status status)
{
    if (status != SETTLE_ERR_NOT_FOUND)
        check(work, status);
}

static int64_t
integer(struct work *work, const char *name, int64_t otherwise)
{
    return read_integer(work->reader, member(work->members, name), otherwise);
}

static bool
flag(struct work *work, const char *name)
{
    return read_bool(work->reader, member(work->members, name), false);
}

static void
add_message(const settle_message *message, void *user)
{
    struct writer *list = user;

    write_separator(list);
    WRITE_NEUTRAL(list, settle_json_message, message, SETTLE_JSON_FULL);
}

static void
list_messages(struct work *work)
{
    bool is_range = member(work->members, "first_turn") || member(work->members, "last_turn");
    int64_t first = integer(work, "first_turn", 1), last = integer(work, "last_turn", -1);
    struct binding_place at = work->place;

    if (may_start(work))
        check_reading(work,
                      is_range ? settle_history_messages_between(at.history, at.conversation, first,
                                                                 last, add_message, &work->reply)
                               : settle_history_messages(at.history, at.conversation, add_message,
                                                         &work->reply));
}

static void
read_open_calls(struct work *work)
{
    settle_message *calls = NULL;

    if (may_start(work))
        check(work,
              settle_history_open_calls(work->place.history, work->place.conversation, &calls));
    if (calls)
        add_message(calls, &work->reply);
    settle_message_free(calls);
}

static void
add_attempt(const settle_attempt *attempt, void *user)
{
    struct writer *list = user;

    write_separator(list);
    WRITE_NEUTRAL(list, settle_json_attempt, attempt, SETTLE_JSON_FULL);
}

static void
list_attempts(struct work *work)
{
    if (may_start(work))
        check(work, settle_history_attempts(work->place.history, work->place.conversation,
                                            add_attempt, &work->reply));
}

static void
total_usage(struct work *work)
{
    settle_usage committed = {0}, wasted = {0};

    if (may_start(work))
        check(work, settle_history_usage(work->place.history, work->place.conversation, &committed,
                                         &wasted));
    write_raw(&work->reply, "{\"committed\":");
    WRITE_NEUTRAL(&work->reply, settle_json_usage, &committed);
    write_c_key(&work->reply, "wasted");
    WRITE_NEUTRAL(&work->reply, settle_json_usage, &wasted);
    write_raw(&work->reply, "}");
}

static void
add_conversation(const settle_conversation *conversation, void *user)
{
    struct writer *list = user;

    write_separator(list);
    WRITE_NEUTRAL(list, settle_json_conversation, conversation);
}

static void
list_conversations(struct work *work)
{
    if (may_start(work))
        check(work, settle_history_list(work->place.history, add_conversation, &work->reply));
}

static void
read_metadata(struct work *work)
{
    char *json = NULL;
    size_t size = 0;

    if (may_start(work))
        check_reading(work, settle_history_metadata(work->place.history, work->place.conversation,
                                                    &json, &size));
    write_raw(&work->reply, size > 0 ? json : "null");
    settle_free(json);
}

static void
set_metadata(struct work *work)
{
    settle_str json = read_json(member(work->members, "metadata"));

    if (may_start(work))
        check(work, settle_history_set_metadata(work->place.history, work->place.conversation,
                                                json.data ? json.data : "", json.size));
}

/* A negative count is the caller's slip, and must not pass for SETTLE_ALL_TURNS. */
static int64_t
turns_to_keep(struct work *work)
{
    if (integer(work, "turns", 0) < 0)
        reader_fail(work->reader, SETTLE_ERR_USAGE, "turns must not be negative");
    return integer(work, "turns", SETTLE_ALL_TURNS);
}

static void
fork_conversation(struct work *work)
{
    const char *name = read_needed(work->reader, work->members, "name");
    int64_t turns = turns_to_keep(work);

    if (may_start(work))
        check(work,
              settle_history_fork(work->place.history, work->place.conversation, turns, name));
}

static void
rewind_conversation(struct work *work)
{
    int64_t turns = turns_to_keep(work);

    if (may_start(work))
        check(work, settle_history_rewind(work->place.history, work->place.conversation, turns));
}

static void
rename_conversation(struct work *work)
{
    const char *name = read_needed(work->reader, work->members, "name");

    if (may_start(work))
        check(work, settle_history_rename(work->place.history, work->place.conversation, name));
}

static void
delete_conversation(struct work *work)
{
    if (may_start(work))
        check(work, settle_history_delete(work->place.history, work->place.conversation));
}

static void
add_loss(const settle_loss *loss, void *user)
{
    struct writer *list = user;

    write_separator(list);
    WRITE_NEUTRAL(list, settle_json_loss, loss);
}

static void
clear_old_content(struct work *work)
{
    unsigned what = (flag(work, "results") ? SETTLE_CLEAR_RESULTS : 0U) |
                    (flag(work, "media") ? SETTLE_CLEAR_MEDIA : 0U);
    int64_t kept_turns = integer(work, "kept_turns", 0);

    if (may_start(work))
        check(work, settle_history_clear(work->place.history, work->place.conversation, what,
                                         kept_turns, add_loss, &work->reply));
}

static void
add_finding(const settle_finding *finding, void *user)
{
    struct writer *list = user;

    write_separator(list);
    WRITE_NEUTRAL(list, settle_json_finding, finding);
}

static void
import_messages(struct work *work)
{
    settle_str json = read_blob(work->reader, member(work->members, "json"));
    settle_dialect dialect = read_dialect(work->reader, member(work->members, "dialect"));
    const char *model = read_string(work->reader, member(work->members, "model"));

    if (may_start(work))
        check(work, settle_history_import(work->place.history, work->place.conversation, dialect,
                                          model, json.data ? json.data : "", json.size, add_finding,
                                          &work->reply));
}

static void
export_request(struct work *work)
{
    struct value *input = read_object(work->reader, member(work->members, "turn"));
    struct binding_place at = work->place;
    settle_turn *turn = NULL;
    char *body = NULL;
    size_t size;

    if (may_start(work))
        check(work, settle_turn_new(&turn, config_core(at.config), at.history, at.conversation));
    if (turn)
        fill_turn(work->reader, turn, at, input);
    if (reader_is_ok(work->reader)) {
        settle_status status = settle_turn_export(turn, &body, &size);

        reader_check(work->reader, status, settle_turn_error(turn));
    }
    if (body)
        write_bytes(&work->reply, (settle_str){body, size});
    settle_free(body);
    settle_turn_free(turn);
}

static const struct operation {
    const char *name;
    void (*run)(struct work *work);
    bool gives_list;
} operations[] = {
    {"messages", list_messages, true},      {"open_calls", read_open_calls, false},
    {"attempts", list_attempts, true},      {"usage", total_usage, false},
    {"list", list_conversations, true},     {"metadata", read_metadata, false},
    {"set_metadata", set_metadata, false},  {"fork", fork_conversation, false},
    {"rewind", rewind_conversation, false}, {"rename", rename_conversation, false},
    {"delete", delete_conversation, false}, {"clear", clear_old_content, true},
    {"import", import_messages, true},      {"export", export_request, false},
};

static const struct operation *
find_operation(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (strcmp(operations[i].name, name) == 0)
            return &operations[i];
    return NULL;
}

struct binding_reply
operate(struct reader *reader, struct value *members, settle_history *history,
        const struct binding_config *config)
{
    const struct operation *operation = find_operation(read_needed(reader, members, "op"));
    const char *conversation = read_string(reader, member(members, "conversation"));
    struct work work = {
        .reader = reader,
        .members = members,
        .place = {.config = config,
                  .history = history,
                  .conversation = conversation ? conversation : ""},
    };
    struct binding_reply failure, reply;

    if (operation) {
        if (operation->gives_list)
            write_raw(&work.reply, "[");
        operation->run(&work);
        if (operation->gives_list)
            write_raw(&work.reply, "]");
    } else {
        reader_fail(reader, SETTLE_ERR_USAGE, "there is no such operation on a history");
    }
    reply = writer_finish(&work.reply);
    failure = reader_finish(reader);
    if (failure.status == SETTLE_OK)
        return reply;
    free(reply.text);
    return failure;
}
