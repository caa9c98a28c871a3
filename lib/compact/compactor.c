#include "compact/compactor.h"

#include "base/utf8.h"

enum { LEAST_PART_BYTES = 256, BREAKS_IN_A_PART = 8 };

static void
add_break(struct compactor *compactor)
{
    BUF_APPEND(&compactor->breaks, size_t, compactor->transcript.size);
}

/* Long text may be spread over parts, unless that would part a call from its result. */
static void
transcribe_text(struct compactor *compactor, settle_str text, bool may_break)
{
    while (may_break && text.size > compactor->part_bytes / BREAKS_IN_A_PART) {
        settle_str piece = utf8_prefix(text, compactor->part_bytes / BREAKS_IN_A_PART);

        buf_add(&compactor->transcript, piece);
        add_break(compactor);
        text = str_after(text, piece.size);
    }
    buf_add(&compactor->transcript, text);
    buf_add_text(&compactor->transcript, "\n\n");
}

static void
transcribe_result(struct compactor *compactor, const struct result *result)
{
    buf_printf(&compactor->transcript, "%s from %s: ", result->is_error ? "Error" : "Result",
               result->tool_name.data);
    for (size_t i = 0; i < result->part_count; i++)
        transcribe_text(compactor,
                        result->parts[i].kind == BLOCK_TEXT ? result->parts[i].prose.text
                                                            : STR("[an attachment]"),
                        false);
}

static void
transcribe(struct compactor *compactor, const struct planned *message)
{
    struct buf *out = &compactor->transcript;
    bool awaits_results = false;

    for (const struct block *block = message->blocks; block < message->blocks + message->count;
         block++) {
        if (block->kind == BLOCK_TEXT) {
            buf_add_text(out, message->role == SETTLE_ROLE_USER ? "User: " : "Assistant: ");
            transcribe_text(compactor, block->prose.text, !awaits_results);
        } else if (block->kind == BLOCK_CALL) {
            awaits_results = true;
            buf_printf(out, "Assistant calls %s: ", block->call.name.data);
            transcribe_text(compactor, block->call.input, false);
        } else if (block->kind == BLOCK_RESULT) {
            transcribe_result(compactor, &block->result);
        } else if (block->kind == BLOCK_MEDIA) {
            buf_add_text(out, block->media->kind == MEDIA_IMAGE ? "User: [an image]\n\n"
                                                                : "User: [a document]\n\n");
        }
    }
    if (!awaits_results)
        add_break(compactor);
}

settle_status
compactor_begin(struct compactor *compactor, const struct plan *plan, struct scope scope,
                struct capacity capacity)
{
    compactor_fini(compactor);
    compactor->scope = scope;
    compactor->from_depth =
        scope.summarised < plan->count ? plan->messages[scope.summarised].record->depth : 0;
    /* The rest of the window is for the summary itself. */
    compactor->part_bytes = MAX(capacity.bytes / 5 * 3, (size_t)LEAST_PART_BYTES);
    for (size_t i = 0; i < scope.summarised; i++)
        transcribe(compactor, &plan->messages[i]);
    return compactor->transcript.failed ? SETTLE_ERR_NOMEM : buf_status(&compactor->breaks);
}

void
compactor_fini(struct compactor *compactor)
{
    buf_fini(&compactor->transcript);
    buf_fini(&compactor->breaks);
    buf_fini(&compactor->summary);
    *compactor = (struct compactor){0};
}

/* As far as fits; and further, to be clipped, if the later parts could not cover the rest. */
static size_t
choose_end(const struct compactor *compactor, size_t room, int64_t parts_left)
{
    const size_t *breaks = BUF_ITEMS(&compactor->breaks, size_t);
    /* Parts end at breaks, so they are seldom full. */
    double later_room = (double)(parts_left - 1) * (double)room * 0.75;
    size_t end = compactor->covered;

    for (size_t i = 0; i < BUF_COUNT(&compactor->breaks, size_t); i++) {
        if (breaks[i] <= end)
            continue;
        if (end > compactor->covered && breaks[i] - compactor->covered > room &&
            (double)(compactor->transcript.size - end) <= later_room)
            break;
        end = breaks[i];
    }
    return end;
}

settle_message *
compactor_prompt(struct compactor *compactor, settle_str instruction, int64_t parts_left)
{
    settle_message *prompt = message_new(SETTLE_ROLE_USER);
    size_t taken = instruction.size + compactor->summary.size, most = compactor->part_bytes;
    size_t room = MAX(most - MIN(taken, most), most / 4);
    struct buf text = {0};
    settle_str part;

    if (!prompt)
        return NULL;
    compactor->asked = choose_end(compactor, room, parts_left);
    part = str_after(str_prefix(buf_str(&compactor->transcript), compactor->asked),
                     compactor->covered);
    buf_add_text(&text, "<conversation>\n");
    if (compactor->summary.size > 0) {
        buf_add_text(&text, "Summary of its earlier part: ");
        buf_add(&text, buf_str(&compactor->summary));
        buf_add_text(&text, "\n\n");
    }
    buf_add(&text, clip_text(&prompt->arena, part, room));
    buf_add_text(&text, "</conversation>\n\n");
    buf_add(&text, instruction);
    message_add(prompt, block_of_text(arena_adopt(&prompt->arena, &text)));
    return prompt;
}

settle_status
compactor_take(struct compactor *compactor, settle_str summary, bool covers_all)
{
    compactor->covered = covers_all ? compactor->transcript.size : compactor->asked;
    buf_clear(&compactor->summary);
    utf8_add_mended(&compactor->summary, str_trim(summary));
    return buf_status(&compactor->summary);
}

static bool
summary_helps(const struct compactor *compactor, settle_str introduction)
{
    return compactor->summary.size > 0 &&
           compactor->summary.size + introduction.size < compactor->scope.summarised_bytes;
}

bool
compactor_shrinks(const struct compactor *compactor, settle_str introduction)
{
    return compactor->scope.clip_bytes > 0 || summary_helps(compactor, introduction);
}

settle_str
compactor_transcript(struct compactor *compactor)
{
    return (settle_str){buf_text(&compactor->transcript), compactor->transcript.size};
}

settle_message *
compactor_record(const struct compactor *compactor, int64_t depth, settle_str introduction)
{
    settle_message *record = message_new(SETTLE_ROLE_COMPACTION);

    if (!record)
        return NULL;
    record->compaction->clip_bytes = (int64_t)compactor->scope.clip_bytes;
    if (summary_helps(compactor, introduction)) {
        record->compaction->summary = arena_copy(&record->arena, buf_str(&compactor->summary));
        record->compaction->introduction = arena_copy(&record->arena, introduction);
        record->compaction->kept_from = compactor->from_depth > 0 ? compactor->from_depth : depth;
    }
    message_index(record);
    return record;
}
