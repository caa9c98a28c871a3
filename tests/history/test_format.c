/* The stored format: the file that version 1 wrote, and bodies that are damaged. */
#include "history/codec.h"
#include "history/script.h"

static void
check_answer(const settle_message *message, void *messages)
{
    const settle_usage usage = {10, 5, 0, SETTLE_UNREPORTED, SETTLE_UNREPORTED};
    char *json;
    size_t size;

    ++*(int *)messages;
    if (message->role != SETTLE_ROLE_ASSISTANT)
        return;
    cr_assert_eq(settle_message_dialect(message), SETTLE_DIALECT_ANTHROPIC);
    cr_assert_eq(settle_message_stop(message), SETTLE_STOP_TOOL_USE);
    cr_assert_arr_eq(settle_message_usage(message), &usage, sizeof usage);
    ASSERT_TEXT(settle_message_model(message), "m");
    cr_assert(str_equal(settle_message_text(message), STR("caf\xc3\xa9\0!")));
    assert_str(settle_message_thinking(message), "hm");
    assert_str(settle_block_text(settle_message_call(message, 0)), "{\"a\":1}");
    ASSERT_OK(settle_message_json(message, &json, &size));
    assert_has(json, "\"signature\":\"sig\"");
    settle_free(json);
}

static void
check_attempt(const settle_attempt *attempt, void *unused)
{
    (void)unused;
    assert_str(attempt->prompt, "one");
    cr_assert_eq(attempt->usage.input, 10);
    if (attempt->fault) {
        ASSERT_TEXT(attempt->fault->message, "Overloaded");
        cr_assert(attempt->fault->status == 529 && attempt->decision->wait_ms == 1400);
    }
}

/* Never rewrite the fixture: it stands for the files that users have. */
Test(format, version_1_opens_whole)
{
    settle_history *history =
        open_at(scratch_file("copy.db", read_file(SOURCE_ROOT "/tests/fixtures/history-v1.db")));
    int messages = 0;

    ASSERT_TEXT(listed(history, "main"), "s:rules@1 u:one@1 a:ab+x+y@1 e:x=oops@1 k:y=gone@2 "
                                         "u:two@2 p:@2 c8:gist@2 s:rules@2 a:2+z@2");
    ASSERT_TEXT(loaded(history, "main", HISTORY_NEEDED), "u:two p: c8:gist s:rules a:2+z");
    ASSERT_HOLDS(history, "fork", "s:rules u:one h:a g:on a:b+x+y e:x=oops r:y=ok a:other");
    ASSERT_TEXT(journal_of(history, "main"), "1:overloaded/backoff 2:ok/commit*");
    ASSERT_OK(settle_history_attempts(history, "main", check_attempt, NULL));
    ASSERT_OK(settle_history_messages(history, "signed", check_answer, &messages));
    cr_assert_eq(messages, 2);

    ASSERT_OK(add_result(history, "main", "z", "ok"));
    say(history, "main", "a:3+x");
    assert_has(loaded(history, "main", HISTORY_TAIL), "a:3+call_");
    ASSERT_OK(settle_history_delete(history, "main"));
    ASSERT_HOLDS(history, "fork", "s:rules u:one h:a g:on a:b+x+y e:x=oops r:y=ok a:other");
    settle_history_close(history);
}

static settle_status
decode_message(settle_str body)
{
    struct arena pool = {0};
    settle_message *message;
    settle_status status = codec_decode_message(body, &pool, &message);

    ASSERT_OK(message_index(message));
    for (size_t i = 0; i < settle_message_block_count(message); i++) {
        const settle_block *block = settle_message_block(message, i);

        cr_assert(settle_role_name(message->role) &&
                  settle_block_kind_name(settle_block_kind_of(block)));
        cr_assert_eq(settle_block_text(block).data[settle_block_text(block).size], '\0');
    }
    settle_message_free(message);
    arena_fini(&pool);
    return status;
}

static settle_status
decode_attempt(settle_str body)
{
    struct arena arena = {0};
    struct stored_attempt attempt;
    settle_status status = codec_decode_attempt(body, &arena, &attempt);

    cr_assert(settle_fault_kind_name(attempt.fault.kind) &&
              settle_decision_kind_name(attempt.decision.kind));
    arena_fini(&arena);
    return status;
}

static void
damage_each_byte(struct buf *body, settle_status (*decode)(settle_str))
{
    ASSERT_OK(decode(buf_str(body)));
    for (size_t i = 0; i < body->size; i++) {
        ASSERT_STATUS(decode(str_prefix(buf_str(body), i)), SETTLE_ERR_STORE);
        for (int step = 0; step < 256; step++) { /* the last step restores the byte */
            settle_status status;

            body->data[i] = (char)(body->data[i] + 1);
            status = decode(buf_str(body));
            cr_assert(status == SETTLE_OK || status == SETTLE_ERR_STORE);
        }
    }
    buf_add_char(body, '\0');
    ASSERT_STATUS(decode(buf_str(body)), SETTLE_ERR_STORE);
}

Test(format, damaged_bodies_are_refused_or_safe)
{
    struct history_attempt attempt = attempt_of(1, &overloaded);
    struct chain chain = {0};
    struct buf body = {0};

    script_read(&chain, "a:text+x+y");
    codec_encode_message(&body, chain.records[0]);
    damage_each_byte(&body, decode_message);
    codec_encode_attempt(&body, &attempt.view);
    damage_each_byte(&body, decode_attempt);
    buf_fini(&body);
    chain_fini(&chain);
}
