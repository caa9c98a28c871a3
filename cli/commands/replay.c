#include "commands/command.h"
#include "report/blocks.h"
#include "report/describe.h"
#include "report/encode.h"
#include "shell/input.h"
#include "shell/print.h"
#include "shell/store.h"
#include "turn/limits.h"
#include "turn/metadata.h"

#include <inttypes.h>
#include <malloc.h>

enum { LARGEST_CHUNK = 1 << 30 };

struct replay {
    const struct arguments *arguments;
    struct store store; /* not open without --history */
    size_t chunk;
    bool is_json;
};

struct trace {
    const struct replay *replay;
    const char *path;
    settle_stream *stream;
    settle_capture *capture;
    struct blocks blocks;
};

/* Returns NULL if a limit is out of range. */
static settle_stream *
new_stream(const struct arguments *arguments)
{
    settle_dialect dialect = (settle_dialect)flag_number(arguments, "dialect", SETTLE_DIALECT_AUTO);
    settle_stream *stream;

    must_succeed(settle_stream_new(&stream, dialect));
    settle_stream_set_max_tokens(stream, flag_number(arguments, "max-tokens", 0));
    for (const struct given *limit = NULL; flag_next(arguments, &limit_flags, &limit);) {
        if (settle_stream_set_limit(stream, (settle_limit)limit->flag->key, limit->number) !=
            SETTLE_OK) {
            complain("--%s %s is out of range", limit->flag->name, limit->text);
            settle_stream_free(stream);
            return NULL;
        }
    }
    return stream;
}

static void
note_dropped(struct trace *trace, const settle_event *event)
{
    struct text excerpt;

    describe_excerpt(text_open(&excerpt), event->text);
    blocks_retract(&trace->blocks, event, text_str(&excerpt));
    text_close(&excerpt);
}

static void
on_event(const settle_event *event, void *user)
{
    struct trace *trace = user;

    if (event->kind == SETTLE_EVENT_BLOCK_START)
        blocks_start(&trace->blocks, event);
    else if (event->kind == SETTLE_EVENT_RETRACT)
        note_dropped(trace, event);
}

static bool
feed(settle_str piece, void *user)
{
    const struct trace *trace = user;
    size_t chunk = trace->replay->chunk;

    for (size_t at = 0; at < piece.size; at += chunk) {
        size_t size = piece.size - at < chunk ? piece.size - at : chunk;

        if (settle_capture_feed(trace->capture, piece.data + at, size) != SETTLE_OK)
            return false;
    }
    return true;
}

static bool
read_trace(struct trace *trace)
{
    size_t chunk = trace->replay->chunk;
    size_t whole_chunks = chunk < INPUT_READ_SIZE ? INPUT_READ_SIZE / chunk * chunk : chunk;
    settle_status status;

    if (!input_stream(trace->path, whole_chunks, feed, trace))
        return false;
    status = settle_capture_finish(trace->capture);
    if (status != SETTLE_ERR_FAULT)
        must_succeed(status);
    return true;
}

static void
describe_tokens(const struct trace *trace)
{
    describe_label(stdout, "tokens");
    describe_usage(stdout, settle_stream_usage(trace->stream));
    putchar('\n');
}

static enum exit_code
report_committed(const struct trace *trace)
{
    const settle_message *answer = settle_stream_message(trace->stream);

    if (trace->replay->is_json) {
        struct json json = json_start_line(stdout);

        encode_committed(&json, answer);
        json_text(&json, "trace", trace->path);
        json_end_line(&json);
    } else {
        print_format(stdout, "%s: committed", input_name(trace->path));
        describe_origin(stdout, answer);
        putchar('\n');
        describe_blocks(stdout, answer);
        describe_tokens(trace);
    }
    return EXIT_DONE;
}

static void
describe_discarded(struct trace *trace, const settle_fault *fault, const settle_decision *decision)
{
    const char *dialect = settle_dialect_name(settle_stream_dialect(trace->stream));

    print_format(stdout, "%s: discarded (%s)", input_name(trace->path),
                 dialect ? dialect : "dialect unknown");
    putchar('\n');
    describe_label(stdout, "fault");
    describe_fault(stdout, fault);
    putchar('\n');
    if (fault->kind != SETTLE_FAULT_CONFLICT) {
        describe_label(stdout, "where");
        printf("byte %" PRIu64 " of the body, ", fault->offset);
        if (fault->event > 0)
            printf("frame %" PRIu64 "\n", fault->event);
        else
            puts("before any frame");
    }
    if (trace->blocks.retracted_count > 0) {
        describe_label(stdout, "dropped");
        blocks_list_retracted(&trace->blocks, stdout, "\n" LABEL_INDENT);
        putchar('\n');
    }
    describe_tokens(trace);
    describe_label(stdout, "next");
    describe_decision(stdout, decision);
    putchar('\n');
}

static enum exit_code
report_discarded(struct trace *trace, const settle_fault *fault, const settle_decision *decision)
{
    if (trace->replay->is_json) {
        struct json json = json_start_line(stdout);

        encode_discarded(&json, settle_stream_dialect(trace->stream),
                         settle_stream_usage(trace->stream), fault, decision);
        json_text(&json, "trace", trace->path);
        json_end_line(&json);
    } else {
        describe_discarded(trace, fault, decision);
    }
    return EXIT_DISCARDED;
}

