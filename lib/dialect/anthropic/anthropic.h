/* Anthropic's Messages API. */
#ifndef DIALECT_ANTHROPIC_H
#define DIALECT_ANTHROPIC_H

#include "dialect/dialect.h"

enum { ANTHROPIC_REDACTED = 1 << 0 };

extern const struct dialect_reader anthropic_reader;
extern const struct dialect_writer anthropic_writer;

/* Reads a message's content that is given whole: a string, or an array of blocks. */
void anthropic_read_content(struct draft *draft, struct json *content);

/* Takes the counts of a message or of a message_delta, all but its output. */
void anthropic_read_usage(struct draft *draft, struct json *usage);
settle_usage anthropic_usage(const int64_t counters[COUNTER_COUNT]);

#endif
