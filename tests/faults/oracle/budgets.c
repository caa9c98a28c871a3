#include "oracle/budgets.h"

#include "base/str.h"

/* They are of the older turns, of all that is stored, and the note that stands for even that. */
enum { SUMMARIES_IN_A_SEARCH = 3 };

static void
charge_backoff(struct budgets *budgets, const int64_t *options, const settle_fault *fault)
{
    bool is_step = fault->kind == SETTLE_FAULT_BAD_REQUEST ||
                   fault->kind == SETTLE_FAULT_OVERFLOW || fault->kind == SETTLE_FAULT_FILTERED;

    budgets->search.steps += is_step;
    budgets->search.repeats += is_step;
    budgets->model.asked_wait_ms += MAX(fault->wait_ms, 0);
    budgets->model.backoffs += fault->wait_ms <= 0 || options[SETTLE_OPTION_BACKOFFS] == 0 ||
                               budgets->model.asked_wait_ms > options[SETTLE_OPTION_MAX_WAIT_MS];
}

/* The parts of a summary are bound by the cap alone. */
static void
charge_compaction(struct budgets *budgets, const settle_attempt *attempt)
{
    if (attempt->is_summary)
        return;
    if (attempt->fault->kind != SETTLE_FAULT_OVERFLOW) {
        budgets->search.steps++;
        budgets->search.summaries++;
    } else {
        ++*(attempt->fault->status == 413 ? &budgets->search.compactions
                                          : &budgets->model.compactions);
    }
}

/* A limit that is lowered to share a window needs the budget for repairs, but spends none of it. */
static bool
charge_repair(struct budgets *budgets, const int64_t *options, const settle_fault *fault)
{
    if (fault->kind == SETTLE_FAULT_LIMIT_TOO_HIGH) {
        budgets->model.limit_repairs += !strstr(fault->message, "context limit");
        return options[SETTLE_OPTION_REPAIRS] > 0;
    }
    ++*(fault->kind == SETTLE_FAULT_STALE_REASONING ? &budgets->search.reasoning_repairs
                                                    : &budgets->search.steps);
    return true;
}

static int64_t
excess(int64_t spent, int64_t budget)
{
    return MAX(spent - budget, 0);
}

/* Whether the search can have paid for all that the model's own budgets cannot. */
static bool
search_holds(const struct budgets *budgets, const int64_t *options)
{
    int64_t repairs = excess(budgets->model.reasoning_repairs + budgets->search.reasoning_repairs,
                             options[SETTLE_OPTION_REPAIRS]);
    int64_t summaries = excess(budgets->model.compactions + budgets->search.compactions,
                               options[SETTLE_OPTION_COMPACTIONS]);

    return budgets->search.steps + repairs + summaries <= options[SETTLE_OPTION_SEARCH_STEPS] &&
           budgets->search.repeats <= 1 &&
           budgets->search.summaries + summaries <=
               (options[SETTLE_OPTION_COMPACTIONS] > 0 ? SUMMARIES_IN_A_SEARCH : 0);
}

/* What the search that ends cannot have paid for stays charged to the model. */
static void
end_search(struct budgets *budgets, const int64_t *options)
{
    int64_t spare = options[SETTLE_OPTION_SEARCH_STEPS] - budgets->search.steps;

    budgets->model.reasoning_repairs += excess(budgets->search.reasoning_repairs, spare);
    budgets->model.compactions += excess(budgets->search.compactions, spare);
    memset(&budgets->search, 0, sizeof budgets->search);
}

bool
budgets_charge(struct budgets *budgets, const int64_t *options, const settle_attempt *attempt)
{
    const settle_fault *fault = attempt->fault;
    bool is_allowed = true;

    switch (attempt->decision->kind) {
    case SETTLE_DECISION_BACKOFF:
        charge_backoff(budgets, options, fault);
        break;
    case SETTLE_DECISION_FALLBACK:
        memset(&budgets->model, 0, sizeof budgets->model);
        memset(&budgets->search, 0, sizeof budgets->search);
        break;
    case SETTLE_DECISION_RAISE:
        budgets->raises++;
        break;
    case SETTLE_DECISION_CONTINUE:
        ++*(fault->kind == SETTLE_FAULT_PAUSED ? &budgets->pauses : &budgets->continues);
        end_search(budgets, options);
        break;
    case SETTLE_DECISION_COMPACT:
        charge_compaction(budgets, attempt);
        break;
    case SETTLE_DECISION_REPAIR:
        is_allowed = charge_repair(budgets, options, fault);
        break;
    default:
        break;
    }
    return is_allowed && search_holds(budgets, options) &&
           budgets->raises <= options[SETTLE_OPTION_RAISES] &&
           budgets->continues <= options[SETTLE_OPTION_CONTINUES] &&
           budgets->pauses <= options[SETTLE_OPTION_PAUSES] &&
           budgets->model.backoffs <= options[SETTLE_OPTION_BACKOFFS] &&
           budgets->model.compactions <= options[SETTLE_OPTION_COMPACTIONS] &&
           budgets->model.reasoning_repairs <= options[SETTLE_OPTION_REPAIRS] &&
           budgets->model.limit_repairs <= options[SETTLE_OPTION_REPAIRS];
}
