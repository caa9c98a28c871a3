#include "plan/survey.h"

#include "plan/clip.h"
#include "json/write.h"

#include <stdlib.h>

static bool
is_stored(const struct survey *survey, const struct planned *message)
{
    return message->record->depth < survey->stored_before ||
           message->record->role == SETTLE_ROLE_COMPACTION;
}

static bool
is_oversized(const struct block *block, settle_role role)
{
    if (block->kind == BLOCK_CALL)
        return block->call.input.size > OVERSIZED_BYTES;
    for (size_t i = 0; block->kind == BLOCK_RESULT && i < block->result.part_count; i++)
        if (is_oversized(&block->result.parts[i], role))
            return true;
    return block->kind == BLOCK_TEXT && role != SETTLE_ROLE_ASSISTANT &&
           block->prose.text.size > OVERSIZED_BYTES;
}

/* Whether a block would be sent otherwise to another origin. */
static bool
has_provider_state(const struct block *block, settle_role role)
{
    return block->kind == BLOCK_THINKING || block->members.size > 0 || block->wrapper.size > 0 ||
           (block->kind == BLOCK_OPAQUE && role == SETTLE_ROLE_ASSISTANT) ||
           (block->kind == BLOCK_TEXT && block->prose.item_id.size > 0);
}

/* The measures that would change one message, other than those about attachments. */
static unsigned
measures_for(const struct survey *survey, const struct plan *plan, size_t index)
{
    const struct planned *message = &plan->messages[index];
    settle_role before = index > 0 ? message[-1].role : SETTLE_ROLE_SYSTEM;
    unsigned measures = 0;

    if (before == message->role ||
        (before == SETTLE_ROLE_TOOL && message->role == SETTLE_ROLE_USER))
        measures |= plan->alternates ? 0 : MEASURE_PLAIN;
    if (plan->target->writer->may_want_calls_apart && planned_find_parting(message) > 0)
        measures |= MEASURE_PLAIN;
    for (const struct block *block = message->blocks; block < message->blocks + message->count;
         block++) {
        if (has_provider_state(block, message->role))
            measures |= MEASURE_PLAIN;
        if (block->kind == BLOCK_THINKING || block->is_signed)
            measures |= MEASURE_REASONING;
        if (!is_stored(survey, message))
            continue;
        if (is_oversized(block, message->role))
            measures |= MEASURE_CLIP;
        if (block->kind == BLOCK_CALL)
            measures |= MEASURE_CALLS_AS_TEXT;
        if (block->kind == BLOCK_RESULT && !block->result.is_stand_in)
            measures |= MEASURE_ALL_RESULTS;
    }
    return measures;
}

static void
survey_messages(struct survey *survey, const struct plan *plan)
{
    size_t batches = 0;

    for (size_t i = 0; i < plan->count; i++) {
        unsigned measures = measures_for(survey, plan, i);

        survey->prospects.useful |= measures;
        survey->prospects.has_stored |= is_stored(survey, &plan->messages[i]);
        if (measures & MEASURE_ALL_RESULTS) {
            survey->newest_results = plan->messages[i].record->depth;
            batches++;
        }
    }
    /* A stored prompt may have been joined to the summary, and the summary to the new prompt. */
    survey->prospects.has_stored |= plan->first_depth > 0;
    if (batches > 1)
        survey->prospects.useful |= MEASURE_NEWEST_RESULTS;
}

static int
by_age(const void *left, const void *right)
{
    const struct attachment *a = left, *b = right;

    return is_before(b->place, a->place) - is_before(a->place, b->place);
}

/* Sorts the plan's attachments, and gives the number of those that are stored. */
static size_t
survey_attachments(struct survey *survey, const struct plan *plan)
{
    struct attachment *attachments = BUF_ITEMS(&plan->attachments, struct attachment);
    size_t count = BUF_COUNT(&plan->attachments, struct attachment);

    if (count > 1)
        qsort(attachments, count, sizeof *attachments, by_age);
    while (count > 0 && attachments[count - 1].place.depth >= survey->stored_before)
        count--;
    if (count > 0)
        survey->prospects.useful |= MEASURE_ALL_MEDIA;
    if (count > 1 && is_before(attachments[0].place, attachments[count / 2].place)) {
        survey->prospects.useful |= MEASURE_OLDER_MEDIA;
        survey->newer_half = attachments[count / 2].place;
    }
    return count;
}

