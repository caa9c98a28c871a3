/*
 * settle streams a model's answer and commits it to a history only when all of it is valid.
 *
 * The API has three heights:
 *   settle_stream  one response: bytes in, events out, then a valid message or a fault
 *   settle_turn    recovery and commit, on the host's own I/O and clock
 *   settle_client  turns over libcurl: one blocking call, or many on one event loop
 *
 * docs/glossary.md explains the words that these headers use.
 *
 * These rules hold wherever a declaration does not say otherwise:
 *   - Arguments are borrowed for the call only, and pointers must not be NULL.
 *   - `_new` and `_open` give the caller a handle, or set it to NULL; releasing NULL is harmless.
 *   - A handle is used by one thread at a time. Separate handles share nothing.
 *   - A callback runs on the calling thread. What it is given lasts until it returns, and it must
 *     not call the handle that is calling it, nor free it.
 *   - Any call that returns a status may return SETTLE_ERR_NOMEM.
 *   - A struct that the library fills may gain members at its end, so never allocate one.
 *   - The library has no global state, and never prints or exits.
 */
#ifndef SETTLE_SETTLE_H
#define SETTLE_SETTLE_H

#include <settle/base.h>
#include <settle/capture.h>
#include <settle/client.h>
#include <settle/config.h>
#include <settle/event.h>
#include <settle/fault.h>
#include <settle/history.h>
#include <settle/json.h>
#include <settle/media.h>
#include <settle/message.h>
#include <settle/names.h>
#include <settle/schema.h>
#include <settle/settings.h>
#include <settle/sse.h>
#include <settle/stream.h>
#include <settle/turn.h>

#endif
