/* Errors that no exact row knows, which are classed by the kinds of words that they have. */
#include "classify/plain.h"
#include "classify/vocabulary.h"
#include "stream/internal.h"
#include "unit/reading.h"

struct said {
    int status;
    const char *words, *meaning;
};

static void
check(const struct said *rows, size_t count)
{
    for (const struct said *row = rows; row < rows + count; row++) {
        const char *body = row->words[0] == '{'
                               ? json_of("%s", row->words)
                               : text_of("{\"error\":{\"message\":\"%s\"}}", row->words);
        struct reading *reading = read_error(row->status, NULL, body);
        const char *meaning = meaning_of(&reading->stream->fault);

        cr_expect_str_eq(meaning, row->meaning, "%d %s: %s", row->status, row->words, meaning);
        reading_free(reading);
    }
}

#define CHECK(rows) check(rows, COUNT_OF(rows))

static const char *
plain_of(settle_str words)
{
    struct buf plain = {0};
    const char *kept;

    plain_add(&plain, words);
    kept = keep(buf_str(&plain));
    buf_fini(&plain);
    return kept;
}

Test(classes, see_words_without_their_case_or_punctuation)
{
    static const char *const pairs[][2] = {
        {"`maxTokens` must be <= 8,192.", " max tokens must at most 8192 \n"},
        {"One. TWO_three\n[1,512]", " one \n two three \n 1 512 \n"},
        {"gpt-4.1 > 1-8192 (1,20)", " gpt-4.1 exceeds 1 8192 1 20 \n"},
        {"See https://example.com/billing. Now", " see \n now \n"},
        {"Field required [input_value='rate limit']\nNext", " field required \n next \n"},
        {"isn’t 超过8192，请重试。好", " isn t 超过 8192 请重试 \n 好 \n"},
        {"\xe3\x80", " \n"},
    };

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_str(str_of(plain_of(str_of(pairs[i][0]))), pairs[i][1]);
}

Test(classes, match_whole_words_unless_told_otherwise)
{
    settle_str plain = STR(" load balancer exceeded 您的余额不足 \n");

    cr_expect(plain_has(plain, "none|load"));
    cr_expect(plain_has(plain, "balancer exceed*"));
    cr_expect(plain_has(plain, "余额"));
    cr_expect_not(plain_has(plain, "balance|exceed|oad"));
}

/* A phrase with a filler or a capital in it would never match. */
Test(classes, have_only_plain_phrases)
{
    static const char *const classes[] = {
        WORDS_EXCESS,      WORDS_BOUND,    WORDS_WINDOW,      WORDS_PROMPT_SIZE, WORDS_PROMPT,
        WORDS_TOKENS,      WORDS_OVERFLOW, WORDS_TOKEN_LIMIT, WORDS_PART,        WORDS_BYTES,
        WORDS_RATE,        WORDS_BRIEF,    WORDS_THROTTLED,   WORDS_SPENT,       WORDS_ALLOWANCE,
        WORDS_LONG_PERIOD, WORDS_HOURS,    WORDS_PLAN,        WORDS_NO_QUOTA,    WORDS_MONEY,
        WORDS_LACKING,     WORDS_SPENDING, WORDS_UNPAID,      WORDS_PAY,         WORDS_FILTER,
        WORDS_ACCOUNT,     WORDS_BROKEN,   WORDS_OUTPUT,      WORDS_SEALED,      WORDS_UNREADABLE,
        WORDS_SEARCH,      WORDS_BAD_KEY,  WORDS_NO_MODEL,    WORDS_BUSY,        WORDS_GONE,
        WORDS_RENEWAL,     WORDS_MOST,     WORDS_LEAST};

    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        for (settle_str rest = str_of(classes[i]); rest.size > 0;) {
            settle_str phrase = str_prefix(rest, strcspn(rest.data, "|"));

            cr_expect(plain_has(str_of(plain_of(phrase)), keep(phrase)), "%s", keep(phrase));
            rest = str_after(rest, phrase.size + 1);
        }
    }
}

