/* One turn: request, stream, decide, commit. It owns no socket and no clock. */
#ifndef SETTLE_TURN_H
#define SETTLE_TURN_H

#include <settle/config.h>
#include <settle/history.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Gets one answer from a model, in as many attempts as that takes, and commits it with its prompt.
 * Give it input, and then run it with a settle_client or drive it with settle_turn_step(). With no
 * input it resumes from the tool results in the history. A turn runs once, so a tool loop is many
 * turns. Use it from one thread at a time.
 */
typedef struct settle_turn settle_turn;

/**
 * Make a turn at the end of a conversation. It does no I/O.
 * @param[out] out     The caller releases it with settle_turn_free(). It is NULL on failure.
 * @param config       Borrowed; it must outlive the turn, and not change meanwhile.
 * @param history      Borrowed; it must outlive the turn. Turns that share one handle must share
 *                     one thread.
 * @param conversation The conversation's name, which is copied. It need not exist yet.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_new(settle_turn **out,
                                                         const settle_config *config,
                                                         settle_history *history,
                                                         const char *conversation);

/**
 * Release a turn with its message, and discard whatever is not committed. A client that runs it
 * lets it go. It gives no events. If the history's thread is just then working for the turn, it
 * waits for that, and a commit may land. NULL is harmless.
 */
SETTLE_API void settle_turn_free(settle_turn *turn);

/**
 * Have `fn`, unless it is NULL, called with `user` for each of a turn's events. It may call
 * settle_turn_cancel() and the functions that take a const turn. The config's hooks get the same
 * `user`. Set it before the turn begins.
 */
SETTLE_API void settle_turn_on_event(settle_turn *turn, settle_event_fn *fn, void *user);

/**
 * Have `fn` called with each response, piece by piece, in a form that SETTLE_CAPTURE_SAVED reads:
 * keys are masked, and only the headers that settle reads are kept. `attempt` is the request's
 * number, from 1. A piece lasts until `fn` returns. Set it before the turn begins.
 */
SETTLE_API void settle_turn_on_capture(settle_turn *turn,
                                       void (*fn)(int attempt, settle_str piece, void *user),
                                       void *user);

/** Seed the jitter of a turn's waits, for an exact replay. By default each turn has its own. */
SETTLE_API void settle_turn_set_seed(settle_turn *turn, uint64_t seed);

/**
 * Add a block of text to the turn's prompt. It is copied, and bad UTF-8 becomes U+FFFD.
 * @retval SETTLE_ERR_USAGE The text is blank, or the turn has begun or is set to compact.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_add_text(settle_turn *turn, const char *text,
                                                              size_t size);

/**
 * Add the bytes of a PNG, JPEG, GIF or WebP image to the turn's prompt. They are copied.
 * @retval SETTLE_ERR_INPUT They do not start as any of those formats does.
 * @retval SETTLE_ERR_USAGE The turn has begun, or is set to compact.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_add_image(settle_turn *turn, const void *bytes,
                                                               size_t size);

/**
 * Add a copy of an image, a PDF or a text to the turn's prompt. After a failure nothing has
 * changed, and settle_history_error() of the turn's history has the cause.
 * @retval SETTLE_ERR_INPUT It is of no known kind, as settle_media_check() tells.
 * @retval SETTLE_ERR_USAGE `media` is not filled in rightly, or the turn has begun or compacts.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_add_media(settle_turn *turn,
                                                               const settle_media *media);

/**
 * Add a note: the host's own words to the model, such as that a file has changed. It goes after any
 * results and before any prompt, and is kept, marked as not the user's. It is copied, and bad UTF-8
 * becomes U+FFFD. A turn may have a note and no prompt.
 * @retval SETTLE_ERR_USAGE The text is blank, or the turn has begun or is set to compact.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_add_note(settle_turn *turn, const char *text,
                                                              size_t size);

/**
 * Give a turn its own settings, whose members overrule the config's unless they are zero. All is
 * copied. After a failure nothing has changed, and settle_history_error() of the turn's history has
 * the cause. A tool choice that the conversation's tools cannot meet fails the turn as it begins.
 * @retval SETTLE_ERR_INPUT The schema is not a JSON object.
 * @retval SETTLE_ERR_USAGE A member is unknown or contradicts another, or the turn has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_set_settings(settle_turn *turn,
                                                                  const settle_settings *settings);

/**
 * Have a turn ask this model in place of its config's first. The fallbacks stay. It is taken as by
 * settle_config_add_model(), and after a failure settle_history_error() of the turn's history has
 * the cause.
 * @retval SETTLE_ERR_USAGE One of its members is malformed, or the turn has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_set_model(settle_turn *turn,
                                                               const settle_model *model);

/**
 * Give a turn its own parameters: a JSON object, which is copied, and merged into those of its
 * first model and of each fallback with the same dialect. After a failure, settle_history_error()
 * of the turn's history has the cause.
 * @retval SETTLE_ERR_USAGE It is no JSON object, it sets what settle does, or the turn has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_set_params(settle_turn *turn, const char *json,
                                                                size_t size);

/**
 * The host's own JSON, to be stored in the transaction that commits an answer. Each member is one
 * JSON value of at most 1 MiB, or is left zero. None of it is ever sent to a model.
 */
