#include "history/samples.h"

static struct media media[] = {
    {MEDIA_IMAGE, MEDIA_BYTES, {"image/png", 9}, .payload = {"\x89PNG\0\xff", 6}},
    {MEDIA_DOCUMENT, MEDIA_BYTES, {"application/pdf", 15}, .payload = {"%PDF", 4}},
    {MEDIA_IMAGE, MEDIA_URL, {"", 0}, .payload = {"https://example.com/a.png", 25}},
    {MEDIA_DOCUMENT, MEDIA_FILE_ID, {"", 0}, .payload = {"file_1", 6}},
    {MEDIA_IMAGE, MEDIA_ODD_BASE64, {"image/gif", 9}, .payload = {"QQ", 2}},
};

static struct block
media_block(size_t index)
{
    struct block block = block_of(BLOCK_MEDIA);

    block.media = &media[index];
    return block;
}

static struct block
opaque_block(enum server_step step)
{
    struct block block = block_of(BLOCK_OPAQUE);

    block.opaque = (struct opaque){STR("search"), STR("{\"q\":1}"), step, STR("srv_1")};
    return block;
}

static settle_message *
add_record(struct chain *chain, settle_role role)
{
    ASSERT_OK(chain_add(chain, message_new(role)));
    return chain->records[chain->count - 1];
}

static void
add_setup(struct chain *chain)
{
    settle_message *record = add_record(chain, SETTLE_ROLE_SYSTEM);

    record->setup->system = STR("Be brief.");
    *message_add_tool(record) = (struct tool){.name = STR("look"),
                                              .description = STR("Looks."),
                                              .schema = STR("{\"type\":\"object\"}"),
                                              .members = STR("\"defer\":true"),
                                              .is_strict = true};
    message_add_tool(record)->name = STR("patch");
}

static void
add_prompt(struct chain *chain)
{
    settle_message *record = add_record(chain, SETTLE_ROLE_USER);

    record->metadata = STR("{\"from\":\"caf\xc3\xa9\"}");
    message_add_text(record, STR("a\0b\\000\xc3\xa9"));
    for (size_t i = 0; i < COUNT_OF(media); i++)
        message_add(record, media_block(i));
    message_add_text(record, STR(""));
    message_add_text(record, STR(", and more"));
}

static void
add_answer(struct chain *chain)
{
    settle_message *record = add_record(chain, SETTLE_ROLE_ASSISTANT);
    struct block block = block_of(BLOCK_THINKING);

    record->flags = MESSAGE_HELD;
    record->stop = SETTLE_STOP_CONTEXT_WINDOW;
    record->origin = (struct origin){SETTLE_DIALECT_GEMINI, STR("https://h:1"), STR("m")};
    record->usage = (settle_usage){NUMBER_MAX, 0, 126, 127, 128};
    record->members = STR("\"id\":\"x\"");
    block.prose = (struct prose){.text = STR("Hm."), .item_id = STR("rs_1")};
    block.form = UINT8_MAX;
    block.is_signed = block.is_joined = true;
    block.members = STR("\"signature\":\"s\"");
    block.wrapper = STR("\"o\":2");
    message_add(record, block);
    message_add(record, opaque_block(SERVER_STEP_CALL));
    message_add(record, opaque_block(SERVER_STEP_RESULT));

    record = add_record(chain, SETTLE_ROLE_ASSISTANT);
    record->stop = SETTLE_STOP_TOOL_USE;
    message_add_text(record, STR(""))->prose =
        (struct prose){.text = STR("No."), .item_id = STR("msg_1"), .is_refusal = true};
    message_add(record, block_of(BLOCK_CALL))->call =
        (struct call){STR("x"), STR("look"), STR("{\"a\":1}"), INPUT_JSON, true};
    message_add(record, block_of(BLOCK_CALL))->call =
        (struct call){STR("y"), STR("patch"), STR("+ line"), INPUT_FREE_FORM, false};
}

static void
add_results(struct chain *chain)
{
    settle_message *record = add_record(chain, SETTLE_ROLE_TOOL);
    struct block parts[] = {block_of_text(STR("Seen: ")), media_block(0),
                            opaque_block(SERVER_STEP_NONE), block_of_text(STR("all."))};
    struct block block = block_of(BLOCK_RESULT);

    block.result.call_id = STR("x");
    block.result.parts = parts;
    block.result.part_count = COUNT_OF(parts);
    message_add_copy(record, &block);

    record = add_record(chain, SETTLE_ROLE_TOOL);
    record->flags = MESSAGE_SYNTHETIC;
    message_add_result(record, STR("y"), STR("Gone."), true);
}

void
samples_add(struct chain *chain)
{
    add_setup(chain);
    add_prompt(chain);
    add_answer(chain);
    add_results(chain);
    *add_record(chain, SETTLE_ROLE_REPAIR)->repair =
        (struct repair){.from_depth = 3, .from_block = 1};
    *add_record(chain, SETTLE_ROLE_COMPACTION)->compaction =
        (struct compaction){.kept_from = 3,
                            .summary = STR("Gist."),
                            .introduction = STR("So far:"),
                            .clip_bytes = 1 << 30};
}

