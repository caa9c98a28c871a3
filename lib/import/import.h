/* Reading another client's history. A dialect describes what it finds with the calls below. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "dialect/dialect.h"
#include "message/chain.h"

#include <settle/history.h>

struct import_job {
    settle_str json;
    settle_dialect dialect;
    const char *model;
    void (*on_finding)(const settle_finding *finding, void *user);
    void *user;
};

/* Fills an empty chain with a conversation that can be sent. On failure `error` has the cause. */
settle_status import_conversation(const struct import_job *job, struct chain *chain,
                                  struct buf *error);

/* The first failure sticks, and makes the other calls do nothing. */
struct importer {
    const struct import_job *job;
    const struct dialect *dialect;
    struct origin origin;
    int64_t index; /* of the message in hand */
    settle_status status;
    struct buf *error;
    struct buf system;
    settle_message *tools;
    struct chain found; /* as they came, each with its index in `turn` */
    struct draft answer;
    int64_t answer_index; /* -1 while `answer` is not in use */
    struct limits limits;
    struct json_tape tape; /* for arguments */
};

void import_fail(struct importer *importer, settle_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
void import_check_memory(struct importer *importer, bool has_failed);
void import_report(struct importer *importer, const char *kind, int64_t index, const char *format,
                   ...) PRINTF_LIKE(4, 5);

/* Fails for a message that is none of its dialect's, and names its role or else its type. */
void import_refuse(struct importer *importer, struct json *message);

/* `content` is a string, or an array of parts that have `text`. */
void import_system(struct importer *importer, struct json *content);

/* Reports a tool that is no function, unless it is one. */
bool import_is_function(struct importer *importer, bool is_function);

/* Parts of the user's message. `part` has further members to keep, but for these NAMES(). */
void import_text(struct importer *importer, struct json *text, struct json *part,
                 const char *const *except);
void import_image(struct importer *importer, struct json *media_type, struct json *base64);
void import_image_url(struct importer *importer, struct json *url);

/* Keeps a part as it is, if a user's message may have such a part; else refuses the message. */
void import_other(struct importer *importer, struct json *part, bool is_allowed);

/* Whether a part has a type, and none of these NAMES(). */
bool has_other_type(struct json *part, const char *const *types);

/*
 * A result for the call with `id`; without one, for the next call of the tool `name`. Its content
 * is a string, an array of parts, whose text is taken, or any other JSON.
 */
void import_result(struct importer *importer, struct json *id, struct json *name,
                   struct json *content, bool is_error);

/* The draft of the answer in hand. It ends at import_end_answer(), or at the user's next input. */
struct draft *import_answer(struct importer *importer);
void import_end_answer(struct importer *importer);

/* Moves what was found to `chain`, mended. */
void import_mend(struct importer *importer, struct chain *chain);

#endif
