#include "classify/classify.h"

#include "classify/classes.h"
#include "classify/labels.h"
#include "classify/patterns.h"

static const struct error_type *
find_type(const struct error_type *row, settle_str type)
{
    while (row->name && !str_is(type, row->name))
        row++;
    return row->name ? row : NULL;
}

static settle_fault_kind
by_type_or_status(settle_str type, int status)
{
    const struct error_type *row = find_type(error_types, type);

    if (row)
        return row->kind;
    switch (status) {
    case 401:
    case 403:
    case 407:
        return SETTLE_FAULT_AUTH;
    case 402:
        return SETTLE_FAULT_BILLING;
    case 404:
        return SETTLE_FAULT_UNKNOWN_MODEL;
    case 408:
    case 504:
        return SETTLE_FAULT_TIMEOUT;
    case 409:
    case 499:
        return SETTLE_FAULT_SERVER;
    case 413:
        return SETTLE_FAULT_OVERFLOW;
    case 429:
        return SETTLE_FAULT_RATE_LIMIT;
    case 503:
    case 529:
        return SETTLE_FAULT_OVERLOADED;
    default:
        row = find_type(vague_error_types, type);
        if (row)
            return row->kind;
        return status >= 300 && status < 500 ? SETTLE_FAULT_BAD_REQUEST : SETTLE_FAULT_SERVER;
    }
}

/* The first exact row that fits, or NULL. */
static const struct error_pattern *
find_pattern(const struct error_evidence *evidence, struct figures *figures)
{
    for (const struct error_pattern *row = error_patterns; row->pattern; row++)
        if ((row->server_traits & ~evidence->request->server_traits) == 0 &&
            pattern_occurs(row->pattern, evidence->words, figures))
            return row;
    return NULL;
}

static settle_fault_kind
kind_of(const struct error_evidence *evidence, const struct error_pattern *row,
        struct class_hints hints)
{
    settle_fault_kind kind;

    if (row && row->kind != SETTLE_FAULT_RATE_LIMIT)
        return row->kind;
    hints.kind = row ? row->kind : by_type_or_status(evidence->type, evidence->status);
    kind = class_of_words(evidence->plain, &hints);
    /* Many servers give a spent allowance the code of a rate limit. */
    return !row || kind == SETTLE_FAULT_QUOTA || kind == SETTLE_FAULT_BILLING ? kind : row->kind;
}

void
classify_error(const struct error_evidence *evidence, struct fault *fault)
{
    struct figures figures = {0};
    const struct error_pattern *row = find_pattern(evidence, &figures);
    struct class_hints hints = {.wait_ms = fault->view.wait_ms,
                                .figures =
                                    labels_read(evidence->plain, evidence->request->max_tokens)};

    fault->view.kind = kind_of(evidence, row, hints);
    fault->is_about_input =
        fault->view.kind == SETTLE_FAULT_FILTERED && !class_blames_output(evidence->plain);
    /* Figures from two sources may not mean the same, so only the surest source counts. */
    if (!figures_name_bound(&figures))
        figures = figures_name_bound(&evidence->figures) ? evidence->figures : hints.figures;
    figures_apply(&figures, fault);
    fault->may_count_bytes = fault->view.kind == SETTLE_FAULT_OVERFLOW && evidence->status == 413 &&
                             fault->prompt_room == 0;
    hints.kind = by_type_or_status(evidence->type, 400);
    fault->is_unexplained = fault->may_count_bytes && !row &&
                            class_of_words(evidence->plain, &hints) != SETTLE_FAULT_OVERFLOW;
}
