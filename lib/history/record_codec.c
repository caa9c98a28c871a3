/* A body is one item, whose kind is the record's role. A block's kind is its enum block_kind. */
#include "history/record_codec.h"

#include "message/media.h"

enum { TAG_BLOCKS = 1, TAG_SETUP = 14, TAG_COMPACTION = 15, TAG_REPAIR = 16 };

static const struct field record_fields[] = {
    [TAG_BLOCKS] = LIST_FIELD(REQUIRED),
    [2] = ENUM_FIELD(REQUIRED, MESSAGE_HELD | MESSAGE_SYNTHETIC | MESSAGE_CORRECTED, settle_message,
                     flags),
    [3] = FIELD(OPTIONAL, SIZE, settle_message, time_ms),
    [4] = ENUM_FIELD(REQUIRED, LAST_OF(SETTLE_STOPS), settle_message, stop),
    [5] = FIELD(REQUIRED, DIALECT, settle_message, origin.dialect),
    [6] = FIELD(REQUIRED, STRING, settle_message, origin.server),
    [7] = FIELD(REQUIRED, STRING, settle_message, origin.model),
    [8] = FIELD(REQUIRED, STRING, settle_message, members),
    [9] = FIELD(OPTIONAL, COUNT, settle_message, usage.input),
    [10] = FIELD(OPTIONAL, COUNT, settle_message, usage.output),
    [11] = FIELD(OPTIONAL, COUNT, settle_message, usage.cache_read),
    [12] = FIELD(OPTIONAL, COUNT, settle_message, usage.cache_write),
    [13] = FIELD(OPTIONAL, COUNT, settle_message, usage.thinking),
    [TAG_SETUP] = LIST_FIELD(REQUIRED),
    [TAG_COMPACTION] = LIST_FIELD(REQUIRED),
    [TAG_REPAIR] = LIST_FIELD(REQUIRED),
    [17] = FIELD(OPTIONAL, COUNT, settle_message, context_tokens),
    [18] = FIELD(OPTIONAL, STRING, settle_message, metadata),
    [19] = FIELD(OPTIONAL, SIZE, settle_message, turn),
    [20] = FIELD(OPTIONAL, SIZE, settle_message, named_window),
};

enum { TAG_TOOLS = 2 };

static const struct field setup_fields[] = {
    [1] = FIELD(REQUIRED, TEXT, struct setup, system),
    [TAG_TOOLS] = LIST_FIELD(REQUIRED),
};

static const struct field tool_fields[] = {
    [1] = FIELD(REQUIRED, STRING, struct tool, name),
    [2] = FIELD(REQUIRED, STRING, struct tool, description),
    [3] = FIELD(REQUIRED, STRING, struct tool, schema),
    [4] = FIELD(REQUIRED, STRING, struct tool, members),
    [5] = FIELD(REQUIRED, BOOL, struct tool, is_strict),
    [6] = ENUM_FIELD(REQUIRED, INPUT_PATCH, struct tool, form),
    [7] = FIELD(REQUIRED, STRING, struct tool, grammar),
    [8] = FIELD(REQUIRED, BOOL, struct tool, has_regex),
};

static const struct field compaction_fields[] = {
    [1] = FIELD(REQUIRED, SIZE, struct compaction, kept_from),
    [2] = FIELD(REQUIRED, TEXT, struct compaction, summary),
    [3] = FIELD(REQUIRED, STRING, struct compaction, introduction),
    [4] = FIELD(REQUIRED, SIZE, struct compaction, clip_bytes),
    [5] = FIELD(REQUIRED, STRING, struct compaction, kept_prompt),
    [6] = FIELD(REQUIRED, BOOL, struct compaction, binds_origin),
};

