#include "oracle/ledger.h"

#include "oracle/require.h"

#include <stdio.h>

#define LOSS(name) (1U << SETTLE_LOSS_##name)

static const struct {
    unsigned losses; /* those that explain its absence, a summary apart */
    bool is_neutral; /* every dialect sends it */
    bool is_text;    /* a transcript has it */
} rules[THING_KINDS] = {
    [THING_PROMPT] = {LOSS(CLIPPED), true, true},
    [THING_ANSWER] = {0, true, true},
    [THING_RESULT] = {LOSS(CLIPPED) | LOSS(WITHHELD), true, true},
    [THING_MEDIA] = {LOSS(MEDIA), true, false},
    [THING_SERVER_BLOCK] = {LOSS(SERVER_BLOCKS), false, false},
    [THING_REASONING] = {LOSS(REASONING), false, false},
    [THING_SUMMARY] = {LOSS(DROPPED), false, true},
};

static struct thing *
first_of(const struct ledger *ledger)
{
    return ledger->things.size > 0 ? BUF_ITEMS(&ledger->things, struct thing) : NULL;
}

static struct thing *
next_of(const struct ledger *ledger, struct thing *thing)
{
    return thing + 1 < first_of(ledger) + BUF_COUNT(&ledger->things, struct thing) ? thing + 1
                                                                                   : NULL;
}

void
ledger_add(struct ledger *ledger, enum thing_kind kind, const char *format, ...)
{
    struct thing thing = {.kind = kind, .is_due = rules[kind].is_neutral};
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(thing.mark, sizeof thing.mark, format, arguments);
    va_end(arguments);
    BUF_APPEND(&ledger->things, struct thing, thing);
}

void
ledger_note_request(struct ledger *ledger, settle_str body)
{
    /* An id says nothing to a model, so it is no loss. */
    for (struct thing *thing = first_of(ledger); thing; thing = next_of(ledger, thing))
        thing->is_due |= thing->kind != THING_ID && str_has(body, thing->mark);
}

void
ledger_note_summary(struct ledger *ledger, settle_str body)
{
    for (struct thing *thing = first_of(ledger); thing; thing = next_of(ledger, thing))
        thing->is_told |= str_has(body, thing->mark);
}

void
ledger_note_losses(struct ledger *ledger, unsigned losses)
{
    ledger->losses |= losses;
}

const struct thing *
ledger_pick(const struct ledger *ledger, struct dice *dice, settle_str body, settle_str own_input)
{
    const struct thing *picked = NULL;
    size_t first_kind = roll(dice, THING_KINDS), found = 0;

    for (size_t i = 0; i < THING_KINDS && !picked; i++)
        for (struct thing *thing = first_of(ledger); thing; thing = next_of(ledger, thing))
            if (thing->kind == (first_kind + i) % THING_KINDS && str_has(body, thing->mark) &&
                !str_has(own_input, thing->mark) && roll(dice, ++found) == 0)
                picked = thing;
    return picked;
}

static bool
is_explained(const struct thing *thing, unsigned losses)
{
    if (losses & rules[thing->kind].losses)
        return true;
    return (losses & LOSS(SUMMARISED)) &&
           (!rules[thing->kind].is_text || thing->is_told || (losses & LOSS(DROPPED)));
}

void
ledger_settle(struct ledger *ledger, const settle_turn *turn, settle_str last_request)
{
    unsigned losses = ledger->losses;

    ledger->losses = 0;
    for (size_t i = 0; settle_turn_loss(turn, i); i++)
        losses |= 1U << settle_turn_loss(turn, i)->kind;
    for (struct thing *thing = first_of(ledger); thing; thing = next_of(ledger, thing)) {
        if (thing->is_due && !str_has(last_request, thing->mark)) {
            REQUIRE(is_explained(thing, losses), "%s is lost, but the losses are %#x: %.*s",
                    thing->mark, losses, SHOWN(last_request));
            thing->is_due = false;
        }
        thing->is_told = false;
    }
}

void
ledger_fini(struct ledger *ledger)
{
    buf_fini(&ledger->things);
}
