/* How the servers that speak a dialect differ. */
#ifndef ENDPOINT_TRAITS_H
#define ENDPOINT_TRAITS_H

enum server_trait {
    SERVER_NEEDS_KEY = 1 << 0,
    SERVER_COMPLETION_LIMIT = 1 << 1, /* takes max_completion_tokens, and may reject max_tokens */
    SERVER_NEEDS_REASONING = 1 << 2,  /* wants reasoning_content on each answer, if only empty */
    SERVER_NO_STREAM_OPTIONS = 1 << 3,
    SERVER_NINE_CHARACTER_IDS = 1 << 4,
    SERVER_NO_PROMPT_AFTER_RESULTS = 1 << 5,
    SERVER_SIGNS_CALLS = 1 << 6,   /* Gemini's signatures, in openai-chat */
    SERVER_QUOTA_IS_RATE = 1 << 7, /* its insufficient_quota is a limit on tokens a minute */
    SERVER_ENCRYPTS_REASONING = 1 << 8,
    SERVER_CHECKS_THINKING = 1 << 9, /* rejects thinking without Claude's signature */
    SERVER_LEAVES_CALLS_UNSIGNED = 1 << 10,
    SERVER_TAKES_FREE_FORM = 1 << 11, /* has custom tools in openai-chat too */
    SERVER_ONLY_FUNCTIONS = 1 << 12,  /* has them in no dialect */
    SERVER_TEXT_RESULTS = 1 << 13,    /* takes no media inside a result, though its dialect does */
    SERVER_IS_OPENAI = 1 << 14,       /* takes a cache key */
    SERVER_IS_ANTHROPIC = 1 << 15,    /* takes a higher limit than its copies may */
    SERVER_NESTS_EFFORT = 1 << 16,    /* takes reasoning.effort in openai-chat */
    SERVER_STREAMS_UNASKED = 1 << 17, /* rejects the member that asks for a stream */
    SERVER_NEEDS_BYTES = 1 << 18,     /* takes no media by URL or by a file's id */
    SERVER_NO_ERROR_FLAG = 1 << 19,   /* takes no status on a result, though its dialect does */
    SERVER_WANTS_CALLS_APART = 1 << 20, /* rejects text and calls in one message */
    SERVER_VETS_MARKS_FIRST = 1 << 21,  /* rejects cache marks before any stream starts */
    SERVER_ONLY_CLAUDE = 1 << 22        /* serves no other model, whatever a name may be */
};

#endif
