#include "turn/results.h"

#include "shell/print.h"
#include "turn/attachments.h"

#include <stdlib.h>

struct result {
    struct result *next;
    char *call_id;
    settle_str text, metadata;
    struct text contents; /* of its file, if it has one */
    struct attachments attachments;
    bool is_error;
};

static const struct flag flags[] = {
    {"tool-result", "ID=TEXT", FLAG_TEXT, RESULT_TEXT, "the result of a call; repeatable"},
    {"tool-result-file", "ID=FILE", FLAG_TEXT, RESULT_FILE,
     "the same, from a file: text, an image or a PDF"},
    {"tool-result-attach", "ID=FILE", FLAG_TEXT, RESULT_ATTACHMENT,
     "an image, a PDF or text to add to that result"},
    {"tool-error", "ID=TEXT", FLAG_TEXT, RESULT_ERROR, "a result that says that the tool failed"},
    {"tool-result-metadata", "ID=JSON", FLAG_TEXT, RESULT_METADATA,
     "your own JSON, to store with that result"},
};

const struct flag_group result_flags = FLAG_GROUP("Result options", flags);

static bool
is_addition(enum result_form form)
{
    return form == RESULT_ATTACHMENT || form == RESULT_METADATA;
}

/* Of several results for one call the last is the one that counts, so it gets the addition. */
static bool
add_to_result(struct results *results, enum result_form form, settle_str call_id, const char *value)
{
    struct result *last = NULL;

    for (struct result *result = results->first; result; result = result->next)
        if (strncmp(result->call_id, call_id.data, call_id.size) == 0 &&
            result->call_id[call_id.size] == '\0')
            last = result;
    if (!last && form == RESULT_ATTACHMENT)
        return complain("there is an attachment for the call %.*s, but no result; a file that is "
                        "the whole result goes in --tool-result-file",
                        (int)call_id.size, call_id.data);
    if (!last)
        return complain("there is metadata for the call %.*s, but no result", (int)call_id.size,
                        call_id.data);
    if (form == RESULT_ATTACHMENT)
        return attachments_add(&last->attachments, value);
    last->metadata = str_from(value);
    return last->metadata.size > 0 ||
           complain("the metadata for the call %s is empty", last->call_id);
}

bool
results_add(struct results *results, enum result_form form, const char *pair)
{
    const char *equals = strchr(pair, '=');
    struct result *result;

    if (!equals || equals == pair)
        return complain("a tool's result must start with its call's id and =");
    if (is_addition(form))
        return add_to_result(results, form, (settle_str){pair, (size_t)(equals - pair)},
                             equals + 1);
    result = must_have(calloc(1, sizeof *result));
    *(results->last ? &results->last->next : &results->first) = result;
    results->last = result;
    result->call_id = str_copy((settle_str){pair, (size_t)(equals - pair)});
    result->text = str_from(equals + 1);
    result->is_error = form == RESULT_ERROR;
    return form != RESULT_FILE || attachments_add_output(&result->attachments, equals + 1,
                                                         &result->contents, &result->text);
}

static bool
add_flags(struct results *results, const struct arguments *arguments, bool are_additions)
{
    for (const struct given *given = NULL; flag_next(arguments, &result_flags, &given);) {
        enum result_form form = (enum result_form)given->flag->key;

        if (is_addition(form) == are_additions && !results_add(results, form, given->text))
            return false;
    }
    return true;
}

/* Additions are read last, so that their flags may come before their result's. */
bool
results_add_flags(struct results *results, const struct arguments *arguments)
{
    return add_flags(results, arguments, false) && add_flags(results, arguments, true);
}

bool
results_store(const struct results *results, const struct store *store)
{
    bool are_stored = true;

    for (const struct result *result = results->first; result; result = result->next) {
        settle_result given = {
            .size = sizeof given,
            .call_id = result->call_id,
            .text = result->text,
            .is_error = result->is_error,
            .metadata = result->metadata,
            .media = result->attachments.media,
            .media_count = result->attachments.count,
        };
        settle_status status =
            settle_history_store_result(store->history, store->conversation, &given);

        if (status == SETTLE_ERR_INPUT || status == SETTLE_ERR_LIMIT)
            are_stored = complain("%s: %s", result->call_id, settle_history_error(store->history));
        else if (!store_check(store, status))
            are_stored = false;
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
        attachments_release(&result->attachments);
        free(result->call_id);
        free(result);
    }
}