static const struct field repair_fields[] = {
    [1] = FIELD(REQUIRED, SIZE, struct repair, from_depth),
    [2] = FIELD(REQUIRED, SIZE, struct repair, from_block),
    [3] = FIELD(REQUIRED, SIZE, struct repair, until_depth),
    [4] = FIELD(REQUIRED, SIZE, struct repair, until_block),
    [5] = ENUM_FIELD(REQUIRED, LAST_REPAIR_KIND, struct repair, kind),
};

/* The tags below 8 are kept for what every kind of block has. */
#define BLOCK_FIELDS                                      \
    [1] = FIELD(REQUIRED, BYTE, struct block, form),      \
    [2] = FIELD(REQUIRED, BOOL, struct block, is_signed), \
    [3] = FIELD(REQUIRED, BOOL, struct block, is_joined), \
    [4] = FIELD(REQUIRED, STRING, struct block, members), \
    [5] = FIELD(REQUIRED, STRING, struct block, wrapper)

static const struct field text_fields[] = {
    BLOCK_FIELDS,
    [8] = FIELD(REQUIRED, TEXT, struct block, prose.text),
    [9] = FIELD(REQUIRED, STRING, struct block, prose.item_id),
    [10] = FIELD(REQUIRED, BOOL, struct block, prose.is_refusal),
    [11] = FIELD(REQUIRED, BOOL, struct block, prose.is_commentary),
    [12] = FIELD(REQUIRED, BOOL, struct block, prose.is_aside),
};

static const struct field thinking_fields[] = {
    BLOCK_FIELDS,
    [8] = FIELD(REQUIRED, STRING, struct block, prose.text),
    [9] = FIELD(REQUIRED, STRING, struct block, prose.item_id),
};

static const struct field call_fields[] = {
    BLOCK_FIELDS,
    [8] = FIELD(REQUIRED, STRING, struct block, call.id),
    [9] = FIELD(REQUIRED, STRING, struct block, call.name),
    [10] = FIELD(REQUIRED, STRING, struct block, call.input),
    [11] = ENUM_FIELD(REQUIRED, INPUT_PATCH, struct block, call.form),
    [12] = FIELD(REQUIRED, BOOL, struct block, call.has_local_id),
};

enum { TAG_PARTS = 10 };

static const struct field result_fields[] = {
    BLOCK_FIELDS,
    [8] = FIELD(REQUIRED, STRING, struct block, result.call_id),
    [9] = FIELD(REQUIRED, BOOL, struct block, result.is_error),
    [TAG_PARTS] = LIST_FIELD(REQUIRED),
};

/* The block comes first, so that BLOCK_FIELDS holds here too. */
struct media_block {
    struct block block;
    struct media media; /* Its payload is empty if it is inline. */
    int64_t payload_id; /* It is 0 unless it is inline. */
};

static const struct field media_fields[] = {
    BLOCK_FIELDS,
    [8] = ENUM_FIELD(REQUIRED, MEDIA_DOCUMENT, struct media_block, media.kind),
    [9] = ENUM_FIELD(REQUIRED, MEDIA_ODD_BASE64, struct media_block, media.source),
    [10] = FIELD(REQUIRED, STRING, struct media_block, media.type),
    [11] = FIELD(REQUIRED, STRING, struct media_block, media.payload),
    [12] = FIELD(REQUIRED, NUMBER, struct media_block, payload_id),
    [13] = FIELD(REQUIRED, DIALECT, struct media_block, media.dialect),
};

static const struct field opaque_fields[] = {
    BLOCK_FIELDS,
    [8] = FIELD(REQUIRED, STRING, struct block, opaque.type),
    [9] = FIELD(REQUIRED, STRING, struct block, opaque.json),
    [10] = ENUM_FIELD(REQUIRED, SERVER_STEP_RESULT, struct block, opaque.step),
    [11] = FIELD(REQUIRED, STRING, struct block, opaque.step_id),
};

static const struct field_table record_table = FIELD_TABLE(record_fields),
                                setup_table = FIELD_TABLE(setup_fields),
                                tool_table = FIELD_TABLE(tool_fields),
                                compaction_table = FIELD_TABLE(compaction_fields),
                                repair_table = FIELD_TABLE(repair_fields);

