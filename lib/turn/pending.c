#include "turn/pending.h"

#include "base/utf8.h"
#include "recovery/fault.h"

#include <assert.h>
#include <stdlib.h>

struct pending {
    settle_history *history;
    const char *conversation;
    struct input *input;
    struct attempts *attempts;

    struct chain chain;
    size_t first_new;
    size_t first_piece; /* No record before this is part of the answer. */
    struct history_write write;
    struct history_job *job;
    enum history_task task; /* The job's latest. */
    settle_message *joined, *without_calls;
    bool has_lost; /* A commit has had `conflict`. */
    settle_fault conflict;

    /* A write that reads only under the lock keeps these two apart from the chain. */
    settle_message *late_prompt, *late_answer;
    settle_message *late_records[3];

    struct arena arena;
};

struct pending *
pending_new(settle_history *history, const char *conversation, struct input *input,
            struct attempts *attempts)
{
    struct pending *pending = malloc(sizeof *pending);

    if (!pending)
        return NULL;
    *pending = (struct pending){
        .history = history, .input = input, .attempts = attempts, .write.prompt = STR("")};
    pending->conversation = pending->write.conversation =
        arena_copy(&pending->arena, str_of(conversation)).data;
    pending->job = history_job_new(history, &pending->write, &pending->chain);
    if (pending->job && !pending->arena.failed)
        return pending;
    pending_free(pending);
    return NULL;
}

void
pending_free(struct pending *pending)
{
    if (!pending)
        return;
    settle_message_free(pending->joined);
    settle_message_free(pending->without_calls);
    settle_message_free(pending->late_prompt);
    chain_fini(&pending->chain);
    history_job_free(pending->job);
    arena_fini(&pending->arena);
    free(pending);
}

static settle_status
explain(const struct pending *pending, settle_status status)
{
    return status == SETTLE_ERR_NOMEM
               ? history_fail(pending->history, status, "%s", settle_status_text(status))
               : status;
}

settle_status
pending_check_writable(struct pending *pending)
{
    return history_check_writable(pending->history, pending->conversation);
}

static settle_status
check_can_answer(const struct pending *pending, bool has_note)
{
    const settle_message *last = chain_last_dialogue(&pending->chain);
    settle_message *open;
    settle_status status = chain_open_calls(&pending->chain, &open);

    if (status != SETTLE_OK)
        return status;
    if (open->block_count > 0)
        status =
            history_fail(pending->history, SETTLE_ERR_USAGE,
                         "the call %s to %s waits for its result: hand one in, or give a prompt",
                         open->blocks[0].call.id.data, open->blocks[0].call.name.data);
    else if (!has_note && (!last || last->role == SETTLE_ROLE_ASSISTANT))
        status = history_fail(pending->history, SETTLE_ERR_USAGE,
                              "there is nothing to answer: give a prompt");
    else if (input_metadata(pending->input)->prompt.size > 0)
        status = history_fail(pending->history, SETTLE_ERR_USAGE,
                              "there is metadata for a prompt, but no prompt");
    settle_message_free(open);
    return status;
}

/* The journal keeps a failed turn's text, since no record does. */
static void
note_prompt(struct pending *pending, settle_message *prompt)
{
    pending->write.prompt = message_text(prompt);
}

static settle_status
add_setup(struct pending *pending, const settle_config *config)
{
    struct setup stored = setup_of(chain_last(&pending->chain, SETTLE_ROLE_SYSTEM));
    struct setup wanted = config_setup(config, stored);

    return setup_equal(&stored, &wanted) ? SETTLE_OK : pending_add(pending, setup_record(&wanted));
}

