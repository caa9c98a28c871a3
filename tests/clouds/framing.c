/* AWS's binary framing, as a stream reads it. */
#include "clouds/events.h"
#include "eventstream/split.h"
#include "oracle/binary.h"
#include "unit/frames.h"
#include "unit/reading.h"
#include "json/json.h"

#define ANSWER B_START B_TEXT(0, "a") B_TEXT(0, "b") B_TEXT(0, "c") B_CLOSE(0) B_STOP("end_turn")

static settle_str
kept(struct buf *bytes)
{
    settle_str copy = {keep(buf_str(bytes)), bytes->size};

    buf_fini(bytes);
    return copy;
}

static struct buf
framed(const char *events)
{
    struct buf frames = {0};

    add_events_as_frames(&frames, str_of(json_of("%s", events)));
    return frames;
}

static settle_str
frames_of(const char *events)
{
    struct buf frames = framed(events);

    return kept(&frames);
}

/* The outcome, and then any fault's words. */
static const char *
read_in(settle_str body, struct way way)
{
    struct reading *reading = reading_new(SETTLE_DIALECT_AUTO, way);
    bool is_valid = reading_feed(reading, body, way) == SETTLE_OK;
    const char *outcome = text_of("%s%s%s", outcome_of(reading->stream), is_valid ? "" : ": ",
                                  is_valid ? "" : settle_stream_fault(reading->stream)->message);

    cr_assert(is_valid || reading->shown == 0);
    reading_free(reading);
    return outcome;
}

static const char *
outcome(settle_str body)
{
    const char *whole = read_in(body, (struct way){0});

    cr_assert_str_eq(read_in(body, (struct way){.read_size = 1}), whole);
    return whole;
}

Test(framing, any_split_gives_the_answer_of_either_api)
{
    const settle_str bodies[] = {frames_of(ANSWER),
                                 frames_of(A_START A_TEXT(0, "abc") A_END("end_turn"))};

    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        for (size_t size = 1; size < bodies[i].size; size++)
            cr_assert_str_eq(read_in(bodies[i], (struct way){.first_size = size}), "end text(abc)");
}

Test(framing, deltas_take_the_fast_path)
{
    struct reading *reading = reading_new(SETTLE_DIALECT_BEDROCK, (struct way){0});
    settle_str body =
        frames_of(text_of(B_START "%s" B_CLOSE(0) B_END("end_turn"), repeated(B_TEXT(0, "a"), 20)));

    ASSERT_OK(reading_feed(reading, body, (struct way){0}));
    cr_assert_geq(reading->shape_deltas, 17);
    reading_free(reading);
}

Test(framing, a_cut_anywhere_before_the_stop_discards_the_answer)
{
    settle_str body = frames_of(ANSWER);

    for (size_t size = 1; size < body.size; size++)
        cr_assert(str_starts(str_of(read_in(str_prefix(body, size), (struct way){0})), "cut > "),
                  "at %zu", size);
    assert_has(outcome(str_prefix(body, body.size - 1)), "inside a frame");
}

Test(framing, a_cut_after_the_stop_loses_only_the_usage)
{
    settle_str body = frames_of(ANSWER B_USAGE(5));

    for (size_t size = frames_of(ANSWER).size; size < body.size; size++)
        cr_assert_str_eq(outcome(str_prefix(body, size)), "end text(abc)");
}

Test(framing, every_flipped_bit_is_found)
{
    struct buf body = framed(ANSWER);

    for (size_t bit = 8 * frames_of(B_START).size; bit < 8 * body.size; bit++) {
        const char *got;

        ((unsigned char *)body.data)[bit / 8] ^= 1U << bit % 8;
        got = read_in(buf_str(&body), (struct way){0});
        ((unsigned char *)body.data)[bit / 8] ^= 1U << bit % 8;
        cr_assert(str_starts(str_of(got), "malformed > ") && strstr(got, "CRC"), "%s", got);
    }
    buf_fini(&body);
}

