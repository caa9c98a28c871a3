/* Holding a value to rules. */
#ifndef SCHEMA_JUDGE_H
#define SCHEMA_JUDGE_H

#include "schema/rules.h"

enum { MAX_BREACHES = 5 };

struct breach {
    enum keyword keyword; /* KEYWORD_TYPE also stands for the schema `false` */
    const struct rules *rules;
    struct json *value; /* the key, if a member is not allowed or has a bad name */
    settle_str operand; /* the keyword's value as JSON, or the name of a missing property */
    settle_str trigger; /* the property that made that one necessary */
    size_t count;       /* of characters, items, properties or fitting alternatives; or an index */
};

struct breaches {
    struct breach items[MAX_BREACHES];
    size_t count;
};

/* One thread's check of one value. */
struct judge {
    struct breaches *found; /* NULL while only the verdict matters */
    int64_t work;           /* the steps that are left */
    int64_t memo_from;      /* with fewer left, work is probably being repeated */
    size_t depth;
    struct memo *memos;
    struct buf scratch;
    struct matcher matcher;
    bool failed;
};

/* Allows work in proportion to the size of `whole`. */
void judge_init(struct judge *judge, const struct json *whole);

/* Whether a value within the whole surely breaks the rules. `found`, unless NULL, gets how. */
bool judge_finds_breach(struct judge *judge, const struct rules *rules, struct json *value,
                        struct breaches *found);

/* SETTLE_ERR_NOMEM if memory ever ran out, and so no verdict stands. */
settle_status judge_fini(struct judge *judge);

#endif
