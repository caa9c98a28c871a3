/*
 * What providers refuse in the structure of a request, checked on its bytes and with none of the
 * logic that wrote them. It cannot judge signatures, or blocks that are a provider's own.
 */
#ifndef ORACLE_SENDABLE_H
#define ORACLE_SENDABLE_H

#include "base/buf.h"

struct sendable {
    settle_str elements; /* of the conversation, as they stand between their brackets */
    bool ends_with_answer;
    bool alternates; /* The model speaks between any two things that the user's side says. */
};

struct sendable require_sendable(settle_dialect dialect, settle_str body);

/* The member of a request that holds the conversation. */
const char *conversation_member(settle_dialect dialect);

/* The index of the first element of the conversation that has `text`, or -1. */
int64_t element_with(settle_dialect dialect, settle_str body, const char *text);

/* Appends a request's system prompt and tools. */
void describe_setup(struct buf *out, settle_dialect dialect, settle_str body);

#endif
