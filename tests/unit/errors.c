/* What servers' errors mean, and how long they ask to wait. Bodies here have plain quotes. */
#include "endpoint/traits.h"
#include "stream/internal.h"
#include "unit/reading.h"

#define ERROR(members) "{\"error\":{" members "}}"
#define SAYS(words) ERROR("\"message\":\"" words "\"")
#define CODE(code) ERROR("\"code\":\"" code "\"")
#define TYPE(type) ERROR("\"type\":\"" type "\"")
#define QUOTA(words, details)                                                                      \
    ERROR(                                                                                         \
        "\"status\":\"RESOURCE_EXHAUSTED\",\"message\":\"You exceeded your current quota, please " \
        "check your plan and billing details." words "\",\"details\":[" details "]")
#define VIOLATION(id)                   \
    "{\"@type\":\"type.googleapis.com/" \
    "google.rpc.QuotaFailure\",\"violations\":[{\"quotaId\":\"" id "\"}]}"
#define DELAY(delay) \
    "{\"retryDelay\":\"" delay "\",\"@type\":\"type.googleapis.com/google.rpc.RetryInfo\"}"

static void
expect_outcome(int status, const char *body, const char *wanted)
{
    struct reading *reading = read_error(status, NULL, body);

    cr_expect_str_eq(outcome_of(reading->stream), wanted, "%d %s: %s", status, body,
                     outcome_of(reading->stream));
    reading_free(reading);
}

