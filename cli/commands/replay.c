#include "commands/command.h"
#include "recorded/file.h"
#include "report/blocks.h"
#include "report/describe.h"
#include "report/encode.h"
#include "shell/input.h"
#include "shell/print.h"
#include "shell/store.h"
#include "turn/limits.h"
#include "turn/metadata.h"

#include <inttypes.h>

enum { LARGEST_CHUNK = 1 << 30 };

struct replay {
    const struct arguments *arguments;
    struct store store; /* not open without --history */
    size_t chunk;       /* 0 for whatever has been read */
    bool is_json;
};

/* One response of a file. */
struct trace {
    const struct replay *replay;
    const struct recorded_file *file;
    struct played played;
    settle_stream *stream;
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
read_trace(struct trace *trace)
{
    trace->played = recording_play(trace->file->recording, trace->stream, NULL, NULL);
    return recorded_file_check(trace->file);
}

static const char *
plural(uint64_t count, const char *one, const char *several)
{
    return count == 1 ? one : several;
}

static void
describe_counts(const struct trace *trace)
{
    uint64_t ignored = trace->played.ignored_lines;

    if (ignored > 0) {
        describe_label(stdout, "ignored");
        printf("%" PRIu64 " %s no part of a frame\n", ignored,
               plural(ignored, "line that is", "lines that are"));
    }
    describe_label(stdout, "tokens");
    describe_usage(stdout, settle_stream_usage(trace->stream));
    putchar('\n');
}

static void
end_json_line(struct json *json, const struct trace *trace)
{
    json_number(json, "ignored_lines", (int64_t)trace->played.ignored_lines);
    json_number(json, "entry", (int64_t)trace->played.entry);
    json_text(json, "trace", trace->file->path);
    json_end_line(json);
}

static enum exit_code
report_committed(const struct trace *trace)
{
    const settle_message *answer = settle_stream_message(trace->stream);

    if (trace->replay->is_json) {
        struct json json = json_start_line(stdout);

        encode_committed(&json, answer);
        end_json_line(&json, trace);
    } else {
        recorded_file_name(stdout, trace->file, &trace->played);
        fputs(": committed", stdout);
        describe_origin(stdout, answer);
        putchar('\n');
        describe_blocks(stdout, answer);
        describe_counts(trace);
    }
    return EXIT_DONE;
}

static void
describe_discarded(struct trace *trace, const settle_fault *fault, const settle_decision *decision)
{
    const char *dialect = settle_dialect_name(settle_stream_dialect(trace->stream));

    recorded_file_name(stdout, trace->file, &trace->played);
    printf(": discarded (%s)\n", dialect ? dialect : "dialect unknown");
    describe_label(stdout, "fault");
    describe_fault(stdout, fault);
    putchar('\n');
    if (fault->kind != SETTLE_FAULT_CONFLICT && !trace->played.is_unreadable) {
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
    describe_counts(trace);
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
        end_json_line(&json, trace);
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
replay_trace(const struct replay *replay, const struct recorded_file *file)
{
    struct trace trace = {.replay = replay, .file = file, .stream = new_stream(replay->arguments)};
    enum exit_code code;

    if (!replay->is_json)
        settle_stream_on_event(trace.stream, on_event, &trace);
    if (replay->store.history)
        code = judge_and_commit(&trace);
    else
        code = read_trace(&trace) ? report(&trace) : EXIT_TROUBLE;
    fflush(stdout);
    blocks_release(&trace.blocks);
    settle_stream_free(trace.stream);
    return code;
}

static void
describe_totals(const struct recorded_file *file, size_t committed, size_t discarded)
{
    size_t skipped = recording_skipped(file->recording), count = committed + discarded;

    if (count + skipped < 2)
        return;
    print_format(stdout, "%s: %zu %s, %zu committed and %zu discarded", input_name(file->path),
                 count, plural(count, "response", "responses"), committed, discarded);
    if (skipped > 0)
        printf("; %zu other %s skipped", skipped, plural(skipped, "entry", "entries"));
    putchar('\n');
}

static enum exit_code
replay_file(const struct replay *replay, const char *path)
{
    struct recorded_file file;
    size_t counts[EXIT_TROUBLE + 1] = {0};

    counts[EXIT_TROUBLE] = !recorded_file_open(&file, path, replay->chunk);
    while (counts[EXIT_TROUBLE] == 0 && recording_has_more(file.recording))
        counts[replay_trace(replay, &file)]++;
    if (counts[EXIT_TROUBLE] == 0 && !replay->is_json)
        describe_totals(&file, counts[EXIT_DONE], counts[EXIT_DISCARDED]);
    recorded_file_close(&file);
    if (counts[EXIT_TROUBLE] > 0)
        return EXIT_TROUBLE;
    return counts[EXIT_DISCARDED] > 0 ? EXIT_DISCARDED : EXIT_DONE;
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

static enum exit_code
run(const struct arguments *arguments)
{
    struct replay replay = {
        .arguments = arguments,
        .chunk = (size_t)flag_number(arguments, "chunk", 0),
        .is_json = flag_given(arguments, "json") != NULL,
    };
    enum exit_code worst = EXIT_DONE;

    if (!check_flags(arguments))
        return EXIT_TROUBLE;
    if (flag_given(arguments, "history") &&
        !store_open(&replay.store, arguments, SETTLE_HISTORY_CREATE))
        return EXIT_TROUBLE;
    system_keep_freed_memory();
    for (size_t i = 0; i < arguments->operand_count; i++) {
        enum exit_code code = replay_file(&replay, arguments->operands[i]);

        worst = code > worst ? code : worst;
    }
    store_close(&replay.store);
    return worst;
}

static const struct flag flags[] = {
    {"json", "", FLAG_SWITCH, 0, "print one line of JSON for each response"},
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
    .details = "A TRACE is a file of responses: streams of frames, JSON messages, raw HTTP,\n"
               "what curl -i or curl -v prints, a HAR file, a VCR cassette, or JSON Lines of\n"
               "events. It may be in gzip, or pasted with a margin; - is standard input.",
    .groups = groups,
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
