#include "compact/compactor.h"

#include "base/utf8.h"
#include "compact/ratios.h"
#include "compact/transcript.h"
#include "plan/clip.h"

#include <stdlib.h>

#define GAP_NOTE "[Part of the conversation could not be sent, so it is not covered here.]"

enum {
    LEAST_PART_BYTES = 256,
    LEAST_GUESSED_PART_BYTES = 4096, /* Any window in use takes this much. */
    BREAKS_IN_A_PART = 8,
    MOST_STRIDE_BYTES = 4096 /* A rejected part can be halved until it is about this small. */
};

struct compactor {
    size_t summarised_bytes, summary_room, clip_bytes;
    int64_t kept_from; /* The first record that stays; 0 if none does. */
    int64_t prefix_end;
    struct buf kept_prompt, summary;
    struct coverage coverage;

    struct transcript transcript;
    size_t part_bytes;
    /* These are offsets in the transcript. */
    size_t covered;      /* All before this is summarised or left out. */
    size_t asked;        /* The last part ends here. */
    size_t half_end;     /* The first half of a rejected part ends here. */
    size_t rejected_end; /* The whole of that part ends here. */
    size_t clipped;      /* So many bytes of the last part were clipped from its prompt. */
};

static size_t
part_bytes_for(struct capacity capacity)
{
    return MAX(share_of(capacity.bytes, PART_SHARE), (size_t)LEAST_PART_BYTES);
}

static void
copy_prompt(struct buf *out, const struct planned *message)
{
    if (message->record->role == SETTLE_ROLE_COMPACTION) {
        buf_add(out, message->record->compaction->kept_prompt);
        return;
    }
    for (size_t i = 0; i < message->count; i++) {
        if (message->blocks[i].kind != BLOCK_TEXT)
            continue;
        buf_add_text(out, out->size > 0 ? "\n\n" : "");
        buf_add(out, message->blocks[i].prose.text);
    }
}

static int64_t
depth_at(const struct plan *plan, size_t index, int64_t at_end)
{
    return index < plan->count ? plan->messages[index].record->depth : at_end;
}

struct compactor *
compactor_new(const struct plan *plan, struct scope scope, struct capacity capacity)
{
    struct compactor *compactor = malloc(sizeof *compactor);

    if (!compactor)
        return NULL;
    *compactor = (struct compactor){
        .summarised_bytes = scope.summarised_bytes,
        .summary_room = scope.summary_room,
        .clip_bytes = scope.clip_bytes,
        .kept_from = depth_at(plan, scope.summarised, 0),
        .prefix_end = scope.repeated > 0 ? depth_at(plan, scope.repeated, INT64_MAX) : 0,
        .part_bytes = MAX(part_bytes_for(capacity),
                          has_numbers(capacity.count) ? 0 : (size_t)LEAST_GUESSED_PART_BYTES)};
    if (scope.kept_prompt)
        copy_prompt(&compactor->kept_prompt, scope.kept_prompt);
    if (!compactor->kept_prompt.failed &&
        transcript_make(&compactor->transcript, plan, scope.summarised,
                        MIN(compactor->part_bytes / BREAKS_IN_A_PART, (size_t)MOST_STRIDE_BYTES)) ==
            SETTLE_OK)
        return compactor;
    compactor_free(compactor);
    return NULL;
}

void
compactor_free(struct compactor *compactor)
{
    if (!compactor)
        return;
    transcript_fini(&compactor->transcript);
    buf_fini(&compactor->kept_prompt);
    buf_fini(&compactor->summary);
    free(compactor);
}

static size_t
end_of(const struct compactor *compactor)
{
    return compactor->transcript.text.size;
}

bool
compactor_wants_summary(const struct compactor *compactor)
{
    return compactor->covered < end_of(compactor);
}

settle_str
compactor_transcript(struct compactor *compactor)
{
    return (settle_str){buf_text(&compactor->transcript.text), end_of(compactor)};
}

