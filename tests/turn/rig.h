/* Drives turns on a virtual clock, with scripted responses. Each test has the one rig. */
#ifndef TURN_RIG_H
#define TURN_RIG_H

#include "turn/replies.h"

enum { MOST_REQUESTS = 32 };

#define CONVERSATION "main"
#define LOCAL_URL "http://127.0.0.1:9"

/* Instead of a response: nothing arrives. */
#define SILENCE ""

extern struct rig {
    settle_config *config;
    settle_history *history;
    settle_turn *turn;
    int64_t now;
    /* Of the last turn: */
    size_t count;
    const char *bodies[MOST_REQUESTS], *heads[MOST_REQUESTS];
    int64_t sent_at[MOST_REQUESTS];
    struct buf decisions; /* as "cut:backoff " for each */
    struct buf shown;     /* the text of the blocks that are not retracted */
    void (*on_event)(const settle_event *event);
    /* Unless it gives NULL, its response to a request comes instead of the next scripted one. */
    const char *(*judge)(const char *body);
} rig;

/* Criterion's init and fini. The first adds no model; the second, one named "large". */
void rig_init_bare(void);
void rig_init(void);
void rig_fini(void);

void rig_add_model(const char *name);

/* Makes the next turn. `prompt` may be NULL. */
void rig_begin(const char *prompt);

/* Notes the request that the turn has just made, and gives it a response. */
void rig_respond(const char *response);

/* Runs it. Responses end at NULL; the last one repeats. */
settle_status rig_drive(const char *const *responses);

#define DRIVE(...) rig_drive((const char *const[]){__VA_ARGS__, NULL})
#define RUN(prompt, ...) (rig_begin(prompt), DRIVE(__VA_ARGS__))

const char *rig_answer(void);
const char *rig_last_body(void);

/* The conversation, as "role:text " for each message. */
const char *rig_transcript(const char *conversation);

#endif
