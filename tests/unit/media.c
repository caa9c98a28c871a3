/* A host's attachments, in prompts and in results. */
#include "unit/frames.h"
#include "unit/talk.h"

TestSuite(media, .init = talk_open, .fini = talk_close);

#define MEDIA(...) ((settle_media){.size = sizeof(settle_media), __VA_ARGS__})
#define BYTES(literal) MEDIA(.bytes = STR(literal))
#define PNG "\x89PNG\r\n\x1a\n\0"
#define CALLED C_CALL(0, "a", "shot", "{}") C_END("tool_calls")
#define LEFT_OUT "An attachment was left out"

static settle_status
store(const char *text, const settle_media *media, size_t count)
{
    const settle_result result = {.size = sizeof result,
                                  .call_id = "a",
                                  .text = str_of(text),
                                  .media = media,
                                  .media_count = count};

    return settle_history_store_result(talk.history, talk.conversation, &result);
}

static void
store_after_call(const char *text, settle_media media)
{
    talk_anew();
    talk_turn(CHAT_MODEL, "Go", NAMES(CALLED));
    ASSERT_OK(store(text, &media, 1));
}

Test(media, bytes_are_told_by_their_start)
{
    const struct {
        settle_media media;
        const char *wanted;
    } cases[] = {
        {BYTES(PNG), "'image','source':{'type':'base64','media_type':'image/png'"},
        {BYTES("\xff\xd8\xff\xe0"), "'image/jpeg'"},
        {BYTES("GIF89a"), "'image/gif'"},
        {BYTES("RIFF\0\0\0\0WEBP"), "'image/webp'"},
        {MEDIA(.bytes = STR("%PDF-1.7"), .type = "image/png"),
         "'document','source':{'type':'base64','media_type':'application/pdf'"},
        {BYTES("é\r\n"), "'content':'é\\r\\n'"},
        {BYTES("\xef\xbb\xbfé"), "'content':'é'"},
        {BYTES("\xff\xfe\xe9\0\x3d\xd8\0\xde"), "'content':'é\xf0\x9f\x98\x80'"},
        {BYTES("\xfe\xff\0\xe9\x20\xac"), "'content':'é€'"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        store_after_call("", cases[i].media);
        ASSERT_HAS_JSON(talk_export(CLAUDE, NULL), cases[i].wanted);
    }
}

Test(media, what_is_of_no_known_kind_is_rejected_and_nothing_stored)
{
    const struct {
        settle_media media;
        settle_status status;
        const char *cause;
    } cases[] = {
        {BYTES("PK\3\4\0\0"), SETTLE_ERR_INPUT, "NUL"},
        {BYTES("caf\xe9"), SETTLE_ERR_INPUT, "not valid UTF-8"},
        {BYTES("\xff\xfe\x3d\xd8"), SETTLE_ERR_INPUT, "UTF-16"},
        {BYTES("\xff\xfe\0\0x\0\0\0"), SETTLE_ERR_INPUT, "NUL"},
        {BYTES("\xef\xbb\xbf\n"), SETTLE_ERR_INPUT, "blank"},
        {MEDIA(.url = NULL), SETTLE_ERR_INPUT, "empty"},
        {MEDIA(.url = "shot.png"), SETTLE_ERR_INPUT, "SCHEME"},
        {MEDIA(.url = "https://h/\xff.png"), SETTLE_ERR_INPUT, "UTF-8"},
        {MEDIA(.url = "https://h/a.png", .type = "image/bmp"), SETTLE_ERR_INPUT, "its type"},
        {MEDIA(.url = "https://h/a?b.png"), SETTLE_ERR_USAGE, "needs a type"},
        {MEDIA(.file_id = "f", .type = "image/png"), SETTLE_ERR_USAGE, "dialect"},
        {MEDIA(.file_id = "f", .dialect = SETTLE_DIALECT_GEMINI), SETTLE_ERR_USAGE, "a type"},
        {MEDIA(.bytes = STR(PNG), .url = "https://h/a.png"), SETTLE_ERR_USAGE, "more than one"},
        {{.bytes = STR(PNG)}, SETTLE_ERR_USAGE, "size"},
    };

    talk_turn(CHAT_MODEL, "Go", NAMES(CALLED));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const settle_media both[] = {BYTES(PNG), cases[i].media};
        const char *cause;

        ASSERT_STATUS(settle_media_check(&cases[i].media, &cause), cases[i].status);
        assert_has(cause, cases[i].cause);
        ASSERT_STATUS(store("Seen", both, COUNT_OF(both)), cases[i].status);
        assert_has(settle_history_error(talk.history),
                   text_of("attachment 2 is rejected: %s", cause));
    }
    assert_lacks(talk_export(CLAUDE, "On"), "Seen");
}