settle_status
pending_add_input(struct pending *pending, const settle_config *config, enum input_purpose purpose)
{
    bool has_prompt = input_has_prompt(pending->input), has_note = input_has_note(pending->input);
    settle_status status = has_prompt || purpose == INPUT_FOR_EXPORT
                               ? chain_close_calls(&pending->chain)
                               : check_can_answer(pending, has_note);

    if (status == SETTLE_OK)
        status = add_setup(pending, config);
    if (status == SETTLE_OK && has_note)
        status = pending_add(pending, input_take_note(pending->input));
    if (status == SETTLE_OK && has_prompt) {
        settle_message *prompt = input_take_prompt(pending->input);

        note_prompt(pending, prompt);
        status = pending_add(pending, prompt);
        if (status != SETTLE_OK)
            pending->write.prompt = STR("");
    }
    return explain(pending, status);
}

const struct chain *
pending_chain(const struct pending *pending)
{
    return &pending->chain;
}

struct rendering_shelf *
pending_shelf(const struct pending *pending)
{
    return history_job_shelf(pending->job);
}

int64_t
pending_first_depth(const struct pending *pending)
{
    return pending->first_new > 0 ? pending->chain.records[pending->first_new - 1]->depth + 1 : 1;
}

int64_t
pending_next_depth(const struct pending *pending)
{
    const struct chain *chain = &pending->chain;

    return chain->count > 0 ? chain->records[chain->count - 1]->depth + 1 : 1;
}

const char *
pending_conversation(const struct pending *pending)
{
    return pending->conversation;
}

bool
pending_has_conversation(const struct pending *pending)
{
    return pending->write.base.conversation_id != 0;
}

bool
pending_reserve(struct pending *pending)
{
    return chain_reserve(&pending->chain);
}

settle_status
pending_add(struct pending *pending, settle_message *record)
{
    return chain_add(&pending->chain, record);
}

settle_status
pending_add_piece(struct pending *pending, settle_message *next)
{
    struct chain *chain = &pending->chain;
    settle_message *before =
        chain->count > pending->first_piece ? chain->records[chain->count - 1] : NULL;
    settle_status status = chain_add(chain, next);

    return status == SETTLE_OK && before ? message_pass_on_calls(before, next) : status;
}

static bool
is_piece(const settle_message *record)
{
    return record->role == SETTLE_ROLE_ASSISTANT ||
           (record->flags & (MESSAGE_HELD | MESSAGE_CORRECTED));
}

static bool
is_shaping(const settle_message *record)
{
    return record->role == SETTLE_ROLE_REPAIR || record->role == SETTLE_ROLE_COMPACTION ||
           (record->role == SETTLE_ROLE_SYSTEM && (record->flags & MESSAGE_SYNTHETIC));
}

static void
drop_new(struct pending *pending, bool (*is_dropped)(const settle_message *record))
{
    struct chain *chain = &pending->chain;
    size_t kept = pending->first_new;

    for (size_t i = kept; i < chain->count; i++) {
        settle_message *record = chain->records[i];

        if (is_dropped(record)) {
            settle_message_free(record);
            continue;
        }
        record->depth -= (int64_t)(i - kept);
        chain->records[kept++] = record;
    }
    chain->count = kept;
    pending->first_piece = pending->first_new;
    settle_message_free(pending->joined);
    pending->joined = NULL;
}

void
pending_drop_pieces(struct pending *pending)
{
    drop_new(pending, is_piece);
}

void
pending_drop_shaping(struct pending *pending)
{
    drop_new(pending, is_shaping);
}

/* Two calls with one id would make the very next request malformed. */
static void
rename_taken_calls(const struct chain *chain, settle_message *answer)
{
    struct map ids = {0};

    for (size_t i = 0; message_has(answer, BLOCK_CALL) && chain->records[i] != answer; i++)
        for (size_t j = 0; j < chain->records[i]->block_count; j++)
            if (chain->records[i]->blocks[j].kind == BLOCK_CALL)
                map_set(&ids, chain->records[i]->blocks[j].call.id, i);
    for (struct block *block = answer->blocks; block < answer->blocks + answer->block_count;
         block++)
        if (block->kind == BLOCK_CALL && map_get(&ids, block->call.id) != MAP_NONE)
            message_rename_call(answer, &block->call, (uint64_t)answer->depth);
    answer->arena.failed |= ids.failed;
    map_fini(&ids);
}

