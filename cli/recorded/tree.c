#include "recorded/tree.h"

#include <assert.h>
#include <stdalign.h>
#include <stdlib.h>

enum { MOST_NODES = 10 * 1000 * 1000, BLOCK_BYTES = 64 << 10 };

struct tree_block {
    struct tree_block *earlier;
    size_t used, size;
    alignas(struct node) char data[];
};

static void *
allocate(struct tree *tree, size_t size)
{
    struct tree_block *block = tree->blocks;

    size += -size % alignof(struct node);
    if (!block || size > block->size - block->used) {
        size_t block_size = size > BLOCK_BYTES ? size : BLOCK_BYTES;

        block = must_have(malloc(sizeof *block + block_size));
        *block = (struct tree_block){.earlier = tree->blocks, .size = block_size};
        tree->blocks = block;
    }
    block->used += size;
    return block->data + block->used - size;
}

void
tree_release(struct tree *tree)
{
    while (tree->blocks) {
        struct tree_block *earlier = tree->blocks->earlier;

        free(tree->blocks);
        tree->blocks = earlier;
    }
    tree->documents = (struct node){0};
    tree->levels[0] = (struct tree_level){0};
    tree->depth = tree->node_count = 0;
    tree->problem = (struct problem){0};
}

bool
tree_add(struct tree *tree, struct node value)
{
    struct tree_level *level = &tree->levels[tree->depth];
    struct node *node;

    if (!level->container) {
        tree->documents.kind = NODE_LIST;
        level->container = &tree->documents;
    }
    if (++tree->node_count > MOST_NODES)
        problem_note_limit(&tree->problem, "it is past the limit of 10 million keys and values");
    if (level->container->kind == NODE_MAP && !level->has_key && value.kind >= NODE_LIST)
        problem_note(&tree->problem, "it has a key that is a list or a map");
    if (tree->problem.words)
        return false;
    if (level->container->kind == NODE_MAP && !level->has_key) {
        level->key = value.text;
        level->has_key = true;
        return true;
    }
    node = allocate(tree, sizeof *node);
    *node = value;
    node->key = level->key;
    node->next = NULL;
    *(level->last ? &level->last->next : &level->container->first) = node;
    level->last = node;
    level->has_key = false;
    return true;
}

struct node
tree_scalar(struct tree *tree, enum node_kind kind, settle_str text)
{
    char *copy = memcpy(allocate(tree, text.size), text.data, text.size);

    return (struct node){.kind = kind, .text = {copy, text.size}};
}

bool
tree_open(struct tree *tree, enum node_kind kind)
{
    const struct tree_level *outer = &tree->levels[tree->depth];

    if (tree->depth == MOST_TREE_DEPTH)
        return problem_note_limit(&tree->problem, "it is nested past the limit of 512 levels");
    if (!tree_add(tree, (struct node){.kind = kind, .first = NULL}))
        return false;
    tree->levels[++tree->depth] =
        (struct tree_level){.container = outer->last, .key = str_from("")};
    return true;
}

const struct node *
tree_close(struct tree *tree)
{
    assert(tree->depth > 0);
    return tree->levels[tree->depth--].container;
}

const struct node *
node_first(const struct node *container)
{
    return container && container->kind >= NODE_LIST ? container->first : NULL;
}

static const struct node *
find_member(const struct node *map, const char *key)
{
    const struct node *member = node_is(map, NODE_MAP) ? map->first : NULL;

    while (member && !str_spells(member->key, key))
        member = member->next;
    return member;
}

const struct node *
node_get(const struct node *map, const char *key)
{
    const struct node *member = find_member(map, key);

    if (!member)
        member = find_member(find_member(map, "<<"), key); /* YAML's merge key */
    return node_is(member, NODE_NULL) ? NULL : member;
}

settle_str
node_text(const struct node *node)
{
    return node && node->kind != NODE_NULL && node->kind < NODE_LIST ? node->text : str_from("");
}
