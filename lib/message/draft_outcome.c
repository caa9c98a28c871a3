/* What a response says of itself: its tokens, its model, why it stopped and how it ended. */
#include "message/draft.h"

#include "json/text.h"

enum { MOST_REASON_BYTES = 200 };

void
draft_count(struct draft *draft, enum counter counter, struct json *value)
{
    struct shape_effect *effect = &draft->effect;
    struct json unseen; /* storing a number is not looking at it */
    int64_t count;

    if (!json_has_type(value, JSON_NUMBER))
        return;
    unseen = *value;
    count = json_count(&unseen);
    if (count < 0)
        return;
    shape_store_count(&draft->counters[counter], count);
    if (effect->counter_count == SHAPE_MAX_COUNTERS) {
        draft_touch(draft);
        return;
    }
    effect->counters[effect->counter_count].value = value;
    effect->counters[effect->counter_count].count = count;
    effect->counters[effect->counter_count++].counter = &draft->counters[counter];
}

void
draft_name_model(struct draft *draft, struct json *name)
{
    if (draft->model.size == 0 && json_has_text(name))
        draft->model = draft_copy(draft, name);
}

void
draft_stop(struct draft *draft, struct stop_row meaning, settle_str reason, struct json *detail)
{
    settle_str words = draft_copy(draft, detail);
    struct buf told = {0};

    if (draft->stop.reason && !stop_is_success(&draft->stop))
        return;
    draft->stop = meaning;
    buf_add(&told, str_prefix(reason, MOST_REASON_BYTES));
    buf_add(&told, words.size > 0 ? STR(": ") : STR(""));
    buf_add_text(&told, words.data);
    draft->stop.reason = draft_adopt(draft, &told).data;
}

void
draft_end(struct draft *draft, enum ending ending)
{
    draft_touch(draft);
    draft->ending = MAX(draft->ending, ending);
}
