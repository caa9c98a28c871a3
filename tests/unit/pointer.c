/* What an error's words point at in a request. */
#include "classify/pointer.h"
#include "support/scratch.h"

#include <inttypes.h>

#define PARAMS "{\"top_k\":3,\"stop\":[],\"user\":\"u\",\"generationConfig\":{\"topP\":1}}"

static const char *
pointed_at(const char *words, const char *param)
{
    struct fault fault = fault_of(SETTLE_FAULT_BAD_REQUEST, words);
    struct pointer pointer;

    fault.param = param;
    ASSERT_OK(pointer_read(&fault, STR(PARAMS), &pointer));
    return text_of("%" PRId64 " %" PRId64 "%s%s%s%s", pointer.element, pointer.part,
                   pointer.speaks_of_media ? " media" : "", pointer.speaks_of_roles ? " roles" : "",
                   pointer.speaks_of_length ? " length" : "",
                   pointer_blames_settings(&pointer) ? " settings" : "");
}

Test(pointer, reads_indexes_topics_and_settings)
{
    static const char *const cases[][2] = {
        {"", "-1 -1"},
        {"messages.3.content.1: no", "3 1"},
        {"Invalid 'input[12].content[0].text'", "12 0"},
        {"* GenerateContentRequest.contents[4].parts[2]: no", "4 2"},
        {"loc: ('body', 'messages', 5, 'content')", "5 -1"},
        {"/messages/7 is wrong", "7 -1"},
        {"messages.1 and messages.2", "1 -1"},
        {"content.1 of 3 messages.", "-1 -1"},
        {"unknown variant `image_url`", "-1 -1 media"},
        {"imagine that", "-1 -1"},
        {"Conversation roles must alternate", "-1 -1 roles"},
        {"messages[2]: string too long", "2 -1 length"},
        {"tools.0.name: no", "-1 -1 settings"},
        {"these tools are odd", "-1 -1"},
        {"maxOutputTokens is odd", "-1 -1 settings"},
        {"TOP_K is not supported", "-1 -1 settings"},
        {"top_p is not supported", "-1 -1 settings"},
        {"temperature is not supported", "-1 -1"},
        /* A parameter that is an everyday word counts only where it is written as a name. */
        {"please stop", "-1 -1"},
        {"'stop' is not supported", "-1 -1 settings"},
        {"'user' must come first", "-1 -1"},
        /* A message's index wins over a parameter. */
        {"messages.3: with top_k, no", "3 -1"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(pointed_at(cases[i][0], ""), cases[i][1], "%s: %s", cases[i][0],
                         pointed_at(cases[i][0], ""));
}

Test(pointer, believes_the_errors_own_param_first)
{
    cr_assert_str_eq(pointed_at("unlike messages[1]", "messages[6].content"), "6 -1");
    cr_assert_str_eq(pointed_at("no", "tools"), "-1 -1 settings");
    cr_assert_str_eq(pointed_at("no", "stop"), "-1 -1 settings");
}
