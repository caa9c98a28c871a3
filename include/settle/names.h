/*
 * The enums that have names, as lists from which a program or a binding can make its own tables.
 * The enums themselves are written out in their headers, so that each value has its own comment.
 */
#ifndef SETTLE_NAMES_H
#define SETTLE_NAMES_H

/** An X for the lists of names.h, which gives just the enumerators, each with a comma. */
#define SETTLE_ENUMERATOR(enumerator, text) enumerator,

/** Expands to X(enumerator, text) for each settle_status in order, with its description. */
#define SETTLE_STATUSES(X)                                                 \
    X(SETTLE_OK, "success")                                                \
    X(SETTLE_ERR_USAGE, "the call or one of its arguments is not allowed") \
    X(SETTLE_ERR_NOMEM, "out of memory")                                   \
    X(SETTLE_ERR_FAULT, "the answer was discarded")                        \
    X(SETTLE_ERR_INPUT, "the input is malformed")                          \
    X(SETTLE_ERR_LIMIT, "the input is past a limit")                       \
    X(SETTLE_ERR_NOT_FOUND, "not found")                                   \
    X(SETTLE_ERR_CONFLICT, "another writer changed the conversation")      \
    X(SETTLE_ERR_BUSY, "the history is locked or out of reach")            \
    X(SETTLE_ERR_STORE, "the history cannot be read or written")           \
    X(SETTLE_ERR_CANCELLED, "cancelled")                                   \
    X(SETTLE_ERR_UNSUPPORTED, "left out of this build")                    \
    X(SETTLE_ERR_SYSTEM, "the system denied a resource")

#endif
