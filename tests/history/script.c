#include "history/script.h"

#include "history/conversation.h"
#include "history/records.h"
#include "history/transaction.h"
#include "message/media.h"
#include "os/clock.h"

static const struct form {
    char letter;
    settle_role role;
    unsigned flags;
    bool is_error;
} forms[] = {
    {'u', SETTLE_ROLE_USER, 0, false},
    {'i', SETTLE_ROLE_USER, 0, false},
    {'g', SETTLE_ROLE_USER, MESSAGE_SYNTHETIC, false},
    {'a', SETTLE_ROLE_ASSISTANT, 0, false},
    {'h', SETTLE_ROLE_ASSISTANT, MESSAGE_HELD, false},
    {'r', SETTLE_ROLE_TOOL, 0, false},
    {'e', SETTLE_ROLE_TOOL, 0, true},
    {'k', SETTLE_ROLE_TOOL, MESSAGE_SYNTHETIC, true},
    {'s', SETTLE_ROLE_SYSTEM, 0, false},
    {'c', SETTLE_ROLE_COMPACTION, 0, false},
    {'p', SETTLE_ROLE_REPAIR, 0, false},
};

const settle_fault overloaded = {
    .kind = SETTLE_FAULT_OVERLOADED,
    .message = "Overloaded",
    .code = "overloaded_error",
    .request_id = "req_1",
    .status = 529,
    .wait_ms = SETTLE_UNREPORTED,
};

static settle_str
take_until(settle_str *text, char end)
{
    const char *at = memchr(text->data, end, text->size);
    settle_str taken = at ? str_between(text->data, at) : *text;

    *text = str_after(*text, taken.size + 1);
    return taken;
}

static void
add_call(settle_message *record, settle_str id)
{
    struct block block = block_of(BLOCK_CALL);

    block.call = (struct call){
        .id = arena_copy(&record->arena, id), .name = STR("tool"), .input = STR("{}")};
    cr_assert_not_null(message_add(record, block));
}

static settle_message *
read_record(settle_str word)
{
    const struct form *form = forms;
    settle_str depth = str_after(take_until(&word, ':'), 0);
    settle_message *record;
    int64_t from_depth;

    while (form->letter != depth.data[0])
        form++;
    depth = str_after(depth, 1);
    record = message_new(form->role);
    cr_assert_not_null(record);
    record->flags = form->flags;
    from_depth = depth.size > 0 ? str_take_number(&depth) : 0;
    if (form->role == SETTLE_ROLE_TOOL) {
        settle_str id = take_until(&word, '=');

        message_add_result(record, id, word, form->is_error);
    } else if (form->role == SETTLE_ROLE_SYSTEM) {
        record->setup->system = arena_copy(&record->arena, word);
    } else if (form->role == SETTLE_ROLE_COMPACTION) {
        record->compaction->kept_from = from_depth;
        record->compaction->summary = arena_copy(&record->arena, word);
    } else if (form->role == SETTLE_ROLE_REPAIR) {
        record->repair->from_depth = from_depth;
    } else if (form->letter == 'i') {
        struct media image = {
            .kind = MEDIA_IMAGE, .source = MEDIA_BYTES, .type = STR("image/png"), .payload = word};

        message_add_media(record, media_copy(&record->arena, &image));
    } else {
        message_add_text(record, take_until(&word, '+'));
        while (word.size > 0)
            add_call(record, take_until(&word, '+'));
    }
    return record;
}

void
script_read(struct chain *chain, const char *script)
{
    for (settle_str rest = str_of(script); rest.size > 0;)
        cr_assert_eq(chain_add(chain, read_record(take_until(&rest, ' '))), SETTLE_OK);
}

