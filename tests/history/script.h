/*
 * Conversations in shorthand: records between spaces, each a letter, a colon and its text.
 *
 *   u:hi       a prompt         a:ok      an answer        a:ok+x+y  one that calls x and y
 *   r:x=42     a result for x   e:x=oops  a failed one     k:x=gone  a closing one
 *   h:part     a held piece     g:on      "go on"          s:rules   a system record
 *   i:bytes    a prompt that is an image
 *   c3:gist    a compaction whose summary stands for all before depth 3        p:  a repair
 */
#ifndef HISTORY_SCRIPT_H
#define HISTORY_SCRIPT_H

#include "history/history.h"
#include "history/place.h"

/* Adds the records to a chain. */
void script_read(struct chain *chain, const char *script);
void script_write(struct buf *script, const settle_message *record);

/* Opens the test's store, or the one at `location`. */
settle_history *open_store(void);
settle_history *open_at(const char *location);

enum history_extent {
    HISTORY_ALL,
    HISTORY_NEEDED, /* The records that the last summary does not stand for. */
    HISTORY_TAIL    /* Those from the last prompt or answer. */
};

/* One try at a load, and at each task of a job that writes. */
settle_status try_load(settle_history *history, const char *conversation,
                       enum history_extent extent, struct chain *chain, struct history_base *base);
settle_status try_journal(settle_history *history, struct history_write *write);
settle_status try_commit(settle_history *history, struct history_write *write);

settle_head head_of(settle_history *history, const char *conversation);
struct history_base base_of(settle_history *history, const char *conversation);

/* Commits a write, whose records the script gives, waiting as the public calls do. */
settle_status commit_script(settle_history *history, struct history_write *write,
                            const char *script);

/* Commits on the current head. say() expects success. */
settle_status try_say(settle_history *history, const char *conversation, const char *script);
void say(settle_history *history, const char *conversation, const char *script);

settle_status add_result(settle_history *history, const char *conversation, const char *id,
                         const char *text);

/* The records as try_load() gives them, and as settle_history_messages() does. */
const char *loaded(settle_history *history, const char *conversation, enum history_extent extent);
const char *listed(settle_history *history, const char *conversation);
const char *listed_between(settle_history *history, const char *conversation, int64_t first_turn,
                           int64_t last_turn);
void ignore_message(const settle_message *message, void *user);

/* The journal, as "1:overloaded/backoff 2:ok/commit*", where the star means kept. */
const char *journal_of(settle_history *history, const char *conversation);

/* An attempt that failed with `fault`, or that was useful if that is NULL. */
struct history_attempt attempt_of(int number, const settle_fault *fault);
extern const settle_fault overloaded;

/* Begins a write that has locked a conversation, and ends it. */
void hold_lock(settle_history *history, const char *conversation);
void release_lock(settle_history *history);

int64_t count_rows(const char *table);

#define ASSERT_TEXT(got, wanted) assert_str(str_of(got), (wanted))
#define ASSERT_HOLDS(history, conversation, script) \
    ASSERT_TEXT(loaded((history), (conversation), HISTORY_ALL), (script))

#define ASSERT_REFUSED(history, call, wanted, words)      \
    do {                                                  \
        ASSERT_STATUS(call, wanted);                      \
        assert_has(settle_history_error(history), words); \
    } while (0)

#endif