typedef struct settle_metadata {
    /** Set this to sizeof (settle_metadata), so that the struct can grow. */
    size_t size;
    /**
     * JSON of at most 1 MiB, to replace the conversation's metadata. With a NULL `data` that stays
     * as it is, and any other empty string removes it.
     */
    settle_str conversation;
    /** JSON of at most 1 MiB for the prompt's message, so there must be a prompt; or empty. */
    settle_str prompt;
    /** JSON of at most 1 MiB for the answer, or for the summary if the turn compacts; or empty. */
    settle_str answer;
} settle_metadata;

/**
 * Have metadata stored with a turn, if it commits. It is copied, and replaces any that was set
 * before. After a failure nothing has changed, and settle_history_error() of the turn's history has
 * the cause.
 * @retval SETTLE_ERR_INPUT A member is not JSON.
 * @retval SETTLE_ERR_LIMIT A member is too large or too deep.
 * @retval SETTLE_ERR_USAGE The turn has begun, or `metadata` has an unknown size.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_set_metadata(settle_turn *turn,
                                                                  const settle_metadata *metadata);

/**
 * Store the outcome of a stream as settle_history_commit() does, and with a valid answer this
 * metadata, in the same transaction. After a failure, settle_history_error() says more.
 * @retval SETTLE_ERR_FAULT    The stream had a fault, which only enters the journal.
 * @retval SETTLE_ERR_CONFLICT `head` is no longer the conversation's head.
 * @retval SETTLE_ERR_INPUT    A member of `metadata` is not JSON.
 * @retval SETTLE_ERR_LIMIT    A member of `metadata` is too large or too deep.
 * @retval SETTLE_ERR_USAGE    The stream has not ended, a prompt is needed, or `metadata` has an
 *                             unknown size.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_commit_with_metadata(
    settle_history *history, const char *conversation, settle_head head, const char *prompt,
    size_t prompt_size, settle_stream *stream, const settle_metadata *metadata);

/**
 * Set a turn to compact its conversation instead of answering. Once it has run, its message is the
 * summary.
 * @retval SETTLE_ERR_USAGE The turn has a prompt, or has begun.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_compact(settle_turn *turn);

/**
 * Write the body of the first request that a turn would send. This ends the turn instead of running
 * it. It needs no key and no input, writes nothing to the history, and shows open calls as a prompt
 * would close them. After a failure, settle_turn_error() says more.
 * @param[out] body NUL-terminated; the caller releases it with settle_free().
 * @param[out] size Its bytes, without the NUL.
 * @retval SETTLE_ERR_USAGE The turn has begun, has no model, or has nothing to send.
 * @retval SETTLE_ERR_BUSY  The history stayed locked or out of reach for its whole timeout.
 * @retval SETTLE_ERR_STORE The history cannot be read.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_export(settle_turn *turn, char **body,
                                                            size_t *size);

/**
 * Have a turn end with SETTLE_ERR_CANCELLED at its next step. It is safe in a callback, in another
 * thread and in a signal handler. It may come too late to stop a commit, so read the turn's status.
 */
SETTLE_API void settle_turn_cancel(settle_turn *turn);

/**
 * Have a turn stop at its next step, and commit its prompt and the text so far, with the stop
 * SETTLE_STOP_INTERRUPTED. Thinking and calls are retracted. With no text it commits the prompt
 * alone, and its message is empty. It first waits for a hook that has deferred. A turn that only
 * compacts is cancelled. It is safe wherever settle_turn_cancel() is, and may likewise come too
 * late.
 */
SETTLE_API void settle_turn_interrupt(settle_turn *turn);

/**
 * From inside one of a turn's hooks, put off its answer: what the hook returns is ignored, and the
 * turn waits for settle_turn_resume(). Other turns go on, and this one can still be cancelled or
 * time out. The hook must copy what it needs of its arguments.
 * @retval SETTLE_ERR_USAGE None of the turn's hooks is running, or it has deferred already.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_defer(settle_turn *turn);

/**
 * The answer of a hook that has deferred. Only the members for that hook are read. Left zero, they
 * change nothing.
 */