Test(media, a_prompt_has_its_attachments_in_order_and_none_that_was_rejected)
{
    settle_config *config;
    settle_turn *turn;
    char *body;
    size_t size;

    ASSERT_OK(settle_config_new(&config));
    ASSERT_OK(settle_config_add_model(config, &GPT));
    ASSERT_OK(settle_turn_new(&turn, config, talk.history, talk.conversation));
    ASSERT_OK(settle_turn_add_media(turn, &MEDIA(.url = "https://h/A.PDF?v=1")));
    ASSERT_STATUS(settle_turn_add_media(turn, &BYTES("\0")), SETTLE_ERR_INPUT);
    assert_has(settle_history_error(talk.history), "NUL");
    ASSERT_OK(settle_turn_add_media(turn, &BYTES("Notes")));
    ASSERT_OK(settle_turn_export(turn, &body, &size));
    ASSERT_HAS_JSON(body, "'content':[{'type':'input_file','file_url':'https://h/A.PDF?v=1'},"
                          "{'type':'input_text','text':'Notes'}]");
    settle_free(body);
    settle_turn_free(turn);
    settle_config_free(config);
}

Test(media, a_file_id_goes_only_to_its_provider)
{
    store_after_call("", MEDIA(.file_id = "file-1", .type = "application/pdf",
                               .dialect = SETTLE_DIALECT_OPENAI_RESPONSES));
    ASSERT_HAS_JSON(talk_export(GPT, NULL), "'output':[{'type':'input_file','file_id':'file-1'}]");
    ASSERT_HAS_JSON(talk_export(CHAT_MODEL, NULL), "{'type':'file','file':{'file_id':'file-1'}}");
    assert_has(talk_export(CLAUDE, NULL), LEFT_OUT);
    assert_has(talk_export(GEMINI_MODEL, NULL), LEFT_OUT);
    assert_lacks(talk_export(GEMINI_MODEL, NULL), "file-1");
}

Test(media, gemini_has_bytes_in_a_result_from_version_3_on)
{
    static const char after[] = "'response':{'output':'Seen'}}}]},{'role':'user','parts':[{'text':"
                                "'The result of the call a to shot also has this:'},";

    store_after_call("Seen", BYTES("GIF89a"));
    ASSERT_HAS_JSON(talk_export(MODEL(.name = "gemini-3.8-flash"), NULL),
                    "'response':{'output':'Seen'},'parts':[{'inlineData':{'mimeType':'image/gif'");
    ASSERT_HAS_JSON(talk_export(MODEL(.name = "gemini-2.5-flash"), NULL),
                    text_of("%s{'inlineData'", after));
    store_after_call("Seen", MEDIA(.url = "gs://b/a.jpg"));
    ASSERT_HAS_JSON(talk_export(GEMINI_MODEL, NULL),
                    text_of("%s{'fileData':{'mimeType':'image/jpeg','fileUri':'gs:", after));
}

Test(media, follows_the_result_of_a_patch)
{
    talk_turn(GPT, "Go",
              NAMES(R_DONE(0, "{'type':'apply_patch_call','call_id':'a','operation':{'type':"
                              "'delete_file','path':'p'}}") R_END));
    ASSERT_OK(store("Gone", &BYTES("GIF89a"), 1));
    ASSERT_HAS_JSON(talk_export(GPT, NULL),
                    "'output':'Gone'},{'type':'message','role':'user','content':[{'type':"
                    "'input_text','text':'The result of the call a to apply_patch also has this:'},"
                    "{'type':'input_image'");
}

static void
check_result(const settle_message *message, void *seen)
{
    const settle_block *block = settle_message_block(message, 0);

    if (settle_message_role(message) != SETTLE_ROLE_TOOL) {
        cr_assert_eq(settle_block_media_count(block), 0);
        return;
    }
    assert_str(settle_block_text(block), "Seen\nNotes");
    cr_assert_eq(settle_block_media_count(block), 3);
    cr_assert(str_equal(settle_block_media(block, 0)->bytes, STR(PNG)));
    cr_assert_str_eq(settle_block_media(block, 0)->type, "image/png");
    cr_assert_str_eq(settle_block_media(block, 1)->url, "https://h/a.pdf");
    cr_assert_str_eq(settle_block_media(block, 2)->file_id, "f");
    cr_assert_eq(settle_block_media(block, 2)->dialect, SETTLE_DIALECT_ANTHROPIC);
    cr_assert_null(settle_block_media(block, 3));
    *(bool *)seen = true;
}

Test(media, of_a_stored_result_is_read_back)
{
    const settle_media media[] = {
        BYTES(PNG), BYTES("Notes"), MEDIA(.url = "https://h/a.pdf"),
        MEDIA(.file_id = "f", .type = "image/gif", .dialect = SETTLE_DIALECT_ANTHROPIC)};
    bool is_seen = false;

    talk_turn(CHAT_MODEL, "Go", NAMES(CALLED));
    ASSERT_OK(store("Seen", media, COUNT_OF(media)));
    ASSERT_OK(settle_history_messages(talk.history, talk.conversation, check_result, &is_seen));
    cr_assert(is_seen);
}
