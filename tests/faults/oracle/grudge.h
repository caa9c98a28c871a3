/* What a server has taken against, and the words in which it rejects a request for that. */
#ifndef ORACLE_GRUDGE_H
#define ORACLE_GRUDGE_H

#include "oracle/ledger.h"
#include "oracle/reply.h"

enum { MOST_STRING_BYTES = 1 << 20 };

enum grudge_kind { GRUDGE_THING, GRUDGE_ROLES, GRUDGE_LONG_STRING, GRUDGE_SIZE, GRUDGE_KINDS };

struct grudge {
    enum grudge_kind kind;
    struct thing thing; /* for GRUDGE_THING */
    size_t most_bytes;  /* for GRUDGE_SIZE */
    uint64_t manner;    /* the seed of its status and its words */
};

bool grudge_applies(const struct grudge *grudge, settle_dialect dialect, settle_str body);

/* The caller releases the body. */
struct reply grudge_reject(const struct grudge *grudge, settle_dialect dialect, settle_str body);

#endif
