/* Collects what a file holds, as it is. The first failure sticks, and later calls do nothing. */
#ifndef IMPORT_COLLECT_H
#define IMPORT_COLLECT_H

#include "dialect/dialect.h"
#include "import/import.h"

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

/* Names the file's dialect, and its model unless the job does. It comes before any message. */
void import_begin(struct importer *importer, const struct dialect *dialect, struct json *model);
const struct origin *import_origin(const struct importer *importer);

/* Moves on to the file's next message, and reports bad text in it. */
void import_enter_message(struct importer *importer, struct json *message);

/* Takes the next record that was found, which the caller then owns. Past the last it has none. */
struct found import_take(struct importer *importer);

/* The record to which tools are added. */
settle_message *import_tools(struct importer *importer);

/* Adds a record with the system prompt and the tools, if there are any. */
void import_add_setup(struct importer *importer, struct chain *chain);

void import_fail(struct importer *importer, settle_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
void import_check_memory(struct importer *importer, bool has_failed);
void import_report(struct importer *importer, const char *kind, int64_t index, const char *format,
                   ...) PRINTF_LIKE(4, 5);

/* Fails for a message that is none of its dialect's, and names its role or else its type. */
void import_reject(struct importer *importer, struct json *message);

/* `content` is a string, or an array of parts that have `text`. */
void import_system(struct importer *importer, struct json *content);

/* Reports a tool that is no function, unless it is one. */
bool import_is_function(struct importer *importer, bool is_function);

/* Parts of the user's message. `part` has further members to keep, but for these NAMES(). */
void import_text(struct importer *importer, struct json *text, struct json *part,
                 const char *const *except);
void import_image(struct importer *importer, struct json *media_type, struct json *base64);
void import_image_url(struct importer *importer, struct json *url);
void import_media(struct importer *importer, enum media_kind kind, settle_str type,
                  struct json *base64, struct json *part, const char *const *except);

/* Keeps a part as it is, if a user's message may have such a part; else rejects the message. */
void import_other(struct importer *importer, struct json *part, bool is_allowed);

/* Whether a part has a type, and none of these NAMES(). */
bool has_other_type(struct json *part, const char *const *types);

/*
 * A result for the call with `id`; without one, for the next call of the tool `name`. Its content
 * is a string, an array of parts, whose text is taken, or any other JSON.
 */
void import_result(struct importer *importer, struct json *id, struct json *name,
                   struct json *content, bool is_error);
void import_result_text(struct importer *importer, struct json *id, struct json *name,
                        settle_str text, bool is_error);

/* The draft of the answer in hand. It ends at import_end_answer(), or at the user's next input. */
struct draft *import_answer(struct importer *importer);
void import_end_answer(struct importer *importer);

#endif
