#include "turn/results.h"

#include "shell/input.h"
#include "shell/print.h"

#include <stdlib.h>

struct result {
    struct result *next;
    char *call_id;
    settle_str text;
    struct text contents; /* of its file, if it has one */
    bool is_error;
};

static const struct flag flags[] = {
    {"tool-result", "ID=TEXT", FLAG_TEXT, RESULT_TEXT, "the result of a call; repeatable"},
    {"tool-result-file", "ID=FILE", FLAG_TEXT, RESULT_FILE, "the same, from a file"},
    {"tool-error", "ID=TEXT", FLAG_TEXT, RESULT_ERROR, "a result that says that the tool failed"},
};

const struct flag_group result_flags = FLAG_GROUP("Result options", flags);

bool
results_add(struct results *results, enum result_form form, const char *pair)
{
    const char *equals = strchr(pair, '=');
    struct result *result;

    if (!equals || equals == pair)
        return complain("a tool's result must start with its call's id and =");
    result = must_have(calloc(1, sizeof *result));
    *(results->last ? &results->last->next : &results->first) = result;
    results->last = result;
    result->call_id = must_have(strndup(pair, (size_t)(equals - pair)));
    result->text = str_from(equals + 1);
    result->is_error = form == RESULT_ERROR;
    return form != RESULT_FILE || input_read_text(equals + 1, &result->contents, &result->text);
}

bool
results_add_flags(struct results *results, const struct arguments *arguments)
{
    for (const struct given *given = NULL; flag_next(arguments, &result_flags, &given);) {
        if (!results_add(results, (enum result_form)given->flag->key, given->text))
            return false;
    }
    return true;
}

bool
results_store(const struct results *results, const struct store *store)
{
    bool are_stored = true;

    for (const struct result *result = results->first; result; result = result->next) {
        settle_status status =
            settle_history_add_result(store->history, store->conversation, result->call_id,
                                      result->text.data, result->text.size, result->is_error);

        are_stored = store_check(store, status) && are_stored;
    }
    return are_stored;
}

void
results_release(struct results *results)
{
    while (results->first) {
        struct result *result = results->first;

        results->first = result->next;
        text_close(&result->contents);
        free(result->call_id);
        free(result);
    }
}
