/*
 * The typed content: results with parts, media and free-form calls, as each dialect is sent them.
 */
#include "base/base64.h"
#include "dialect/dialect.h"
#include "message/media.h"
#include "message/metadata.h"
#include "plan/body.h"
#include "unit/talk.h"

static struct chain chain;

static void
release_chain(void)
{
    chain_fini(&chain);
}

TestSuite(content, .fini = release_chain);

static struct media picture = {.kind = MEDIA_IMAGE,
                               .source = MEDIA_BYTES,
                               .type = {"image/png", 9},
                               .payload = {"\xff\0\1", 3}};

static struct block
block_of_media(struct media *media)
{
    struct block block = block_of(BLOCK_MEDIA);

    block.media = media;
    return block;
}

static settle_message *
add_record(settle_role role, struct block block)
{
    settle_message *record = message_new(role);

    message_add_copy(record, &block);
    ASSERT_OK(message_index(record));
    ASSERT_OK(chain_add(&chain, record));
    return record;
}

static settle_message *
add_call(enum input_form form, const char *input)
{
    struct block block = block_of(BLOCK_CALL);

    block.call = (struct call){STR("c1"), STR("shot"), str_of(input), form, false};
    add_record(SETTLE_ROLE_USER, block_of_text(STR("Go")));
    return add_record(SETTLE_ROLE_ASSISTANT, block);
}

static settle_message *
add_result(struct block *parts, size_t count)
{
    struct block block = block_of(BLOCK_RESULT);

    block.result.call_id = STR("c1");
    block.result.parts = parts;
    block.result.part_count = count;
    return add_record(SETTLE_ROLE_TOOL, block);
}

static const char *
request_in(settle_dialect dialect)
{
    struct target target = {.writer = dialect_of(dialect)->writer,
                            .origin = {dialect, STR(""), STR("m")}};
    struct plan plan = {.target = &target};
    struct json_tape tape = {0};
    struct buf body = {0};
    struct json *root;
    const char *kept;

    ASSERT_OK(plan_make(&plan, &chain));
    ASSERT_OK(body_write(&body, &plan, (struct body_settings){.max_tokens = 1}));
    ASSERT_OK(json_parse(&tape, buf_str(&body), &root));
    kept = keep(buf_str(&body));
    json_tape_fini(&tape);
    buf_fini(&body);
    plan_fini(&plan);
    return kept;
}

Test(content, a_results_media_stays_in_it_or_follows_it)
{
    struct block parts[] = {block_of_text(STR("a")), block_of_media(&picture),
                            block_of_text(STR("b"))};

    add_call(INPUT_JSON, "{}");
    assert_str(settle_block_text(settle_message_block(add_result(parts, 3), 0)), "a\nb");
    add_record(SETTLE_ROLE_USER, block_of_text(STR("Next")));
    ASSERT_HAS_JSON(
        request_in(SETTLE_DIALECT_ANTHROPIC),
        "'content':[{'type':'text','text':'a'},{'type':'image','source':{'type':'base64',"
        "'media_type':'image/png','data':'/wAB'}},{'type':'text','text':'b'}]}");
    ASSERT_HAS_JSON(
        request_in(SETTLE_DIALECT_OPENAI_RESPONSES),
        "'output':[{'type':'input_text','text':'a'},{'type':'input_image','detail':'auto',"
        "'image_url':'data:image/png;base64,/wAB'},{'type':'input_text','text':'b'}]}");
    ASSERT_HAS_JSON(
        request_in(SETTLE_DIALECT_OPENAI_CHAT),
        "'content':'a\\nb'},{'role':'user','content':[{'type':'text','text':'The result of "
        "the call c1 to shot also has this:'},{'type':'image_url','image_url':{'url':"
        "'data:image/png;base64,/wAB'}}]},{'role':'user','content':'Next'}");
    ASSERT_HAS_JSON(request_in(SETTLE_DIALECT_GEMINI),
                    "'response':{'output':'a\\nb'},'parts':[{'inlineData':{'mimeType':'image/png',"
                    "'data':'/wAB'}}]}}]},{'role':'user','parts':[{'text':'Next'}]}");
}

Test(content, a_result_without_parts_is_empty_text)
{
    add_call(INPUT_JSON, "{}");
    add_result(NULL, 0);
    ASSERT_HAS_JSON(request_in(SETTLE_DIALECT_ANTHROPIC), "'tool_use_id':'c1'}");
    ASSERT_HAS_JSON(request_in(SETTLE_DIALECT_OPENAI_CHAT), "'tool_call_id':'c1','content':''}");
}

