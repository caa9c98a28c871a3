#include "recorded/recording.h"

#include "recorded/archive.h"
#include "recorded/curl_log.h"
#include "recorded/event_lines.h"
#include "recorded/form.h"
#include "recorded/row.h"
#include "shell/input.h"

#include <assert.h>
#include <stdlib.h>

struct recording {
    size_t chunk;
    struct source source;
    enum form_kind form;
    struct problem problem; /* of the whole file, until it has been given as a verdict */
    size_t ignored_lines;   /* before the first response, until that has been given */
    size_t entry_count, skipped_count;

    /* Its form says which of these it is read with. */
    struct row row;
    struct tree tree;
    struct archive archive;
    settle_str log;

    bool has_exchange;
    struct exchange exchange; /* the next model call */
    struct bytes saved;
};

static bool
read_exchange(struct recording *recording)
{
    exchange_release(&recording->exchange);
    if (recording->form == FORM_CURL_LOG)
        return curl_log_next(&recording->log, &recording->exchange);
    return archive_next(&recording->archive, &recording->exchange);
}

/* With curl people record one call on purpose, and its log lacks the request's body to go by. */
static bool
is_wanted(const struct recording *recording)
{
    const struct exchange *exchange = &recording->exchange;

    if (recording->form != FORM_CURL_LOG)
        return exchange->is_cut || exchange_is_model_call(exchange);
    return !(exchange->status / 100 == 3 && recording->log.size > 0) &&
           !str_is_any(exchange->method, WORD_LIST("CONNECT", "OPTIONS"));
}

static void
find_exchange(struct recording *recording)
{
    while ((recording->has_exchange = read_exchange(recording)) && !is_wanted(recording)) {
        recording->entry_count++;
        recording->skipped_count++;
    }
}

static void
open_exchanges(struct recording *recording)
{
    find_exchange(recording);
    if (recording->has_exchange)
        return;
    problem_note(&recording->problem, "none of its entries is a call of a model");
    recording->entry_count = 0; /* The verdict is about the whole file. */
}

static void
open_archive(struct recording *recording)
{
    struct tree *tree = &recording->tree;
    settle_str text = source_view(&recording->source);
    bool is_json = recording->form == FORM_JSON;
    bool is_read = is_json ? tree_read_json(tree, text) : tree_read_yaml(tree, text);

    if (is_json && !archive_is_in(tree)) {
        tree_release(tree);
        recording->form = FORM_RESPONSES;
        return;
    }
    source_replace(&recording->source, &(struct bytes){0});
    recording->problem = tree->problem;
    recording->archive = archive_open(tree, unpack_allowance(recording->source.file_size));
    if (is_read)
        open_exchanges(recording);
}

static struct form
unwrap(struct source *source)
{
    struct form form = form_of(source_view(source));
    struct bytes unquoted = {0};
    size_t margin_size = form.margin.size, margin_start;

    if (form.kind != FORM_PASTE)
        return form;
    margin_start = (size_t)(form.margin.data - source_view(source).data);
    if (!source_hold_all(source))
        return form;
    form_unquote(str_without_mark(source_view(source)),
                 str_slice(source_view(source), margin_start, margin_start + margin_size),
                 &unquoted);
    source_replace(source, &unquoted);
    form = form_of(source_view(source));
    if (form.kind == FORM_PASTE)
        return (struct form){.kind = FORM_OTHER, .cause = "it is a paste with uneven margins"};
    return form;
}

static void
open_form(struct recording *recording)
{
    struct source *source = &recording->source;
    struct form form = unwrap(source);
    struct bytes frames = {0};

    recording->form = form.kind;
    recording->ignored_lines = form.ignored_lines;
    source_pass(source, form.start);
    if (form.kind != FORM_RESPONSES && form.kind != FORM_OTHER)
        source_hold_all(source);
    if (source->problem.words || source->error) {
        recording->form = FORM_OTHER;
        recording->problem = source->problem;
        problem_note(&recording->problem, "it cannot be read");
    } else if (form.kind == FORM_EVENT_LINES) {
        event_lines_to_frames(source_view(source), &frames);
        source_replace(source, &frames);
        recording->form = FORM_RESPONSES;
    } else if (form.kind == FORM_JSON || form.kind == FORM_CASSETTE) {
        open_archive(recording);
    } else if (form.kind == FORM_CURL_LOG) {
        recording->log = source_view(source);
        open_exchanges(recording);
    } else if (form.cause) {
        problem_note(&recording->problem, form.cause);
    }
}

