/* Makes a conversation that can be sent out of what another client left, and says what was wrong.
 */
#include "base/utf8.h"
#include "import/import.h"
#include "message/seal.h"
#include "plan/names.h"
#include "json/write.h"

#define OPENING_PROMPT "(The conversation starts here.)"
#define ORPHAN_LEAD "The result of a tool call that is no longer in this conversation:\n"
#define QUOTED(name) STR_ARG(utf8_prefix(name, 100), 100)

struct pairing {
    size_t next; /* the next call that came with the same key, or MAP_NONE */
    bool is_answered;
};

struct mender {
    struct importer *importer;
    struct chain *chain;
    struct map ids; /* of all calls so far */
    /* The last answer; and by the id, or else the name, that it came with, the calls that wait. */
    settle_message *answer;
    struct map waiting;
    struct buf pairings; /* one for each of its blocks */
    settle_message *results;
    struct chain prompts; /* the user's messages since the answer, held until its results are in */
    bool has_prompt_text;
};

static void
add(struct mender *mender, settle_message *record)
{
    import_check_memory(mender->importer, chain_add(mender->chain, record) != SETTLE_OK);
}

static settle_message *
written_by_settle(settle_str lead, settle_str text)
{
    settle_message *record = message_new(SETTLE_ROLE_USER);
    settle_block *block = record ? message_add(record, SETTLE_BLOCK_TEXT) : NULL;
    struct buf joined = {0};

    if (block) {
        buf_add(&joined, lead);
        buf_add(&joined, text);
        block->text = arena_adopt(&record->arena, &joined);
    }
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
    for (size_t i = 0; open && i < open->call_count; i++)
        import_report(mender->importer, is_last ? "open_call" : "missing_result",
                      mender->answer->turn, "the call %.*s has no result, so %s",
                      QUOTED(open->calls[i]->id),
                      is_last ? "it stays open until it gets one, or a prompt closes it"
                              : "it was given an error result");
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

static void
mend_prompt(struct mender *mender, settle_message *prompt)
{
    size_t kept = 0;

    for (size_t i = 0; i < prompt->block_count; i++) {
        if (utf8_is_blank(prompt->blocks[i].text))
            import_report(mender->importer, "empty_text", prompt->turn,
                          "an empty block was dropped");
        else
            prompt->blocks[kept++] = prompt->blocks[i];
    }
    prompt->block_count = kept;
    if (kept > 0 || prompt->arena.failed)
        hold_prompt(mender, prompt);
    else
        settle_message_free(prompt);
}

static settle_str
pairing_key(const settle_block *block)
{
    return block->id.size > 0 ? block->id : block->name;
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
mend_result(struct mender *mender, settle_block result, int64_t index)
{
    size_t call = take_waiting(mender, pairing_key(&result));
    struct pairing *pairing;

    if (call == MAP_NONE && result.id.size > 0 && result.name.size > 0)
        call = take_waiting(mender, result.name);
    if (call == MAP_NONE) {
        import_report(mender->importer, "orphan_result", index,
                      "the result for %.*s follows no such call, so it became the user's text",
                      QUOTED(pairing_key(&result)));
        hold_prompt(mender, written_by_settle(STR(ORPHAN_LEAD), result.text));
        return;
    }
    pairing = &BUF_ITEMS(&mender->pairings, struct pairing)[call];
    if (pairing->is_answered)
        import_report(mender->importer, "repeated_result", index,
                      "the call %.*s has another result, and the later one counts",
                      QUOTED(pairing_key(&result)));
    if (mender->has_prompt_text)
        import_report(mender->importer, "misplaced_result", index,
                      "the result for %.*s came after the user's text, and was moved before it",
                      QUOTED(pairing_key(&result)));
    pairing->is_answered = true;
    result.id = mender->answer->blocks[call].id;
    result.name = STR("");
    mender->results = mender->results ? mender->results : message_new(SETTLE_ROLE_TOOL);
    import_check_memory(mender->importer, !mender->results);
    if (mender->results)
        message_add_copy(mender->results, &result);
}

static void
mend_call(struct mender *mender, settle_message *answer, settle_block *call)
{
    struct importer *importer = mender->importer;
    settle_str given = call->text;
    settle_status status = mend_arguments(&importer->tape, &answer->arena, &call->text);
    struct buf wrapped = {0};

    import_check_memory(importer, status == SETTLE_ERR_NOMEM);
    if (status != SETTLE_OK) {
        import_report(importer, "invalid_arguments", answer->turn,
                      "the arguments of %.*s are no JSON object, so were kept as a string in one",
                      QUOTED(call->name));
        JSON_WRITE(&wrapped, "{'INVALID_JSON':%s}", given);
        call->text = arena_adopt(&answer->arena, &wrapped);
    } else if (call->text.size > strlen("{}") && !str_equal(call->text, given)) {
        import_report(importer, "invalid_text", answer->turn, "a lone surrogate became U+FFFD");
    }
    if (!is_usable_name(call->name)) {
        import_report(importer, "invalid_arguments", answer->turn,
                      "a call has no name, so was given one");
        call->name = STR("unnamed");
    }
}

static void
mend_ids(struct mender *mender, settle_message *answer)
{
    const struct dialect_writer *writer = mender->importer->dialect->writer;

    for (size_t i = 0; i < answer->block_count; i++) {
        settle_block *call = &answer->blocks[i];

        if (call->kind != SETTLE_BLOCK_CALL)
            continue;
        if (map_get(&mender->ids, call->id) != MAP_NONE)
            import_report(mender->importer, "repeated_id", answer->turn,
                          "the id %.*s is used again, so this call got a new one",
                          QUOTED(call->id));
        else if (!takes_own_id(writer, &answer->origin, call->id))
            import_report(mender->importer, "invalid_id", answer->turn,
                          "the id \"%.*s\" would be refused, so another is sent", QUOTED(call->id));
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
        if (answer->blocks[i].kind == SETTLE_BLOCK_CALL) {
            pairings[i].next = map_get(&mender->waiting, pairing_key(&answer->blocks[i]));
            map_set(&mender->waiting, pairing_key(&answer->blocks[i]), i);
        }
    }
}

static void
mend_answer(struct mender *mender, settle_message *answer)
{
    flush_input(mender, false);
    mender->has_prompt_text = false;
    if (!chain_last_dialogue(mender->chain)) {
        import_report(mender->importer, "missing_prompt", answer->turn,
                      "it starts with an answer, so a prompt was put before that");
        add(mender, written_by_settle(STR(OPENING_PROMPT), STR("")));
    }
    await_results(mender, answer);
    for (size_t i = 0; i < answer->block_count; i++)
        if (answer->blocks[i].kind == SETTLE_BLOCK_CALL)
            mend_call(mender, answer, &answer->blocks[i]);
    mend_ids(mender, answer);
    answer->stop = message_has(answer, SETTLE_BLOCK_CALL) ? SETTLE_STOP_TOOL_USE : SETTLE_STOP_END;
    add(mender, answer);
    mender->answer = mender->importer->status == SETTLE_OK ? answer : NULL;
}

static void
report_left_out(struct importer *importer, const settle_message *answer, const settle_block *block)
{
    if (block->kind == SETTLE_BLOCK_TEXT)
        import_report(importer, "empty_text", answer->turn, "blank text is left out of requests");
    else if (block->kind == SETTLE_BLOCK_OTHER)
        import_report(importer, "unpaired_server_tool", answer->turn,
                      "a %.*s lacks what must go with it, so is left out of requests",
                      QUOTED(block->name));
    else if (block->flags & BLOCK_SIGNED)
        import_report(importer, "dangling_thinking", answer->turn,
                      "thinking lacks what must follow it, so is left out of requests");
    else
        import_report(importer, "unsigned_thinking", answer->turn,
                      "thinking has no signature, so is left out of requests");
}

static void
report_omission(const settle_message *answer, const settle_block *block, void *importer)
{
    if (block)
        report_left_out(importer, answer, block);
    else
        import_report(importer, "empty_message", answer->turn,
                      "an answer with nothing in it is left out of requests");
}

/* What only some targets refuse is stored as it is, so a plan for its own origin shows it. */
static void
report_omissions(struct importer *importer, const struct chain *chain)
{
    struct target target = {.dialect = importer->dialect, .origin = importer->origin};
    struct plan plan = {.target = &target, .on_omission = report_omission, .user = importer};

    import_check_memory(importer, plan_make(&plan, chain) != SETTLE_OK);
    plan_fini(&plan);
}

void
import_mend(struct importer *importer, struct chain *chain)
{
    struct mender mender = {.importer = importer, .chain = chain};

    for (size_t i = 0; i < importer->found.count && importer->status == SETTLE_OK; i++) {
        settle_message *record = importer->found.records[i];

        record->depth = 0;
        if (record->role == SETTLE_ROLE_TOOL) {
            import_check_memory(importer, record->arena.failed);
            for (size_t j = 0; j < record->block_count; j++)
                mend_result(&mender, record->blocks[j], record->turn);
            continue;
        }
        importer->found.records[i] = NULL;
        if (record->role == SETTLE_ROLE_ASSISTANT) {
            mend_answer(&mender, record);
        } else {
            mender.has_prompt_text |= message_has(record, SETTLE_BLOCK_TEXT);
            mend_prompt(&mender, record);
        }
    }
    flush_input(&mender, true);
    import_check_memory(importer, mender.waiting.failed);
    if (importer->status == SETTLE_OK)
        report_omissions(importer, chain);
    map_fini(&mender.ids);
    map_fini(&mender.waiting);
    buf_fini(&mender.pairings);
    chain_fini(&mender.prompts);
}
