#include "report/describe.h"

#include "shell/print.h"

#include <inttypes.h>
#include <time.h>

enum { EXCERPT_EDGE = 100 };

void
describe_label(FILE *out, const char *label)
{
    fprintf(out, "  %-9s ", label);
}

/* Starts an item of a list in parentheses, whose closer the caller writes at the end. */
static void
start_detail(FILE *out, const char **closer)
{
    fputs(**closer ? ", " : " (", out);
    *closer = ")";
}

void
describe_fault(FILE *out, const settle_fault *fault)
{
    const char *closer = "";

    print_format(out, "%s: %s", settle_fault_kind_name(fault->kind), fault->message);
    if (*fault->code) {
        start_detail(out, &closer);
        print_inline(out, str_from(fault->code));
    }
    if (fault->status != 0) {
        start_detail(out, &closer);
        fprintf(out, "HTTP %d", fault->status);
    }
    if (*fault->request_id) {
        start_detail(out, &closer);
        print_format(out, "request %s", fault->request_id);
    }
    fputs(closer, out);
}

static void
describe_seconds(FILE *out, int64_t ms)
{
    fprintf(out, "%.*f s", ms < 100 ? 3 : 1, (double)ms / 1000);
}

void
describe_decision(FILE *out, const settle_decision *decision)
{
    fputs(settle_decision_kind_name(decision->kind), out);
    if (decision->wait_ms > 0) {
        fputs(" for ", out);
        describe_seconds(out, decision->wait_ms);
    }
    if (*decision->reason)
        print_format(out, ": %s", decision->reason);
}

static void
describe_count(FILE *out, int64_t count, const char *name)
{
    if (count == SETTLE_UNREPORTED)
        fprintf(out, "%s not reported", name);
    else
        fprintf(out, "%" PRId64 " %s", count, name);
}

static void
describe_part(FILE *out, int64_t count, const char *name)
{
    if (count > 0)
        fprintf(out, " (%" PRId64 " %s)", count, name);
}

static bool
is_reported(const settle_usage *usage)
{
    return usage->input != SETTLE_UNREPORTED || usage->output != SETTLE_UNREPORTED;
}

void
describe_usage(FILE *out, const settle_usage *usage)
{
    if (!is_reported(usage)) {
        fputs("none reported", out);
        return;
    }
    describe_count(out, usage->input, "input");
    describe_part(out, usage->cache_read, "from the cache");
    describe_part(out, usage->cache_write, "to the cache");
    fputs(", ", out);
    describe_count(out, usage->output, "output");
    describe_part(out, usage->thinking, "thinking");
}

void
describe_place(FILE *out, const settle_message *message)
{
    settle_role role = settle_message_role(message);

    fprintf(out, "turn %" PRId64 ": %s", settle_message_turn(message),
            settle_message_is_note(message) ? "note" : settle_role_name(role));
    if (settle_message_is_corrected(message))
        fputs(role == SETTLE_ROLE_ASSISTANT ? ", corrected" : ", asking for a correction", out);
}

void
describe_origin(FILE *out, const settle_message *answer)
{
    const char *dialect = settle_dialect_name(settle_message_dialect(answer));
    const char *stop = settle_stop_name(settle_message_stop(answer));
    const char *closer = "";

    if (dialect) {
        start_detail(out, &closer);
        fputs(dialect, out);
    }
    if (*settle_message_model(answer)) {
        start_detail(out, &closer);
        print_inline(out, str_from(settle_message_model(answer)));
    }
    if (stop) {
        start_detail(out, &closer);
        fprintf(out, "stop %s", stop);
    }
    fputs(closer, out);
}

void
describe_time(FILE *out, int64_t unix_ms)
{
    time_t seconds = (time_t)(unix_ms / 1000);
    struct tm local;
    char text[32];

    if (system_local_time(seconds, &local) &&
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &local) > 0)
        fputs(text, out);
}

void
describe_excerpt(FILE *out, settle_str text)
{
    bool is_long = text.size > (size_t)3 * EXCERPT_EDGE;

    fputc('"', out);
    print_inline(out, is_long ? str_start(text, EXCERPT_EDGE) : text);
    if (is_long) {
        fputs("\" ... \"", out);
        print_inline(out, str_end(text, EXCERPT_EDGE));
    }
    fputc('"', out);
    if (is_long)
        fprintf(out, " (%zu bytes)", text.size);
}

static void
describe_call(FILE *out, const settle_block *call)
{
    print_format(out, "%s %s ", settle_block_id(call), settle_block_name(call));
    print_text(out, settle_block_text(call), LABEL_INDENT);
}

