/* Collects what a file holds, as it is. The first failure sticks, and later calls do nothing. */
#ifndef IMPORT_COLLECT_H
#define IMPORT_COLLECT_H

#include "base/utf8.h"
#include "dialect/dialect.h"
#include "import/import.h"

/* For "%.*s" in a finding. */
#define QUOTED(name) STR_ARG(utf8_prefix(name, 100), 100)

struct importer;

/* A record as it came, and the index in the file of the message that it began in. */
struct found {
    settle_message *record;
    int64_t index;
};

/* NULL if memory runs out. Both arguments are borrowed; `error` gets the cause of a failure. */
struct importer *importer_new(const struct import_job *job, struct buf *error);
void importer_free(struct importer *importer);

settle_status import_status(const struct importer *importer);

/* Names the file's dialect. It comes before any message. */
void import_begin(struct importer *importer, const struct dialect *dialect);

/* Names the model of the messages that follow, unless the job does or `model` is absent. */
void import_name_model(struct importer *importer, struct json *model);
const struct origin *import_origin(const struct importer *importer);

/* Moves on to the message at this index in the file, and reports bad text in it. */
void import_enter_message(struct importer *importer, struct json *message, int64_t index);
int64_t import_index(const struct importer *importer);

/* Takes the next record that was found, which the caller then owns. Past the last it has none. */
struct found import_take(struct importer *importer);

/* A short string, decoded, which lasts as long as the importer. */
settle_str import_decode(struct importer *importer, struct json *string);

/* The record to which tools are added. */
settle_message *import_tools(struct importer *importer);

/* Adds a record with the system prompt and the tools, if there are any. */
void import_add_setup(struct importer *importer, struct chain *chain);

void import_fail(struct importer *importer, settle_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
void import_check_memory(struct importer *importer, bool has_failed);

/* Reports something that changes nothing in what a model has seen. */
void import_report(struct importer *importer, const char *kind, int64_t index, const char *format,
                   ...) PRINTF_LIKE(4, 5);

/* Reports a change to the message at `index`, or with -1 to what comes before all messages. */
void import_report_mend(struct importer *importer, const char *kind, int64_t index,
                        const char *format, ...) PRINTF_LIKE(4, 5);

/* Counts the message at `index` as changed, where the finding about it has another index. */
void import_note_mend(struct importer *importer, int64_t index);

/* The lowest index that has been changed, or INT64_MAX. */
int64_t import_first_mend(const struct importer *importer);

/* Reports that a block of the message in hand is left out. `type` is a string that names it. */
void import_report_unknown(struct importer *importer, struct json *type);

/* The same for a part with a member "type", and no reader then finds anything in it. */
void import_drop_part(struct importer *importer, struct json *part);

/*
 * These hide each member but for the NAMES() that are `known`, so that no reader finds it, and
 * report each name once. Those of a message are no part of what a model sees; those of a block are.
 */
void import_sift_message(struct importer *importer, struct json *message, const char *const *known);
void import_sift_block(struct importer *importer, struct json *block, const char *const *known);

/* Fails for a message that is none of its dialect's, and names its role or else its type. */
void import_reject(struct importer *importer, struct json *message);

/* `content` is a string, or an array of parts that have `text`. */
void import_system(struct importer *importer, struct json *content);

/* Reports a tool that is no function, unless it is one. */
bool import_is_function(struct importer *importer, bool is_function);

/* The result for the call with `id`; without one, for the next call of the tool `name`. */
void import_open_result(struct importer *importer, struct json *id, struct json *name,
                        bool is_error);
void import_close_result(struct importer *importer);
bool import_is_in_result(const struct importer *importer);

/* Where the strings of the next part go; NULL after a failure. */
struct arena *import_input_arena(struct importer *importer);

/* Adds a part to the open result, or else to a prompt. What it returns lasts until the next. */
struct block *import_add_part(struct importer *importer, struct block part);

/* The draft of the answer in hand. It goes on over messages, until the user's next input. */
struct draft *import_answer(struct importer *importer);
void import_end_answer(struct importer *importer);

/* Retracts and reports the answer's new blocks that have no neutral view, unless they are known. */
void import_sift_answer(struct importer *importer, bool (*knows_block)(settle_str type));

#endif
