/* The calls that give a turn its input and its settings. */
#include "turn/opening.h"

#include "history/history.h"

settle_status
opening_close(struct opening *opening, settle_status status)
{
    bool has_words =
        opening->error.size > 0 && !opening->error.failed && status != SETTLE_ERR_NOMEM;

    if (status != SETTLE_OK)
        history_fail(opening->history, status, "%s",
                     has_words ? buf_text(&opening->error) : settle_status_text(status));
    buf_fini(&opening->error);
    return status;
}

static settle_status
open_for_prompt(settle_turn *turn, struct opening *opening)
{
    settle_status status = turn_open(turn, opening);

    if (status != SETTLE_OK || !opening->only_compacts)
        return status;
    buf_add_text(&opening->error, "the turn is set to compact");
    return SETTLE_ERR_USAGE;
}

settle_status
settle_turn_add_text(settle_turn *turn, const char *text, size_t size)
{
    struct opening opening;
    settle_status status = open_for_prompt(turn, &opening);

    if (status == SETTLE_OK)
        status = input_add_text(opening.input, (settle_str){text, size});
    return opening_close(&opening, status);
}

settle_status
settle_turn_add_image(settle_turn *turn, const void *bytes, size_t size)
{
    struct opening opening;
    settle_status status = open_for_prompt(turn, &opening);

    if (status == SETTLE_OK)
        status = input_add_image(opening.input, (settle_str){bytes, size});
    return opening_close(&opening, status);
}

settle_status
settle_turn_add_media(settle_turn *turn, const settle_media *media)
{
    struct opening opening;
    settle_status status = open_for_prompt(turn, &opening);

    if (status == SETTLE_OK)
        status = input_add_media(opening.input, media, &opening.error);
    return opening_close(&opening, status);
}

settle_status
settle_turn_add_note(settle_turn *turn, const char *text, size_t size)
{
    struct opening opening;
    settle_status status = open_for_prompt(turn, &opening);

    if (status == SETTLE_OK)
        status = input_add_note(opening.input, (settle_str){text, size});
    return opening_close(&opening, status);
}

settle_status
settle_turn_set_metadata(settle_turn *turn, const settle_metadata *metadata)
{
    struct opening opening;
    settle_status status = turn_open(turn, &opening);

    if (status == SETTLE_OK)
        status = input_set_metadata(opening.input, metadata, &opening.error);
    return opening_close(&opening, status);
}

settle_status
settle_turn_set_settings(settle_turn *turn, const settle_settings *settings)
{
    struct opening opening;
    settle_status status = turn_open(turn, &opening);

    if (status == SETTLE_OK)
        status = roster_set_settings(opening.roster, settings, &opening.error);
    return opening_close(&opening, status);
}

settle_status
settle_turn_set_model(settle_turn *turn, const settle_model *model)
{
    struct opening opening;
    settle_status status = turn_open(turn, &opening);

    if (status == SETTLE_OK)
        status = roster_set_first_model(opening.roster, model, &opening.error);
    return opening_close(&opening, status);
}

settle_status
settle_turn_set_params(settle_turn *turn, const char *json, size_t size)
{
    struct opening opening;
    settle_status status = turn_open(turn, &opening);

    if (status == SETTLE_OK)
        status = roster_set_params(opening.roster, (settle_str){json, size}, &opening.error);
    return opening_close(&opening, status);
}
