/*
 * What providers refuse in the structure of a request, checked on its bytes and with none of the
 * logic that wrote them. It cannot judge signatures, or blocks that are a provider's own.
 */
#ifndef ORACLE_SENDABLE_H
#define ORACLE_SENDABLE_H

#include "base/str.h"

struct sendable {
    settle_str elements; /* of the conversation, as they stand between their brackets */
    bool ends_with_answer;
};

struct sendable require_sendable(settle_dialect dialect, settle_str body);

#endif
