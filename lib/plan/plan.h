/*
 * What a target gets of a conversation: the part of rendering that all dialects share. A plan is
 * plain data, which writers and compaction read.
 *
 * Invariants, on which the dialects' writers rely:
 * 1. It starts with the user, and each message has something in it.
 * 2. An answer with calls is followed by one message with their results, in the order of the calls.
 *    Each has a part, and is one text unless the dialect's results hold media.
 * 3. The ids, names and forms of its calls are ones that the target takes. Its setup has the
 *    caller's own, for which there are tool_wire_name() and tool_wire_form().
 * 4. Only a native message has thinking, a provider's own blocks, or any verbatim JSON.
 * 5. How a record is planned depends on later records only if they are compactions, repairs or
 *    setups, or abandon a server's tool call. So each request is a prefix of the next, but for
 *    its cache marks and the words of its demands.
 */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "message/chain.h"
#include "message/setup.h"
#include "plan/target.h"

/*
 * One message of a request. Its blocks are shallow copies, which may be changed. Only an
 * instruction, and a filler before one, has no record.
 */
struct planned {
    settle_role role;             /* User, assistant or tool. */
    const settle_message *record; /* For results, however they are told, it is their answer. */
    struct block *blocks;
    size_t count;
    bool is_native;
    bool lost_reasoning;
};

/* A block of a record. A result has the place of its call. */
struct position {
    int64_t depth, block;
};

static inline bool
is_before(struct position a, struct position b)
{
    return a.depth < b.depth || (a.depth == b.depth && a.block < b.block);
}

/* An attachment that is sent. */
struct attachment {
    struct position place;
    const void *identity; /* See attachment_identity(). */
};

/* What repairs and compactions leave out of the messages that are sent. */
struct tally {
    size_t reasoning, server_blocks, attachments, results;
    size_t clipped_bytes;
};

/* What to plan, beyond the usual. Zeroed, it is the next request for an answer. */
struct plan_terms {
    const struct repair *trial; /* Repairs that are not records yet. Each has its `until_depth`. */
    size_t trial_count;
    int64_t before_depth;   /* Unless it is 0, prompts and answers from here on are not planned. */
    settle_str instruction; /* Unless it is empty, it is the user's last message. */
    bool is_for_weighing;   /* Each message keeps to one record, and none is put between them. */
    int64_t unshaped_from;  /* Unless it is 0, repairs and compactions from here on are ignored. */
    int64_t tally_from;     /* The tally counts only the records from this depth on. */
    /*
     * If set, it hears of each block that the dialect would not take, and with NULL of an answer.
     */
    void (*on_omission)(const settle_message *answer, const struct block *block, void *user);
    void *user;
};

/* What the request's settings demand of the answer. */
struct demands {
    settle_tool_choice tool_choice;
    settle_str tool_name; /* For a named choice, as the target has it. */
    enum input_form tool_form;
    struct reduced_schema schema;
    const struct block *words; /* It asks for what no setting can, or is NULL. */
};

/* A mark is a member, as in a block's `members`. */
struct block_mark {
    const struct block *block;
    settle_str mark;
};

/* What settle adds to a request to have it cached. A mark on a tool is among the tool's members. */
struct caching {
    bool has_marks; /* Any block may have one, in this request or in another. */
    struct block_mark blocks[2];
    settle_str system_mark;
    settle_str key;
    bool is_long; /* OpenAI is to keep it for as long as it can. */
};

struct plan {
    const struct target *target;
    struct plan_terms terms;

    struct setup setup;
    struct planned *messages;
    size_t count;
    int64_t first_depth; /* A summary stands for all before it. */
    int64_t shaped_by;   /* The id of the last setup, compaction or repair; or 0. */
    int64_t
        unsettled_from;    /* Records before this depth are planned so again, until another such. */
    bool is_unmarked;      /* A repair wants no cache marks and no cache key. */
    bool asks_for_caching; /* The request has marks or a key of settle's own. */
    settle_str container;  /* The id of the container that the request asks for, or empty. */
    bool alternates;       /* The dialect or a repair wants the roles to take turns. */
    bool keeps_calls_apart; /* The model or a repair wants no text in a message with calls. */
    struct buf attachments; /* Of struct attachment, with the newest record's first. */
    struct tally tally;
    struct aliases *aliases;
    struct map
        free_forms; /* From the name of each tool that is not sent as a function, its form. */
    struct demands demands;
    struct caching caching;
    struct arena arena;
};

/* Fills a plan that has its target and terms, and is otherwise zeroed. It points into `chain`. */
settle_status plan_make(struct plan *plan, const struct chain *chain);
void plan_fini(struct plan *plan);

/* Whether a repair or a compaction is meant for a target. */
bool record_binds(const settle_message *record, const struct target *target);

static inline bool
plan_has_tools(const struct plan *plan)
{
    return plan->setup.tool_count > 0 || plan->target->has_server_tools;
}

/* Whether calls and results can be sent as such, and need not be told as text. */
static inline bool
plan_takes_calls(const struct plan *plan)
{
    return !plan->target->writer->calls_need_tools || plan_has_tools(plan);
}

/* If an answer can be parted into its text and then its calls, the first call's index; else 0. */
size_t planned_find_parting(const struct planned *message);

/* Leaves out thinking that nothing else follows. */
void planned_drop_trailing_thinking(struct planned *message);

/* The cache mark that goes among a block's members, or nothing. */
static inline settle_str
plan_mark_on(const struct plan *plan, const struct block *block)
{
    for (size_t i = 0; i < COUNT_OF(plan->caching.blocks); i++)
        if (plan->caching.blocks[i].block == block)
            return plan->caching.blocks[i].mark;
    return STR("");
}

/* What a block of media, or an opaque one, has in common with its copies. */
static inline const void *
attachment_identity(const struct block *block)
{
    return block->kind == BLOCK_MEDIA ? (const void *)block->media : block->opaque.json.data;
}

/* What tells a model that a result is an error, where the dialect has no flag for it. */
static inline settle_str
error_prefix(const struct result *result)
{
    return result->is_error ? STR("Error: ") : STR("");
}

#endif
