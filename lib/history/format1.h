/*
 * Reading format 1, which settle 0.1.0 wrote. docs/history.md says how it differs.
 *
 * Each statement gives the columns of its counterpart in the current format, with 0 for a checksum.
 */
#ifndef HISTORY_FORMAT1_H
#define HISTORY_FORMAT1_H

#include "history/attempt_codec.h"
#include "history/path.h"

#define FORMAT1_CONVERSATION_COLUMNS \
    "c.id, c.id, time_us, head, c.family, depth, answers, needed_from, tail_from, 0"
#define FORMAT1_CONVERSATIONS(prefix) \
    prefix "conversations c LEFT JOIN " prefix "records r ON r.id = head"

#define FORMAT1_FIND_CONVERSATION          \
    "SELECT " FORMAT1_CONVERSATION_COLUMNS \
    " FROM " FORMAT1_CONVERSATIONS("settle_") " WHERE name = $1"

#define FORMAT1_LIST_CONVERSATIONS                        \
    "SELECT name, 0, NULL, " FORMAT1_CONVERSATION_COLUMNS \
    " FROM " FORMAT1_CONVERSATIONS("settle_") " WHERE name > $1 ORDER BY name LIMIT $2"

#define FORMAT1_LINK_COLUMNS "id, family, depth, answers, needed_from, tail_from, parent, turn, 0"

#define FORMAT1_FIND_LINK "SELECT " FORMAT1_LINK_COLUMNS " FROM settle_records WHERE id = $1"

/* This one has the record's turn in the place of the checksum, as the body lacks it. */
#define FORMAT1_LOAD_RECORDS "SELECT id, parent, turn, body, NULL" PATH_IN_RUN " ORDER BY id"

#define FORMAT1_READ_JOURNAL                                                      \
    "SELECT time_us, number, is_kept, 0, body, 0, prompt FROM settle_attempts a"  \
    " LEFT JOIN settle_prompts p ON p.conversation = a.conversation"              \
    " AND p.token = a.token WHERE time_us > $2"                                   \
    " AND a.conversation = (SELECT id FROM settle_conversations WHERE name = $1)" \
    " ORDER BY time_us LIMIT $3"

/* These are as record_decode() and attempt_decode(). Media lies within its record. */
enum verdict format1_decode_record(settle_str body, struct arena *pool, settle_message **out);
enum verdict format1_decode_attempt(settle_str body, struct arena *arena,
                                    struct stored_attempt *out);

#endif
