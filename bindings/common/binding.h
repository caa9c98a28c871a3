/*
 * What the Python and Node packages share. A package hands over JSON and gets JSON back, and none
 * of its code ever runs inside the library: events are pulled, and every hook is deferred.
 *
 * In any object here, a member that is null counts as absent, and an unknown one is an error.
 */
#ifndef BINDING_H
#define BINDING_H

#include <settle/settle.h>

/* A JSON object, and the bytes that it refers to by their index, so that none need base64. */
struct binding_request {
    settle_str json;
    const settle_str *blobs;
    size_t blob_count;
};

/*
 * On success `text` is JSON, or NULL if there is nothing to say. On failure it is the cause in
 * words, or NULL if settle_status_text() says it all. The caller releases it with free().
 */
struct binding_reply {
    settle_status status;
    char *text;
    size_t size;
};

/*
 * The name of the class of error for a status, such as "NotFoundError". `fault` is the turn's, or
 * NULL. Both packages have a class of each name.
 */
const char *binding_error_class(settle_status status, const settle_fault *fault);

/* A settle_config, and the options from which a turn's own model takes its server. */
struct binding_config;

/*
 * Makes a config. The members:
 *   MODEL     model, dialect, base_url, api_key, max_tokens, context_window, extra_body,
 *             extra_headers, limit_field, reasoning_field, cloud, region, project,
 *             aws_credentials {access_key_id, secret_access_key, session_token}
 *   SETTINGS  effort, tool_choice, schema, cache, checked
 *   others    fallbacks (names or MODEL objects), system, tools, hooks (names), environment,
 *             variables ("NAME=value" lines, in place of the process's own environment)
 *   and each budget, limit and wording, by its name in the command: max_requests, carry_on_wording.
 *   A time is in seconds under that name (stall_timeout), or in milliseconds (stall_timeout_ms).
 */
struct binding_reply binding_config_new(struct binding_config **out, settle_str json);
void binding_config_free(struct binding_config *config);

/* A settle_turn with its queue of events, its open question and its runner. */
struct binding_turn;

/* Where a turn runs. The config and the history must outlive it. */
struct binding_place {
    const struct binding_config *config;
    settle_history *history;
    const char *conversation;
    /* As in settle_runner. It is called from any thread, until binding_turn_free() returns. */
    void (*wake)(void *user);
    void *user;
};

/*
 * Makes a turn that queues its store work. The members:
 *   prompt    an array of PARTs, in order
 *   note, compact, SETTINGS, extra_body, model (a name or a MODEL object)
 *   metadata, prompt_metadata, answer_metadata
 * A PART is {"text": BLOB}, {"bytes": BLOB}, {"url", "type"} or {"file_id", "dialect", "type"}.
 */
struct binding_reply binding_turn_new(struct binding_turn **out, struct binding_place place,
                                      struct binding_request request);

/* It blocks while a job of the turn's is running, so first cancel it and step it to its end. */
void binding_turn_free(struct binding_turn *turn);

/* For stepping, cancelling and interrupting it, and for its request and its stream. */
settle_turn *binding_turn_core(struct binding_turn *turn);
settle_event_queue *binding_turn_events(struct binding_turn *turn);

/* {"members", "pointer", "text"} for a call's block. The last two are null between strings. */
struct binding_reply binding_turn_preview(struct binding_turn *turn, uint64_t block);

/*
 * Takes the question of the hook that waits, if one has been asked since the last call. Look for
 * one after each SETTLE_STEP_WAIT. If the host's hook fails, cancel the turn instead of answering.
 *   {"hook": "validate", "message"}                    answer {"is_vetoed", "note"}
 *   {"hook": "decide", "fault", "decision", "wait_ms"} answer {"decision", "wait_ms", "reason",
 *                                                              "api_key"}
 *   {"hook": "compact", "transcript"}                  answer {"summary"}
 *   {"hook": "request", "url", "headers": {...}}       answer {"headers": {...}, "aws_credentials"}
 * The body for the last is in settle_turn_request(). The answer {} changes nothing.
 */
struct binding_reply binding_turn_question(struct binding_turn *turn);
struct binding_reply binding_turn_answer(struct binding_turn *turn, settle_str json);

/* Gets the reply to a piece of store work, which it then owns, on the history's thread. */
typedef void binding_done_fn(struct binding_reply reply, void *user);

/*
 * Copies a request for work on a history, and queues it. Unless this fails, `done` is called once,
 * and the config must last until then.
 * Each request has an "op", and all but "list" a "conversation".
 *   messages {first_turn, last_turn}                 -> [message]
 *   open_calls                                       -> message
 *   attempts                                         -> [attempt]
 *   usage                                            -> {committed, wasted}
 *   list                                             -> [conversation]
 *   metadata                                         -> the JSON
 *   clear {results, media, kept_turns}               -> [loss]
 *   import {json: BLOB, dialect, model}              -> [finding]
 *   export {turn: the members of binding_turn_new()} -> the request's body
 *   add_result {call_id, content: [PART], is_error, metadata}
 *   set_metadata {metadata}, fork {name, turns}, rewind {turns}, rename {name}, delete
 */
struct binding_reply binding_store_queue(settle_history *history,
                                         const struct binding_config *config,
                                         struct binding_request request, binding_done_fn *done,
                                         void *user);

/* Judges a saved response, which is blob 0: {dialect, max_tokens, each limit} -> its verdict. */
struct binding_reply binding_judge(struct binding_request request);

#endif
