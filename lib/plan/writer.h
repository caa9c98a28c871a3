/* What a plan needs to know of a dialect, and what the dialect does with the plan. */
#ifndef PLAN_WRITER_H
#define PLAN_WRITER_H

#include "message/aliases.h"
#include "message/message.h"
#include "plan/reduce.h"

struct plan;
struct planned;
struct target;

struct dialect_writer {
    int64_t default_max_tokens; /* 0 where a request needs no limit. */
    bool limits_only_claude;    /* Other models get no default, but their own highest. */
    int64_t least_budget;       /* Of tokens to think with; 0 if it has only words for that. */
    enum schema_subset schema_subset;
    const char *conversation_member;
    const char *tools_param;         /* The JSON Pointer to the tools that parameters declare. */
    const char *continuation_member; /* NULL if its servers give no such token. */
    /* These four are lists of JSON Pointers into a caller's parameters. */
    const char *const *reserved_params, *const *structured_output_params;
    const char *const *effort_params, *const *tool_choice_params;
    /* The names of the parameters that are about the answer, and so do not go with a summary. */
    const char *const *answer_params;
    size_t max_id_size;      /* 0 where calls need no id. */
    bool checks_id_alphabet; /* It rejects any but letters, digits, _ and -. */
    bool joins_answers;      /* It may reject two answers running, as a pause leaves them. */
    bool alternates;         /* It rejects two messages of one role running. */
    bool calls_need_tools;   /* It rejects calls and results in a request that declares no tool. */
    bool lacks_choice_none;  /* It has no way to forbid calls, other than words. */
    bool may_want_calls_apart; /* Some of its models reject text and calls in one message. */
    bool lists_system_prompt;  /* It is the first element of the conversation. */
    bool results_hold_media;   /* Else a result is one text, and its media follows it. */
    bool results_need_bytes;   /* Media that is a URL or a file's id cannot be in a result. */
    bool takes_every_form;     /* It has free-form tools and apply_patch at every server. */
    struct name_rule tool_names;
    bool marks_tools; /* A tool's declaration can have a cache mark. */
    bool has_containers;

    /* Whether a block can have a cache mark. NULL if it has no marks. */
    bool (*takes_mark)(settle_role role, const struct block *block);
    /* Whether it has a way to write this media. NULL if it has one for all. */
    bool (*takes_media)(const struct media *media);
    /* Marks the blocks of one of its own answers that it would not take back. May be NULL. */
    void (*fit)(struct planned *answer, const struct target *target);
    /* Writes the members of a request other than the conversation. */
    void (*write_settings)(struct buf *out, const struct plan *plan, int64_t max_tokens);
    /* Writes the elements of the conversation that one message makes. */
    void (*write_planned)(struct buf *out, const struct planned *message, const struct plan *plan);
    /* Writes a whole answer, as the provider would have given it. */
    void (*write_answer)(struct buf *out, const settle_message *answer);
    /* The reasoning that an error's words name, or NULL. May be NULL. */
    const struct block *(*find_named)(const struct plan *plan, settle_str words);
};

#endif
