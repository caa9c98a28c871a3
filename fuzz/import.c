/* Import: what it accepts can be sent in every dialect, and what it refuses has a cause. */
#include "target.h"

#include "dialect/dialect.h"
#include "render.h"

static void
check_import(settle_str input, settle_dialect named)
{
    struct chain chain = {0};
    struct buf text = {0};

    if (import_noting(&chain, input, named, &text) == SETTLE_OK) {
        for (size_t i = 0; i < chain.count; i++) {
            REQUIRE_OK(message_index(chain.records[i]));
            describe_message(&text, chain.records[i]);
        }
        FOR_EACH_DIALECT (dialect) {
            buf_clear(&text);
            render_sendable(&text, &chain, dialect->id);
        }
    }
    chain_fini(&chain);
    buf_fini(&text);
}

void
check_input(settle_str input)
{
    struct dice dice = dice_for(input);

    check_import(input, SETTLE_DIALECT_AUTO);
    check_import(input, (settle_dialect)(1 + roll(&dice, SETTLE_DIALECT_BEDROCK)));
}
