/* Anthropic's Messages API. */
#ifndef DIALECT_ANTHROPIC_H
#define DIALECT_ANTHROPIC_H

#include "dialect/dialect.h"
#include "plan/effort.h"

enum { ANTHROPIC_REDACTED = 1 << 0 };

extern const struct dialect_reader anthropic_reader;
extern const struct dialect_writer anthropic_writer;

/* Reads a message's content that is given whole: a string, or an array of blocks. */
void anthropic_read_content(struct draft *draft, struct json *content);

/* Takes the counts of a message or of a message_delta, all but its output. */
void anthropic_read_usage(struct draft *draft, struct json *usage);
settle_usage anthropic_usage(const int64_t counters[COUNTER_COUNT]);

/* These are as in `struct dialect_writer`. */
bool anthropic_takes_mark(settle_role role, const struct block *block);
void anthropic_fit(struct planned *answer, const struct target *target);
const struct block *anthropic_find_named(const struct plan *plan, settle_str words);
void anthropic_write_planned(struct buf *out, const struct planned *message,
                             const struct plan *plan);
void anthropic_write_answer(struct buf *out, const settle_message *answer);

/* Writes how much to think. A schema, which may be empty, shares a member with the effort. */
void anthropic_write_thinking(struct buf *out, struct thinking thinking, settle_str schema);

/* Writes the member that declares the plan's tools, of which there is at least one. */
void anthropic_write_tools(struct buf *out, const struct plan *plan);

#endif
