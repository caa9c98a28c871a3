/*
 * The members of a neutral object, one call for each. A `name` is a literal that needs no escape,
 * or NULL at the top and in an array.
 */
#ifndef NEUTRAL_MEMBERS_H
#define NEUTRAL_MEMBERS_H

#include "json/write.h"

#include <settle/json.h>

/* Writes the name, after which the value must follow. */
void member_name(struct buf *out, const char *name);

/* Starts an object or an array, which buf_add_char() then closes. */
void member_open(struct buf *out, const char *name, char bracket);

/* A host may have filled the struct that `text` is from, so bad UTF-8 becomes U+FFFD. */
void member_str(struct buf *out, const char *name, settle_str text);
void member_bool(struct buf *out, const char *name, bool value);

/* These write null for NULL or "", for SETTLE_UNREPORTED, and for an id of 0. */
void member_text(struct buf *out, const char *name, const char *text);
void member_number(struct buf *out, const char *name, int64_t number);
void member_id(struct buf *out, const char *name, int64_t id);

/* Writes what is already JSON, on one line. */
void member_json(struct buf *out, const char *name, settle_str json);

/* The member "time_ms", which is null for a time of 0. */
void member_time(struct buf *out, int64_t unix_ms);

/* The member "metadata", if there is any. */
void member_metadata(struct buf *out, settle_str metadata);

#endif