/* clang-format off */
static const struct said overflows[] = {
    {400, "The input (9100 tokens) is longer than the model's context length (8192 tokens).", "overflow, had 9100, window 8192"},
    {500, "Cannot keep n_keep (9100) >= n_ctx (8192)", "overflow, had 9100, window 8192"},
    {400, "Kept the first 9100 tokens. The model has a context length of only 8192 tokens", "overflow, had 9100, window 8192"},
    {400, "Prompt is 11543 tokens but the context window is 4096 tokens.", "overflow, had 11543, window 4096"},
    {400, "Context length 9000 exceeds the maximum of 8,192", "overflow, had 9000, window 8192"},
    {400, "Input length (265330) exceeds model's maximum context length (262144).", "overflow, had 265330, window 262144"},
    {400, "The decoder prompt (length 5951) is longer than the maximum model length of 4096.", "overflow, had 5951, window 4096"},
    {400, "The input token count exceeds the maximum number of tokens allowed 131072.", "overflow"},
    {400, "Max input tokens: 8192, request input token count: 9000", "overflow, had 9000, window 8192"},
    {400, "{'error':{'code':'CONTEXT-WINDOW-EXCEEDED'}}", "overflow"},
    {400, "{'error':{'code':'InputTooLong'}}", "overflow"},
    {429, "Context length exceeded", "overflow"},
    {400, "More tokens in the request than max tokens: too many", "overflow"},
    {400, "Total tokens exceed what is allowed", "overflow"},
    {400, "Number of input tokens exceeds maximum length.", "overflow"},
    {400, "输入长度超过了模型的上限", "overflow"},
    {400, "Prompt 超长了", "overflow"},
    {400, "Context limit reached", "overflow"},
    {400, "Input length 131393 exceeds the maximum allowed input length of 131040 tokens.", "overflow, had 131393, window 131040"},
    {400, "the input token count is 40001 but model only supports up to 32768", "overflow, had 40001, window 32768"},
    {400, "Current length is 9001 while limit is 8192", "overflow, had 9001, window 8192"},
    /* Bytes are no tokens, and an error's code is no window. */
    {400, "Input length 2000000 bytes exceeds the context limit, 1048576 bytes", "overflow"},
    {400, "Prompt tokens 9001 exceed the context window (2013)", "overflow"},
    /* The token limit is counted too. */
    {400, "Requested token count exceeds the model's maximum context length of 131072 tokens. In all 140000 tokens: 108000 tokens from the input messages and 32000 tokens for the completion.", "limit_too_high, had 108000, window 131072, left 23072"},
    {400, "max_tokens=65536 cannot be greater than max_model_len=32768", "limit_too_high, window 32768, left 16384"},
    {400, "maximum context length is 4097 tokens, however you requested 4771 tokens (771 in your prompt; 4000 for the completion)", "limit_too_high, had 771, window 4097, left 3326"},
    {400, "maximum context length is 65536 tokens. However, you requested 65536 output tokens and your prompt contains 77409 characters", "limit_too_high, window 65536, left 32768"},
    {400, "inputs tokens + max_new_tokens must be <= 8193", "overflow"},
    {400, "max_tokens must be at least 1, got -531.", "overflow"},
};

static const struct said limits[] = {
    {400, "The maximum tokens you requested exceeds the model limit of 8192", "limit_too_high, highest 8192"},
    {400, "max_tokens is not valid: above maximum value, expected a value <= 12288, but got 32000", "limit_too_high, highest 12288"},
    {400, "field MaxTokens invalid, should be in [1, 65536]", "limit_too_high, highest 65536"},
    {400, "max_completion_tokens must be between 1 and 16,384", "limit_too_high, highest 16384"},
    {400, "max_tokens (65536) exceeds model's maximum output tokens (32768) for model m-2507", "limit_too_high, highest 32768"},
    {400, "model[m] does not support max tokens > 196608 (2013)", "limit_too_high, highest 196608"},
    {400, "too many tokens: max tokens must be less than or equal to 4096 - received 8000", "limit_too_high, highest 4096"},
    {400, "max_tokens of 9000 is too large for the 4096 that m writes", "limit_too_high, highest 4096"},
    {400, "max_completion_tokens must be < 10000", "limit_too_high, highest 9999"},
    {400, "The maximum number of output tokens is 8192, and you asked for 32000", "limit_too_high, highest 8192"},
    {400, "max_tokens参数非法：限制数值范围[1,98304]", "limit_too_high, highest 98304"},
    {422, "{'detail':[{'loc':['body','max_tokens'],'msg':'Input should be less than or equal to 8192'}]}", "limit_too_high, highest 8192"},
    {400, "{'error':{'message':'Param Incorrect','param':'max_tokens: at most 131072'}}", "limit_too_high, highest 131072"},
};

static const struct said allowances[] = {
    {429, "You have reached your session usage limit, upgrade for higher limits", "quota"},
    {403, "You've reached your usage limit for this billing cycle.", "quota"},
    {402, "Daily limit reached", "quota"},
    {400, "Quota exceeded", "quota"},
    {429, "Subscription quota exhausted", "quota"},
    {429, "This key is limited to 1000 calls / month", "quota"},
    {429, "Your quota will reset after 4h3m2s.", "quota"},
    {429, "5-hour limit reached", "quota"},
    {429, "已达到 5 小时的使用上限", "quota"},
    {429, "{'error':{'code':'rate_limit_exceeded','message':'Weekly limit reached'}}", "quota"},
    {429, "{'error':{'code':'insufficient_quota','message':'week allocated quota exceeded'}}", "quota"},
    {400, "You have insufficient credits for this request", "billing"},
    {429, "{'error':{'details':[{'reason':'INSUFFICIENT_CREDITS_BALANCE'}]}}", "billing"},
    {403, "Your team has reached its monthly spending limit", "billing"},
    {403, "The account is overdue", "billing"},
    {400, "Please top up first", "billing"},
    {429, "余额不足，请充值。", "billing"},
    {400, "Too Many Requests", "rate_limit"},
    {403, "Rate limit exceeded", "rate_limit"},
    {400, "Input tokens per minute exceeded", "rate_limit"},
};

