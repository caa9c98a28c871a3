#include "turn/hooks.h"

#include "config/header.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Whoever moves it to ANSWERING has `later` to itself, until it moves it on. */
enum state { IDLE, RUNNING, DEFERRED, ANSWERING, ANSWERED };

struct answer {
    settle_hook_answer view;
    settle_choice choice;
    settle_aws_credentials aws_credentials;
};

struct hooks {
    const settle_hooks *given;
    void *user;
    _Atomic enum state state;
    struct answer now, later;
    struct arena strings; /* Those of `later`. */
};

struct hooks *
hooks_new(const settle_hooks *given)
{
    struct hooks *hooks = calloc(1, sizeof *hooks);

    if (hooks) {
        hooks->given = given;
        atomic_init(&hooks->state, IDLE);
    }
    return hooks;
}

void
hooks_free(struct hooks *hooks)
{
    if (hooks)
        arena_fini(&hooks->strings);
    free(hooks);
}

void
hooks_set_user(struct hooks *hooks, void *user)
{
    hooks->user = user;
}

static bool
move(struct hooks *hooks, enum state from, enum state to)
{
    return atomic_compare_exchange_strong(&hooks->state, &from, to);
}

/* Whether this is a new question. */
static bool
begin(struct hooks *hooks)
{
    if (!move(hooks, IDLE, RUNNING))
        return false;
    hooks->now = (struct answer){0};
    return true;
}

static const settle_hook_answer *
collect(struct hooks *hooks)
{
    if (move(hooks, RUNNING, IDLE))
        return &hooks->now.view;
    return move(hooks, ANSWERED, IDLE) ? &hooks->later.view : NULL;
}

const settle_hook_answer *
hooks_validate(struct hooks *hooks, const settle_message *answer)
{
    if (begin(hooks) && hooks->given->validate)
        hooks->now.view.is_vetoed =
            !hooks->given->validate(answer, &hooks->now.view.note, hooks->user);
    return collect(hooks);
}

const settle_hook_answer *
hooks_decide(struct hooks *hooks, const settle_fault *fault, settle_decision own)
{
    if (begin(hooks) && hooks->given->decide) {
        hooks->now.choice = (settle_choice){.kind = own.kind, .wait_ms = own.wait_ms};
        hooks->now.view.choice = &hooks->now.choice;
        hooks->given->decide(fault, &hooks->now.choice, hooks->user);
    }
    return collect(hooks);
}

const settle_hook_answer *
hooks_compact(struct hooks *hooks, settle_str transcript)
{
    if (begin(hooks) && hooks->given->compact)
        hooks->now.view.summary = hooks->given->compact(transcript, hooks->user);
    return collect(hooks);
}

const settle_hook_answer *
hooks_request(struct hooks *hooks, const settle_request *request)
{
    if (begin(hooks) && hooks->given->request)
        hooks->now.view.headers = hooks->given->request(request, hooks->user);
    return collect(hooks);
}

settle_status
hooks_defer(struct hooks *hooks)
{
    return move(hooks, RUNNING, DEFERRED) ? SETTLE_OK : SETTLE_ERR_USAGE;
}

static const char *
copy_text(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, str_of(text)).data : NULL;
}

settle_status
hooks_resume(struct hooks *hooks, const settle_hook_answer *answer)
{
    struct answer *later = &hooks->later;
    struct arena *strings = &hooks->strings;
    bool is_copied;

    if (answer->size != sizeof *answer || !move(hooks, DEFERRED, ANSWERING))
        return SETTLE_ERR_USAGE;
    arena_fini(strings);
    later->view = (settle_hook_answer){
        .is_vetoed = answer->is_vetoed,
        .note = copy_text(strings, answer->note),
        .summary = copy_text(strings, answer->summary),
        .headers = answer->headers ? lines_copy(strings, answer->headers) : NULL};
    if (answer->choice) {
        later->choice = *answer->choice;
        later->choice.reason = copy_text(strings, answer->choice->reason);
        later->choice.key = copy_text(strings, answer->choice->key);
        later->view.choice = &later->choice;
    }
    if (answer->aws_credentials) {
        later->aws_credentials =
            (settle_aws_credentials){copy_text(strings, answer->aws_credentials->access_key_id),
                                     copy_text(strings, answer->aws_credentials->secret_access_key),
                                     copy_text(strings, answer->aws_credentials->session_token)};
        later->view.aws_credentials = &later->aws_credentials;
    }
    /* Once the answer is there, the turn may end and be freed at any moment. */
    is_copied = !strings->failed;
    atomic_store(&hooks->state, is_copied ? ANSWERED : DEFERRED);
    return is_copied ? SETTLE_OK : SETTLE_ERR_NOMEM;
}

bool
hooks_are_awaited(const struct hooks *hooks)
{
    enum state state = atomic_load(&hooks->state);

    return state == DEFERRED || state == ANSWERING;
}

bool
hooks_have_answered(const struct hooks *hooks)
{
    return atomic_load(&hooks->state) == ANSWERED;
}
