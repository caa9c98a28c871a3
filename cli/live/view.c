#include "live/view.h"

#include "report/describe.h"
#include "shell/clock.h"
#include "shell/print.h"

#include <inttypes.h>

enum { PREVIEW_MEMBERS = 3, PREVIEW_VALUE_SIZE = 24, QUOTED_START_SIZE = 40 };

void
view_init(struct view *view, bool shows_answer)
{
    *view = (struct view){.shows_answer = shows_answer};
    screen_init(&view->screen, shows_answer ? stdout : stderr);
}

/* Writes the note on lines of its own, and closes it. */
static void
show_note(struct view *view, struct text *note)
{
    screen_end_line(&view->screen);
    screen_write(&view->screen, text_str(note), SHADE_DIM);
    screen_end_line(&view->screen);
    text_close(note);
}

static void
describe_preview(FILE *out, const settle_preview *preview)
{
    for (size_t i = 0; i < preview->member_count && i < PREVIEW_MEMBERS; i++) {
        const settle_preview_member *member = &preview->members[i];

        fputs("  ", out);
        print_inline(out, str_start(member->name, PREVIEW_VALUE_SIZE));
        fputs(": ", out);
        print_inline(out, str_start(member->text, PREVIEW_VALUE_SIZE));
        fputs(member->text.size > PREVIEW_VALUE_SIZE ? "..." : "", out);
    }
    if (preview->in_string) {
        fputs("  ", out);
        print_inline(out, str_end(str_slice(preview->pointer, preview->pointer.size > 0,
                                            preview->pointer.size),
                                  PREVIEW_VALUE_SIZE));
        fputs(preview->text.size > PREVIEW_VALUE_SIZE ? ": ..." : ": ", out);
        print_inline(out, str_end(preview->text, PREVIEW_VALUE_SIZE));
    }
}

/* A call stays on the status line: it is printed for good only once it can be run. */
static void
show_progress(struct view *view, const settle_event *event)
{
    const settle_preview *preview;
    struct text line;

    blocks_describe(&view->blocks, text_open(&line), event);
    if (settle_event_preview(event, &preview) == SETTLE_OK)
        describe_preview(line.file, preview);
    screen_set_status(&view->screen, text_str(&line));
    text_close(&line);
}

static void
take_back(struct view *view, const settle_event *event)
{
    struct text remark;
    FILE *out = text_open(&remark);

    if (prose_erase(&view->prose, &view->screen, event->block)) {
        fprintf(out, "(%zu bytes)", event->text.size);
    } else {
        fputs("(all above from \"", out);
        print_inline(out, str_start(event->text, QUOTED_START_SIZE));
        fputs("\")", out);
    }
    blocks_retract(&view->blocks, event, text_str(&remark));
    text_close(&remark);
}

static void
show_retractions(struct view *view)
{
    struct text note;

    fputs("settle: took back ", text_open(&note));
    blocks_list_retracted(&view->blocks, note.file, ", ");
    show_note(view, &note);
}

static void
show_block_event(struct view *view, const settle_event *event)
{
    bool is_prose =
        event->block_kind == SETTLE_BLOCK_TEXT || event->block_kind == SETTLE_BLOCK_THINKING;

    if (event->kind == SETTLE_EVENT_BLOCK_START)
        blocks_start(&view->blocks, event);
    if (event->kind == SETTLE_EVENT_RETRACT)
        take_back(view, event);
    else if (!is_prose)
        show_progress(view, event);
    else if (event->kind == SETTLE_EVENT_DELTA)
        prose_add(&view->prose, &view->screen, event);
}

static void
show_decision(struct view *view, const settle_attempt *attempt)
{
    const settle_decision *decision = attempt->decision;
    struct text note;

    view->last_decision = decision->kind;
    /* A failure gets its own report, and the pieces of an answer are to read as one. */
    if (!attempt->fault || decision->kind == SETTLE_DECISION_FAIL ||
        (decision->kind == SETTLE_DECISION_CONTINUE && view->shows_answer))
        return;
    fprintf(text_open(&note), "settle: attempt %d: ", attempt->number);
    describe_fault(note.file, attempt->fault);
    fputs("\nsettle: ", note.file);
    describe_decision(note.file, decision);
    show_note(view, &note);
    view->last_fault = attempt->fault->kind;
    view->wait_ends_ms = decision->wait_ms > 0 ? clock_ms() + decision->wait_ms : 0;
}

static void
show_request(struct view *view, const settle_attempt *attempt)
{
    struct text note;

    screen_clear_status(&view->screen);
    if (view->last_decision == SETTLE_DECISION_FALLBACK) {
        print_format(text_open(&note), "settle: asking %s", attempt->model);
        show_note(view, &note);
    }
    view->last_decision = SETTLE_DECISION_COMMIT;
    if (attempt->is_summary)
        screen_set_status(&view->screen, str_from("summarising older turns"));
}

void
view_show(struct view *view, const settle_event *event)
{
    view->wait_ends_ms = 0;
    if (view->blocks.retracted_count > 0 && event->kind != SETTLE_EVENT_RETRACT)
        show_retractions(view);
    if (event->kind == SETTLE_EVENT_REQUEST)
        show_request(view, event->attempt);
    else if (event->kind == SETTLE_EVENT_DECISION)
        show_decision(view, event->attempt);
    else if (event->kind == SETTLE_EVENT_LOSS || event->kind == SETTLE_EVENT_COMMIT ||
             event->kind == SETTLE_EVENT_FAIL)
        screen_end_line(&view->screen);
    else if (view->shows_answer)
        show_block_event(view, event);
}

int64_t
view_tick(struct view *view)
{
    int64_t seconds = (view->wait_ends_ms - clock_ms() + 999) / 1000;
    struct text line;

    if (view->wait_ends_ms == 0 || seconds <= 0)
        return NEVER;
    fprintf(text_open(&line), "%s: trying again in %" PRId64 " s",
            settle_fault_kind_name(view->last_fault), seconds);
    screen_set_status(&view->screen, text_str(&line));
    text_close(&line);
    return view->wait_ends_ms - (seconds - 1) * 1000;
}

void
view_release(struct view *view)
{
    screen_end_line(&view->screen);
    blocks_release(&view->blocks);
    prose_release(&view->prose);
}
