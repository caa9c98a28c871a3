/* A tree from JSON and to it, through yajl. */
#include "recorded/tree.h"

#include <ctype.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

static int
add_scalar(struct tree *tree, enum node_kind kind, settle_str text)
{
    return tree_add(tree, tree_scalar(tree, kind, text));
}

static int
on_null(void *tree)
{
    return add_scalar(tree, NODE_NULL, str_from(""));
}

static int
on_boolean(void *tree, int value)
{
    return add_scalar(tree, NODE_LITERAL, str_from(value ? "true" : "false"));
}

static int
on_number(void *tree, const char *text, size_t size)
{
    return add_scalar(tree, NODE_LITERAL, (settle_str){text, size});
}

static int
on_string(void *tree, const unsigned char *text, size_t size)
{
    return add_scalar(tree, NODE_STRING, (settle_str){(const char *)text, size});
}

static int
on_map(void *tree)
{
    return tree_open(tree, NODE_MAP);
}

static int
on_list(void *tree)
{
    return tree_open(tree, NODE_LIST);
}

static int
on_end(void *tree)
{
    tree_close(tree);
    return true;
}

static size_t
line_at(settle_str text, size_t offset)
{
    size_t line = 1;

    for (size_t i = 0; i + 1 < offset && i < text.size; i++)
        line += text.data[i] == '\n';
    return line;
}

/* yajl is quadratic on a token that comes in pieces, so it gets the whole text at once. */
bool
tree_read_json(struct tree *tree, settle_str text)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_map,
        .yajl_map_key = on_string,
        .yajl_end_map = on_end,
        .yajl_start_array = on_list,
        .yajl_end_array = on_end,
    };
    yajl_handle parser = must_have(yajl_alloc(&callbacks, NULL, tree));

    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_config(parser, yajl_allow_multiple_values, 1);
    if (yajl_parse(parser, (const unsigned char *)text.data, text.size) != yajl_status_ok) {
        problem_note(&tree->problem, "its JSON is broken");
        tree->problem.line = line_at(text, yajl_get_bytes_consumed(parser));
    } else if (yajl_complete_parse(parser) != yajl_status_ok || tree->depth > 0) {
        problem_note(&tree->problem, "its JSON is cut short");
    }
    yajl_free(parser);
    return !tree->problem.words;
}

static void
print(void *out, const char *text, size_t size)
{
    bytes_add(out, (settle_str){text, size});
}

static bool
write_string(yajl_gen writer, settle_str text)
{
    return yajl_gen_string(writer, (const unsigned char *)text.data, text.size) ==
           yajl_gen_status_ok;
}

static bool
write_key(yajl_gen writer, settle_str key, enum key_spelling spelling)
{
    struct bytes camel = {0};
    bool is_written;

    if (spelling == KEYS_AS_THEY_ARE)
        return write_string(writer, key);
    while (key.size > 0) {
        size_t start = camel.size;

        bytes_add(&camel, str_take_until(&key, "_"));
        if (start > 0 && camel.size > start)
            camel.data[start] = (char)toupper((unsigned char)camel.data[start]);
    }
    is_written = write_string(writer, bytes_str(&camel));
    bytes_release(&camel);
    return is_written;
}

static bool
write_value(yajl_gen writer, const struct node *node, enum key_spelling spelling)
{
    bool is_map = node->kind == NODE_MAP;

    if (node->kind == NODE_NULL)
        return yajl_gen_null(writer) == yajl_gen_status_ok;
    if (node->kind == NODE_LITERAL)
        return yajl_gen_number(writer, node->text.data, node->text.size) == yajl_gen_status_ok;
    if (node->kind < NODE_LIST)
        return write_string(writer, node->text);
    if ((is_map ? yajl_gen_map_open(writer) : yajl_gen_array_open(writer)) != yajl_gen_status_ok)
        return false;
    for (const struct node *item = node->first; item; item = item->next)
        if ((is_map && !write_key(writer, item->key, spelling)) ||
            !write_value(writer, item, str_spells(item->key, "args") ? KEYS_AS_THEY_ARE : spelling))
            return false;
    return (is_map ? yajl_gen_map_close(writer) : yajl_gen_array_close(writer)) ==
           yajl_gen_status_ok;
}

bool
node_write_json(const struct node *node, enum key_spelling spelling, struct bytes *out)
{
    yajl_gen writer = must_have(yajl_gen_alloc(NULL));
    bool is_written;

    yajl_gen_config(writer, yajl_gen_print_callback, print, out);
    is_written = write_value(writer, node, spelling);
    yajl_gen_free(writer);
    return is_written;
}