static const struct field_table block_tables[] = {
    [BLOCK_TEXT] = FIELD_TABLE(text_fields),   [BLOCK_THINKING] = FIELD_TABLE(thinking_fields),
    [BLOCK_CALL] = FIELD_TABLE(call_fields),   [BLOCK_RESULT] = FIELD_TABLE(result_fields),
    [BLOCK_MEDIA] = FIELD_TABLE(media_fields), [BLOCK_OPAQUE] = FIELD_TABLE(opaque_fields),
};

struct encoder {
    struct field_writer *writer;
    media_store_fn *store_media;
    void *context;
};

/* Writes a block's kind and fields, but not their end. */
static void
start_block(const struct encoder *encoder, const struct block *block)
{
    struct media_block stored;

    if (block->kind == BLOCK_MEDIA) {
        stored = (struct media_block){*block, *block->media, 0};
        if (media_is_inline(block->media)) {
            stored.payload_id = encoder->store_media(block->media->payload, encoder->context);
            stored.media.payload = STR("");
        }
        block = &stored.block;
    }
    fields_put(encoder->writer, block->kind, block_tables[block->kind], block);
}

static void
put_block(const struct encoder *encoder, const struct block *block)
{
    start_block(encoder, block);
    if (block->kind == BLOCK_RESULT) {
        fields_put_list(encoder->writer, block_tables[BLOCK_RESULT], TAG_PARTS,
                        block->result.part_count);
        for (size_t i = 0; i < block->result.part_count; i++) {
            start_block(encoder, &block->result.parts[i]);
            fields_put_end(encoder->writer);
        }
    }
    fields_put_end(encoder->writer);
}

static void
put_setup(struct field_writer *writer, const struct setup *setup)
{
    fields_put_list(writer, record_table, TAG_SETUP, 1);
    fields_put(writer, 0, setup_table, setup);
    fields_put_list(writer, setup_table, TAG_TOOLS, setup->tool_count);
    for (size_t i = 0; i < setup->tool_count; i++) {
        fields_put(writer, 0, tool_table, &setup->tools[i]);
        fields_put_end(writer);
    }
    fields_put_end(writer);
}

void
record_encode(struct field_writer *writer, const settle_message *record,
              media_store_fn *store_media, void *context)
{
    struct encoder encoder = {writer, store_media, context};

    field_writer_clear(writer);
    fields_put(writer, record->role, record_table, record);
    fields_put_list(writer, record_table, TAG_BLOCKS, record->block_count);
    for (size_t i = 0; i < record->block_count; i++)
        put_block(&encoder, &record->blocks[i]);
    if (record->role == SETTLE_ROLE_SYSTEM)
        put_setup(writer, record->setup);
    else if (record->role == SETTLE_ROLE_COMPACTION)
        fields_put_single(writer, record_table, TAG_COMPACTION, compaction_table,
                          record->compaction);
    else if (record->role == SETTLE_ROLE_REPAIR)
        fields_put_single(writer, record_table, TAG_REPAIR, repair_table, record->repair);
    fields_put_end(writer);
}

struct decoder {
    struct field_reader reader;
    settle_message *record;
    struct buf *wanted;
};

static void
take_media(struct decoder *decoder, struct block *block)
{
    struct media_block stored = {.block = *block};
    struct wanted_media wanted = {.record = decoder->record};

    fields_reset(block_tables[BLOCK_MEDIA], &stored);
    fields_take(&decoder->reader, block_tables[BLOCK_MEDIA], &stored);
    *block = stored.block;
    wanted.id = stored.payload_id;
    wanted.media = block->media = media_new(decoder->reader.arena, stored.media);
    if (media_is_inline(&stored.media))
        BUF_APPEND(decoder->wanted, struct wanted_media, wanted);
}

