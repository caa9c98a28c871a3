#include "check/objection.h"

#define NOT_RUN "This call was not run. "
#define ANOTHER_IS_WRONG "Another call in the same message was wrong, so make this one again."

static void
add_results(settle_message *record, const struct objection *objection, const settle_message *answer)
{
    size_t number = 0;

    for (const struct block *block = answer->blocks; block < answer->blocks + answer->block_count;
         block++) {
        settle_str words;

        if (block->kind != BLOCK_CALL)
            continue;
        words = objection->of_calls ? objection->of_calls[number++] : objection->words;
        message_add_result(record, block->call.id,
                           arena_printf(&record->arena, NOT_RUN "%s",
                                        words.size > 0 ? words.data : ANOTHER_IS_WRONG),
                           true);
    }
}

settle_message *
objection_record(const struct objection *objection, const settle_message *answer)
{
    bool has_calls = message_has(answer, BLOCK_CALL);
    settle_message *record = message_new(has_calls ? SETTLE_ROLE_TOOL : SETTLE_ROLE_USER);

    if (!record)
        return NULL;
    record->flags = MESSAGE_SYNTHETIC | MESSAGE_CORRECTED;
    if (has_calls)
        add_results(record, objection, answer);
    else
        message_add_text(record, objection->words);
    return record;
}