const settle_message *
pending_set_aside(struct pending *pending)
{
    struct chain *chain = &pending->chain;
    settle_message *answer = chain->records[chain->count - 1];

    assert(answer->role == SETTLE_ROLE_ASSISTANT);
    for (size_t i = pending->first_piece; i < chain->count; i++)
        if (is_piece(chain->records[i]))
            chain->records[i]->flags |= MESSAGE_CORRECTED;
    answer->metadata = STR("");
    rename_taken_calls(chain, answer);
    pending->first_piece = chain->count;
    settle_message_free(pending->joined);
    pending->joined = NULL;
    return answer->arena.failed ? NULL : answer;
}

settle_status
pending_keep_only_text(struct pending *pending)
{
    settle_status status = SETTLE_OK;

    for (size_t i = pending->first_piece; status == SETTLE_OK && i < pending->chain.count; i++) {
        settle_message *piece = pending->chain.records[i];
        size_t kept = 0;

        if (piece->role != SETTLE_ROLE_ASSISTANT)
            continue;
        for (size_t j = 0; j < piece->block_count; j++) {
            if (piece->blocks[j].kind != BLOCK_TEXT || utf8_is_blank(piece->blocks[j].prose.text))
                continue;
            piece->blocks[kept] = piece->blocks[j];
            block_make_neutral(&piece->blocks[kept++]);
        }
        piece->block_count = kept;
        status = message_index(piece);
    }
    return status;
}

/* The new record that the caller gets: the last piece of the answer, or else the summary. */
static settle_message *
find_outcome(const struct pending *pending)
{
    settle_message *outcome = NULL;

    for (size_t i = pending->first_piece; i < pending->chain.count; i++) {
        settle_message *record = pending->chain.records[i];

        if (record->role == SETTLE_ROLE_ASSISTANT ||
            (record->role == SETTLE_ROLE_COMPACTION &&
             (!outcome || outcome->role != SETTLE_ROLE_ASSISTANT)))
            outcome = record;
    }
    return outcome;
}

static settle_message *
join_pieces(const struct pending *pending, bool with_calls)
{
    return message_join(pending->chain.records + pending->first_piece,
                        pending->chain.count - pending->first_piece, with_calls);
}

const settle_message *
pending_join(struct pending *pending)
{
    settle_message *outcome = find_outcome(pending);
    size_t pieces = 0;

    assert(outcome && !pending->joined);
    outcome->metadata = input_metadata(pending->input)->answer;
    for (size_t i = pending->first_piece; i < pending->chain.count; i++)
        pieces += pending->chain.records[i]->role == SETTLE_ROLE_ASSISTANT;
    if (pieces <= 1)
        return outcome;
    return pending->joined = join_pieces(pending, true);
}

const settle_message *
pending_join_nothing(struct pending *pending, const struct origin *origin)
{
    settle_message *nothing = message_new(SETTLE_ROLE_ASSISTANT);

    assert(!find_outcome(pending) && !pending->joined);
    if (!nothing)
        return NULL;
    nothing->stop = SETTLE_STOP_INTERRUPTED;
    message_set_origin(nothing, origin);
    pending->joined = nothing;
    return message_index(nothing) == SETTLE_OK ? nothing : NULL;
}

const settle_message *
pending_without_calls(struct pending *pending)
{
    if (!pending->without_calls)
        pending->without_calls = join_pieces(pending, false);
    return pending->without_calls;
}

bool
pending_has_news_for_journal(struct pending *pending)
{
    attempts_list(pending->attempts, &pending->write);
    return history_has_news_for_journal(&pending->write);
}

/* An answer that lost was paid for all the same, and the journal is to say why it was wasted. */
static void
note_rejection(struct pending *pending, settle_status status)
{
    if (status == SETTLE_ERR_CONFLICT && !pending->has_lost) {
        const char *words =
            attempts_keep_text(pending->attempts, settle_history_error(pending->history));

        pending->has_lost = true;
        pending->conflict =
            fault_of(SETTLE_FAULT_CONFLICT, *words ? words : settle_status_text(status)).view;
    }
    if (pending->has_lost)
        attempts_show_conflict(pending->attempts, &pending->conflict);
}