/* Reads a block's kind and its fields, and says whether it has stopped at a result's parts. */
static bool
start_taking_block(struct decoder *decoder, struct block *block)
{
    *block = block_of(fields_take_kind(&decoder->reader, COUNT_OF(block_tables) - 1));
    if (block->kind != BLOCK_MEDIA)
        return fields_take(&decoder->reader, block_tables[block->kind], block) == TAG_PARTS;
    take_media(decoder, block);
    return false;
}

static void
take_parts(struct decoder *decoder, struct result *result)
{
    result->parts = fields_take_list(&decoder->reader, sizeof *result->parts, &result->part_count);
    for (size_t i = 0; i < result->part_count; i++) {
        struct block *part = &result->parts[i];

        start_taking_block(decoder, part);
        if (part->kind != BLOCK_TEXT && part->kind != BLOCK_MEDIA && part->kind != BLOCK_OPAQUE)
            wire_fail(&decoder->reader.wire, VERDICT_LATER_VERSION);
    }
}

static void
take_blocks(struct decoder *decoder)
{
    settle_message *record = decoder->record;

    record->blocks =
        fields_take_list(&decoder->reader, sizeof *record->blocks, &record->block_count);
    record->capacity = record->block_count;
    for (size_t i = 0; i < record->block_count; i++) {
        struct block *block = &record->blocks[i];

        if (start_taking_block(decoder, block)) {
            do
                take_parts(decoder, &block->result);
            while (fields_take(&decoder->reader, block_tables[BLOCK_RESULT], block) == TAG_PARTS);
        }
    }
}

static void
take_setup(struct decoder *decoder)
{
    struct field_reader *reader = &decoder->reader;
    struct setup *setup = decoder->record->setup;

    fields_start_single(reader);
    while (fields_take(reader, setup_table, setup) == TAG_TOOLS) {
        setup->tools = fields_take_list(&decoder->reader, sizeof *setup->tools, &setup->tool_count);
        decoder->record->capacity = setup->tool_count;
        for (size_t i = 0; i < setup->tool_count; i++) {
            setup->tools[i] = (struct tool){0};
            fields_reset(tool_table, &setup->tools[i]);
            fields_take_kind(reader, 0);
            fields_take(reader, tool_table, &setup->tools[i]);
        }
    }
}

static void
take_content(struct decoder *decoder, unsigned tag)
{
    settle_message *record = decoder->record;

    if (tag == TAG_BLOCKS && record->role <= SETTLE_ROLE_TOOL)
        take_blocks(decoder);
    else if (tag == TAG_SETUP && record->role == SETTLE_ROLE_SYSTEM)
        take_setup(decoder);
    else if (tag == TAG_COMPACTION && record->role == SETTLE_ROLE_COMPACTION)
        fields_take_single(&decoder->reader, compaction_table, record->compaction);
    else if (tag == TAG_REPAIR && record->role == SETTLE_ROLE_REPAIR)
        fields_take_single(&decoder->reader, repair_table, record->repair);
    else
        wire_fail(&decoder->reader.wire, VERDICT_LATER_VERSION);
}

enum verdict
record_decode(settle_str body, settle_str text, struct arena *pool, struct buf *wanted,
              settle_message **out)
{
    struct decoder decoder = {
        .reader = {.wire.rest = arena_copy(pool, body), .text = text, .arena = pool},
        .wanted = wanted,
    };
    settle_role role = fields_take_kind(&decoder.reader, LAST_OF(SETTLE_ROLES));

    *out = decoder.record = message_new_in(pool, role);
    if (!decoder.record)
        return VERDICT_NO_MEMORY;
    for (unsigned tag; (tag = fields_take(&decoder.reader, record_table, decoder.record)) != 0;)
        take_content(&decoder, tag);
    return wanted->failed ? VERDICT_NO_MEMORY : field_reader_finish(&decoder.reader);
}
