/*
 * The Converse API of AWS Bedrock. A block there is an object with one member, whose name is its
 * kind. An opaque block has that name as its type, and the member's value as its JSON.
 */
#ifndef DIALECT_BEDROCK_H
#define DIALECT_BEDROCK_H

#include "dialect/dialect.h"

enum { BEDROCK_REDACTED = 1 << 0, BEDROCK_CITED = 1 << 1 };

extern const struct dialect_reader bedrock_reader;
extern const struct dialect_writer bedrock_writer;

/* Reads a block of an answer that is given whole. */
void bedrock_read_block(struct draft *draft, struct json *whole);

/* Converse's name for a media type, such as "jpeg"; or NULL. */
const char *bedrock_format_of(const struct media *media);

/* The media type that has such a name, or NULL. */
const char *bedrock_type_of(enum media_kind kind, settle_str format);

/* These are as in `struct dialect_writer`. */
bool bedrock_takes_media(const struct media *media);
void bedrock_fit(struct planned *answer, const struct target *target);
void bedrock_write_planned(struct buf *out, const struct planned *message, const struct plan *plan);
void bedrock_write_answer(struct buf *out, const settle_message *answer);

/* If `members` have a cache mark, which is in Claude's spelling, writes the entry for it. */
void bedrock_write_cache_point(struct buf *out, settle_str members);

/* Writes the member that declares the plan's tools and the choice among them. */
void bedrock_write_tools(struct buf *out, const struct plan *plan);

#endif
