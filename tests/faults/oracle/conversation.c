#include "oracle/conversation.h"

#include "base/map.h"
#include "oracle/describe.h"
#include "oracle/require.h"
#include "oracle/sendable.h"

#include <settle/turn.h>

struct reading {
    struct buf *out;
    struct map call_ids;
};

static void
require_read(settle_history *history, settle_status status)
{
    REQUIRE(status == SETTLE_OK || status == SETTLE_ERR_NOT_FOUND, "the history is unreadable: %s",
            settle_history_error(history));
}

static void
add_message(const settle_message *message, void *user)
{
    struct reading *reading = user;

    describe_message(reading->out, message);
    for (size_t i = 0; i < settle_message_call_count(message); i++) {
        settle_str id = str_of(settle_block_id(settle_message_call(message, i)));

        REQUIRE(map_get(&reading->call_ids, id) == MAP_NONE, "the id %s is repeated", id.data);
        map_set(&reading->call_ids, id, 0);
    }
}

void
describe_conversation(struct buf *out, settle_history *history, const char *conversation)
{
    struct reading reading = {.out = out};

    buf_clear(out);
    require_read(history, settle_history_messages(history, conversation, add_message, &reading));
    map_fini(&reading.call_ids);
}

void
mask_minted_ids(struct buf *description)
{
    enum { DIGITS = 16 };

    buf_text(description);
    for (size_t at = 0; at < description->size; at++)
        if (str_ends(str_prefix(buf_str(description), at), "call_") &&
            strspn(description->data + at, "0123456789abcdef") == DIGITS)
            memset(description->data + at, '#', DIGITS);
}

static void
count_attempt(const settle_attempt *attempt, void *count)
{
    REQUIRE(attempt->decision && *attempt->decision->reason, "an attempt has no decision");
    ++*(size_t *)count;
}

size_t
count_attempts(settle_history *history, const char *conversation)
{
    size_t count = 0;

    require_read(history, settle_history_attempts(history, conversation, count_attempt, &count));
    return count;
}

void
require_exportable(settle_history *history, const char *conversation, settle_dialect dialect,
                   const char *model)
{
    settle_config *config;
    settle_turn *turn;
    settle_head head;
    char *body;
    size_t size;

    REQUIRE_OK(settle_history_head(history, conversation, &head));
    if (head == 0)
        return;
    REQUIRE_OK(settle_config_new(&config));
    REQUIRE_OK(settle_config_add_model(
        config, &(settle_model){.size = sizeof(settle_model), .name = model, .dialect = dialect}));
    REQUIRE_OK(settle_turn_new(&turn, config, history, conversation));
    REQUIRE(settle_turn_export(turn, &body, &size) == SETTLE_OK, "there is no export: %s",
            settle_turn_fault(turn)->message);
    require_sendable(dialect, (settle_str){body, size});
    settle_free(body);
    settle_turn_free(turn);
    settle_config_free(config);
}