typedef struct settle_hook_answer {
    /** Set this to sizeof (settle_hook_answer), so that the struct can grow. */
    size_t size;
    /** For the validate hook: whether the answer is vetoed. */
    bool is_vetoed;
    /** For the validate hook: NULL, or what the model is told of a veto. */
    const char *note;
    /** For the decide hook: NULL, or what is to be done in place of settle's own choice. */
    const settle_choice *choice;
    /** For the compact hook: the summary, or NULL to have the model write one. */
    const char *summary;
    /** For the request hook: NULL, or "Name: value" lines ended by NULL. */
    const char *const *headers;
    /**
     * For the request hook: NULL, or what signs this request if it goes to Bedrock, in place of the
     * model's own key or credentials. A hook that has them at hand defers, and resumes at once.
     */
    const settle_aws_credentials *aws_credentials;
} settle_hook_answer;

/**
 * Answer the hook that has deferred. All of `answer` is copied. It is safe in any thread while the
 * turn exists, and harmless if the turn has ended meanwhile. A client wakes by itself; a host with
 * its own I/O calls settle_turn_step() next.
 * @retval SETTLE_ERR_USAGE No hook waits for an answer, or `answer` has an unknown size.
 * @retval SETTLE_ERR_NOMEM The hook still waits.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_resume(settle_turn *turn,
                                                            const settle_hook_answer *answer);

/** Whether settle_turn_cancel() has been called on a turn. It is safe in any thread. */
SETTLE_API bool settle_turn_is_cancelled(const settle_turn *turn);

/**
 * The callbacks of a client of your own, which steps turns that other code owns, as settle_client
 * does. They tell it when that code cancels or frees a turn. Both are needed.
 */
typedef struct settle_runner {
    /** Set this to sizeof (settle_runner), so that the struct can grow. */
    size_t size;
    /**
     * Called by settle_turn_cancel(), settle_turn_interrupt() and settle_turn_resume(), and when
     * the turn's store work has ended, so that the runner steps the turn soon. That may be in any
     * thread or in a signal handler, so it should only wake the runner's loop.
     */
    void (*wake)(void *user);
    /** Called by settle_turn_free() with the turn's slot. The runner must forget the turn. */
    void (*let_go)(void *slot);
    /** The runner's own pointer, which `wake` gets as its argument. */
    void *user;
    /**
     * Whether the turn's loads and writes are jobs for the history's own thread, where those that
     * are ready together share one sync. No step then blocks.
     */
    bool queues_store_work;
} settle_runner;

/**
 * Hand a turn to a runner, after which it takes no more input; or with NULL, take it back.
 * @param runner Borrowed until it is taken back, and for as long as a settle_turn_cancel() that
 *               began before that may still be running.
 * @param slot   The runner's own, for `let_go`.
 * @retval SETTLE_ERR_USAGE `runner` is incomplete, or the turn has begun or has a runner.
 */
SETTLE_API settle_status settle_turn_set_runner(settle_turn *turn, const settle_runner *runner,
                                                void *slot);

/** What the host is to do before it calls settle_turn_step() again. */
typedef enum settle_step {
    /** Drop any earlier connection, and start to send settle_turn_request(). */
    SETTLE_STEP_SEND,
    /**
     * Pass what arrives, and its end, to settle_turn_stream(). Wait for it no longer than
     * settle_turn_deadline().
     */
    SETTLE_STEP_RECEIVE,
    /**
     * Drop any connection, and wait until settle_turn_deadline(), for a hook that has deferred, or
     * for the runner to be woken.
     */
    SETTLE_STEP_WAIT,
    /** Drop any connection. The turn has ended, and settle_turn_status() says how. */
    SETTLE_STEP_DONE
} settle_step;

/**
 * Move a turn on, for a host with its own I/O, and return what the host is to do next. The turn's
 * callbacks and hooks run in here. It never sleeps, but a write to the history blocks for one sync,
 * unless the turn's runner has `queues_store_work`. Calling it early is harmless.
 * @param now_ms Milliseconds from a clock that never goes back. If it counts from the Unix epoch, a
 *               Retry-After date is understood even without a Date header.
 */
SETTLE_API settle_step settle_turn_step(settle_turn *turn, int64_t now_ms);

/**
 * The time by which to call settle_turn_step() again, whatever happens, in milliseconds on the
 * clock of its `now_ms`; INT64_MAX for none.
 */
SETTLE_API int64_t settle_turn_deadline(const settle_turn *turn);