static settle_status
count_elements(const struct plan *plan, size_t index, struct json_tape *tape, int64_t *count)
{
    struct buf elements = {0};
    struct json *array = NULL;
    settle_status status;

    json_write(&elements, "[");
    plan->target->writer->write_planned(&elements, &plan->messages[index], plan);
    json_write(&elements, "]");
    status = elements.failed ? SETTLE_ERR_NOMEM : json_parse(tape, buf_str(&elements), &array);
    JSON_EACH (element, array)
        ++*count;
    buf_fini(&elements);
    return status;
}

/* Finds the message that makes an element of the request; the count if none does. */
static settle_status
find_message(const struct plan *plan, int64_t element, size_t *index)
{
    struct json_tape tape = {.max_depth = JSON_MAX_REQUEST_DEPTH};
    settle_status status = SETTLE_OK;
    int64_t count = 0;

    for (*index = 0; *index < plan->count; ++*index) {
        status = count_elements(plan, *index, &tape, &count);
        if (status != SETTLE_OK || count > element)
            break;
    }
    json_tape_fini(&tape);
    return status;
}

/* Names the one attachment that a part's index points at, or else all that the message has. */
static bool
name_attachments(struct survey *survey, const struct plan *plan, const struct planned *message,
                 const struct pointer *pointer)
{
    const struct attachment *attachments = BUF_ITEMS(&plan->attachments, struct attachment);
    const struct block *part =
        (uint64_t)pointer->part < message->count ? &message->blocks[pointer->part] : NULL;
    bool is_one = part && (part->kind == BLOCK_MEDIA || part->kind == BLOCK_OPAQUE);
    int64_t depth = message->record->depth;

    if (message->role == SETTLE_ROLE_ASSISTANT || !(is_one || pointer->speaks_of_media))
        return false;
    for (size_t i = 0; i < BUF_COUNT(&plan->attachments, struct attachment); i++) {
        struct position place = attachments[i].place;

        if (place.depth != depth ||
            (is_one && attachments[i].identity != attachment_identity(part)))
            continue;
        survey->named_from = is_one ? place : (struct position){depth, 0};
        survey->named_until =
            is_one ? (struct position){depth, place.block + 1} : (struct position){depth + 1, 0};
        return true;
    }
    return false;
}

static void
point_at_stored(struct survey *survey, const struct plan *plan, size_t index,
                const struct pointer *pointer, size_t attachment_count)
{
    const struct planned *message = &plan->messages[index];
    struct prospects *prospects = &survey->prospects;
    unsigned measures = measures_for(survey, plan, index);

    if (name_attachments(survey, plan, message, pointer)) {
        prospects->named = attachment_count > 1 ? MEASURE_NAMED_MEDIA : MEASURE_ALL_MEDIA;
    } else if (measures & MEASURE_CLIP) {
        prospects->named = MEASURE_CLIP;
    } else if (!(measures & MEASURE_ALL_RESULTS)) {
        prospects->named |= measures & (MEASURE_PLAIN | MEASURE_CALLS_AS_TEXT);
    } else if (message->record->depth == survey->newest_results) {
        prospects->named |= prospects->useful & MEASURE_NEWEST_RESULTS ? MEASURE_NEWEST_RESULTS
                                                                       : MEASURE_ALL_RESULTS;
    } else {
        prospects->named |= MEASURE_NAMED_RESULTS;
        survey->named_results = message->record->depth;
    }
    prospects->useful |= prospects->named & (MEASURE_NAMED_MEDIA | MEASURE_NAMED_RESULTS);
}

/* In the chat dialect the system prompt is the first element. */
static bool
is_system_prompt(const struct plan *plan, int64_t element)
{
    return element == 0 && plan->target->writer->lists_system_prompt && plan->setup.system.size > 0;
}

/*
 * Whether a message is the turn's own prompt, with nothing stored in it or wrong about its place.
 */
