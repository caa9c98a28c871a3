#include "classify/figures.h"

#include <assert.h>

/* Less room than this, and than a quarter of the window, is not worth answering in. */
enum { USEFUL_OUTPUT_TOKENS = 4096 };

static int64_t
take_grouped_number(settle_str *text)
{
    int64_t number = str_take_number(text);

    while (number >= 0 && text->size >= 4 && text->data[0] == ',' && is_digit(text->data[1])) {
        *text = str_after(*text, 1);
        number = number * 1000 + str_take_number(text);
        number = MIN(number, NUMBER_MAX);
    }
    return number;
}

/* Returns whether the number is one that the mark stands for. */
static bool
take_figure(struct figures *figures, char mark, int64_t number)
{
    switch (mark) {
    case 'w':
        figures->window = number;
        break;
    case 'r':
        figures->tier = number;
        break;
    case 't':
        figures->total = number;
        break;
    case 'i':
        figures->input = number;
        break;
    case 'l':
        figures->least_input = number;
        break;
    case 'o':
        figures->output = number;
        break;
    case 'h':
        figures->highest_limit = number;
        break;
    case 'x':
        figures->highest_limit = MAX(number - 1, 0);
        break;
    default:
        assert(mark == 'n' || mark == 'z');
    }
    return mark != 'z' || number == 0;
}

/* Matches a piece of a pattern, which has no gap, at the start of `text`, and takes that off. */
static bool
take_piece(settle_str *text, settle_str piece, struct figures *figures)
{
    for (size_t i = 0; i < piece.size; i++) {
        if (piece.data[i] == '#') {
            int64_t number = take_grouped_number(text);

            if (number < 0 || !take_figure(figures, piece.data[++i], number))
                return false;
        } else if (text->size > 0 && text->data[0] == piece.data[i]) {
            *text = str_after(*text, 1);
        } else {
            return false;
        }
    }
    return true;
}

bool
pattern_occurs(const char *pattern, settle_str text, struct figures *figures)
{
    struct figures read = *figures;

    while (*pattern) {
        settle_str piece = {pattern, strcspn(pattern, "*")}, rest;
        settle_str lead = {pattern, strcspn(pattern, "*#")};
        const char *start = str_find(text, lead);

        assert(lead.size > 0);
        if (!start)
            return false;
        rest = str_after(text, (size_t)(start - text.data));
        text = str_after(rest, 1);
        if (take_piece(&rest, piece, &read)) {
            text = rest;
            pattern += piece.size + (pattern[piece.size] == '*');
        }
    }
    *figures = read;
    return true;
}

bool
figures_name_bound(const struct figures *figures)
{
    return figures->window > 0 || figures->tier > 0 || figures->highest_limit > 0;
}

/* vLLM stops counting one token past what would fit, so that such a figure says nothing. */
static bool
has_stopped_counting(const struct figures *figures)
{
    return figures->least_input > 0 &&
           figures->least_input + figures->output == figures->window + 1;
}

static int64_t
prompt_tokens(const struct figures *figures)
{
    if (figures->least_input > 0)
        return has_stopped_counting(figures) ? 0 : figures->least_input;
    return figures->input > 0 ? figures->input : MAX(figures->total - figures->output, 0);
}

/* The token limit that may fit in the window beside the prompt. Without a count it is a guess. */
static int64_t
room_for_output(const struct figures *figures, int64_t prompt)
{
    if (prompt > 0)
        return figures->window - prompt;
    if (has_stopped_counting(figures) || figures->output >= figures->window)
        return MIN(figures->output, figures->window) / 2;
    return 0;
}

static void
apply_to_overflow(const struct figures *figures, struct fault *fault)
{
    int64_t room;

    fault->window = figures->window;
    fault->prompt_tokens = prompt_tokens(figures);
    fault->prompt_room = figures->tier > 0 ? figures->tier : figures->window;
    room = room_for_output(figures, fault->prompt_tokens);
    if (room > 0 && room >= MIN(USEFUL_OUTPUT_TOKENS, figures->window / 4)) {
        fault->view.kind = SETTLE_FAULT_LIMIT_TOO_HIGH;
        fault->highest_limit = room;
        fault->shares_window = true;
    }
}

void
figures_apply(const struct figures *figures, struct fault *fault)
{
    if (fault->view.kind == SETTLE_FAULT_OVERFLOW)
        apply_to_overflow(figures, fault);
    else if (fault->view.kind == SETTLE_FAULT_LIMIT_TOO_HIGH && figures->highest_limit > 0)
        fault->highest_limit = figures->highest_limit;
    else if (fault->view.kind == SETTLE_FAULT_LIMIT_TOO_HIGH)
        fault->view.kind = SETTLE_FAULT_BAD_REQUEST;
}
