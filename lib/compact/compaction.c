#include "compact/compaction.h"

#include "base/utf8.h"

enum { LEAST_PART_BYTES = 256, BREAKS_IN_A_PART = 8 };

static void
add_break(struct compaction *compaction)
{
    BUF_APPEND(&compaction->breaks, size_t, compaction->transcript.size);
}

/* Long text may be spread over parts, unless that would part a call from its result. */
static void
transcribe_text(struct compaction *compaction, settle_str text, bool may_break)
{
    while (may_break && text.size > compaction->part_bytes / BREAKS_IN_A_PART) {
        settle_str piece = utf8_prefix(text, compaction->part_bytes / BREAKS_IN_A_PART);

        buf_add(&compaction->transcript, piece);
        add_break(compaction);
        text = str_after(text, piece.size);
    }
    buf_add(&compaction->transcript, text);
    buf_add_text(&compaction->transcript, "\n\n");
}

static void
transcribe(struct compaction *compaction, const struct planned *message)
{
    struct buf *out = &compaction->transcript;
    bool awaits_results = false;

    for (const settle_block *block = message->blocks; block < message->blocks + message->count;
         block++) {
        if (block->kind == SETTLE_BLOCK_TEXT) {
            buf_add_text(out, message->role == SETTLE_ROLE_USER ? "User: " : "Assistant: ");
            transcribe_text(compaction, block->text, !awaits_results);
        } else if (block->kind == SETTLE_BLOCK_CALL) {
            awaits_results = true;
            buf_printf(out, "Assistant calls %s: ", block->name.data);
            transcribe_text(compaction, block->text, false);
        } else if (block->kind == SETTLE_BLOCK_RESULT) {
            buf_printf(out, "%s from %s: ", block->flags & BLOCK_ERROR ? "Error" : "Result",
                       block->name.data);
            transcribe_text(compaction, block->text, false);
        } else if (block->kind == SETTLE_BLOCK_IMAGE) {
            buf_add_text(out, "User: [an image]\n\n");
        }
    }
    if (!awaits_results)
        add_break(compaction);
}

settle_status
compaction_begin(struct compaction *compaction, const struct plan *plan, struct scope scope,
                 struct capacity capacity)
{
    compaction_fini(compaction);
    compaction->scope = scope;
    compaction->from_depth =
        scope.summarised < plan->count ? plan->messages[scope.summarised].record->depth : 0;
    /* The rest of the window is for the summary itself. */
    compaction->part_bytes = MAX(capacity.bytes / 5 * 3, (size_t)LEAST_PART_BYTES);
    for (size_t i = 0; i < scope.summarised; i++)
        transcribe(compaction, &plan->messages[i]);
    return compaction->transcript.failed ? SETTLE_ERR_NOMEM : buf_status(&compaction->breaks);
}

void
compaction_fini(struct compaction *compaction)
{
    buf_fini(&compaction->transcript);
    buf_fini(&compaction->breaks);
    buf_fini(&compaction->summary);
    *compaction = (struct compaction){0};
}

/* As far as fits; and further, to be clipped, if the later parts could not cover the rest. */
static size_t
choose_end(const struct compaction *compaction, size_t room, int64_t parts_left)
{
    const size_t *breaks = BUF_ITEMS(&compaction->breaks, size_t);
    /* Parts end at breaks, so they are seldom full. */
    double later_room = (double)(parts_left - 1) * (double)room * 0.75;
    size_t end = compaction->covered;

    for (size_t i = 0; i < BUF_COUNT(&compaction->breaks, size_t); i++) {
        if (breaks[i] <= end)
            continue;
        if (end > compaction->covered && breaks[i] - compaction->covered > room &&
            (double)(compaction->transcript.size - end) <= later_room)
            break;
        end = breaks[i];
    }
    return end;
}

settle_message *
compaction_prompt(struct compaction *compaction, settle_str instruction, int64_t parts_left)
{
    settle_message *prompt = message_new(SETTLE_ROLE_USER);
    settle_block *block = prompt ? message_add(prompt, SETTLE_BLOCK_TEXT) : NULL;
    size_t taken = instruction.size + compaction->summary.size, most = compaction->part_bytes;
    size_t room = MAX(most - MIN(taken, most), most / 4);
    struct buf text = {0};
    settle_str part;

    if (!block)
        return prompt;
    compaction->asked = choose_end(compaction, room, parts_left);
    part = str_after(str_prefix(buf_str(&compaction->transcript), compaction->asked),
                     compaction->covered);
    buf_add_text(&text, "<conversation>\n");
    if (compaction->summary.size > 0) {
        buf_add_text(&text, "Summary of its earlier part: ");
        buf_add(&text, buf_str(&compaction->summary));
        buf_add_text(&text, "\n\n");
    }
    buf_add(&text, clip_text(&prompt->arena, part, room));
    buf_add_text(&text, "</conversation>\n\n");
    buf_add(&text, instruction);
    block->text = arena_adopt(&prompt->arena, &text);
    return prompt;
}

settle_status
compaction_take(struct compaction *compaction, settle_str summary, bool covers_all)
{
    compaction->covered = covers_all ? compaction->transcript.size : compaction->asked;
    buf_clear(&compaction->summary);
    utf8_add_mended(&compaction->summary, str_trim(summary));
    return buf_status(&compaction->summary);
}

static bool
summary_helps(const struct compaction *compaction, settle_str introduction)
{
    return compaction->summary.size > 0 &&
           compaction->summary.size + introduction.size < compaction->scope.summarised_bytes;
}

bool
compaction_shrinks(const struct compaction *compaction, settle_str introduction)
{
    return compaction->scope.clip_bytes > 0 || summary_helps(compaction, introduction);
}

settle_status
compaction_record(const struct compaction *compaction, struct chain *chain, settle_str introduction)
{
    struct setup setup = setup_of(chain_last(chain, SETTLE_ROLE_SYSTEM));
    settle_message *record = message_new(SETTLE_ROLE_COMPACTION);
    bool has_summary = summary_helps(compaction, introduction);
    settle_block *summary;
    settle_status status;

    if (!record)
        return SETTLE_ERR_NOMEM;
    record->clip_bytes = (int64_t)compaction->scope.clip_bytes;
    summary = has_summary
                  ? message_add_text(record, SETTLE_BLOCK_TEXT, buf_str(&compaction->summary))
                  : NULL;
    if (summary) {
        summary->outer = arena_copy(&record->arena, introduction);
        record->from_depth = compaction->from_depth > 0
                                 ? compaction->from_depth
                                 : chain->records[chain->count - 1]->depth + 1;
    }
    message_index(record);
    status = chain_add(chain, record);
    /* The history reads no further back than the summary, so the setup is message again. */
    if (status == SETTLE_OK && has_summary && (setup.system.size > 0 || setup.tool_count > 0))
        status = chain_add(chain, setup_record(&setup));
    return status;
}
