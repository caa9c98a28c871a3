#include "oracle/screen.h"

#include "oracle/describe.h"
#include "oracle/exposure.h"
#include "oracle/require.h"

#include <inttypes.h>

struct shown {
    uint64_t number;
    settle_block_kind kind;
    bool has_ended, is_retracted;
    struct buf text;
};

static size_t
count_of(const struct screen *screen)
{
    return BUF_COUNT(&screen->blocks, struct shown);
}

static struct shown *
shown_at(const struct screen *screen, size_t index)
{
    return &BUF_ITEMS(&screen->blocks, struct shown)[index];
}

static void
start_block(struct screen *screen, const settle_event *event)
{
    size_t count = count_of(screen);

    REQUIRE(event->block > (count > 0 ? shown_at(screen, count - 1)->number : 0),
            "the id of block %" PRIu64 " is not new", event->block);
    *BUF_PUSH(&screen->blocks, struct shown) =
        (struct shown){.number = event->block, .kind = event->block_kind};
}

static void
change_block(struct screen *screen, const settle_event *event)
{
    struct shown *block = NULL;

    for (size_t i = count_of(screen); !block && i-- > 0;)
        block = shown_at(screen, i)->number == event->block ? shown_at(screen, i) : NULL;
    REQUIRE(block && !block->is_retracted && block->kind == event->block_kind,
            "block %" PRIu64 " is not on the screen", event->block);
    if (event->kind == SETTLE_EVENT_RETRACT) {
        require_same("a retraction and what was shown", event->text, buf_str(&block->text));
        block->is_retracted = true;
        return;
    }
    REQUIRE(!block->has_ended, "block %" PRIu64 " had ended", event->block);
    REQUIRE((event->kind == SETTLE_EVENT_DELTA) == (event->text.size > 0), "a delta is empty");
    block->has_ended = event->kind == SETTLE_EVENT_BLOCK_END;
    buf_add(&block->text, event->text);
}

static void
show(struct screen *screen, const settle_event *event)
{
    buf_printf(&screen->log, "event %d of block %" PRIu64, event->kind, event->block);
    describe_text(&screen->log, settle_block_kind_name(event->block_kind), event->text);
    if (event->kind == SETTLE_EVENT_BLOCK_START)
        start_block(screen, event);
    else
        change_block(screen, event);
}

void
screen_on_event(const settle_event *event, void *screen)
{
    if (event->kind <= SETTLE_EVENT_RETRACT)
        SPARED(show(screen, event));
}

size_t
screen_standing(const struct screen *screen)
{
    size_t standing = 0;

    for (size_t i = 0; i < count_of(screen); i++)
        standing += !shown_at(screen, i)->is_retracted;
    return standing;
}

/* Prose is kept to the byte. Arguments may be mended, and other blocks become their JSON. */
static uint64_t
fingerprint(settle_block_kind kind, settle_str text)
{
    bool is_prose = kind == SETTLE_BLOCK_TEXT || kind == SETTLE_BLOCK_THINKING;

    return str_hash(is_prose ? text : STR("-"), kind);
}

/* A message may order its blocks otherwise than they began, so their fingerprints are summed. */
void
screen_require(const struct screen *screen, const settle_message *message)
{
    size_t count = message ? settle_message_block_count(message) : 0;
    uint64_t balance = 0;

    REQUIRE(screen_standing(screen) == count, "%zu blocks stand, but the message has %zu\n%.*s",
            screen_standing(screen), count, SHOWN(buf_str(&screen->log)));
    for (size_t i = 0; i < count; i++) {
        const settle_block *block = settle_message_block(message, i);

        balance += fingerprint(settle_block_kind_of(block), settle_block_text(block));
    }
    for (size_t i = 0; i < count_of(screen); i++) {
        const struct shown *block = shown_at(screen, i);

        REQUIRE(block->has_ended || block->is_retracted, "a block never ended");
        balance -= block->is_retracted ? 0 : fingerprint(block->kind, buf_str(&block->text));
    }
    REQUIRE(balance == 0, "the message is not what was shown\n%.*s", SHOWN(buf_str(&screen->log)));
}

void
screen_fini(struct screen *screen)
{
    for (size_t i = 0; i < count_of(screen); i++)
        buf_fini(&shown_at(screen, i)->text);
    buf_fini(&screen->blocks);
    buf_fini(&screen->log);
}