Test(content, a_free_form_call_reads_as_an_object)
{
    const settle_message *answer = add_call(INPUT_FREE_FORM, "a\nb");

    ASSERT_JSON(settle_block_text(settle_message_call(answer, 0)).data, "{'input':'a\\nb'}");
    ASSERT_HAS_JSON(request_in(SETTLE_DIALECT_ANTHROPIC), "'input':{'input':'a\\nb'}}");
    ASSERT_HAS_JSON(request_in(SETTLE_DIALECT_GEMINI), "'args':{'input':'a\\nb'}}");
    ASSERT_HAS_JSON(request_in(SETTLE_DIALECT_OPENAI_CHAT), "'arguments':'{`input`:`a\\\\nb`}'}");
    ASSERT_HAS_JSON(request_in(SETTLE_DIALECT_OPENAI_RESPONSES),
                    "'arguments':'{`input`:`a\\\\nb`}'}");
}

Test(content, documents_go_as_bytes_by_url_or_by_id)
{
#define NOTE "An attachment was left out"
    static const struct {
        enum media_source source;
        const char *wanted[5]; /* by dialect */
    } cases[] = {
        {MEDIA_BYTES,
         {"'type':'document','source':{'type':'base64','media_type':'application/"
          "pdf','data':'eA=='}",
          "{'filename':'document.pdf','file_data':'data:application/pdf;base64,eA=='}",
          "'input_file','filename':'document.pdf','file_data':'data:application/pdf;base64,eA=='",
          "{'inlineData':{'mimeType':'application/pdf','data':'eA=='}}",
          "{'document':{'format':'pdf','name':'document 0-0-0','source':{'bytes':'eA=='}}}"}},
        {MEDIA_URL,
         {"'source':{'type':'url','url':'x'}", NOTE, "'input_file','file_url':'x'",
          "{'fileData':{'mimeType':'application/pdf','fileUri':'x'}}", NOTE}},
        {MEDIA_FILE_ID,
         {"'source':{'type':'file','file_id':'x'}", "'file':{'file_id':'x'}",
          "'input_file','file_id':'x'", "'fileUri':'x'", NOTE}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct media document = {.kind = MEDIA_DOCUMENT,
                                 .source = cases[i].source,
                                 .type = STR("application/pdf"),
                                 .payload = STR("x")};
        settle_message *prompt = add_record(SETTLE_ROLE_USER, block_of_media(&document));

        cr_assert_eq(settle_block_kind_of(settle_message_block(prompt, 0)), SETTLE_BLOCK_DOCUMENT);
        if (cases[i].source == MEDIA_FILE_ID)
            assert_has(request_in(SETTLE_DIALECT_ANTHROPIC), NOTE);
        FOR_EACH_DIALECT (dialect) {
            prompt->origin.dialect = dialect->id;
            ASSERT_HAS_JSON(request_in(dialect->id), cases[i].wanted[dialect->id - 1]);
        }
        chain_fini(&chain);
    }
}

Test(content, base64_decodes_just_what_it_would_encode)
{
    static const char *const odd[] = {
        "QQ", "QR==", "QUJ=", "Q===", "====", "QQ=A", "QQ==QQ==", "QU\nJ"};
    struct arena arena = {0};
    uint64_t seed = 1;

    for (size_t size = 0; size < 200; size++) {
        struct buf bytes = {0}, text = {0}, again = {0};

        while (bytes.size < size)
            buf_add_char(&bytes, (char)random_below(&seed, 256));
        base64_encode(&text, buf_str(&bytes));
        cr_assert(text.size == base64_size(size) && base64_decode(&again, buf_str(&text)));
        cr_assert(str_equal(buf_str(&again), buf_str(&bytes)));
        buf_fini(&bytes), buf_fini(&text), buf_fini(&again);
    }
    assert_str(media_from_base64(&arena, MEDIA_IMAGE, STR("t"), STR("Zm9vYmE="))->payload, "fooba");
    for (size_t i = 0; i < COUNT_OF(odd); i++) {
        const struct media *media =
            media_from_base64(&arena, MEDIA_IMAGE, STR("t"), str_of(odd[i]));

        cr_assert_eq(media->source, MEDIA_ODD_BASE64, "%s", odd[i]);
        assert_str(media_text(&arena, media), odd[i]);
    }
    arena_fini(&arena);
}

Test(content, metadata_is_one_json_value)
{
    struct arena arena = {0};
    struct buf error = {0};
    settle_str out;

    ASSERT_OK(
        metadata_read("it", STR("\xef\xbb\xbf{ \"a\": [1, \"b c\"] }\r\n"), &arena, &out, &error));
    assert_str(out, "{\"a\":[1,\"b c\"]}");
    ASSERT_STATUS(metadata_read("it", STR("{} {}"), &arena, &out, &error), SETTLE_ERR_INPUT);
    assert_has(buf_text(&error), "stops being JSON");
    ASSERT_STATUS(
        metadata_read("it", str_of(repeated("1", METADATA_MAX_BYTES + 1)), &arena, &out, &error),
        SETTLE_ERR_LIMIT);
    assert_has(buf_text(&error), "1 MiB");
    buf_fini(&error);
    arena_fini(&arena);
}
