#include "recorded/event_lines.h"

#include "recorded/tree.h"

#include <stdlib.h>

static bool
is_geminis(const struct node *value)
{
    return node_get(value, "candidates") || node_get(value, "usageMetadata") ||
           node_get(value, "usage_metadata") || node_get(value, "prompt_feedback");
}

static bool
is_converses(const struct node *value, bool is_in_stream)
{
    const struct node *member = node_is(value, NODE_MAP) ? node_first(value) : NULL;

    return member && (str_begins_any(member->key, WORD_LIST("messageSt", "contentBlock")) ||
                      (is_in_stream && str_spells(member->key, "metadata")));
}

/* Inside a stream, SDKs add events of their own, and an error is an event too. */
static bool
is_event(const struct node *value, bool is_in_stream)
{
    settle_str type = node_text(node_get(value, "type"));
    const struct node *choices = node_get(value, "choices");

    if (choices)
        return !node_get(node_first(choices), "message") || node_get(node_first(choices), "delta");
    if (type.size == 0)
        return is_geminis(value) || is_converses(value, is_in_stream);
    if (str_span(type, "abcdefghijklmnopqrstuvwxyz0123456789_.") < type.size)
        return false;
    return str_begins_any(type, WORD_LIST("ping", "message_", "content_block_", "response.")) ||
           (is_in_stream && !str_spells(type, "message"));
}

static void
add_frame(struct bytes *out, const struct node *event, settle_str line)
{
    settle_str type = node_text(node_get(event, "type"));

    if (type.size > 0 && !node_get(event, "choices")) {
        bytes_add_text(out, "event: ");
        bytes_add(out, type);
        bytes_add_text(out, "\n");
    }
    bytes_add_text(out, "data: ");
    /* Google's SDK for Python renames every member. */
    if (is_geminis(event) && !node_get(event, "usageMetadata") && !node_get(event, "responseId") &&
        memchr(line.data, '_', line.size))
        node_write_json(event, KEYS_IN_CAMEL_CASE, out);
    else
        bytes_add(out, line);
    bytes_add_text(out, "\n\n");
}

void
event_lines_to_frames(settle_str lines, struct bytes *out)
{
    struct tree *tree = must_have(calloc(1, sizeof *tree));
    bool is_in_stream = false;

    while (lines.size > 0) {
        settle_str whole_line = str_take_line(&lines), line = str_bare(whole_line);
        const struct node *value = tree_read_json(tree, line) ? node_first(&tree->documents) : NULL;

        if (value && !value->next && is_event(value, is_in_stream)) {
            add_frame(out, value, line);
            is_in_stream = !str_is_any(node_text(node_get(value, "type")),
                                       WORD_LIST("message_stop", "response.completed", "error"));
        } else if (line.size > 0) {
            bytes_add(out, whole_line);
        }
        tree_release(tree);
    }
    free(tree);
}
