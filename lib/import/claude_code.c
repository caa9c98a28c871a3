/*
 * Claude Code's transcripts. Each line names its parent, so they form a tree, and the main thread
 * leads from the last message up to a root. An answer has a line for each block, and the results of
 * parallel calls hang from those lines, beside the thread.
 */
#include "import/source.h"

#include "base/map.h"

struct line {
    struct json *json; /* NULL if it is a subagent's, or repeats an earlier line. */
    size_t parent;     /* It is always an earlier line, or else MAP_NONE. */
    size_t next_block; /* The next line of the same answer, or MAP_NONE. */
    bool is_wanted, is_listed;
};

struct tree {
    struct line *lines;
    size_t count;
    size_t leaf;        /* The last message, or MAP_NONE. */
    struct map uuids;   /* Each leads to its line. */
    struct map answers; /* The ids of the answers in the thread. */
    struct map results; /* The ids of the calls that have their result in the thread. */
};

static struct json *
message_in(struct json *line)
{
    return json_is_any(json_get(line, "type"), NAMES("user", "assistant"))
               ? json_get(line, "message")
               : NULL;
}

/* What the user typed while the model was at work. */
static struct json *
queued_prompt_in(struct json *line)
{
    struct json *attachment = json_get(line, "attachment"),
                *prompt = json_get(attachment, "prompt");

    return json_is(json_get(attachment, "type"), "queued_command") && json_has_text(prompt) ? prompt
                                                                                            : NULL;
}

static settle_str
answer_id_in(struct json *line)
{
    return json_body(json_get(message_in(line), "id"));
}

static settle_str
answered_id_in(struct json *line)
{
    return json_body(json_find(message_in(line), "/content/0/tool_use_id"));
}

static bool
is_subagents(struct json *line)
{
    return json_has_type(json_get(line, "isSidechain"), JSON_TRUE) ||
           json_get(line, "parent_tool_use_id");
}

/* Claude Code shows a server's error as an answer, which no model wrote. */
static bool
is_made_up(struct json *line)
{
    return json_has_type(json_get(line, "isApiErrorMessage"), JSON_TRUE) ||
           json_is(json_get(message_in(line), "model"), "<synthetic>");
}

/* Where a parent is lost, or none is named, the message before stands in for it. */
static size_t
parent_of(const struct tree *tree, struct json *line)
{
    struct json *uuid = json_find(line, "/parentUuid");
    size_t parent = map_get(&tree->uuids, json_body(uuid));

    if (json_has_type(uuid, JSON_NULL))
        return MAP_NONE;
    return parent != MAP_NONE ? parent : tree->leaf;
}

static void
link_lines(struct tree *tree, struct json *root)
{
    size_t index = 0;

    JSON_EACH (json, root) {
        settle_str uuid = json_body(json_get(json, "uuid"));
        struct line *line = &tree->lines[index];

        *line = (struct line){.parent = parent_of(tree, json), .next_block = MAP_NONE};
        if (!is_subagents(json) && map_get(&tree->uuids, uuid) == MAP_NONE) {
            line->json = json;
            if (uuid.size > 0)
                map_set(&tree->uuids, uuid, index);
            if (message_in(json))
                tree->leaf = index;
        }
        index++;
    }
}

static void
want_thread(struct tree *tree)
{
    for (size_t i = tree->leaf; i != MAP_NONE; i = tree->lines[i].parent) {
        struct line *line = &tree->lines[i];

        line->is_wanted = true;
        if (answer_id_in(line->json).size > 0)
            map_set(&tree->answers, answer_id_in(line->json), i);
        if (answered_id_in(line->json).size > 0)
            map_set(&tree->results, answered_id_in(line->json), i);
    }
}

static void
want_parallel_calls(struct tree *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        struct line *line = &tree->lines[i];
        settle_str answered_id = answered_id_in(line->json);

        line->is_wanted |= map_get(&tree->answers, answer_id_in(line->json)) != MAP_NONE;
        line->is_wanted |= answered_id.size > 0 && line->parent != MAP_NONE &&
                           tree->lines[line->parent].is_wanted &&
                           map_get(&tree->results, answered_id) == MAP_NONE;
    }
}

/* A tool may finish while its answer goes on, so only a prompt parts two lines with one id. */
static void
link_blocks(struct tree *tree)
{
    size_t latest = MAP_NONE;

    for (size_t i = 0; i < tree->count; i++) {
        struct json *json = tree->lines[i].json;
        settle_str id = answer_id_in(json);

        if (!tree->lines[i].is_wanted || !message_in(json) || answered_id_in(json).size > 0)
            continue;
        if (latest != MAP_NONE && str_equal(id, answer_id_in(tree->lines[latest].json)))
            tree->lines[latest].next_block = i;
        latest = id.size > 0 ? i : MAP_NONE;
    }
}

static void
list_line(struct source *source, struct importer *importer, struct json *line, int64_t index)
{
    struct json *message = message_in(line), *prompt = queued_prompt_in(line);

    if (is_made_up(line))
        import_report(importer, "left_out", index,
                      "an error or a notice that Claude Code shows as an answer was left out");
    else if (message)
        source_add(source,
                   (struct source_message){message, index, json_get(message, "model"), false});
    else if (prompt)
        source_add(source, (struct source_message){prompt, index, NULL, true});
}

static void
list_wanted(struct tree *tree, struct source *source, struct importer *importer)
{
    size_t unwanted_count = 0, first_unwanted = 0;

    for (size_t i = 0; i < tree->count; i++) {
        if (!tree->lines[i].is_wanted && message_in(tree->lines[i].json) && unwanted_count++ == 0)
            first_unwanted = i;
        for (size_t at = i;
             at != MAP_NONE && tree->lines[at].is_wanted && !tree->lines[at].is_listed;
             at = tree->lines[at].next_block) {
            tree->lines[at].is_listed = true;
            list_line(source, importer, tree->lines[at].json, (int64_t)at);
        }
    }
    if (unwanted_count > 0)
        import_report(importer, "left_out", (int64_t)first_unwanted,
                      "what was rewound, or replaced by a summary, was left out: %zu of its lines",
                      unwanted_count);
}

bool
claude_code_read(struct source *source, struct importer *importer)
{
    struct tree tree = {.leaf = MAP_NONE};
    struct buf lines = {0};
    bool is_transcript = false;

    JSON_EACH (line, source->root) {
        is_transcript |= json_get(message_in(line), "role") != NULL;
        tree.count++;
    }
    if (!is_transcript)
        return false;
    source->dialect = SETTLE_DIALECT_ANTHROPIC;
    tree.lines = buf_push(&lines, tree.count * sizeof *tree.lines);
    if (tree.lines) {
        link_lines(&tree, source->root);
        want_thread(&tree);
        want_parallel_calls(&tree);
        link_blocks(&tree);
    }
    import_check_memory(importer, !tree.lines || tree.uuids.failed || tree.answers.failed ||
                                      tree.results.failed);
    if (tree.leaf == MAP_NONE)
        import_fail(importer, SETTLE_ERR_INPUT, "it has only a subagent's messages");
    else if (tree.lines)
        list_wanted(&tree, source, importer);
    map_fini(&tree.uuids);
    map_fini(&tree.answers);
    map_fini(&tree.results);
    buf_fini(&lines);
    return true;
}
