#include "import/mend.h"

#include "import/signatures.h"
#include "message/seal.h"
#include "plan/names.h"
#include "json/write.h"

#include <assert.h>

#define OPENING_PROMPT "(The conversation starts here.)"
#define ORPHAN_LEAD "The result of a tool call that is no longer in this conversation:\n"

struct pairing {
    size_t next; /* the next call that came with the same key, or MAP_NONE */
    bool is_answered;
};

struct mender {
    struct importer *importer;
    struct chain *chain;
    struct json_tape tape; /* For arguments. */
    struct map ids;        /* Of all calls so far. */
    struct buf indexes;    /* By depth, for answers: the index in the file. */
    /* The last answer; and by the id, or else the name, that it came with, the calls that wait. */
    settle_message *answer;
    int64_t answer_index;
    struct map waiting;
    struct buf pairings; /* one for each of its blocks */
    settle_message *results;
    struct chain prompts; /* the user's messages since the answer, held until its results are in */
    bool has_prompt_text;
    int64_t first_closed; /* The index of the first answer whose call was closed, or INT64_MAX. */
};

static void
add(struct mender *mender, settle_message *record)
{
    import_check_memory(mender->importer, chain_add(mender->chain, record) != SETTLE_OK);
}

static settle_message *
opening_prompt(void)
{
    settle_message *record = message_new(SETTLE_ROLE_USER);

    if (record)
        message_add(record, block_of_text(STR(OPENING_PROMPT)));
    return record;
}

static settle_message *
prompt_of_orphan(const struct result *result, const struct origin *origin)
{
    settle_message *record = message_new(SETTLE_ROLE_USER);
    size_t joined_count = result->parts->kind == BLOCK_TEXT;
    struct buf lead = {0};

    if (!record)
        return NULL;
    message_set_origin(record, origin);
    buf_add_text(&lead, ORPHAN_LEAD);
    buf_add(&lead, joined_count > 0 ? result->parts->prose.text : STR(""));
    message_add(record, block_of_text(arena_adopt(&record->arena, &lead)));
    for (size_t i = joined_count; i < result->part_count; i++)
        message_add_copy(record, &result->parts[i]);
    return record;
}

static void
hold_prompt(struct mender *mender, settle_message *prompt)
{
    import_check_memory(mender->importer, chain_add(&mender->prompts, prompt) != SETTLE_OK);
}

static void
report_open_calls(struct mender *mender, bool is_last)
{
    settle_message *open;

    import_check_memory(mender->importer, chain_open_calls(mender->chain, &open) != SETTLE_OK);
    for (size_t i = 0; open && i < open->block_count; i++)
        import_report(mender->importer, is_last ? "open_call" : "missing_result",
                      mender->answer_index, "the call %.*s has no result, so %s",
                      QUOTED(open->blocks[i].call.id),
                      is_last ? "it stays open until it gets one, or a prompt closes it"
                              : "it was given an error result");
    if (open && open->block_count > 0 && !is_last)
        mender->first_closed = MIN(mender->first_closed, mender->answer_index);
    settle_message_free(open);
}

/* Adds all that came since the last answer: its results first. */
static void
flush_input(struct mender *mender, bool is_end)
{
    bool stays_open = is_end && mender->prompts.count == 0;

    if (mender->results)
        add(mender, mender->results);
    mender->results = NULL;
    if (mender->answer)
        report_open_calls(mender, stays_open);
    if (!stays_open)
        import_check_memory(mender->importer, chain_close_calls(mender->chain) != SETTLE_OK);
    for (size_t i = 0; i < mender->prompts.count; i++) {
        mender->prompts.records[i]->depth = 0;
        add(mender, mender->prompts.records[i]);
    }
    mender->prompts.count = 0;
}

static settle_str
pairing_key(settle_str id, settle_str name)
{
    return id.size > 0 ? id : name;
}

/* The call that a result answers; with several that fit, each in turn and then the last again. */
static size_t
take_waiting(struct mender *mender, settle_str key)
{
    const struct pairing *pairings = BUF_ITEMS(&mender->pairings, struct pairing);
    size_t call = pairings ? map_get(&mender->waiting, key) : MAP_NONE;

    if (call != MAP_NONE && pairings[call].next != MAP_NONE)
        map_set(&mender->waiting, key, pairings[call].next);
    return call;
}

