/* A tree from YAML, through libyaml's events. Its own loader has no limits. */
#include "recorded/tree.h"

#include <stdlib.h>
#include <yaml.h>
#include <zlib.h>

enum { MOST_ALIASED_BYTES = 128 << 20, MOST_ANCHORS = 100 * 1000, BUCKET_COUNT = 4096 };

#define DIGITS "0123456789"

struct anchor {
    char *name;
    struct node value;
    uint64_t weight;
    struct anchor *next;
};

/* A container whose end is still to come. */
struct opening {
    char *anchor;
    uint64_t weight_before;
};

struct loader {
    struct tree *tree;
    uint64_t weight;  /* of all so far, as if each alias had been written out */
    uint64_t aliased; /* the part of that which aliases stand for */
    size_t anchor_count;
    struct anchor *buckets[BUCKET_COUNT];
    struct opening openings[MOST_TREE_DEPTH + 1];
};

static struct anchor **
bucket_of(struct loader *loader, const char *name)
{
    return &loader->buckets[crc32(0, (const Bytef *)name, (uInt)strlen(name)) % BUCKET_COUNT];
}

static struct anchor *
find_anchor(struct loader *loader, const char *name)
{
    struct anchor *anchor = *bucket_of(loader, name);

    while (anchor && strcmp(anchor->name, name) != 0)
        anchor = anchor->next;
    return anchor;
}

/* A value is named only once it is whole, so that none can hold itself. */
static void
name_value(struct loader *loader, const char *name, struct node value, uint64_t weight_before)
{
    struct anchor *anchor = name ? find_anchor(loader, name) : NULL;

    if (!name)
        return;
    if (!anchor) {
        anchor = must_have(malloc(sizeof *anchor));
        *anchor =
            (struct anchor){.name = str_copy(str_from(name)), .next = *bucket_of(loader, name)};
        *bucket_of(loader, name) = anchor;
        if (++loader->anchor_count > MOST_ANCHORS)
            problem_note_limit(&loader->tree->problem, "it is past the limit of 100,000 anchors");
    }
    anchor->value = value;
    anchor->weight = loader->weight - weight_before;
}

static void
add_alias(struct loader *loader, const char *name)
{
    const struct anchor *anchor = find_anchor(loader, name);

    if (!anchor) {
        problem_note(&loader->tree->problem, "it has an alias for no value that came before");
        return;
    }
    loader->weight += anchor->weight;
    loader->aliased += anchor->weight;
    if (loader->aliased > MOST_ALIASED_BYTES)
        problem_note_limit(&loader->tree->problem, "its aliases grow past the limit of 128 MiB");
    tree_add(loader->tree, anchor->value);
}

/* A number as JSON spells it. Without a point, YAML 1.1 reads one with an exponent as text. */
static bool
is_number(settle_str text)
{
    size_t digits;

    text = str_past(text, str_begins(text, "-"));
    digits = str_span(text, DIGITS);
    if (digits == 0 || (digits > 1 && text.data[0] == '0'))
        return false;
    text = str_past(text, digits);
    digits = str_span(str_past(text, 1), DIGITS);
    if (!str_begins(text, ".") || digits == 0)
        return text.size == 0;
    text = str_past(text, 1 + digits);
    if (!str_begins_any(text, WORD_LIST("e+", "e-")))
        return text.size == 0;
    return text.size > 2 && str_span(str_past(text, 2), DIGITS) == text.size - 2;
}

static enum node_kind
kind_of_scalar(const yaml_event_t *event, settle_str text)
{
    const char *tag = (const char *)event->data.scalar.tag;

    if (tag && str_ends_any(str_from(tag), WORD_LIST("binary")))
        return NODE_BASE64;
    if (!event->data.scalar.plain_implicit)
        return NODE_STRING;
    if (str_is_any(text, WORD_LIST("", "~", "null")))
        return NODE_NULL;
    return str_spells(text, "true") || str_spells(text, "false") || is_number(text) ? NODE_LITERAL
                                                                                    : NODE_STRING;
}

static void
add_scalar(struct loader *loader, const yaml_event_t *event)
{
    settle_str text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    struct node value = tree_scalar(loader->tree, kind_of_scalar(event, text), text);
    uint64_t weight_before = loader->weight;

    loader->weight += text.size + strlen("\"\",");
    tree_add(loader->tree, value);
    name_value(loader, (const char *)event->data.scalar.anchor, value, weight_before);
}

static void
open_container(struct loader *loader, enum node_kind kind, const yaml_char_t *anchor)
{
    if (tree_open(loader->tree, kind))
        loader->openings[loader->tree->depth] = (struct opening){
            anchor ? str_copy(str_from((const char *)anchor)) : NULL, loader->weight};
    loader->weight += strlen("[],");
}

static void
close_container(struct loader *loader)
{
    struct opening *opening = &loader->openings[loader->tree->depth];

    name_value(loader, opening->anchor, *tree_close(loader->tree), opening->weight_before);
    free(opening->anchor);
    opening->anchor = NULL;
}

static void
read_event(struct loader *loader, const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        add_scalar(loader, event);
    else if (event->type == YAML_ALIAS_EVENT)
        add_alias(loader, (const char *)event->data.alias.anchor);
    else if (event->type == YAML_MAPPING_START_EVENT)
        open_container(loader, NODE_MAP, event->data.mapping_start.anchor);
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        open_container(loader, NODE_LIST, event->data.sequence_start.anchor);
    else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
        close_container(loader);
    if (loader->tree->problem.words)
        loader->tree->problem.line = event->start_mark.line + 1;
}

static void
note_syntax(struct problem *problem, const yaml_parser_t *parser)
{
    if (parser->error == YAML_MEMORY_ERROR)
        must_succeed(SETTLE_ERR_NOMEM);
    problem_note(problem, "its YAML is cut short or broken");
    problem->detail = parser->problem;
    problem->line = parser->error == YAML_READER_ERROR ? 0 : parser->problem_mark.line + 1;
}

static void
free_loader(struct loader *loader)
{
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        for (struct anchor *anchor = loader->buckets[i], *next; anchor; anchor = next) {
            next = anchor->next;
            free(anchor->name);
            free(anchor);
        }
    }
    for (size_t i = 0; i < COUNT_OF(loader->openings); i++)
        free(loader->openings[i].anchor);
    free(loader);
}

bool
tree_read_yaml(struct tree *tree, settle_str text)
{
    struct loader *loader = must_have(calloc(1, sizeof *loader));
    yaml_parser_t parser;
    yaml_event_t event;

    loader->tree = tree;
    if (!yaml_parser_initialize(&parser))
        must_succeed(SETTLE_ERR_NOMEM);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
    for (bool is_at_end = false; !is_at_end && !tree->problem.words; yaml_event_delete(&event)) {
        if (yaml_parser_parse(&parser, &event))
            read_event(loader, &event);
        else
            note_syntax(&tree->problem, &parser);
        is_at_end = event.type == YAML_STREAM_END_EVENT;
    }
    yaml_parser_delete(&parser);
    free_loader(loader);
    return !tree->problem.words;
}