static const struct said others[] = {
    {400, "Content Exists Risk", "filtered, input"},
    {400, "{'error':{'code':'DataInspectionFailed','message':'Input data is unfit'}}", "filtered, input"},
    {400, "Output data may contain inappropriate content.", "filtered"},
    {400, "Output blocked by content filtering policy", "filtered"},
    {400, "The response was filtered due to the prompt triggering our content management policy", "filtered, input"},
    {403, "Your input was flagged", "filtered, input"},
    {400, "{'error':{'code':'cyber_policy'}}", "filtered, input"},
    {400, "输入或生成内容可能包含敏感内容", "filtered, input"},
    {400, "Invalid thought signature.", "stale_reasoning"},
    {400, "Could not decrypt the provided encrypted_content.", "stale_reasoning"},
    {400, "API-key expired", "auth"},
    {400, "The provided model identifier is invalid.", "unknown_model"},
    {400, "The model `m` has been decommissioned", "unknown_model"},
    {400, "The server is busy", "overloaded"},
};

static const struct said lookalikes[] = {
    {500, "context deadline exceeded", "server_error"},
    {502, "The load balancer has insufficient hosts", "server_error"},
    {500, "Disk quota exceeded", "server_error"},
    {500, "Upstream authentication failed", "server_error"},
    {500, "The content moderation service timed out", "server_error"},
    {429, "Tokens per minute limit exceeded - too many tokens processed.", "rate_limit"},
    {429, "This would exceed the rate limit of 30,000 input tokens. Reduce the prompt length or max_tokens", "rate_limit"},
    {429, "Too many input tokens", "rate_limit"},
    {429, "Resource has been exhausted (e.g. check quota).", "rate_limit"},
    {429, "Quota exceeded for the free tier", "rate_limit"},
    {429, "Usage limit of 20 requests a minute reached", "rate_limit"},
    {429, "Quota exhausted, and will reset after 20s", "rate_limit"},
    {429, "Rate limit reached. Add a payment method at https://example.com/credits/insufficient", "rate_limit"},
    {402, "Prompt tokens limit exceeded: 12000 > 8000", "billing"},
    {402, "Needs more credits, or fewer max_tokens. You requested up to 32000 tokens", "billing"},
    {403, "This account was closed under our usage policies", "auth"},
    {400, "Invalid 'input[3].output': string too long. Expected a string with maximum length 1048576", "bad_request"},
    {400, "Invalid 'messages[2].tool_calls': array too long.", "bad_request"},
    {400, "The request contains too many images", "bad_request"},
    {400, "The input size of the image exceeds 8000 pixels", "bad_request"},
    {400, "`max_tokens` must be greater than `thinking.budget_tokens`, at most 8192", "bad_request"},
    {400, "max_tokens must be greater than 1024", "bad_request"},
    {400, "max_tokens in the request is too large: 32000", "bad_request"},
    {400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "bad_request"},
    {400, "temperature must be between 0 and 2; max_tokens is fine", "bad_request"},
    {400, "Invalid `encrypted_content` in `search_result` block", "bad_request"},
    {400, "The input token count is 4096, but the cache has a minimum limit of 32768", "bad_request"},
    {400, "Thinking exceeds the max budget_tokens", "bad_request"},
    {400, "Tool names are case-sensitive", "bad_request"},
    {400, "Field required [input_value='my context window overflows']", "bad_request"},
    {400, "The context window is fine. The name is too long.", "bad_request"},
    {404, "No endpoints found that support image input", "bad_request"},
};
/* clang-format on */

Test(classes, know_an_overflow_and_its_counts)
{
    CHECK(overflows);
}

Test(classes, know_a_token_limit_that_is_too_high)
{
    CHECK(limits);
}

Test(classes, tell_spent_allowances_from_bills_and_rate_limits)
{
    CHECK(allowances);
}

Test(classes, know_filters_and_the_rest)
{
    CHECK(others);
}

Test(classes, leave_what_only_looks_alike_to_its_status)
{
    CHECK(lookalikes);
}

Test(classes, do_not_blame_a_token_limit_that_was_within_the_bound)
{
    for (int64_t sent = 4096; sent <= 4097; sent++) {
        struct reading *reading = reading_new(SETTLE_DIALECT_AUTO, (struct way){0});

        settle_stream_set_max_tokens(reading->stream, sent);
        settle_stream_set_status(reading->stream, 400);
        reading_feed(reading, STR("Bad top_k. And max_tokens can be at most 4096"),
                     (struct way){0});
        assert_str(str_of(meaning_of(&reading->stream->fault)),
                   sent == 4096 ? "bad_request" : "limit_too_high, highest 4096");
        reading_free(reading);
    }
}

Test(classes, blame_the_output_for_a_filter_that_stops_an_answer)
{
    struct reading *reading =
        read_body(SETTLE_DIALECT_OPENAI_CHAT, "data: {'choices':[{'delta':{'content':'Hi'}}]}\n\n"
                                              "data: {'error':'Content Exists Risk'}\n\n");

    assert_str(str_of(meaning_of(&reading->stream->fault)), "filtered");
    reading_free(reading);
}