static void
mend_result(struct mender *mender, struct block block, int64_t index)
{
    struct result *result = &block.result;
    settle_str key = pairing_key(result->call_id, result->tool_name);
    size_t call = take_waiting(mender, key);
    struct pairing *pairing;

    if (call == MAP_NONE && result->call_id.size > 0 && result->tool_name.size > 0)
        call = take_waiting(mender, result->tool_name);
    if (call == MAP_NONE) {
        import_report_mend(mender->importer, "orphan_result", index,
                           "the result for %.*s follows no such call, so it became the user's text",
                           QUOTED(key));
        hold_prompt(mender, prompt_of_orphan(result, import_origin(mender->importer)));
        return;
    }
    assert(mender->answer); /* Only its calls wait. */
    pairing = &BUF_ITEMS(&mender->pairings, struct pairing)[call];
    if (pairing->is_answered)
        import_report_mend(mender->importer, "repeated_result", index,
                           "the call %.*s has another result, and the later one counts",
                           QUOTED(key));
    if (mender->has_prompt_text)
        import_report_mend(
            mender->importer, "misplaced_result", index,
            "the result for %.*s came after the user's text, and was moved before it", QUOTED(key));
    pairing->is_answered = true;
    result->call_id = mender->answer->blocks[call].call.id;
    result->tool_name = STR("");
    if (!mender->results && (mender->results = message_new(SETTLE_ROLE_TOOL)) != NULL)
        message_set_origin(mender->results, import_origin(mender->importer));
    import_check_memory(mender->importer, !mender->results);
    if (mender->results)
        message_add_copy(mender->results, &block);
}

static void
mend_call(struct mender *mender, settle_message *answer, struct call *call)
{
    struct importer *importer = mender->importer;
    settle_str given = call->input;
    settle_status status = call->form == INPUT_JSON
                               ? mend_arguments(&mender->tape, &answer->arena, &call->input)
                               : SETTLE_OK;
    struct buf wrapped = {0};

    import_check_memory(importer, status == SETTLE_ERR_NOMEM);
    if (status != SETTLE_OK) {
        import_report_mend(
            importer, "invalid_arguments", mender->answer_index,
            "the arguments of %.*s are no JSON object, so were kept as a string in one",
            QUOTED(call->name));
        JSON_WRITE(&wrapped, "{'INVALID_JSON':%s}", given);
        call->input = arena_adopt(&answer->arena, &wrapped);
    } else if (call->input.size > strlen("{}") && !str_equal(call->input, given)) {
        import_report_mend(importer, "invalid_text", mender->answer_index,
                           "a lone surrogate became U+FFFD");
    }
    if (!is_usable_name(call->name)) {
        import_report_mend(importer, "invalid_arguments", mender->answer_index,
                           "a call has no name, so was given one");
        call->name = STR("unnamed");
    }
}

static void
mend_ids(struct mender *mender, settle_message *answer)
{
    const struct dialect_writer *writer = dialect_of(answer->origin.dialect)->writer;

    for (size_t i = 0; i < answer->block_count; i++) {
        struct call *call = &answer->blocks[i].call;

        if (answer->blocks[i].kind != BLOCK_CALL)
            continue;
        if (map_get(&mender->ids, call->id) != MAP_NONE)
            import_report_mend(mender->importer, "repeated_id", mender->answer_index,
                               "the id %.*s is used again, so this call got a new one",
                               QUOTED(call->id));
        else if (!takes_own_id(writer, &answer->origin, call->id))
            import_report_mend(mender->importer, "invalid_id", mender->answer_index,
                               "the id \"%.*s\" would be rejected, so another is sent",
                               QUOTED(call->id));
        mend_call_id(answer, call, &mender->ids);
    }
}

static void
await_results(struct mender *mender, settle_message *answer)
{
    struct pairing *pairings;

    import_check_memory(mender->importer, mender->waiting.failed);
    map_fini(&mender->waiting);
    buf_clear(&mender->pairings);
    pairings = buf_push(&mender->pairings, answer->block_count * sizeof *pairings);
    import_check_memory(mender->importer, !pairings);
    for (size_t i = answer->block_count; pairings && i-- > 0;) {
        if (answer->blocks[i].kind == BLOCK_CALL) {
            settle_str key = pairing_key(answer->blocks[i].call.id, answer->blocks[i].call.name);

            pairings[i].next = map_get(&mender->waiting, key);
            map_set(&mender->waiting, key, i);
        }
    }
}