/**
 * The request under way, or NULL if there is none. It lasts until settle_turn_step() next returns
 * anything but SETTLE_STEP_RECEIVE.
 */
SETTLE_API const settle_request *settle_turn_request(const settle_turn *turn);

/**
 * The stream for the response to the request under way, or NULL if there is none. Give it the
 * status, headers and body, directly or through a settle_capture, and then finish or abort it. The
 * turn owns it, and it lasts until settle_turn_step() next returns anything but
 * SETTLE_STEP_RECEIVE.
 */
SETTLE_API settle_stream *settle_turn_stream(settle_turn *turn);

/**
 * How a turn ended. If it did not commit, settle_turn_fault() says more; and if it has a message
 * even so, the history rejected that answer, and settle_turn_commit() can still save it.
 * @retval SETTLE_OK            Its answer is committed.
 * @retval SETTLE_ERR_FAULT     Recovery failed, or the turn's timeout passed.
 * @retval SETTLE_ERR_CANCELLED The host cancelled it.
 * @retval SETTLE_ERR_USAGE     It has not ended; or it sent nothing, for want of a model, a key, a
 *                              prompt or a tool's result.
 * @retval SETTLE_ERR_CONFLICT  Another writer changed the conversation first.
 * @retval SETTLE_ERR_BUSY      The history stayed locked or out of reach for its whole timeout.
 * @retval SETTLE_ERR_STORE     The history is damaged, full or read-only.
 */
SETTLE_API settle_status settle_turn_status(const settle_turn *turn);

/**
 * The answer of a turn that has ended, with its pieces joined; NULL if it has none. An answer that
 * the history rejected shows no tool calls. It lasts as long as the turn.
 */
SETTLE_API const settle_message *settle_turn_message(const settle_turn *turn);

/** Why a turn ended without a commit; NULL if it has not. It lasts as long as the turn. */
SETTLE_API const settle_fault *settle_turn_fault(const settle_turn *turn);

/** The message of settle_turn_fault(), or "" if there is no fault. It lasts as long as the turn. */
SETTLE_API const char *settle_turn_error(const settle_turn *turn);

/** A turn's attempt at `index`, from 0; NULL past the last. It lasts as long as the turn. */
SETTLE_API const settle_attempt *settle_turn_attempt(const settle_turn *turn, size_t index);

/**
 * Try again to commit an answer that the history rejected. It blocks while the history is busy, up
 * to its timeout. An answer that had landed after all is not stored twice. It gives no events, so
 * call settle_turn_message() again for the tool calls. After a failure, settle_history_error() says
 * more.
 * @param fork NULL for the same conversation, or the name of a new one that forks from it as it was
 *             when the turn began.
 * @retval SETTLE_ERR_USAGE    The turn has no answer that was rejected.
 * @retval SETTLE_ERR_CONFLICT Another writer has changed the conversation, or `fork` is taken.
 * @retval SETTLE_ERR_BUSY     The history stayed locked or out of reach for its whole timeout.
 * @retval SETTLE_ERR_STORE    The history is damaged, full or read-only.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_turn_commit(settle_turn *turn, const char *fork);

/**
 * What a turn's repairs and compactions newly left out of requests, from index 0. It is NULL past
 * the last loss, and unless the turn has committed. Each lasts as long as the turn.
 */
SETTLE_API const settle_loss *settle_turn_loss(const settle_turn *turn, size_t index);

/** What settle_history_clear() leaves out. Combine them with `|`. */
typedef enum settle_clearing {
    /** The contents of tool results. Their calls stay. */
    SETTLE_CLEAR_RESULTS = 1,
    /** Images, documents and other attachments, in prompts and in results. */
    SETTLE_CLEAR_MEDIA = 2
} settle_clearing;

/**
 * Make room without asking a model: from now on, every request has a note in place of old results
 * or media. The history keeps them. If there are none to clear, nothing is written. Errors are
 * those of any write to a history.
 * @param what       The settle_clearing values to clear.
 * @param kept_turns So many of the latest turns stay whole, with the results of their calls.
 * @param fn         Unless it is NULL, it is called with `user` for each loss, after the write.
 * @retval SETTLE_ERR_NOT_FOUND There is no such conversation.
 * @retval SETTLE_ERR_CONFLICT  Another writer changed the conversation meanwhile.
 * @retval SETTLE_ERR_USAGE     `what` has nothing or an unknown value, or `kept_turns` is negative.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_history_clear(settle_history *history,
                                                              const char *conversation,
                                                              unsigned what, int64_t kept_turns,
                                                              settle_loss_fn *fn, void *user);

#ifdef __cplusplus
}
#endif

#endif
