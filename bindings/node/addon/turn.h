/* A turn and its response. Each function but the first takes the turn's number first. */
#ifndef ADDON_TURN_H
#define ADDON_TURN_H

#include "handle.h"

/* (history, config, conversation, request) => a turn, which rings when it is to be stepped. */
addon_fn turn_new;

/* It frees a turn. That blocks while the history works for it, so step it to its end first. */
addon_fn turn_release;

/* (now_ms) => a settle_step; and () => the time by which to step again. */
addon_fn turn_step, turn_deadline;

addon_fn turn_cancel, turn_interrupt;

/* () => the JSON of the request's URL and header lines; and () => a copy of its body. */
addon_fn turn_request, turn_body;

/*
 * These pass the response on: (status); (name, value); (bytes); (); and (kind of fault, message).
 * Each is harmless when no request is under way.
 */
addon_fn turn_set_status, turn_add_header, turn_feed, turn_finish, turn_abort;

/*
 * () => the events since the last call, if any, each ended by a NUL. An event is its JSON; but a
 * delta that is like the one before it is "+" and its text, which costs much less to read.
 */
addon_fn turn_take_events;

/* These give JSON: (block) a preview; () the outcome, in its lean form. */
addon_fn turn_preview, turn_outcome;

/* () => the full form of the outcome, as bytes, which cost little until they are parsed. */
addon_fn turn_full_outcome;

/* () => the name of the class of error for a turn that has failed. */
addon_fn turn_error_class;

/* () => the JSON of a hook's new question, if any; and (json) answers it. */
addon_fn turn_question, turn_answer;

#endif
