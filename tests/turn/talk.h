/* Conversations and servers for the tests of searches, room and losses. */
#ifndef TURN_TALK_H
#define TURN_TALK_H

#include "turn/rig.h"

/* No rule explains these words, and they point at nothing. */
#define NONSENSE BAD_REQUEST("E1042")

/* Any request for a summary has this. */
#define SUMMARISE "Summarise the conversation"

/* Has the server reject each request that has `text`. Other requests get the script. */
void reject_requests_with(const char *text, const char *response);

/* Commits a turn that ends in the call `id`, and stores its result. `prompt` may be NULL. */
void call_tool(const char *prompt, const char *id, const char *result);

/* Commits a turn whose prompt has an image, and returns what stands for that in requests. */
const char *show_image(const char *name);

/* A text answer whose usage reports a prompt of so many tokens. */
const char *says_after(size_t prompt_tokens, const char *text);

const char *too_long(size_t tokens, size_t window);

/* Adds a model as rig_add_model() does, with a context window. */
void add_model_with_window(const char *name, int64_t window);

/* The kinds of the last turn's losses, as "media " for each. */
const char *loss_kinds(void);

#endif