static void
prepare_task(struct pending *pending, enum history_task task)
{
    struct history_write *write = &pending->write;

    pending->task = task;
    if (task == HISTORY_COMMIT)
        attempts_show_conflict(pending->attempts, NULL);
    attempts_list(pending->attempts, write);
    write->conversation_metadata = input_metadata(pending->input)->conversation;
    if (task == HISTORY_COMMIT && !write->complete) {
        write->records = pending->chain.records + pending->first_new;
        write->record_count = pending->chain.count - pending->first_new;
    }
}

static settle_status
conclude_task(struct pending *pending, settle_status status)
{
    if (pending->task == HISTORY_LOAD)
        pending->first_new = pending->first_piece = pending->chain.count;
    else if (pending->task == HISTORY_COMMIT && status != SETTLE_OK)
        note_rejection(pending, status);
    else if (pending->task == HISTORY_COMMIT && pending->joined && find_outcome(pending))
        message_follow_stored(pending->joined, find_outcome(pending));
    return status;
}

settle_status
pending_try(struct pending *pending, enum history_task task, int64_t waited_ms)
{
    prepare_task(pending, task);
    return conclude_task(pending, history_job_try(pending->job, task, waited_ms));
}

settle_status
pending_do(struct pending *pending, enum history_task task)
{
    prepare_task(pending, task);
    return conclude_task(pending, history_job_do(pending->job, task));
}

settle_status
pending_commit_as_fork(struct pending *pending, const char *fork)
{
    settle_status status;

    pending->write.conversation = fork;
    pending->write.is_fork = true;
    status = pending_do(pending, HISTORY_COMMIT);
    pending->write.conversation = pending->conversation;
    pending->write.is_fork = false;
    return status;
}

bool
pending_queue(struct pending *pending, enum history_task task, int64_t waited_ms,
              struct history_waker waker)
{
    prepare_task(pending, task);
    return history_job_queue(pending->job, task, waited_ms, waker);
}

enum history_job_state
pending_job_state(const struct pending *pending)
{
    return history_job_state(pending->job);
}

bool
pending_withdraw(struct pending *pending)
{
    return history_job_withdraw(pending->job);
}

settle_status
pending_collect(struct pending *pending)
{
    return conclude_task(pending, history_job_collect(pending->job));
}

static settle_status
list_late_records(struct history_write *write, struct chain *tail, void *context)
{
    struct pending *pending = context;
    size_t read = tail->count;
    settle_status status =
        pending->late_prompt ? chain_close_calls(tail) : check_can_answer(pending, false);

    assert(tail == &pending->chain && tail->count <= read + 1);
    write->records = pending->late_records;
    write->record_count = 0;
    if (read < tail->count)
        write->records[write->record_count++] = tail->records[read];
    if (pending->late_prompt)
        write->records[write->record_count++] = pending->late_prompt;
    write->records[write->record_count++] = pending->late_answer;
    return status;
}

settle_status
pending_adopt(struct pending *pending, settle_head head, settle_message *answer, int64_t token)
{
    settle_str metadata = input_metadata(pending->input)->answer;
    settle_message *prompt = pending->late_prompt = input_take_prompt(pending->input);

    pending->late_answer = answer;
    pending->write.base.head = head;
    pending->write.token = token;
    pending->write.complete = list_late_records;
    pending->write.context = pending;
    pending->write.tail = &pending->chain;
    if (prompt)
        note_prompt(pending, prompt);
    if (answer) {
        answer->metadata = arena_copy(&answer->arena, metadata);
        answer->arena.failed = false; /* The caller's answer stays usable. */
    }
    return explain(pending, (prompt && prompt->arena.failed) ||
                                    (answer && answer->metadata.size != metadata.size)
                                ? SETTLE_ERR_NOMEM
                                : SETTLE_OK);
}

int64_t
pending_token(const struct pending *pending)
{
    return pending->write.token;
}
