/* A JSON or YAML file as values in memory. Each reader here takes NULL as an absent value. */
#ifndef RECORDED_TREE_H
#define RECORDED_TREE_H

#include "recorded/bytes.h"
#include "recorded/problem.h"

enum { MOST_TREE_DEPTH = 512 };

enum node_kind {
    NODE_NULL,
    NODE_LITERAL, /* a number, true or false, as JSON spells it */
    NODE_STRING,
    NODE_BASE64, /* YAML's !!binary */
    NODE_LIST,
    NODE_MAP
};

struct node {
    enum node_kind kind;
    settle_str key; /* in a map */
    union {
        settle_str text;
        const struct node *first; /* Its values, which YAML's aliases share. */
    };
    const struct node *next;
};

struct tree_level {
    struct node *container, *last;
    settle_str key;
    bool has_key;
};

/* Zeroed, it is empty. After a problem it has what came before that. It must not move. */
struct tree {
    struct node documents;
    struct tree_level levels[MOST_TREE_DEPTH + 1];
    size_t depth, node_count;
    struct tree_block *blocks;
    struct problem problem;
};

/* These add each document of a text, which need not outlast the call, to the tree's. */
bool tree_read_json(struct tree *tree, settle_str text);
bool tree_read_yaml(struct tree *tree, settle_str text);

/* Makes it empty again. */
void tree_release(struct tree *tree);

/* For those two readers. In a map, values take turns as keys. A closed container is given back. */
struct node tree_scalar(struct tree *tree, enum node_kind kind, settle_str text);
bool tree_add(struct tree *tree, struct node value);
bool tree_open(struct tree *tree, enum node_kind kind);
const struct node *tree_close(struct tree *tree);

/* The first value in a list or a map, or else NULL. */
const struct node *node_first(const struct node *container);

/* A member of a map; NULL if it is absent or null. */
const struct node *node_get(const struct node *map, const char *key);

/* A scalar's text; else it is empty. */
settle_str node_text(const struct node *node);

static inline bool
node_is(const struct node *node, enum node_kind kind)
{
    return node && node->kind == kind;
}

enum key_spelling {
    KEYS_AS_THEY_ARE,
    KEYS_IN_CAMEL_CASE /* But for those in a call's `args`, which are the model's. */
};

/* Appends a value as JSON, unless it is nested more than 127 deep. */
bool node_write_json(const struct node *node, enum key_spelling spelling, struct bytes *out);

#endif