struct recording *
recording_open(FILE *file, size_t chunk)
{
    struct recording *recording = must_have(calloc(1, sizeof *recording));

    recording->chunk = chunk > 0 ? chunk : SIZE_MAX;
    source_open(&recording->source, file, chunk > INPUT_READ_SIZE ? chunk : INPUT_READ_SIZE);
    recording->row.source = &recording->source;
    open_form(recording);
    return recording;
}

void
recording_close(struct recording *recording)
{
    source_close(&recording->source);
    tree_release(&recording->tree);
    exchange_release(&recording->exchange);
    bytes_release(&recording->saved);
    free(recording);
}

bool
recording_has_more(const struct recording *recording)
{
    if (recording->problem.words)
        return true;
    return recording->form == FORM_RESPONSES ? row_has_more(&recording->row)
                                             : recording->has_exchange;
}

/* Returns false if the stream had a verdict of its own by then, which stands. */
static bool
give_up(settle_stream *stream, const struct problem *problem)
{
    settle_fault_kind kind = problem->is_limit ? SETTLE_FAULT_TOO_LARGE : SETTLE_FAULT_WRONG_FORMAT;
    char line[sizeof " on line 18446744073709551615"] = "", words[400];

    if (problem->line > 0)
        snprintf(line, sizeof line, " on line %zu", problem->line);
    snprintf(words, sizeof words, "%s%s%s%s", problem->words, line, problem->detail ? ": " : "",
             problem->detail ? problem->detail : "");
    settle_stream_abort(stream, kind, words);
    return settle_stream_fault(stream) && settle_stream_fault(stream)->kind == kind;
}

/* A body that is no answer can still be served, to see what a client makes of it. */
static bool
play_problem(struct recording *recording, struct player *player)
{
    bool is_body = recording->form == FORM_OTHER_BODY;

    if (is_body)
        player_copy(player, source_view(&recording->source));
    give_up(player->stream, &recording->problem);
    recording->problem = (struct problem){0};
    return is_body;
}

static bool
play_exchange(struct recording *recording, struct player *player)
{
    struct exchange *exchange = &recording->exchange;

    exchange_save(exchange, &recording->saved);
    if (exchange->problem.words)
        return !give_up(player->stream, &exchange->problem);
    player_feed(player, bytes_str(&recording->saved));
    return true;
}

static bool
play_row(struct recording *recording, struct player *player)
{
    const struct problem *problem = &recording->source.problem;
    const settle_fault *fault;

    row_play(&recording->row, player);
    if (problem->words && !row_has_more(&recording->row)) {
        if (give_up(player->stream, problem))
            return false;
        recording->problem = *problem;
    }
    fault = settle_stream_fault(player->stream);
    return !fault || fault->kind != SETTLE_FAULT_WRONG_FORMAT || fault->status > 0 ||
           settle_stream_dialect(player->stream) != SETTLE_DIALECT_AUTO;
}

struct played
recording_play(struct recording *recording, settle_stream *stream, recording_copy_fn *copy,
               void *user)
{
    struct player player = {
        .stream = stream, .chunk = recording->chunk, .copy = copy, .user = user};
    struct played played = {.entry = ++recording->entry_count};

    assert(recording_has_more(recording));
    must_succeed(settle_capture_new(&player.capture, SETTLE_CAPTURE_SAVED, stream));
    if (recording->problem.words) {
        played.is_unreadable = !play_problem(recording, &player);
    } else if (recording->form == FORM_RESPONSES) {
        played.is_unreadable = !play_row(recording, &player);
    } else {
        played.is_unreadable = !play_exchange(recording, &player);
        find_exchange(recording);
    }
    if (settle_capture_finish(player.capture) == SETTLE_ERR_NOMEM)
        must_succeed(SETTLE_ERR_NOMEM);
    played.ignored_lines = recording->ignored_lines + settle_capture_ignored_lines(player.capture);
    played.is_alone = recording->entry_count == 1 && !recording_has_more(recording);
    recording->ignored_lines = 0;
    settle_capture_free(player.capture);
    return played;
}

size_t
recording_skipped(const struct recording *recording)
{
    return recording->skipped_count;
}

int
recording_error(const struct recording *recording)
{
    return recording->source.error;
}
