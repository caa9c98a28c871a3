/* The command with binary frames: served, cut, recorded and replayed. */
#include "cli/command.h"
#include "clouds/events.h"
#include "oracle/binary.h"
#include "unit/frames.h"

#define SEND_TO_BEDROCK(url)                                                                 \
    "send", "--history", "h", "--backoff-base", "0.001", "--url", url, "--cloud", "bedrock", \
        "--region", "eu-north-1", "--model", NOVA_ID

static const char *
trace_of(const char *events)
{
    struct buf frames = {0};
    const char *path;

    add_events_as_frames(&frames, str_of(json_of("%s", events)));
    path = scratch_file("trace", buf_str(&frames));
    buf_fini(&frames);
    return path;
}

Test(serving, cuts_between_and_inside_frames)
{
    const char *trace = trace_of(B_SAYS("Hello."));
    const char *url = SERVE(text_of("cut:3e:%s", trace), text_of("cut:200:%s", trace),
                            text_of("cut:4e:%s", trace));
    const char *turn = SETTLE(0, SEND_TO_BEDROCK(url), "--json", "Hi").out;

    /* The fourth frame is the stop. */
    cr_assert_eq(count_of(turn, "\"kind\":\"cut\""), 2);
    assert_has(log_json(), "Hello.");
}

Test(serving, a_recording_has_no_key_and_still_replays)
{
    const char *url = SERVE(trace_of(B_SAYS("It is dummy-key-12345.")));
    const char *recording;

    expect(0, run((struct launch){.words = WORDS(SEND_TO_BEDROCK(url), "--record", "r", "Hi"),
                                  .variable = "SETTLE_API_KEY=dummy-key-12345"}));
    recording = scratch_path("r/000001.http");
    cr_assert_null(str_find(read_file(recording), STR("dummy-key")));
    assert_has(SETTLE(0, "replay", recording).out, "It is ***************.");
}

Test(serving, a_key_is_masked_inside_a_chunks_base64_too)
{
    const char *url =
        SERVE(trace_of(A_START A_TEXT(0, "It is dummy-key-12345.") A_END("end_turn")));

    expect(0, run((struct launch){
                  .words = WORDS(SEND_TO(url), "--cloud", "bedrock", "--record", "r", "Hi"),
                  .variable = "SETTLE_API_KEY=dummy-key-12345"}));
    assert_has(SETTLE(0, "replay", "r/000001.http").out, "It is ***************.");
}

Test(serving, a_fallback_at_the_same_cloud_shares_its_headers)
{
    const char *url = SERVE("status:404", trace_of(B_SAYS("Hello.")));
    struct launch launch = {WORDS("send", "--history", "h", "--cloud", "bedrock", "--model",
                                  NOVA_ID, "--header", "Authorization: Bearer dummy-key",
                                  "--fallback-model", "other", "Hi"),
                            .variable = text_of("AWS_ENDPOINT_URL_BEDROCK_RUNTIME=%s", url)};

    assert_has(expect(0, run(launch)).out, "Hello.");
}

Test(serving, an_unknown_cloud_and_a_missing_region_are_errors_of_usage)
{
    assert_has(SETTLE(2, "export", "--cloud", "nimbus", "--model", "m", "Hi").err, "nimbus");
    assert_has(SETTLE(2, "send", "--history", "h", "--cloud", "vertex", "--url",
                      SERVE("status:500"), "--model", "m", "Hi")
                   .err,
               "no region");
}
