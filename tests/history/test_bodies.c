/* Bodies that are damaged or from a later version, as they would be behind a good checksum. */
#include "history/format1.h"
#include "history/old_store.h"
#include "history/record_codec.h"
#include "history/samples.h"

#include <assert.h>
#include <sqlite3.h>

typedef enum verdict decode_fn(settle_str body, settle_str text);

/* All that the library hands out of a record that passed must be fit to use. */
static void
use_record(settle_message *record)
{
    cr_assert_not_null(settle_role_name(record->role));
    ASSERT_OK(message_index(record));
    for (size_t i = 0; i < settle_message_block_count(record); i++) {
        const settle_block *block = settle_message_block(record, i);
        settle_str text = settle_block_text(block);

        cr_assert(settle_block_kind_name(settle_block_kind_of(block)) && !text.data[text.size]);
    }
    settle_message_free(record);
}

static enum verdict
decode_record(settle_str body, settle_str text)
{
    struct arena pool = {0};
    struct buf wanted = {0};
    settle_message *record;
    enum verdict verdict = record_decode(body, text, &pool, &wanted, &record);

    if (verdict == VERDICT_SOUND)
        use_record(record);
    buf_fini(&wanted);
    arena_fini(&pool);
    return verdict;
}

static enum verdict
decode_old_record(settle_str body, settle_str text)
{
    struct arena pool = {0};
    settle_message *record;
    enum verdict verdict = format1_decode_record(body, &pool, &record);

    (void)text;
    if (verdict == VERDICT_SOUND)
        use_record(record);
    arena_fini(&pool);
    return verdict;
}

static enum verdict
use_attempt(settle_str body,
            enum verdict (*decode)(settle_str, struct arena *, struct stored_attempt *))
{
    struct arena arena = {0};
    struct stored_attempt attempt;
    enum verdict verdict = decode(body, &arena, &attempt);
    const settle_fault *fault = attempt.view.fault;
    const settle_decision *decision = attempt.view.decision;

    cr_assert(attempt.view.model && attempt.view.request_id &&
              (!fault || (settle_fault_kind_name(fault->kind) && fault->message)) &&
              (!decision || (settle_decision_kind_name(decision->kind) && decision->reason)));
    arena_fini(&arena);
    return verdict;
}

static enum verdict
decode_attempt(settle_str body, settle_str text)
{
    (void)text;
    return use_attempt(body, attempt_decode);
}

static enum verdict
decode_old_attempt(settle_str body, settle_str text)
{
    (void)text;
    return use_attempt(body, format1_decode_attempt);
}

/* Cuts a body at each byte, gives each byte every value, and then changes several at random. */
static void
damage_all_over(settle_str whole, settle_str text, decode_fn *decode)
{
    struct buf body = {0};
    uint64_t seed = whole.size;

    buf_add(&body, whole);
    assert(body.data);
    cr_assert_eq(decode(whole, text), VERDICT_SOUND);
    for (size_t i = 0; i < body.size; i++) {
        cr_assert_eq(decode(str_prefix(whole, i), text), VERDICT_DAMAGED);
        for (int step = 0; step < 256; step++) { /* The last step restores the byte. */
            body.data[i] = (char)(body.data[i] + 1);
            cr_assert_neq(decode(buf_str(&body), text), VERDICT_NO_MEMORY);
        }
    }
    for (int round = 0; round < 5000; round++) {
        memcpy(body.data, whole.data, whole.size);
        for (int i = 0; i < 3; i++)
            body.data[random_below(&seed, body.size)] = whole.data[random_below(&seed, body.size)];
        cr_assert_neq(decode(buf_str(&body), text), VERDICT_NO_MEMORY);
    }
    memcpy(body.data, whole.data, whole.size);
    buf_add_char(&body, '\0');
    cr_assert_eq(decode(buf_str(&body), text), VERDICT_DAMAGED);
    buf_fini(&body);
}

static int64_t
number_media(settle_str payload, void *unused)
{
    (void)unused;
    return (int64_t)payload.size;
}

Test(bodies, that_are_damaged_are_rejected_or_safe)
{
    struct history_attempt attempt = attempt_of(1, &overloaded);
    struct field_writer writer = {0};
    struct chain chain = {0};

    samples_add_bound(&chain);
    for (size_t i = 0; i < chain.count; i++) {
        record_encode(&writer, chain.records[i], number_media, NULL);
        damage_all_over(buf_str(&writer.body), writer.text, decode_record);
        cr_assert_eq(decode_record(buf_str(&writer.body), str_of(repeated("x", 99))),
                     VERDICT_DAMAGED);
    }
    attempt_encode(&writer, &attempt.view);
    damage_all_over(buf_str(&writer.body), STR(""), decode_attempt);
    field_writer_fini(&writer);
    chain_fini(&chain);
}

static void
damage_each_body(const char *sql, decode_fn *decode)
{
    sqlite3_stmt *select;
    sqlite3 *db;

    cr_assert_eq(sqlite3_open(place_location(), &db), SQLITE_OK);
    cr_assert_eq(sqlite3_prepare_v2(db, sql, -1, &select, NULL), SQLITE_OK);
    cr_assert_eq(sqlite3_step(select), SQLITE_ROW);
    do {
        const char *body = sqlite3_column_blob(select, 0);

        damage_all_over((settle_str){body, (size_t)sqlite3_column_bytes(select, 0)}, STR(""),
                        decode);
    } while (sqlite3_step(select) == SQLITE_ROW);
    sqlite3_finalize(select);
    sqlite3_close(db);
}

Test(bodies, of_format_1_that_are_damaged_are_rejected_or_safe)
{
    make_old_store(1);
    damage_each_body("SELECT DISTINCT body FROM settle_records", decode_old_record);
    damage_each_body("SELECT DISTINCT body FROM settle_attempts", decode_old_attempt);
}

/*
 * A prompt with one text block, "hi", whose two items get further fields. Each number is one more
 * than it means, and a key is the tag times 8, plus 4 if required, plus the shape.
 */
#define PROMPT(record_fields, block_fields) \
    STR("\x01" record_fields "\x0e\x02\x01" block_fields "\x44\x03\0\0")

Test(bodies, may_have_optional_fields_from_a_later_version)
{
    const settle_str bodies[] = {
        PROMPT("", ""),
        PROMPT("\xf8\x07\x09", "\xf8\x07\x09"),
        PROMPT("\xf9\x07\x03no\0", "\xf9\x07\x03no\0"),
        /* A list of two, in which a required field and an inner list are skipped as well. */
        PROMPT("\xfa\x07\x03\x09\x0c\x02\0\x01\x0e\x02\x01\0\0", ""),
    };

    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        cr_assert_eq(decode_record(bodies[i], STR("hi")), VERDICT_SOUND, "body %zu", i);
}

Test(bodies, with_what_only_a_later_version_can_read_say_so)
{
    const settle_str bodies[] = {
        PROMPT("\xfc\x07\x09", ""),  /* A required field of the record. */
        PROMPT("", "\xfc\x07\x09"),  /* One of the block. */
        PROMPT("\x24\x70", ""),      /* A stop reason. */
        PROMPT("\x14\x41", ""),      /* A flag. */
        PROMPT("\x2c\x70", ""),      /* A dialect. */
        STR("\x01\x0e\x02\x70\0\0"), /* A kind of block. */
        STR("\x70\0"),               /* A role. */
    };

    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        cr_assert_eq(decode_record(bodies[i], STR("hi")), VERDICT_LATER_VERSION, "body %zu", i);
}