int64_t
compactor_prefix_end(const struct compactor *compactor)
{
    return compactor->prefix_end;
}

void
compactor_give_up_prefix(struct compactor *compactor)
{
    compactor->prefix_end = 0;
}

/* As far as fits; and further, to be clipped, if the later parts could not cover the rest. */
static size_t
choose_end(const struct compactor *compactor, size_t room, int64_t spare)
{
    const struct transcript *transcript = &compactor->transcript;
    double later_parts = (double)MAX((int64_t)((double)spare * PART_REQUEST_SHARE) - 1, 0);
    double later_room = MIN(later_parts * (double)room * PART_FULLNESS, (double)end_of(compactor));
    size_t end = transcript_break_by(transcript, compactor->covered, compactor->covered + room);
    size_t least_end = end_of(compactor) - (size_t)later_room;

    if (spare > 1 && compactor->covered < compactor->rejected_end)
        return compactor->covered < compactor->half_end ? compactor->half_end
                                                        : compactor->rejected_end;
    return end >= least_end ? end : transcript_break_by(transcript, least_end - 1, least_end);
}

settle_message *
compactor_prompt(struct compactor *compactor, settle_str instruction, int64_t spare)
{
    settle_message *prompt = message_new(SETTLE_ROLE_USER);
    size_t taken = instruction.size + compactor->summary.size, most = compactor->part_bytes;
    /* However long the summary so far has grown, each part makes some headway. */
    size_t room = MAX(most - MIN(taken, most), share_of(most, MINOR_SHARE));
    struct buf text = {0};
    settle_str part;

    if (!prompt)
        return NULL;
    compactor->asked = choose_end(compactor, room, spare);
    part = str_after(str_prefix(buf_str(&compactor->transcript.text), compactor->asked),
                     compactor->covered);
    buf_add_text(&text, "<conversation>\n");
    if (compactor->summary.size > 0) {
        buf_add_text(&text, "Summary of its earlier part: ");
        buf_add(&text, buf_str(&compactor->summary));
        buf_add_text(&text, "\n\n");
    }
    compactor->clipped = part.size - MIN(part.size, room);
    buf_add(&text, clip_text(&prompt->arena, part, room));
    buf_add_text(&text, "</conversation>\n\n");
    buf_add(&text, instruction);
    message_add(prompt, block_of_text(arena_adopt(&prompt->arena, &text)));
    return prompt;
}

static settle_status
clip_summary(struct compactor *compactor, size_t size)
{
    struct arena arena = {0};
    settle_str clipped = clip_text(&arena, buf_str(&compactor->summary), size);
    settle_status status = arena.failed ? SETTLE_ERR_NOMEM : buf_status(&compactor->summary);

    if (status == SETTLE_OK && clipped.size < compactor->summary.size) {
        compactor->coverage.dropped_bytes += compactor->summary.size - size;
        buf_clear(&compactor->summary);
        buf_add(&compactor->summary, clipped);
    }
    arena_fini(&arena);
    return status;
}

settle_status
compactor_take(struct compactor *compactor, settle_str summary, bool covers_all)
{
    if (covers_all || compactor->prefix_end > 0) {
        compactor->covered = end_of(compactor);
    } else {
        /* If both halves of a rejected part are taken, it was rejected for its size. */
        if (compactor->asked == compactor->rejected_end && !compactor->coverage.has_rejected)
            compactor->part_bytes =
                MAX(compactor->asked - compactor->covered, (size_t)LEAST_GUESSED_PART_BYTES);
        compactor->coverage.dropped_bytes += compactor->clipped;
        compactor->covered = compactor->asked;
    }
    compactor->coverage.has_summary = true;
    buf_clear(&compactor->summary);
    utf8_add_mended(&compactor->summary, str_trim(summary));
    /* A summary that outgrows a part would keep the next one from fitting. */
    return clip_summary(compactor,
                        compactor_wants_summary(compactor) ? compactor->part_bytes : SIZE_MAX);
}

