/* Files in prompts and in results. */
#include "cli/command.h"

#define PNG STR("\x89PNG\r\n\x1a\n\0")
#define ARCHIVE STR("PK\3\4\0\0\xff\xfePK\3\4\0\0\xff\xfePK\3\4\0\0\xff\xfe")
#define EXPORT "export", "--history", "h", MODEL_AT("http://127.0.0.1:1")
#define RESULT "result", "--history", "h"

static void
commit_a_call(void)
{
    const char *answer =
        json_of("{'type':'message','role':'assistant','stop_reason':'tool_use',"
                "'content':[{'type':'tool_use','id':'a','name':'shot','input':{}}]}");

    SETTLE(0, "replay", "--history", "h", "--prompt", "Go", scratch_file("call", str_of(answer)));
}

TestSuite(attachments, .init = commit_a_call);

static const char *
for_call(settle_str contents)
{
    return text_of("a=%s", scratch_file("output", contents));
}

Test(attachments, come_before_the_prompt_in_their_order)
{
    const char *const *words =
        WORDS(EXPORT, "--attach", scratch_file("a.txt", PNG), "--attach", "-", "Look");

    assert_has(expect(0, run((struct launch){.words = words, .input = "\xef\xbb\xbfNotes"})).out,
               json_of("'media_type':'image/png','data':'iVBORw0KGgoA'}},"
                       "{'type':'text','text':'Notes'},{'type':'text','text':'Look'"));
}

Test(attachments, cannot_share_standard_input_with_the_prompt)
{
    const struct launch launch = {.words = WORDS(EXPORT, "--attach", "-", "-"), .input = "Notes"};

    assert_has(expect(2, run(launch)).err, "standard input");
}

Test(attachments, of_no_known_kind_keep_every_result_out)
{
    const char *archive = scratch_file("a.png", ARCHIVE);

    assert_has(SETTLE(2, EXPORT, "--attach", archive, "Look").err, "a.png: it is no PNG");
    assert_has(SETTLE(2, RESULT, "a=Seen", "--tool-result-attach", for_call(ARCHIVE)).err,
               "no PNG");
    assert_has(SETTLE(2, RESULT, "a=Seen", "--tool-result-file", for_call(ARCHIVE)).err, "no PNG");
    assert_has(SETTLE(2, RESULT, "--tool-result-attach", for_call(PNG)).err, "no result");
    assert_lacks(log_json(), "Seen");
}

Test(attachments, join_their_result_and_show_in_the_log)
{
    SETTLE(0, RESULT, "--tool-result-attach", for_call(PNG), "--tool-error", "a=Blank page");
    assert_has(SETTLE(0, EXPORT).out,
               json_of("'content':[{'type':'text','text':'Blank page'},{'type':'image'"));
    assert_has(log_json(), json_of("'media':[{'type':'image/png','size':9}]"));
    assert_has(SETTLE(0, "log", "--history", "h").out, "image/png, 9 bytes");
}

Test(attachments, stray_bytes_in_a_result_file_get_a_warning)
{
    cr_assert_str_empty(SETTLE(0, RESULT, "--tool-result-file", for_call(STR("café"))).err);
    assert_has(SETTLE(0, RESULT, "--tool-result-file", for_call(STR("caf\xe9"))).err,
               "1 of its bytes is NUL or not UTF-8");
}

Test(attachments, a_result_file_may_be_media_any_text_or_empty)
{
    const struct {
        settle_str contents;
        const char *wanted;
    } cases[] = {
        {STR("%PDF-1.4"), "'content':[{'type':'document'"},
        {STR("\xff\xfeo\0k\0"), "'content':'ok'"},
        {STR("caf\xe9 \0 log"), "'content':'caf\xef\xbf\xbd \\u0000 log'"},
        {STR("\xff\xfe\r\0\n\0"), "'is_error':false,'text':''"},
        {STR(""), "'is_error':false,'text':''"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SETTLE(0, RESULT, "--tool-result-file", for_call(cases[i].contents));
        assert_has(text_of("%s%s", SETTLE(0, EXPORT).out, log_json()),
                   json_of("%s", cases[i].wanted));
    }
}
