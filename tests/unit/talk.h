/* One conversation in a history in memory, whose turns are answered by hand. Nothing is sent. */
#ifndef UNIT_TALK_H
#define UNIT_TALK_H

#include "support/scratch.h"
#include "json/json.h"

#define MODEL_DEFAULTS .size = sizeof(settle_model), .key = "dummy-key"
#define MODEL(...) ((settle_model){MODEL_DEFAULTS, __VA_ARGS__})
#define CLAUDE MODEL(.name = "claude-x")
#define CHAT_MODEL MODEL(.name = "chat-x", .url = "http://127.0.0.1:1/v1")
#define GPT MODEL(.name = "gpt-x")
#define GEMINI_MODEL MODEL(.name = "gemini-x")

/* JSON and streams here are written as json_of() takes them. */
extern struct talk {
    settle_history *history;
    const char *conversation;
    const char *system, *tools, *note; /* unless NULL, set for each turn */
    bool only_compacts;
    bool has_image;                   /* with each prompt */
    settle_settings settings;         /* for each turn, and all but their size */
    const char *url, *headers, *body; /* of the last request */
} talk;

void talk_open(void);
void talk_close(void);

/* Starts another conversation, with nothing set but the settings. */
void talk_anew(void);

/* Commits a turn, whose requests get these NAMES() in order, then the last again. */
void talk_turn(settle_model model, const char *prompt, const char *const *responses);
void talk_result(const char *id, const char *text, bool is_error);

/* The body of the next request, checked to be JSON. In both, `prompt` may be NULL. */
const char *talk_export(settle_model model, const char *prompt);

/* Why no such request can be made. */
const char *talk_export_error(settle_model model, const char *prompt);

#define MARK "'cache_control':{'type':'ephemeral'}"

#define ASSERT_JSON(got, wanted) assert_str(str_of(got), json_of("%s", wanted))
#define ASSERT_HAS_JSON(got, part) assert_has(got, json_of("%s", part))

#endif