Test(framing, sizes_are_judged_before_their_frame_arrives)
{
    static const struct {
        size_t frame, headers;
        const char *fault;
    } cases[] = {
        {15, 0, "malformed"},
        {100, 85, "malformed"},
        {1 << 20, EVENTSTREAM_MOST_HEADER_BYTES + 1, "too_large"},
        {EVENTSTREAM_MOST_PAYLOAD_BYTES + 17, 0, "too_large"},
        {EVENTSTREAM_MOST_PAYLOAD_BYTES + 16, 0, "cut"},
        {UINT32_MAX, 0, "too_large"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf body = framed(B_START);

        add_prelude(&body, cases[i].frame, cases[i].headers);
        cr_assert(str_starts(str_of(outcome(kept(&body))), cases[i].fault), "case %zu", i);
    }
}

static const char *
outcome_with_frame(struct buf *headers, const char *payload)
{
    struct buf body = framed(B_START B_TEXT(0, "a"));

    add_binary_frame(&body, kept(headers), str_of(json_of("%s", payload)));
    buf_add(&body, frames_of(B_CLOSE(0) B_END("end_turn")));
    return outcome(kept(&body));
}

static const char *
outcome_with_event(settle_str other_headers, const char *name, const char *payload)
{
    struct buf headers = {0};

    buf_add(&headers, other_headers);
    add_string_header(&headers, ":message-type", STR("event"));
    add_string_header(&headers, ":event-type", str_of(name));
    return outcome_with_frame(&headers, payload);
}

Test(framing, headers_of_every_type_and_unknown_events_are_passed_over)
{
    const settle_str all_types =
        STR("\1x\0\1x\1\1x\2x\1x\3xx\1x\4xxxx\1x\5xxxxxxxx\1x\6\0\1x\1x\7\0\0"
            "\1x\10xxxxxxxx\1x\11xxxxxxxxxxxxxxxx");
    const char *delta = "{" B_AT(0) ",'delta':{'text':'b'}}";

    cr_assert_str_eq(outcome_with_event(all_types, "contentBlockDelta", delta), "end text(ab)");
    cr_assert_str_eq(outcome_with_event(STR(""), "novelty", delta), "end text(a)");
    assert_has(outcome_with_event(STR("\1x\12"), "novelty", delta), "headers cannot be read");
    assert_has(outcome_with_event(STR("\1x\7\377\377"), "novelty", delta),
               "headers cannot be read");
}

Test(framing, a_chunk_is_read_however_its_json_is_spelt)
{
    /* In base64, a delta up to its text. The rest below has three question marks, and a slash. */
#define DELTA_START                                                                                \
    "eyJ0eXBlIjoiY29udGVudF9ibG9ja19kZWx0YSIsImluZGV4IjowLCJkZWx0YSI6eyJ0eXBlIjoidGV4dF9kZWx0YSIs" \
    "InRleHQiOiI"
    static const char *const chunks[][2] = {
        {"{'bytes':'" DELTA_START "/Pz8ifX0='}", "end text(a?\?\?)"},
        {"{'p':'ab', 'bytes': '" DELTA_START "\\/Pz8ifX0='}", "end text(a?\?\?)"},
        {"{'bytes':'" DELTA_START "\\/Pz8ifX0=','p':'ab'}", "end text(a?\?\?)"},
        {"{'bytes':'!!!!','p':'ab'}", "not base64"},
        {"{'bytes':'e30=','p':'a'b'}", "malformed"},
    };

    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        struct buf body = framed(A_START "data: "
                                         "{'type':'content_block_start','index':0,'content_block':{"
                                         "'type':'text','text':'a'}}\n\n");

        add_named_frame(&body, "event", STR("chunk"), str_of(json_of("%s", chunks[i][0])));
        buf_add(&body,
                frames_of("data: {'type':'content_block_stop','index':0}\n\n" A_END("end_turn")));
        assert_has(outcome(kept(&body)), chunks[i][1]);
    }
}

Test(framing, an_exception_is_classed_by_its_name_and_keeps_its_words)
{
    static const char *const cases[][3] = {
        {"throttlingException", "Too many tokens, please wait before trying again.", "rate_limit"},
        {"throttlingException", "Too many tokens per day, please wait before trying again.",
         "quota"},
        {"validationException", "No.", "bad_request"},
        {"validationException", "Input is too long for requested model.", "overflow"},
        {"modelStreamErrorException", "Model produced invalid sequence as part of ToolUse.",
         "invalid_call"},
        {"modelTimeoutException", "No.", "timeout"},
        {"serviceUnavailableException", "No.", "overloaded"},
        {"internalServerException", "No.", "server"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buf headers = {0};
        const char *got;

        add_string_header(&headers, ":exception-type", str_of(cases[i][0]));
        add_string_header(&headers, ":message-type", STR("exception"));
        got = outcome_with_frame(&headers, text_of("{'message':'%s'}", cases[i][1]));
        cr_assert(str_starts(str_of(got), cases[i][2]), "%s", got);
        assert_has(got, cases[i][1]);
    }
}

Test(framing, an_error_frame_has_its_words_in_its_headers)
{
    struct buf headers = {0};

    add_string_header(&headers, ":message-type", STR("error"));
    add_string_header(&headers, ":error-code", STR("ThrottlingException"));
    add_string_header(&headers, ":error-message", STR("Later."));
    cr_assert_str_eq(outcome_with_frame(&headers, ""), "rate_limit > backoff: Later.");
}

Test(framing, a_wait_may_be_asked_for_in_milliseconds)
{
    struct reading *reading =
        read_error(429, NAMES("x-amz-retry-after", "1500"), "{'message':'No.'}");

    cr_assert_eq(settle_stream_fault(reading->stream)->wait_ms, 1500);
    reading_free(reading);
}

Test(framing, a_status_is_classed_by_the_name_in_its_header)
{
    struct reading *reading = read_error(
        400, NAMES("x-amzn-ErrorType", "ServiceQuotaExceededException:http://aws.example/"),
        "{'message':'No.'}");

    cr_assert_eq(settle_stream_fault(reading->stream)->kind, SETTLE_FAULT_QUOTA);
    cr_assert_str_eq(settle_stream_fault(reading->stream)->code, "ServiceQuotaExceededException");
    reading_free(reading);
}