void
samples_add_bound(struct chain *chain)
{
    const struct origin origin = {SETTLE_DIALECT_GEMINI, STR("https://h:1"), STR("m")};
    settle_message *record;

    samples_add(chain);
    for (enum repair_kind kind = REPAIR_REASONING; kind <= REPAIR_CONTAINER; kind++) {
        record = add_record(chain, SETTLE_ROLE_REPAIR);
        record->origin = origin;
        *record->repair = (struct repair){1, 2, 3, 4, kind};
    }
    record = add_record(chain, SETTLE_ROLE_COMPACTION);
    record->origin = origin;
    record->named_window = 4096;
    *record->compaction = (struct compaction){.kept_from = 1,
                                              .summary = STR("Gist."),
                                              .introduction = STR("So far:"),
                                              .kept_prompt = STR("Fix it."),
                                              .binds_origin = true};
}

void
commit_samples(settle_history *history, const char *conversation, samples_fn *add)
{
    struct history_write write = {.conversation = conversation};
    struct chain chain = {0};

    add(&chain);
    write.records = chain.records, write.record_count = chain.count;
    cr_assert_eq(try_commit(history, &write), SETTLE_OK, "%s", settle_history_error(history));
    chain_fini(&chain);
}

#define SAME(member) cr_assert_eq(got->member, wanted->member, "%s", #member)
#define SAME_STRING(member)                                                                        \
    cr_assert(str_equal(got->member, wanted->member) && !got->member.data[got->member.size], "%s", \
              #member)

static void
assert_same_part(const struct block *got, const struct block *wanted)
{
    SAME(kind);
    SAME(form);
    SAME(is_signed);
    SAME(is_joined);
    SAME_STRING(members);
    SAME_STRING(wrapper);
    if (got->kind == BLOCK_TEXT || got->kind == BLOCK_THINKING) {
        SAME_STRING(prose.text);
        SAME_STRING(prose.item_id);
        SAME(prose.is_refusal);
        SAME(prose.is_commentary);
        SAME(prose.is_aside);
    } else if (got->kind == BLOCK_MEDIA) {
        SAME(media->kind);
        SAME(media->source);
        SAME_STRING(media->type);
        SAME_STRING(media->payload);
    } else if (got->kind == BLOCK_OPAQUE) {
        SAME_STRING(opaque.type);
        SAME_STRING(opaque.json);
        SAME(opaque.step);
        SAME_STRING(opaque.step_id);
    }
}

static void
assert_same_block(const struct block *got, const struct block *wanted)
{
    assert_same_part(got, wanted);
    if (got->kind == BLOCK_CALL) {
        SAME_STRING(call.id);
        SAME_STRING(call.name);
        SAME_STRING(call.input);
        SAME(call.form);
        SAME(call.has_local_id);
    } else if (got->kind == BLOCK_RESULT) {
        SAME_STRING(result.call_id);
        SAME(result.is_error);
        SAME(result.part_count);
        for (size_t i = 0; i < got->result.part_count; i++)
            assert_same_part(&got->result.parts[i], &wanted->result.parts[i]);
    }
}

static void
assert_same_setup(const struct setup *got, const struct setup *wanted)
{
    SAME_STRING(system);
    SAME(tool_count);
    for (size_t i = 0; i < got->tool_count; i++) {
        SAME_STRING(tools[i].name);
        SAME_STRING(tools[i].description);
        SAME_STRING(tools[i].schema);
        SAME_STRING(tools[i].members);
        SAME(tools[i].is_strict);
    }
}

static void
assert_same_record(const settle_message *got, const settle_message *wanted)
{
    SAME(role);
    SAME(flags);
    SAME(stop);
    SAME(depth);
    SAME(origin.dialect);
    SAME_STRING(origin.server);
    SAME_STRING(origin.model);
    SAME_STRING(members);
    SAME_STRING(metadata);
    cr_assert_arr_eq(&got->usage, &wanted->usage, sizeof got->usage);
    cr_assert_eq(got->context_tokens, wanted->context_tokens);
    SAME(named_window);
    SAME(block_count);
    for (size_t i = 0; i < got->block_count; i++)
        assert_same_block(&got->blocks[i], &wanted->blocks[i]);
    if (got->role == SETTLE_ROLE_SYSTEM) {
        assert_same_setup(got->setup, wanted->setup);
    } else if (got->role == SETTLE_ROLE_REPAIR) {
        SAME(repair->from_depth);
        SAME(repair->from_block);
        SAME(repair->until_depth);
        SAME(repair->until_block);
        SAME(repair->kind);
    } else if (got->role == SETTLE_ROLE_COMPACTION) {
        SAME(compaction->kept_from);
        SAME_STRING(compaction->summary);
        SAME_STRING(compaction->introduction);
        SAME(compaction->clip_bytes);
        SAME_STRING(compaction->kept_prompt);
        SAME(compaction->binds_origin);
    }
}

void
assert_holds_samples(settle_history *history, const char *conversation, samples_fn *add)
{
    struct chain got = {0}, wanted = {0};
    struct history_base base;

    add(&wanted);
    ASSERT_OK(try_load(history, conversation, HISTORY_ALL, &got, &base));
    cr_assert_eq(got.count, wanted.count);
    for (size_t i = 0; i < got.count; i++)
        assert_same_record(got.records[i], wanted.records[i]);
    /* The prompt and a result have the same image, which is loaded once. */
    cr_assert_eq(got.records[1]->blocks[1].media->payload.data,
                 got.records[4]->blocks[0].result.parts[1].media->payload.data);
    chain_fini(&got);
    chain_fini(&wanted);
}