static bool
is_new_prompt(const struct survey *survey, const struct plan *plan, size_t index)
{
    const struct planned *message = &plan->messages[index];

    return message->role == SETTLE_ROLE_USER && !is_stored(survey, message) &&
           !(index == 0 && plan->first_depth > 0) &&
           !(measures_for(survey, plan, index) & MEASURE_PLAIN);
}

settle_status
survey_take(struct survey *survey, const struct plan *plan, const struct pointer *pointer)
{
    struct prospects *prospects = &survey->prospects;
    settle_status status = SETTLE_OK;
    size_t index = plan->count, attachment_count;
    unsigned additions;

    *prospects = (struct prospects){0};
    survey_messages(survey, plan);
    attachment_count = survey_attachments(survey, plan);
    prospects->named = (pointer->speaks_of_media ? MEASURE_OLDER_MEDIA | MEASURE_ALL_MEDIA : 0) |
                       (pointer->speaks_of_roles ? MEASURE_PLAIN : 0) |
                       (pointer->speaks_of_length ? MEASURE_CLIP : 0);
    prospects->useful |= (plan->asks_for_caching ? MEASURE_UNMARKED : 0) |
                         (plan->container.size > 0 ? MEASURE_CONTAINER : 0);
    /* These two are settle's own additions, wherever in the request the error finds them. */
    additions = prospects->useful & ((pointer->speaks_of_caching ? MEASURE_UNMARKED : 0) |
                                     (pointer->speaks_of_container ? MEASURE_CONTAINER : 0));
    if (additions != 0) {
        prospects->named = additions;
        return SETTLE_OK;
    }
    if (pointer->element >= 0)
        status = find_message(plan, pointer->element, &index);
    if (pointer->element < 0 ? pointer->names_settings
                             : is_system_prompt(plan, pointer->element) ||
                                   (index < plan->count && is_new_prompt(survey, plan, index)))
        prospects->blames_caller = true;
    else if (index < plan->count && is_stored(survey, &plan->messages[index]))
        point_at_stored(survey, plan, index, pointer, attachment_count);
    else if (index < plan->count)
        prospects->named |= MEASURE_PLAIN;
    return status;
}

static struct repair
repair_of(enum repair_kind kind, struct position from, struct position until)
{
    return (struct repair){from.depth, from.block, until.depth, until.block, kind};
}

static struct repair
repair_for(const struct survey *survey, enum measure measure)
{
    const struct position start = {0, 0}, stored = {survey->stored_before, 0},
                          end = {survey->end_depth, 0};

    switch (measure) {
    case MEASURE_REASONING:
        return repair_of(REPAIR_REASONING, start, end);
    case MEASURE_UNMARKED:
        return repair_of(REPAIR_UNMARKED, start, end);
    case MEASURE_CONTAINER:
        return repair_of(REPAIR_CONTAINER, start, end);
    case MEASURE_PLAIN:
        return repair_of(REPAIR_PLAIN, start, end);
    case MEASURE_NAMED_MEDIA:
        return repair_of(REPAIR_MEDIA, survey->named_from, survey->named_until);
    case MEASURE_OLDER_MEDIA:
        return repair_of(REPAIR_MEDIA, start, survey->newer_half);
    case MEASURE_ALL_MEDIA:
        return repair_of(REPAIR_MEDIA, start, stored);
    case MEASURE_CLIP:
        return repair_of(REPAIR_CLIP, start, stored);
    case MEASURE_NAMED_RESULTS:
        return repair_of(REPAIR_WITHHOLD, (struct position){survey->named_results, 0},
                         (struct position){survey->named_results + 1, 0});
    case MEASURE_NEWEST_RESULTS:
        return repair_of(REPAIR_WITHHOLD, (struct position){survey->newest_results, 0}, stored);
    case MEASURE_ALL_RESULTS:
        return repair_of(REPAIR_WITHHOLD, start, stored);
    case MEASURE_CALLS_AS_TEXT:
        break;
    }
    return repair_of(REPAIR_CALLS_AS_TEXT, start, stored);
}

size_t
survey_repairs(const struct survey *survey, unsigned measures, struct repair *repairs)
{
    size_t count = 0;

    for (unsigned i = 0; i < MEASURE_COUNT; i++)
        if (measures & 1U << i)
            repairs[count++] = repair_for(survey, (enum measure)(1U << i));
    return count;
}