Test(errors, go_by_status_when_there_is_nothing_else)
{
    static const struct {
        const char *outcome;
        int statuses[5];
    } cases[] = {
        {"bad_request > fail", {301, 400, 422}},
        {"auth > fail", {401, 403, 407}},
        {"billing > fail", {402}},
        {"unknown_model > fail", {404}},
        {"timeout > backoff", {408, 504}},
        {"overflow > compact", {413}},
        {"rate_limit > backoff", {429}},
        {"overloaded > backoff", {503, 529}},
        {"server_error > backoff", {409, 499, 500, 502}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (const int *status = cases[i].statuses; *status; status++) {
            expect_outcome(*status, "", cases[i].outcome);
            expect_outcome(*status, "<html>overloaded</html>", cases[i].outcome);
            if (*status < 400)
                continue;
            expect_outcome(200, text_of("data: " ERROR("\"code\":%d"), *status), cases[i].outcome);
            expect_outcome(200, text_of("data: " CODE("%d"), *status), cases[i].outcome);
        }
    }
}

/* clang-format off */
static const struct {
    int status;
    const char *body, *outcome;
} worded[] = {
    {429, CODE("insufficient_quota"), "billing > fail"},
    {429, ERROR("\"type\":\"rate_limit_error\",\"details\":{\"error_code\":\"enforced_spend_limit_reached\"}"), "billing > fail"},
    {429, CODE("project_spend_limit_exceeded"), "billing > fail"},
    {429, CODE("billing_not_active"), "billing > fail"},
    {429, TYPE("exceeded_current_quota_error"), "billing > fail"},
    {400, SAYS("You have reached your specified workspace API usage limits"), "billing > fail"},
    {400, SAYS("Your credit balance is too low to access the Anthropic API."), "billing > fail"},
    {500, ERROR("\"type\":\"api_error\",\"message\":\"insufficient balance (1008)\""), "billing > fail"},
    {429, "{\"error\":\"Your team has used all available credits\"}", "billing > fail"},
    {429, SAYS("Your project has exceeded its monthly spending cap."), "billing > fail"},
    {429, ERROR("\"code\":\"insufficient_quota\",\"message\":\"Allocated quota exceeded\""), "rate_limit > backoff"},
    {402, ERROR("\"metadata\":{\"limit_source\":\"openrouter_in_flight_budget\"}"), "rate_limit > backoff"},
    {400, "{\"message\":\"Too many tokens, please wait before trying again.\"}", "rate_limit > backoff"},
    {429, QUOTA("", VIOLATION("RequestsPerMinute")), "rate_limit > backoff"},
    {429, QUOTA("", VIOLATION("RequestsPerDay") "," DELAY("3s")), "quota > fail"},
    {429, QUOTA(" limit: 0, model: m", DELAY("3s")), "quota > fail"},
    {429, QUOTA(" limit: 0\\nPlease retry in 3s.", ""), "quota > fail"},
    {429, QUOTA(" limit: 10, model: m", ""), "rate_limit > backoff"},
    {429, SAYS("Rate limit exceeded: free-models-per-day"), "quota > fail"},
    {429, TYPE("usage_limit_reached"), "quota > fail"},
    {429, SAYS("Request too large for m: Limit 0, Requested 1."), "quota > fail"},
    {400, ERROR("\"status\":\"INVALID_ARGUMENT\",\"message\":\"API key not valid.\""), "auth > fail"},
    {400, ERROR("\"status\":\"FAILED_PRECONDITION\""), "bad_request > fail"},
    {400, SAYS("messages.1.content.0: Invalid `signature` in `thinking` block"), "stale_reasoning > repair"},
    {400, CODE("invalid_encrypted_content"), "stale_reasoning > repair"},
    {400, SAYS("Corrupted thought signature."), "stale_reasoning > repair"},
    {404, SAYS("Item with id 'rs_1' not found. Items are not persisted when `store` is set to false."), "stale_reasoning > repair"},
    {401, SAYS("input item ID does not belong to this connection"), "stale_reasoning > repair"},
    {400, SAYS("Could not finish the message because max_tokens or model output limit was reached."), "max_tokens > raise"},
    {413, SAYS("Prompt is too long"), "overflow > compact"},
    {400, "{\"message\":\"Input is too long for requested model.\"}", "overflow > compact"},
    {400, "[" SAYS("The input token count exceeds the maximum number of tokens allowed 9.") "]", "overflow > compact"},
    {500, SAYS("Context size has been exceeded."), "overflow > compact"},
    {400, SAYS("invalid params, context window exceeds limit (2013)"), "overflow > compact"},
    {400, "{\"object\":\"error\",\"message\":\"Please reduce the length of the messages\"}", "overflow > compact"},
    {400, ERROR("\"message\":\"Provider returned error\",\"metadata\":{\"raw\":\"prompt too long\"}"), "overflow > compact"},
    {400, "{\"error\":\"Bad Request\",\"message\":\"prompt is too long\"}", "overflow > compact"},
    {400, "the input length exceeds the context length", "overflow > compact"},
    {400, "event: error\ndata: " CODE("context_length_exceeded") "\n\n", "overflow > compact"},
    {400, ERROR("\"code\":\"tool_use_failed\",\"failed_generation\":\"prompt is too long\""), "invalid_call > backoff"},
    {400, CODE("content_filter"), "filtered > fail"},
    {400, SAYS("Output blocked by content filtering policy"), "filtered > fail"},
    {400, CODE("model_not_found"), "unknown_model > fail"},
    {429, TYPE("engine_overloaded_error"), "overloaded > backoff"},
    {500, TYPE("timeout_error"), "timeout > backoff"},
    {401, TYPE("invalid_request_error"), "auth > fail"},
    {400, SAYS("messages.503: ids 429 were found without `tool_result` blocks"), "bad_request > fail"},
    {500, SAYS("Conversation roles must alternate"), "bad_request > fail"},
    {200, "data: " TYPE("invalid_request_error"), "bad_request > fail"},
    {200, "data: " CODE("image_too_large"), "bad_request > fail"},
    {200, "data: " CODE("something_new"), "server_error > backoff"},
    {200, "data: {\"error\":[null,\"Overloaded\"]}", "overloaded > backoff"},
    {200, "data: {\"error\":true,\"message\":\"Overloaded\"}", "overloaded > backoff"},
};

#define AT_LEAST(limit, input) SAYS("This model's maximum context length is 102400 tokens. However, you requested " limit " output tokens and your prompt contains at least " input " input tokens")

static const struct {
    const char *body, *counts;
} numbered[] = {
    {SAYS("prompt is too long: 213462 tokens > 200000 maximum"), "overflow, had 213462, window 200000"},
    {SAYS("This model's maximum context length is 8,192 tokens. However, your messages resulted in 9,000 tokens."), "overflow, had 9000, window 8192"},
    {SAYS("The input token count (12) exceeds the maximum number of tokens allowed (10)"), "overflow, had 12, window 10"},
    {SAYS("Request too large for m on tokens per min: Limit 6000, Requested 7000."), "overflow, had 7000, room 6000"},
    {ERROR("\"type\":\"exceed_context_size_error\",\"n_prompt_tokens\":600,\"n_ctx\":512"), "overflow, had 600, window 512"},
    /* Where the output was counted too, a lower limit does if it leaves useful room. */
    {SAYS("input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000"), "overflow, had 198000, window 200000"},
    {SAYS("input length and `max_tokens` exceed context limit: 180000 + 32000 > 200000"), "limit_too_high, had 180000, window 200000, left 20000"},
    {SAYS("maximum context length is 16000 tokens. However, you requested 18000 tokens (1000 in the messages, 2000 in the functions, and 15000 in the completion)"), "limit_too_high, had 3000, window 16000, left 13000"},
    {SAYS("maximum context length is 16000 tokens. However, you requested about 18000 tokens (1000 of text input, 2000 of tool input, 15000 in the output)"), "limit_too_high, had 3000, window 16000, left 13000"},
    {SAYS("maximum context length is 100 tokens. However, you requested 120 tokens (120 in the messages, 0 in the completion)"), "overflow, had 120, window 100"},
    {SAYS("You passed 1000 input tokens and requested 9000 output tokens. However, the model's context length is only 8000 tokens"), "limit_too_high, had 1000, window 8000, left 7000"},
    {SAYS("`inputs` tokens + `max_new_tokens` must be <= 8000. Given: 1000 `inputs` tokens"), "limit_too_high, had 1000, window 8000, left 7000"},
    {SAYS("max_tokens: 200000 > 128000, which is the maximum allowed"), "limit_too_high, highest 128000"},
    {SAYS("This model supports at most 4096 completion tokens"), "limit_too_high, highest 4096"},
    {SAYS("the valid range of max_tokens is [1, 8192]"), "limit_too_high, highest 8192"},
    {SAYS("`max_tokens` must be less than or equal to `8192`, less than the `context_window`"), "limit_too_high, highest 8192"},
    {SAYS("a maxOutputTokens value of 99999 but the supported range is from 1 (inclusive) to 65537 (exclusive)"), "limit_too_high, highest 65536"},
    {SAYS("This model supports at most 0 completion tokens"), "bad_request"},
    /* A count that is just one too many is where the server stopped counting. */
    {AT_LEAST("65536", "36865"), "limit_too_high, window 102400, left 32768"},
    {AT_LEAST("8192", "94209"), "limit_too_high, window 102400, left 4096"},
    {AT_LEAST("8190", "94211"), "overflow, window 102400"},
    {AT_LEAST("0", "102401"), "overflow, window 102400"},
    {AT_LEAST("65536", "50000"), "limit_too_high, had 50000, window 102400, left 52400"},
    {SAYS("You passed 193 input tokens and requested 8000 output tokens. However, the model's context length is only 8192 tokens"), "limit_too_high, window 8192, left 4000"},
};

#define NOON "Sat, 02 Jan 2027 12:00:00 GMT"

static const struct {
    const char *headers[5];
    const char *body;
    int64_t wait_ms;
} waits[] = {
    {{"Retry-After", " 2 "}, SAYS("try again in 9s"), 2000},
    {{"retry-after", "0.25"}, "", 250},
    {{"retry-after-ms", "12.5", "retry-after", "9"}, "", 13},
    {{"retry-after", "Sat, 02 Jan 2027 12:00:30 GMT", "date", NOON}, "", 30000},
    {{"retry-after", NOON, "date", NOON}, "", SETTLE_UNREPORTED},
    {{"retry-after", "-1"}, "", SETTLE_UNREPORTED},
    {{"retry-after", "soon"}, SAYS("Please try again in a while"), SETTLE_UNREPORTED},
    {{NULL}, SAYS("Please try again in 1.5s."), 1500},
    {{NULL}, SAYS("Please try again in 28ms."), 28},
    {{NULL}, SAYS("Please try again in 2m12.5s."), 132500},
    {{NULL}, SAYS("Please retry after 35 seconds."), 35000},
    {{NULL}, SAYS("Please wait 7 seconds before retrying."), 7000},
    {{NULL}, QUOTA(" Please retry in 9s.", DELAY("34.07s")), 34070},
    {{NULL}, SAYS("Upstream: {\\\"retryDelay\\\": \\\"36s\\\"}"), 36000},
    {{NULL}, QUOTA("", VIOLATION("RequestsPerMinute")), 60000},
};
/* clang-format on */

Test(errors, go_by_code_and_words_before_status)
{
    for (size_t i = 0; i < COUNT_OF(worded); i++)
        expect_outcome(worded[i].status, worded[i].body, worded[i].outcome);
}

Test(errors, give_the_numbers_that_recovery_needs)
{
    for (size_t i = 0; i < COUNT_OF(numbered); i++) {
        struct reading *reading = read_error(400, NULL, numbered[i].body);
        const char *counts = meaning_of(&reading->stream->fault);

        cr_expect_str_eq(counts, numbered[i].counts, "%s: %s", numbered[i].body, counts);
        reading_free(reading);
    }
}

Test(errors, name_the_part_of_the_request_that_they_are_about)
{
    static const struct {
        const char *body, *param;
    } cases[] = {
        {"{'error':{'message':'No','param':'messages[2].content'}}", "messages[2].content"},
        {"{'error':{'message':'No','param':null}}", ""},
        {"{'detail':[{'loc':['body','messages',3,'body']}]}", "messages.3.body"},
        {"{'object':'error','message':{'detail':[{'loc':['body','top_k']}]}}", "top_k"},
        {"{'error':{'details':[{'fieldViolations':[{'field':'contents[1]'}]}]}}", "contents[1]"},
        {"No", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading *reading = read_error(400, NULL, json_of("%s", cases[i].body));

        assert_str(str_of(reading->stream->fault.param), cases[i].param);
        reading_free(reading);
    }
}

Test(errors, obey_a_rejection_that_says_whether_to_retry)
{
    static const struct {
        int status;
        const char *advice, *body, *outcome;
    } cases[] = {
        {500, "false", "", "server_error > fail"},
        {400, " True ", "", "bad_request > backoff"},
        {400, "perhaps", "", "bad_request > fail"},
        {400, "false", "prompt is too long", "overflow > compact"},
        /* The headers of a stream were sent before anything had gone wrong. */
        {200, "false", "data: " TYPE("api_error"), "server_error > backoff"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading *reading =
            read_error(cases[i].status, NAMES("X-Should-Retry", cases[i].advice), cases[i].body);

        assert_str(str_of(outcome_of(reading->stream)), cases[i].outcome);
        reading_free(reading);
    }
}

Test(errors, take_insufficient_quota_for_a_rate_limit_where_the_server_means_one)
{
    struct reading *reading = reading_new(SETTLE_DIALECT_AUTO, (struct way){0});

    reading->stream->options.server_traits = SERVER_QUOTA_IS_RATE;
    reading_feed(reading, STR(CODE("insufficient_quota")), (struct way){0});
    assert_str(str_of(outcome_of(reading->stream)), "rate_limit > backoff");
    reading_free(reading);
}

Test(errors, give_the_wait_that_was_asked_for)
{
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        struct reading *reading = read_error(429, waits[i].headers, waits[i].body);
        int64_t asked = settle_stream_fault(reading->stream)->wait_ms;
        int64_t floor = asked > 0 ? asked : 1000;
        int64_t decided = settle_stream_decision(reading->stream)->wait_ms;

        cr_expect_eq(asked, waits[i].wait_ms, "row %zu: %d", i, (int)asked);
        cr_expect(decided >= floor && decided <= floor + 1000, "row %zu", i);
        reading_free(reading);
    }
}

Test(errors, keep_the_servers_own_words)
{
    /* clang-format off */
    static const struct {
        int status;
        const char *body, *message, *code, *request_id;
    } cases[] = {
        {400, "{\"type\":\"error\",\"error\":{\"type\":\"t\",\"message\":\"N\\u00f6\"},\"request_id\":\"r\"}", "N\xc3\xb6", "t", "r"},
        {400, ERROR("\"message\":\"Upstream\",\"code\":\"c\",\"metadata\":{\"raw\":\"No\"}"), "Upstream: No", "c", ""},
        {400, "\xef\xbb\xbf{\"error\":\"Bad Request\",\"message\":\"No\"}", "Bad Request: No", "", ""},
        {422, "{\"detail\":[{\"msg\":\"No\"}]}", "{\"detail\":[{\"msg\":\"No\"}]}", "", ""},
        {400, "{\"error\":\"\\u0000No\"}", "\xef\xbf\xbdNo", "", ""},
        {400, "{\"error\":\" \"}", "the server sent an error with no words", "", ""},
        {502, " No \xff\n", "No \xef\xbf\xbd", "", ""},
        {502, "<html><title>Bad Gateway</title>", "the response is an HTML page: Bad Gateway", "", ""},
        {500, "\x1f\x8b", "status 500, with a body that is compressed with gzip; decompress it first", "", ""},
        {307, SAYS("Moved"), "the server answered with a redirect, and none is followed", "", ""},
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading *reading = read_error(cases[i].status, NULL, cases[i].body);
        const settle_fault *fault = settle_stream_fault(reading->stream);

        assert_str(str_of(fault->message), cases[i].message);
        assert_str(str_of(fault->code), cases[i].code);
        assert_str(str_of(fault->request_id), cases[i].request_id);
        cr_assert_eq(fault->status, cases[i].status);
        reading_free(reading);
    }
}

Test(errors, keep_the_tokens_that_they_report)
{
    static const char *const streams[] = {
        "data: {'type':'response.created'}\n\n"
        "data: {'type':'response.failed','response':{'error':{'code':'server_error'},"
        "'usage':{'input_tokens':9,'output_tokens':5}}}\n\n",
        "data: {'choices':[]}\n\n"
        "data: {'error':{'code':502},'usage':{'prompt_tokens':9,'completion_tokens':5}}\n\n",
    };

    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        struct reading *reading = read_error(200, NULL, json_of("%s", streams[i]));

        cr_expect_eq(settle_stream_usage(reading->stream)->input, 9);
        cr_expect_eq(settle_stream_usage(reading->stream)->output, 5);
        reading_free(reading);
    }
}