void
script_write(struct buf *script, const settle_message *record)
{
    bool is_error = record->role == SETTLE_ROLE_TOOL && record->blocks[0].result.is_error;
    int64_t from_depth = record->role == SETTLE_ROLE_COMPACTION ? record->compaction->kept_from
                         : record->role == SETTLE_ROLE_REPAIR   ? record->repair->from_depth
                                                                : 0;
    const struct form *form = forms;

    while (form->role != record->role || form->flags != record->flags || form->is_error != is_error)
        form++;
    form += form->letter == 'u' && message_has(record, BLOCK_MEDIA);
    buf_printf(script, "%s%c", script->size > 0 ? " " : "", form->letter);
    if (from_depth > 0)
        buf_printf(script, "%d", (int)from_depth);
    buf_add_char(script, ':');
    if (record->role == SETTLE_ROLE_SYSTEM)
        buf_add(script, record->setup->system);
    if (record->role == SETTLE_ROLE_COMPACTION)
        buf_add(script, record->compaction->summary);
    for (size_t i = 0; i < record->block_count; i++) {
        const struct block *block = &record->blocks[i];

        if (block->kind == BLOCK_TEXT)
            buf_add(script, block->prose.text);
        else if (block->kind == BLOCK_MEDIA)
            buf_add(script, block->media->payload);
        else if (block->kind == BLOCK_CALL)
            buf_printf(script, "+%s", block->call.id.data);
        else if (block->kind == BLOCK_RESULT)
            buf_printf(script, "%s=%s", block->result.call_id.data,
                       block->result.parts->prose.text.data);
    }
}

settle_history *
open_at(const char *location)
{
    settle_history *history;
    settle_status status = settle_history_open(&history, location, SETTLE_HISTORY_CREATE);

    cr_assert_eq(status, SETTLE_OK, "%s", settle_history_error(history));
    return history;
}

settle_history *
open_store(void)
{
    return open_at(place_location());
}

static settle_status
try_task(struct history_job *job, enum history_task task)
{
    settle_status status = history_job_try(job, task, 0);

    history_job_free(job);
    return status;
}

struct reading {
    const char *name;
    enum history_extent extent;
    struct chain *chain;
    struct history_base base;
};

static void
read_extent(settle_history *history, void *context)
{
    struct reading *reading = context;
    struct conversation found;

    chain_fini(reading->chain);
    if (conversation_find(history, reading->name, &found)) {
        int64_t starts[] = {[HISTORY_ALL] = 1,
                            [HISTORY_NEEDED] = found.path.needed_from,
                            [HISTORY_TAIL] = found.path.tail_from};

        reading->base = (struct history_base){found.path.last.id, found.id};
        records_load(history, &found.path, starts[reading->extent], reading->chain);
    }
}

settle_status
try_load(settle_history *history, const char *conversation, enum history_extent extent,
         struct chain *chain, struct history_base *base)
{
    struct reading reading = {.name = conversation, .extent = extent, .chain = chain};
    settle_status status;

    store_begin_waiting(history, monotonic_ms());
    status = transaction_try(history, STORE_READ, read_extent, &reading);
    *base = reading.base;
    if (status != SETTLE_OK)
        chain_fini(chain);
    return status;
}

settle_status
try_journal(settle_history *history, struct history_write *write)
{
    return try_task(history_job_new(history, write, NULL), HISTORY_JOURNAL);
}

settle_status
try_commit(settle_history *history, struct history_write *write)
{
    return try_task(history_job_new(history, write, NULL), HISTORY_COMMIT);
}

settle_head
head_of(settle_history *history, const char *conversation)
{
    settle_head head;

    ASSERT_OK(settle_history_head(history, conversation, &head));
    return head;
}

struct history_base
base_of(settle_history *history, const char *conversation)
{
    struct chain tail = {0};
    struct history_base base;

    ASSERT_OK(try_load(history, conversation, HISTORY_TAIL, &tail, &base));
    chain_fini(&tail);
    return base;
}

settle_status
commit_script(settle_history *history, struct history_write *write, const char *script)
{
    struct chain chain = {0};
    struct history_job *job = history_job_new(history, write, NULL);
    settle_status status;

    script_read(&chain, script);
    write->records = chain.records;
    write->record_count = chain.count;
    status = history_job_do(job, HISTORY_COMMIT);
    history_job_free(job);
    write->records = NULL;
    write->record_count = 0;
    chain_fini(&chain);
    return status;
}