bool
compactor_shrink_parts(struct compactor *compactor, struct capacity capacity)
{
    size_t before = compactor->part_bytes;

    compactor->part_bytes = MIN(before, part_bytes_for(capacity));
    compactor->half_end = compactor->rejected_end = 0;
    return compactor->part_bytes < before;
}

void
compactor_reject_part(struct compactor *compactor, int64_t spare)
{
    size_t from = compactor->covered, to = compactor->asked;
    size_t middle = transcript_break_by(&compactor->transcript, from, from + (to - from) / 2);
    int64_t later_parts =
        (int64_t)((end_of(compactor) - to + compactor->part_bytes - 1) / compactor->part_bytes);

    /* Halving must leave the later parts their requests, or at least half of those that remain. */
    if (middle < to && spare - 2 >= MIN(later_parts, spare / 2)) {
        compactor->half_end = middle;
        compactor->rejected_end = to;
    } else {
        compactor_leave_out_part(compactor);
    }
}

void
compactor_leave_out_part(struct compactor *compactor)
{
    compactor->coverage.dropped_bytes += compactor->asked - compactor->covered;
    compactor->coverage.has_rejected = true;
    compactor->covered = compactor->asked;
    /* The prompt may be the very thing that was rejected. */
    buf_clear(&compactor->kept_prompt);
}

void
compactor_leave_out_rest(struct compactor *compactor)
{
    compactor->asked = end_of(compactor);
    compactor_leave_out_part(compactor);
}

settle_status
compactor_fit_summary(struct compactor *compactor, settle_str introduction)
{
    size_t beside = introduction.size + compactor->kept_prompt.size, room = compactor->summary_room;

    if (beside + compactor->summary.size >= compactor->summarised_bytes) {
        /* Clipped results alone may be enough, and then the older turns stay whole. */
        if (compactor->clip_bytes > 0 && !compactor->coverage.has_rejected)
            return SETTLE_OK;
        room = MIN(room, share_of(compactor->summarised_bytes, WORDY_SHARE));
    }
    return clip_summary(compactor, MAX(room - MIN(room, beside), (size_t)LEAST_CLIP_BYTES));
}

struct coverage
compactor_coverage(const struct compactor *compactor)
{
    return compactor->coverage;
}

bool
compactor_summary_helps(const struct compactor *compactor, settle_str introduction)
{
    return compactor->coverage.has_rejected ||
           (compactor->coverage.has_summary &&
            introduction.size + compactor->summary.size + compactor->kept_prompt.size <
                compactor->summarised_bytes);
}

bool
compactor_helps(const struct compactor *compactor, settle_str introduction)
{
    return compactor->clip_bytes > 0 || compactor_summary_helps(compactor, introduction);
}

settle_message *
compactor_record(const struct compactor *compactor, int64_t depth, settle_str introduction)
{
    settle_message *record = message_new(SETTLE_ROLE_COMPACTION);
    struct buf summary = {0};

    if (!record)
        return NULL;
    record->compaction->clip_bytes = (int64_t)compactor->clip_bytes;
    if (compactor_summary_helps(compactor, introduction)) {
        buf_add(&summary, buf_str(&compactor->summary));
        if (compactor->coverage.has_rejected)
            buf_printf(&summary, "%s" GAP_NOTE, summary.size > 0 ? "\n\n" : "");
        record->compaction->summary = arena_adopt(&record->arena, &summary);
        record->compaction->introduction = arena_copy(&record->arena, introduction);
        record->compaction->kept_prompt =
            arena_copy(&record->arena, buf_str(&compactor->kept_prompt));
        record->compaction->kept_from = compactor->kept_from > 0 ? compactor->kept_from : depth;
    }
    message_index(record);
    return record;
}