static void
describe_results_media(FILE *out, const settle_block *result)
{
    for (size_t i = 0; i < settle_block_media_count(result); i++) {
        const settle_media *media = settle_block_media(result, i);

        fputc('\n', out);
        describe_label(out, "with");
        if (media->url || media->file_id)
            describe_excerpt(out, str_from(media->url ? media->url : media->file_id));
        else
            print_format(out, "%s, %zu bytes", media->type ? media->type : "media",
                         media->bytes.size);
    }
}

static void
describe_block(FILE *out, const settle_block *block)
{
    const char *name = settle_block_name(block);
    settle_str text = settle_block_text(block);

    switch (settle_block_kind_of(block)) {
    case SETTLE_BLOCK_TEXT:
        print_text(out, text, LABEL_INDENT);
        break;
    case SETTLE_BLOCK_THINKING:
        print_text(out, text.size > 0 ? text : str_from("(not readable)"), LABEL_INDENT);
        break;
    case SETTLE_BLOCK_CALL:
        describe_call(out, block);
        break;
    case SETTLE_BLOCK_RESULT:
        print_format(out, "%s%s: ", settle_block_id(block),
                     settle_block_is_error(block) ? " failed" : "");
        print_text(out, text, LABEL_INDENT);
        describe_results_media(out, block);
        break;
    case SETTLE_BLOCK_IMAGE:
    case SETTLE_BLOCK_DOCUMENT:
        if (*name)
            print_format(out, "%s, %zu bytes as base64", name, text.size);
        else
            describe_excerpt(out, text);
        break;
    case SETTLE_BLOCK_TOOL:
    case SETTLE_BLOCK_OTHER:
        print_format(out, "%s ", name);
        describe_excerpt(out, text);
        break;
    }
}

void
describe_blocks(FILE *out, const settle_message *message)
{
    for (size_t i = 0; i < settle_message_block_count(message); i++) {
        const settle_block *block = settle_message_block(message, i);

        describe_label(out, settle_block_kind_name(settle_block_kind_of(block)));
        describe_block(out, block);
        fputc('\n', out);
    }
}

void
describe_metadata(FILE *out, settle_str metadata)
{
    if (metadata.size == 0)
        return;
    describe_label(out, "metadata");
    print_inline(out, metadata);
    fputc('\n', out);
}

static void
describe_duration(FILE *out, const settle_attempt *attempt)
{
    describe_label(out, "took");
    describe_seconds(out, attempt->duration_ms);
    if (attempt->first_content_ms != SETTLE_UNREPORTED) {
        fputs(", with content after ", out);
        describe_seconds(out, attempt->first_content_ms);
    }
    fputc('\n', out);
}

static void
describe_attempt_heading(FILE *out, const settle_attempt *attempt)
{
    const char *dialect = settle_dialect_name(attempt->dialect);

    fprintf(out, "attempt %d%s: %s", attempt->number, attempt->is_summary ? ", for a summary" : "",
            attempt->is_kept ? "kept" : "discarded");
    if (*attempt->model || dialect)
        print_format(out, " (%s)", *attempt->model ? attempt->model : dialect);
    if (attempt->time_ms != 0) {
        fputs(", ", out);
        describe_time(out, attempt->time_ms);
    }
    fputc('\n', out);
}

void
describe_loss(FILE *out, const settle_loss *loss)
{
    print_format(out, "%s: %s", settle_loss_kind_name(loss->kind), loss->message);
    fputc('\n', out);
}

void
describe_attempt(FILE *out, const settle_attempt *attempt)
{
    describe_attempt_heading(out, attempt);
    if (attempt->prompt.size > 0) {
        describe_label(out, "prompt");
        describe_excerpt(out, attempt->prompt);
        fputc('\n', out);
    }
    if (attempt->fault) {
        describe_label(out, "fault");
        describe_fault(out, attempt->fault);
        fputc('\n', out);
    } else if (*attempt->request_id) {
        describe_label(out, "request");
        print_inline(out, str_from(attempt->request_id));
        fputc('\n', out);
    }
    if (attempt->fault && attempt->decision) {
        describe_label(out, "decision");
        describe_decision(out, attempt->decision);
        fputc('\n', out);
    }
    for (size_t i = 0; i < attempt->loss_count; i++) {
        describe_label(out, "loss");
        describe_loss(out, &attempt->losses[i]);
    }
    if (attempt->duration_ms != SETTLE_UNREPORTED)
        describe_duration(out, attempt);
    if (is_reported(&attempt->usage)) {
        describe_label(out, "tokens");
        describe_usage(out, &attempt->usage);
        fputc('\n', out);
    }
}