settle_status
try_say(settle_history *history, const char *conversation, const char *script)
{
    struct history_write write = {.conversation = conversation};
    settle_status status = settle_history_head(history, conversation, &write.base.head);

    return status == SETTLE_OK ? commit_script(history, &write, script) : status;
}

void
say(settle_history *history, const char *conversation, const char *script)
{
    settle_status status = try_say(history, conversation, script);

    cr_assert_eq(status, SETTLE_OK, "%s", settle_history_error(history));
}

settle_status
add_result(settle_history *history, const char *conversation, const char *id, const char *text)
{
    return settle_history_add_result(history, conversation, id, text, strlen(text), false);
}

static const char *
kept_text(struct buf *text)
{
    const char *kept = keep(buf_str(text));

    buf_fini(text);
    return kept;
}

const char *
loaded(settle_history *history, const char *conversation, enum history_extent extent)
{
    struct chain chain = {0};
    struct buf script = {0};
    struct history_base base;
    settle_status status = try_load(history, conversation, extent, &chain, &base);

    cr_assert_eq(status, SETTLE_OK, "%s", settle_history_error(history));
    for (size_t i = 0; i < chain.count; i++) {
        cr_assert_eq(chain.records[i]->depth, chain.records[0]->depth + (int64_t)i);
        script_write(&script, chain.records[i]);
    }
    chain_fini(&chain);
    return kept_text(&script);
}

static void
list_message(const settle_message *message, void *script)
{
    script_write(script, message);
    buf_printf(script, "@%d", (int)settle_message_turn(message));
}

const char *
listed(settle_history *history, const char *conversation)
{
    struct buf script = {0};

    ASSERT_OK(settle_history_messages(history, conversation, list_message, &script));
    return kept_text(&script);
}

const char *
listed_between(settle_history *history, const char *conversation, int64_t first_turn,
               int64_t last_turn)
{
    struct buf script = {0};

    ASSERT_OK(settle_history_messages_between(history, conversation, first_turn, last_turn,
                                              list_message, &script));
    return kept_text(&script);
}

void
ignore_message(const settle_message *message, void *user)
{
    (void)message, (void)user;
}

static void
list_attempt(const settle_attempt *attempt, void *context)
{
    struct buf *text = context;

    buf_printf(text, "%s%d:%s/%s%s", text->size > 0 ? " " : "", attempt->number,
               attempt->fault ? settle_fault_kind_name(attempt->fault->kind) : "ok",
               attempt->decision ? settle_decision_kind_name(attempt->decision->kind) : "",
               attempt->is_kept ? "*" : "");
}

const char *
journal_of(settle_history *history, const char *conversation)
{
    struct buf text = {0};

    ASSERT_OK(settle_history_attempts(history, conversation, list_attempt, &text));
    return kept_text(&text);
}

struct history_attempt
attempt_of(int number, const settle_fault *fault)
{
    static const settle_decision commit = {SETTLE_DECISION_COMMIT, 0, "it is valid"};
    static const settle_decision backoff = {SETTLE_DECISION_BACKOFF, 1400, "it may pass"};

    return (struct history_attempt){
        .view = {.number = number,
                 .dialect = SETTLE_DIALECT_ANTHROPIC,
                 .model = "model",
                 .request_id = "",
                 .fault = fault,
                 .decision = fault ? &backoff : &commit,
                 .usage = {10, fault ? 1 : 5, 0, SETTLE_UNREPORTED, SETTLE_UNREPORTED},
                 .duration_ms = 900,
                 .first_content_ms = fault ? SETTLE_UNREPORTED : 200},
        .is_useful = !fault,
    };
}

void
hold_lock(settle_history *history, const char *conversation)
{
    store_begin(history, STORE_WRITE);
    store_lock(history, str_of(conversation));
    cr_assert(store_wait(history));
}

void
release_lock(settle_history *history)
{
    ASSERT_OK(store_end(history));
}

int64_t
count_rows(const char *table)
{
    return place_sql(text_of("SELECT count(*) FROM settle_%s", table));
}