static void
mend_answer(struct mender *mender, settle_message *answer, int64_t index)
{
    flush_input(mender, false);
    mender->answer_index = index;
    mender->has_prompt_text = false;
    if (!chain_last_dialogue(mender->chain)) {
        import_report_mend(mender->importer, "missing_prompt", mender->answer_index,
                           "it starts with an answer, so a prompt was put before that");
        import_note_mend(mender->importer, -1);
        add(mender, opening_prompt());
    }
    await_results(mender, answer);
    for (size_t i = 0; i < answer->block_count; i++)
        if (answer->blocks[i].kind == BLOCK_CALL)
            mend_call(mender, answer, &answer->blocks[i].call);
    mend_ids(mender, answer);
    answer->stop = message_has(answer, BLOCK_CALL) ? SETTLE_STOP_TOOL_USE : SETTLE_STOP_END;
    add(mender, answer);
    mender->answer = import_status(mender->importer) == SETTLE_OK ? answer : NULL;
    while (BUF_COUNT(&mender->indexes, int64_t) < mender->chain->count && !mender->indexes.failed)
        BUF_APPEND(&mender->indexes, int64_t, index);
}

static void
report_omission(const settle_message *answer, const struct block *block, void *context)
{
    const struct mender *mender = context;
    struct importer *importer = mender->importer;
    int64_t index = BUF_ITEMS(&mender->indexes, int64_t)[answer->depth - 1];

    if (!block)
        import_report_mend(importer, "empty_message", index,
                           "an answer with nothing in it is left out of requests");
    else if (block->kind == BLOCK_TEXT)
        import_report_mend(importer, "empty_text", index, "blank text is left out of requests");
    else if (block->kind == BLOCK_OPAQUE)
        import_report_mend(importer, "unpaired_server_tool", index,
                           "a %.*s lacks what must go with it, so is left out of requests",
                           QUOTED(block->opaque.type));
    else if (block->is_signed)
        import_report_mend(importer, "dangling_thinking", index,
                           "thinking lacks what must follow it, so is left out of requests");
    else
        import_report_mend(importer, "unsigned_thinking", index,
                           "thinking has no signature, so is left out of requests");
}

/* What only some targets reject is stored as it is, so a plan for its own origin shows it. */
static void
report_omissions(struct mender *mender)
{
    const struct origin *origin = import_origin(mender->importer);
    struct target target = {.writer = dialect_of(origin->dialect)->writer, .origin = *origin};
    struct plan plan = {.target = &target,
                        .terms = {.on_omission = report_omission, .user = mender}};

    import_check_memory(mender->importer, plan_make(&plan, mender->chain) != SETTLE_OK);
    plan_fini(&plan);
}

static void
mend_found(struct mender *mender, struct found found)
{
    settle_message *record = found.record;

    import_check_memory(mender->importer, record->arena.failed);
    if (record->arena.failed) {
        settle_message_free(record);
    } else if (record->role == SETTLE_ROLE_ASSISTANT) {
        mend_answer(mender, record, found.index);
    } else if (record->role == SETTLE_ROLE_USER) {
        mender->has_prompt_text |= message_has(record, BLOCK_TEXT);
        hold_prompt(mender, record);
    } else {
        for (size_t i = 0; i < record->block_count; i++)
            mend_result(mender, record->blocks[i], found.index);
        settle_message_free(record);
    }
}

void
import_mend(struct importer *importer, struct chain *chain)
{
    struct mender mender = {.importer = importer,
                            .chain = chain,
                            .tape.max_depth = JSON_MAX_DEPTH,
                            .first_closed = INT64_MAX};
    struct found found;

    while (import_status(importer) == SETTLE_OK && (found = import_take(importer)).record)
        mend_found(&mender, found);
    flush_input(&mender, true);
    import_check_memory(importer, mender.waiting.failed || mender.indexes.failed);
    if (import_status(importer) == SETTLE_OK)
        report_omissions(&mender);
    if (import_status(importer) == SETTLE_OK)
        import_void_signatures(importer, chain, BUF_ITEMS(&mender.indexes, int64_t),
                               mender.first_closed);
    json_tape_fini(&mender.tape);
    map_fini(&mender.ids);
    buf_fini(&mender.indexes);
    map_fini(&mender.waiting);
    buf_fini(&mender.pairings);
    chain_fini(&mender.prompts);
}