static enum exit_code
report(struct trace *trace)
{
    const settle_fault *fault = settle_stream_fault(trace->stream);

    return fault ? report_discarded(trace, fault, settle_stream_decision(trace->stream))
                 : report_committed(trace);
}

static enum exit_code
report_conflict(struct trace *trace)
{
    const settle_fault fault = {
        .kind = SETTLE_FAULT_CONFLICT,
        .message = settle_history_error(trace->replay->store.history),
        .code = "",
        .request_id = "",
    };
    const settle_decision decision = {SETTLE_DECISION_FAIL, 0, "another writer committed first"};

    return report_discarded(trace, &fault, &decision);
}

static enum exit_code
judge_and_commit(struct trace *trace)
{
    const struct store *store = &trace->replay->store;
    const char *prompt = flag_text(trace->replay->arguments, "prompt", "");
    settle_metadata metadata = metadata_from_flags(trace->replay->arguments);
    settle_head head;
    settle_status status = settle_history_head(store->history, store->conversation, &head);

    if (!store_check(store, status) || !read_trace(trace))
        return EXIT_TROUBLE;
    status = settle_history_commit_with_metadata(store->history, store->conversation, head, prompt,
                                                 strlen(prompt), trace->stream, &metadata);
    if (status == SETTLE_ERR_CONFLICT)
        return report_conflict(trace);
    return status == SETTLE_ERR_FAULT || store_check(store, status) ? report(trace) : EXIT_TROUBLE;
}

static enum exit_code
replay_trace(const struct replay *replay, const char *path)
{
    struct trace trace = {.replay = replay, .path = path, .stream = new_stream(replay->arguments)};
    enum exit_code code;

    must_succeed(settle_capture_new(&trace.capture, SETTLE_CAPTURE_SAVED, trace.stream));
    if (!replay->is_json)
        settle_stream_on_event(trace.stream, on_event, &trace);
    if (replay->store.history)
        code = judge_and_commit(&trace);
    else
        code = read_trace(&trace) ? report(&trace) : EXIT_TROUBLE;
    fflush(stdout);
    blocks_release(&trace.blocks);
    settle_capture_free(trace.capture);
    settle_stream_free(trace.stream);
    return code;
}

static bool
check_flags(const struct arguments *arguments)
{
    bool has_history = flag_given(arguments, "history") != NULL;
    settle_stream *stream;

    if (has_history && !flag_given(arguments, "prompt"))
        return complain("--history needs --prompt, the user's side of the turn");
    if (!has_history && (flag_given(arguments, "prompt") || flag_given(arguments, "conversation")))
        return complain("--prompt and --conversation need --history");
    if (!has_history && flag_first(arguments, &metadata_flags))
        return complain("metadata needs --history, to be stored in");
    if (flag_number(arguments, "chunk", 0) > LARGEST_CHUNK)
        return complain("--chunk is at most 1G");
    stream = new_stream(arguments);
    if (!stream)
        return false;
    settle_stream_free(stream);
    return true;
}

/* Left to itself, glibc returns each trace's memory to the kernel, and faults it in for the next.
 */
static void
reuse_memory(void)
{
#ifdef __GLIBC__
    enum { KEPT_BYTES = 32 << 20 };

    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
#endif
}

static enum exit_code
run(const struct arguments *arguments)
{
    struct replay replay = {
        .arguments = arguments,
        .chunk = (size_t)flag_number(arguments, "chunk", INPUT_READ_SIZE),
        .is_json = flag_given(arguments, "json") != NULL,
    };
    enum exit_code worst = EXIT_DONE;

    if (!check_flags(arguments))
        return EXIT_TROUBLE;
    if (flag_given(arguments, "history") &&
        !store_open(&replay.store, arguments, SETTLE_HISTORY_CREATE))
        return EXIT_TROUBLE;
    reuse_memory();
    for (size_t i = 0; i < arguments->operand_count; i++) {
        enum exit_code code = replay_trace(&replay, arguments->operands[i]);

        worst = code > worst ? code : worst;
    }
    store_close(&replay.store);
    return worst;
}

static const struct flag flags[] = {
    {"json", "", FLAG_SWITCH, 0, "print one line of JSON for each trace"},
    {"dialect", "DIALECT", FLAG_DIALECT, 0, "the traces' dialect (detected)"},
    {"prompt", "TEXT", FLAG_TEXT, 0, "the user's side of each turn, for --history"},
    {"max-tokens", "N", FLAG_COUNT, 0, "the token limit that the requests had"},
    {"chunk", "SIZE", FLAG_BYTES, 0, "feed the parser this many bytes at a time"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, &history_flags, &metadata_flags,
                                                  &limit_flags, NULL};

const struct command replay_command = {
    .name = "replay",
    .synopsis = "[--history FILE --prompt TEXT] [OPTION]... TRACE...",
    .summary = "Judge recorded responses, and commit those that are valid.",
    .details = "A TRACE is a stream of frames, a JSON message, a raw HTTP response or what\n"
               "curl -i saves; - is standard input.",
    .groups = groups,
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
