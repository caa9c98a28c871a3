#include "check/check.h"

#include "base/utf8.h"
#include "check/astray.h"
#include "check/toolbox.h"

enum { MOST_NAME_BYTES = 200 };

#define NAME_ARG(name) STR_ARG(utf8_prefix(name, MOST_NAME_BYTES), MOST_NAME_BYTES)

static settle_str
chosen_tool(const struct toolbox *toolbox, const struct asking *asking)
{
    return aliases_wire_name(toolbox_aliases(toolbox), asking->tool);
}

/* Adds a breach, after `lead`, to `words`. What is too large to be judged passes. */
static settle_status
hold_to_schema(const settle_schema *schema, settle_str text, const char *lead, struct buf *words)
{
    struct buf breach = {0};
    settle_status status = schema ? schema_check_text(schema, text, &breach) : SETTLE_OK;

    if (status == SETTLE_ERR_INPUT)
        buf_printf(words, "%s%s", lead, buf_text(&breach));
    if (breach.failed)
        status = SETTLE_ERR_NOMEM;
    buf_fini(&breach);
    return status == SETTLE_ERR_NOMEM ? status : SETTLE_OK;
}

static settle_status
check_input(struct toolbox *toolbox, const struct call *call, struct buf *words)
{
    struct arena arena = {0};
    settle_str input = call_arguments(&arena, call);
    const settle_schema *schema;
    settle_status status =
        arena.failed ? SETTLE_ERR_NOMEM : toolbox_schema(toolbox, call->name, &schema);

    if (status == SETTLE_OK)
        status = hold_to_schema(schema, input, "The input breaks the tool's schema. ", words);
    arena_fini(&arena);
    return status;
}

static settle_status
check_call(struct toolbox *toolbox, const struct asking *asking, const struct block *block,
           struct buf *words)
{
    const struct call *call = &block->call;

    if (asking->tool_choice == SETTLE_TOOL_CHOICE_NONE) {
        buf_add_text(words, "No tool may be called now, so answer in text.");
    } else if (asking->tool_choice == SETTLE_TOOL_CHOICE_NAMED &&
               !str_equal(call->name, asking->tool)) {
        buf_printf(words, "Only the tool %.*s may be called now.",
                   NAME_ARG(chosen_tool(toolbox, asking)));
    } else if (str_has(block->members, "\"toolset_name\"")) {
        return SETTLE_OK;
    } else if (toolbox_has(toolbox, call->name)) {
        return check_input(toolbox, call, words);
    } else if (!toolbox_has_toolset(toolbox)) {
        buf_printf(words, "There is no tool named %.*s. The tools are: ", NAME_ARG(call->name));
        toolbox_list(toolbox, words);
        buf_add_text(words, ".");
    }
    return SETTLE_OK;
}

static settle_status
check_calls(const settle_message *answer, struct toolbox *toolbox, const struct asking *asking,
            struct objection *objection)
{
    settle_status status = SETTLE_OK;
    size_t number = 0;

    objection->of_calls =
        arena_alloc(&objection->arena, answer->block_count * sizeof *objection->of_calls);
    for (size_t i = 0; objection->of_calls && status == SETTLE_OK && i < answer->block_count; i++) {
        struct buf words = {0};

        if (answer->blocks[i].kind != BLOCK_CALL)
            continue;
        status = check_call(toolbox, asking, &answer->blocks[i], &words);
        objection->of_calls[number] = arena_adopt(&objection->arena, &words);
        if (objection->words.size == 0)
            objection->words = objection->of_calls[number];
        number++;
    }
    return status;
}

static settle_status
check_structure(settle_str text, settle_str schema_text, struct buf *words)
{
    struct buf cause = {0};
    settle_schema *schema;
    settle_status status = schema_compile(schema_text, &schema, &cause);

    if (status == SETTLE_OK)
        status = hold_to_schema(
            schema, text, "Answer again, with nothing but JSON that fits the schema. ", words);
    settle_schema_free(schema);
    buf_fini(&cause);
    return status == SETTLE_ERR_NOMEM ? status : SETTLE_OK;
}

/* An answer without calls. A tool that the server ran itself leaves a block, and meets a choice. */
static settle_status
check_text(const settle_message *answer, const struct toolbox *toolbox, const struct asking *asking,
           struct buf *words)
{
    settle_str text = settle_message_text(answer), tool = toolbox ? astray_tool(text) : STR("");

    if (tool.size > 0 && toolbox_has(toolbox, aliases_own_name(toolbox_aliases(toolbox), tool)) &&
        asking->tool_choice != SETTLE_TOOL_CHOICE_NONE)
        buf_printf(
            words,
            "Your call to %.*s came as text, so it was not run. Make it again as a real tool call.",
            NAME_ARG(tool));
    else if (!asking_forces_call(asking) || message_has(answer, BLOCK_OPAQUE))
        return asking->schema.size > 0 ? check_structure(text, asking->schema, words) : SETTLE_OK;
    else if (asking->tool_choice == SETTLE_TOOL_CHOICE_NAMED)
        buf_printf(words, "Your answer has no call. Call the tool %.*s now.",
                   NAME_ARG(chosen_tool(toolbox, asking)));
    else
        buf_add_text(words, "Your answer has no call. Call one of your tools now.");
    return SETTLE_OK;
}

settle_status
check_answer(const settle_message *answer, const struct setup *setup, const struct target *target,
             struct objection *objection)
{
    bool has_calls = message_has(answer, BLOCK_CALL);
    /* Most answers are plain text, and need no table of tools. */
    bool needs_tools = setup->tool_count > 0 && (has_calls || asking_forces_call(&target->asking) ||
                                                 astray_tool(settle_message_text(answer)).size > 0);
    struct toolbox *toolbox = needs_tools ? toolbox_new(setup, target) : NULL;
    settle_status status = needs_tools && !toolbox ? SETTLE_ERR_NOMEM : SETTLE_OK;
    struct buf words = {0};

    if (status == SETTLE_OK && has_calls && toolbox) {
        status = check_calls(answer, toolbox, &target->asking, objection);
    } else if (status == SETTLE_OK && !has_calls && answer->stop != SETTLE_STOP_REFUSAL) {
        status = check_text(answer, toolbox, &target->asking, &words);
        objection->words = arena_adopt(&objection->arena, &words);
    }
    toolbox_free(toolbox);
    return objection->arena.failed ? SETTLE_ERR_NOMEM : status;
}
